-- Applies the server's correction of a word that was just finished. The server has none unless `autocorrect` is set.
local notices = require("ngram-ls.notices")
local positions = require("ngram-ls.positions")

local M = {}

local STARTS_WITH_KEYWORD = vim.regex([[^\k]])
-- Only the key CTRL-G u ends an undo block in a way that Insert mode takes into account.
local APPLY_KEYS = vim.keycode("<C-g>u<Cmd>lua require('ngram-ls.autocorrect').apply_pending_correction()<CR><C-g>u")

-- By client id, the characters that finish a word.
local trigger_characters_by_client = {}
-- The correction that APPLY_KEYS applies.
local pending_correction

--- Takes over the on-type formatting of `client`. Neovim's own would drop an edit if typing continues, and would not
--- make it an undo step.
function M.register_client(client)
  local provider = client.server_capabilities.documentOnTypeFormattingProvider or {}
  client.server_capabilities.documentOnTypeFormattingProvider = nil
  trigger_characters_by_client[client.id] =
    vim.list_extend({ provider.firstTriggerCharacter }, provider.moreTriggerCharacter or {})
end

--- Returns whether the line of `correction` is unchanged up to the end of its word, and the word has not grown.
local function is_applicable(correction)
  local line = positions.get_line(correction.buffer, correction.row)
  return vim.api.nvim_get_current_buf() == correction.buffer
    and line:sub(1, correction.end_index) == correction.line:sub(1, correction.end_index)
    and not STARTS_WITH_KEYWORD:match_str(line:sub(correction.end_index + 1))
end

function M.apply_pending_correction()
  local correction = pending_correction
  pending_correction = nil
  if not (correction and is_applicable(correction)) then
    return
  end
  local buffer = correction.buffer
  local row = correction.row
  local start_index = correction.start_index
  vim.api.nvim_buf_set_text(buffer, row, start_index, row, correction.end_index, { correction.text })
  local original = correction.line:sub(start_index + 1, correction.end_index)
  local hint = ("%s → %s"):format(original, correction.text)
  notices.show_hint(buffer, row, hint, { start_index, start_index + #correction.text })
end

--- Requests a correction after `character` was typed before `cursor`, and applies it if `can_edit()` is true then.
function M.request_correction(client, cursor, character, can_edit)
  if not vim.list_contains(trigger_characters_by_client[client.id], character) then
    return
  end
  local row = character == "\n" and cursor.row - 1 or cursor.row
  local line = positions.get_line(cursor.buffer, row)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.ch = character
  params.options = { tabSize = vim.bo.tabstop, insertSpaces = vim.bo.expandtab }
  client:request("textDocument/onTypeFormatting", params, function(_, edits)
    local edit = edits and edits[1]
    if not (edit and edit.range.start.line == row and can_edit()) then
      return
    end
    local correction = {
      buffer = cursor.buffer,
      row = row,
      line = line,
      start_index = vim.str_byteindex(line, client.offset_encoding, edit.range.start.character, false),
      end_index = vim.str_byteindex(line, client.offset_encoding, edit.range["end"].character, false),
      text = edit.newText,
    }
    if is_applicable(correction) then
      pending_correction = correction
      vim.api.nvim_feedkeys(APPLY_KEYS, "in", false)
    end
  end, cursor.buffer)
end

return M
