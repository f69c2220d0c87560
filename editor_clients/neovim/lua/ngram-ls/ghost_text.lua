-- Ghost text. The remaining text is recomputed from the current line on every use, so it is never stale.
local positions = require("ngram-ls.positions")
local tab_guard = require("ngram-ls.tab_guard")

local M = {}

local namespace = vim.api.nvim_create_namespace("ngram-ls.ghost")
-- `cursor` is that of the request. Each of `alternatives` is the text before the cursor after accepting, and `index`
-- selects the visible one. `is_continuation` is true if the user requested them, and `is_partly_accepted` once a word
-- of them has been accepted.
local state

--- Returns the text that accepting would insert at the cursor, or nil.
function M.get_text()
  if not state then
    return nil
  end
  local cursor = positions.get_cursor()
  local completed = state.alternatives[state.index]
  local is_applicable = state.cursor.buffer == cursor.buffer
    and state.cursor.row == cursor.row
    and state.cursor.after == cursor.after
    and vim.startswith(cursor.before, state.cursor.before)
    and vim.startswith(completed, cursor.before)
    and #cursor.before < #completed
  return is_applicable and completed:sub(#cursor.before + 1) or nil
end

function M.is_active()
  return state ~= nil
end

function M.is_continuation()
  return M.get_text() ~= nil and state.is_continuation
end

--- Returns whether a continuation is visible, of which nothing has been typed or accepted.
function M.is_untouched_continuation()
  return M.is_continuation() and not state.is_partly_accepted and vim.deep_equal(state.cursor, positions.get_cursor())
end

local function remove_extmark()
  if state and vim.api.nvim_buf_is_valid(state.cursor.buffer) then
    vim.api.nvim_buf_clear_namespace(state.cursor.buffer, namespace, 0, -1)
  end
end

function M.clear_text()
  remove_extmark()
  state = nil
  tab_guard.record_suggestion("ghost", nil)
end

function M.redraw_text()
  local text = M.get_text()
  if not text then
    return M.clear_text()
  end
  local cursor = positions.get_cursor()
  local chunks = { { text, "NgramLsGhostText" } }
  if #state.alternatives > 1 and M.is_untouched_continuation() then
    table.insert(chunks, { (" [%d/%d]"):format(state.index, #state.alternatives), "NgramLsHint" })
  end
  vim.api.nvim_buf_set_extmark(cursor.buffer, namespace, cursor.row, #cursor.before, {
    id = 1,
    virt_text = chunks,
    virt_text_pos = "inline",
    hl_mode = "combine",
  })
  tab_guard.record_suggestion("ghost", { before = cursor.before, completed = cursor.before .. text })
end

local function replace_state(client, cursor, items, index, is_continuation)
  local alternatives = vim.tbl_map(function(item)
    local start_index = item.range and positions.to_byte_index(client, cursor.buffer, item.range.start)
    return cursor.before:sub(1, start_index) .. item.insertText
  end, items)
  remove_extmark()
  state = { cursor = cursor, alternatives = alternatives, index = index, is_continuation = is_continuation }
  M.redraw_text()
end

--- Shows the first of the inline completion items `items`, which were requested at `cursor`.
function M.show_items(client, cursor, items)
  if #items > 0 then
    replace_state(client, cursor, items, 1, false)
  end
end

--- Shows the non-empty `items` as alternative continuations. If they extend the visible ones, the selection is kept.
function M.show_continuations(client, cursor, items)
  local index = M.is_untouched_continuation() and math.min(state.index, #items) or 1
  replace_state(client, cursor, items, index, true)
end

function M.show_next_alternative()
  if state then
    state.index = state.index % #state.alternatives + 1
    M.redraw_text()
  end
end

--- Moves the last `byte_count` bytes of the suggestion to the cursor, which 'textwidth' may have put on a new line.
function M.keep_remainder(byte_count)
  if state and byte_count > 0 then
    local cursor = positions.get_cursor()
    local remainder = state.alternatives[state.index]:sub(-byte_count)
    state.alternatives = { cursor.before .. remainder }
    state.index = 1
    state.cursor = cursor
    state.is_partly_accepted = true
  end
end

return M
