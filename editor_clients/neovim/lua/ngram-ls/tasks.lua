-- Runs one installation at a time in the background, as a coroutine that waits for child processes.
local notices = require("ngram-ls.notices")

local M = {}

local NOTICE_NAME = "task"
local RESULT_TIMEOUT_MS = 5000
-- The time that a cancelled process gets to remove its files.
local KILL_TIMEOUT_MS = 5000

-- The running task: its `title`, `thread`, `on_exit`, `process`, `cancel_input` and `is_cancelled`.
local task

local function finish_task(outcome, timeout_ms)
  local finished_task = task
  task = nil
  notices.show_notice(NOTICE_NAME, ("%s %s"):format(finished_task.title, outcome), timeout_ms)
  finished_task.on_exit()
end

local function resume_task(...)
  if task.is_cancelled then
    return finish_task("was cancelled.", RESULT_TIMEOUT_MS)
  end
  local succeeded, error_message = coroutine.resume(task.thread, ...)
  if not succeeded then
    finish_task("failed: " .. error_message)
  elseif coroutine.status(task.thread) == "dead" then
    finish_task("is complete.", RESULT_TIMEOUT_MS)
  end
end

function M.is_running()
  return task ~= nil
end

--- Runs `run_steps`, which fails by raising an error. Calls `on_exit` afterwards, whatever the outcome.
function M.start_task(title, run_steps, on_exit)
  if task then
    return notices.show_warning(task.title .. " is still running. :NgramLs cancel stops it.")
  end
  task = { title = title, thread = coroutine.create(run_steps), on_exit = on_exit }
  resume_task()
end

function M.show_progress(text)
  if task and not task.is_cancelled then
    notices.show_persistent_notice(NOTICE_NAME, ("%s: %s\n:NgramLs cancel stops it."):format(task.title, text))
  end
end

--- In a task, runs `command` with the `options` of vim.system() and returns its result. The process is cancelled by
--- writing `cancel_input` to it, or else with SIGTERM.
function M.run_process(command, options, cancel_input)
  options = vim.tbl_extend("force", options, { text = true, stdin = cancel_input ~= nil })
  task.process = vim.system(command, options, vim.schedule_wrap(resume_task))
  task.cancel_input = cancel_input
  return coroutine.yield()
end

function M.has_succeeded(result)
  return result.code == 0 and result.signal == 0
end

--- Returns the last non-blank line of the standard error in `result`, or else describes its exit status.
function M.get_error_line(result)
  return vim.trim(result.stderr):match("[^\n]+$") or ("exit status %d, signal %d"):format(result.code, result.signal)
end

function M.cancel_task()
  if not task or task.is_cancelled then
    return
  end
  local cancelled_task = task
  task.is_cancelled = true
  if not task.process:is_closing() then
    if task.cancel_input then
      task.process:write(task.cancel_input)
    else
      task.process:kill("sigterm")
    end
  end
  vim.defer_fn(function()
    if not cancelled_task.process:is_closing() then
      cancelled_task.process:kill("sigkill")
    end
  end, KILL_TIMEOUT_MS)
end

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("ngram-ls.tasks", {}),
  callback = M.cancel_task,
})

return M
