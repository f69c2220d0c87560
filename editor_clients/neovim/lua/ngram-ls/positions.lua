-- Converts between LSP positions and buffer rows and byte indices.
local M = {}

function M.get_line(buffer, row)
  return vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""
end

function M.to_byte_index(client, buffer, position)
  return vim.str_byteindex(M.get_line(buffer, position.line), client.offset_encoding, position.character, false)
end

function M.to_lsp_position(client, buffer, row, byte_index)
  local character = vim.str_utfindex(M.get_line(buffer, row), client.offset_encoding, byte_index, false)
  return { line = row, character = character }
end

--- Returns the current buffer, the zero-based cursor row, and the text of that row before and after the cursor.
function M.get_cursor()
  local line_number, byte_index = unpack(vim.api.nvim_win_get_cursor(0))
  local line = vim.api.nvim_get_current_line()
  return {
    buffer = vim.api.nvim_get_current_buf(),
    row = line_number - 1,
    before = line:sub(1, byte_index),
    after = line:sub(byte_index + 1),
  }
end

--- Returns the byte index at which the edit of the completion item `item` starts.
function M.get_item_start(client, buffer, item)
  return M.to_byte_index(client, buffer, (item.textEdit.range or item.textEdit.insert).start)
end

--- Returns the text before `cursor`, as it is (`before`) and after accepting the completion item `item` (`completed`).
function M.get_item_suggestion(client, cursor, item)
  local start_index = M.get_item_start(client, cursor.buffer, item)
  return { before = cursor.before, completed = cursor.before:sub(1, start_index) .. item.textEdit.newText }
end

return M
