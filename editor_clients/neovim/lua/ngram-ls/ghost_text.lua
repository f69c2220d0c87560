-- Ghost text. The remaining text is recomputed from the current line on every use, so it is never stale.
local positions = require("ngram-ls.positions")

local M = {}

local namespace = vim.api.nvim_create_namespace("ngram-ls.ghost")
-- The cursor of the request, and `completed`: the text before the cursor after accepting.
local suggestion

--- Returns the text that accepting would insert at the cursor, or nil.
function M.get_text()
  local cursor = positions.get_cursor()
  local is_applicable = suggestion
    and suggestion.buffer == cursor.buffer
    and suggestion.row == cursor.row
    and suggestion.after == cursor.after
    and vim.startswith(cursor.before, suggestion.before)
    and vim.startswith(suggestion.completed, cursor.before)
    and #cursor.before < #suggestion.completed
  return is_applicable and suggestion.completed:sub(#cursor.before + 1) or nil
end

function M.is_active()
  return suggestion ~= nil
end

function M.clear_text()
  if suggestion and vim.api.nvim_buf_is_valid(suggestion.buffer) then
    vim.api.nvim_buf_clear_namespace(suggestion.buffer, namespace, 0, -1)
  end
  suggestion = nil
end

function M.redraw_text()
  local text = M.get_text()
  if not text then
    return M.clear_text()
  end
  vim.api.nvim_buf_set_extmark(suggestion.buffer, namespace, suggestion.row, #positions.get_cursor().before, {
    id = 1,
    virt_text = { { text, "NgramLsGhostText" } },
    virt_text_pos = "inline",
    hl_mode = "combine",
  })
end

--- Shows the first of the inline completion items `items`, which were requested at `cursor`.
function M.show_items(client, cursor, items)
  local item = items[1]
  if not item then
    return
  end
  local start_index = item.range and positions.to_byte_index(client, cursor.buffer, item.range.start) or #cursor.before
  M.clear_text()
  suggestion = vim.tbl_extend("error", cursor, { completed = cursor.before:sub(1, start_index) .. item.insertText })
  M.redraw_text()
end

vim.api.nvim_set_hl(0, "NgramLsGhostText", { link = "Comment", default = true })

return M
