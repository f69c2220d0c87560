-- Messages that can appear while the user types. A long message on the command line raises |hit-enter|, which consumes
-- a keystroke, so these use a floating window that never has the focus.
local M = {}

local MAX_WIDTH = 62
local BORDER_WIDTH = 2
-- Above other floating windows (50), such as a plugin manager's, and below the completion menu (100).
local Z_INDEX = 60
-- A writer who is looking at the text may need this long to see a notice and read it.
local READING_TIMEOUT_MS = 30000
local HINT_TIMEOUT_MS = 2500

local hint_namespace = vim.api.nvim_create_namespace("ngram-ls.hints")
-- By name, the visible notices.
local notices = {}
local notice_buffer
local window

--- Returns the position of the window: the right corner of the screen that is farther from the cursor.
local function get_position()
  local cursor_row = vim.fn.win_screenpos(0)[1] + vim.fn.winline()
  if cursor_row > vim.o.lines / 2 then
    return { anchor = "NE", row = 0, col = vim.o.columns }
  end
  return { anchor = "SE", row = vim.o.lines - vim.o.cmdheight - 1, col = vim.o.columns }
end

local function open_window(lines)
  if not (notice_buffer and vim.api.nvim_buf_is_loaded(notice_buffer)) then
    notice_buffer = vim.api.nvim_create_buf(false, true)
  end
  vim.api.nvim_buf_set_lines(notice_buffer, 0, -1, false, lines)
  local text_width = math.max(unpack(vim.tbl_map(vim.fn.strdisplaywidth, lines)))
  local config = vim.tbl_extend("error", get_position(), {
    relative = "editor",
    width = math.max(1, math.min(text_width, MAX_WIDTH, vim.o.columns - BORDER_WIDTH)),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = " ngram-ls ",
    focusable = false,
    zindex = Z_INDEX,
    noautocmd = true,
  })
  window = vim.api.nvim_open_win(notice_buffer, false, config)
  vim.wo[window][0].wrap = true
  vim.wo[window][0].linebreak = true
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
end

local function redraw_window()
  -- No window can be opened or closed from the command-line window.
  if vim.fn.getcmdwintype() ~= "" then
    return vim.api.nvim_create_autocmd("CmdwinLeave", { once = true, callback = vim.schedule_wrap(redraw_window) })
  end
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  local texts = {}
  for _, notice in vim.spairs(notices) do
    table.insert(texts, notice.text)
  end
  if #texts > 0 then
    open_window(vim.split(table.concat(texts, "\n\n"), "\n"))
  end
end

--- Shows `text` in place of the notice `name` until that is hidden.
function M.show_persistent_notice(name, text)
  notices[name] = { text = text }
  redraw_window()
end

function M.hide_notice(name)
  notices[name] = nil
  redraw_window()
end

function M.hide_all_notices()
  notices = {}
  redraw_window()
end

--- Shows `text` in place of the notice `name`, for `timeout_ms` or else READING_TIMEOUT_MS.
function M.show_notice(name, text, timeout_ms)
  M.show_persistent_notice(name, text)
  local notice = notices[name]
  vim.defer_fn(function()
    if notices[name] == notice then
      M.hide_notice(name)
    end
  end, timeout_ms or READING_TIMEOUT_MS)
end

--- Shows `text` with the user's replacement of vim.notify(), if there is one, and else as a notice.
function M.show_warning(text)
  local is_default_notify = debug.getinfo(vim.notify, "S").source:find("vim[/\\._%a]*editor") ~= nil
  if is_default_notify then
    M.show_notice("warning: " .. text, text)
  else
    vim.notify("ngram-ls: " .. text, vim.log.levels.WARN)
  end
end

--- Briefly shows `text` at the end of `row` in `buffer`. `highlight`, if given, is the byte range to mark in that row.
function M.show_hint(buffer, row, text, highlight)
  local extmark_id = vim.api.nvim_buf_set_extmark(buffer, hint_namespace, row, highlight and highlight[1] or 0, {
    end_col = highlight and highlight[2],
    hl_group = highlight and "NgramLsCorrection",
    virt_text = { { text, "NgramLsHint" } },
    invalidate = true,
    undo_restore = false,
  })
  vim.defer_fn(function()
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.api.nvim_buf_del_extmark(buffer, hint_namespace, extmark_id)
    end
  end, HINT_TIMEOUT_MS)
end

return M
