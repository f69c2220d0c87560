-- The optional neural model: its state, the one-time offer and the installation.
local notices = require("ngram-ls.notices")
local tasks = require("ngram-ls.tasks")

local M = {}

-- Enough to show that the user wants suggestions, and reached on the first day.
local ACCEPTANCE_COUNT_BEFORE_OFFER = 20
local ACCEPTANCE_COUNT_PATH = vim.fs.joinpath(vim.fn.stdpath("state"), "ngram-ls-acceptance-count")
local OFFER_NAME = "neural offer"
local OFFER = "%s The download is %.0f MB, from huggingface.co. Your text stays on this computer.\n\n"
  .. "  :NgramLs install-neural   downloads it\n"
  .. "  :NgramLs cancel           closes this, which is shown once"
local FULL_BENEFIT = "A neural model finds more grammar errors and predicts your words better: "
  .. "it saves about half of all letters, up from 4 in 10."
local UPGRADE_BENEFIT = "An addition to your neural model finds more grammar errors."
local OFFER_TIMEOUT_MS = 60000
local BYTES_PER_MEGABYTE = 1e6

-- By client id, the last result of ngram/neuralModel.
local status_by_client = {}
local is_offer_pending = true

function M.get_state(client)
  return vim.tbl_get(status_by_client, client.id, "state")
end

--- Requests the model's state from `client`, and calls `on_change` if it has changed.
function M.refresh_state(client, on_change)
  client:request("ngram/neuralModel", vim.empty_dict(), function(_, result)
    local previous_state = M.get_state(client)
    status_by_client[client.id] = result
    if M.get_state(client) ~= previous_state then
      on_change()
    end
  end, (next(client.attached_buffers)))
end

--- Counts an accepted suggestion of `client`, and offers the model once, at ACCEPTANCE_COUNT_BEFORE_OFFER.
function M.record_acceptance(client)
  local download_bytes = vim.tbl_get(status_by_client, client.id, "downloadBytes") or 0
  if not is_offer_pending or download_bytes == 0 or tasks.is_running() then
    return
  end
  local is_readable, lines = pcall(vim.fn.readfile, ACCEPTANCE_COUNT_PATH)
  local acceptance_count = (is_readable and tonumber(lines[1]) or 0) + 1
  is_offer_pending = acceptance_count < ACCEPTANCE_COUNT_BEFORE_OFFER
  -- If the count cannot be stored, the offer is never made.
  pcall(vim.fn.mkdir, vim.fs.dirname(ACCEPTANCE_COUNT_PATH), "p")
  pcall(vim.fn.writefile, { tostring(acceptance_count) }, ACCEPTANCE_COUNT_PATH)
  if acceptance_count == ACCEPTANCE_COUNT_BEFORE_OFFER then
    local benefit = M.get_state(client) == "not-installed" and FULL_BENEFIT or UPGRADE_BENEFIT
    notices.show_notice(OFFER_NAME, OFFER:format(benefit, download_bytes / BYTES_PER_MEGABYTE), OFFER_TIMEOUT_MS)
  end
end

--- Shows the last complete JSON line of the installer's `output`. A skipped update is replaced by the next one.
local function show_installer_output(_, output)
  local is_valid, update = pcall(vim.json.decode, (output or ""):match("(%b{})%s*$") or "")
  if not is_valid then
    return
  end
  if update.phase == "download" then
    local done_megabytes = update.doneBytes / BYTES_PER_MEGABYTE
    local total_megabytes = update.totalBytes / BYTES_PER_MEGABYTE
    tasks.show_progress(("%.0f of %.0f MB"):format(done_megabytes, total_megabytes))
  elseif update.phase == "prepare" then
    tasks.show_progress("converting it")
  end
end

--- Downloads the model with the server at `server_path`. Calls `on_exit` afterwards, whatever the outcome.
function M.install_model(server_path, on_exit)
  notices.hide_notice(OFFER_NAME)
  tasks.start_task("Neural model download", function()
    tasks.show_progress("starting")
    local command = { server_path, "install", "neural", "--progress", "json" }
    local result = tasks.run_process(command, { stdout = vim.schedule_wrap(show_installer_output) }, "cancel\n")
    if not tasks.has_succeeded(result) then
      error(tasks.get_error_line(result):gsub("^ngram%-ls: ", ""), 0)
    end
  end, on_exit)
end

return M
