-- Prevents a quick fix from being applied after its buffer has changed.
local M = {}

local APPLY_COMMAND = "ngram-ls.applyToUnnamedBuffer"

local function apply_to_unnamed_buffer(command, context)
  local fix = command.arguments[1]
  if vim.b[fix.buffer].changedtick ~= fix.changedtick then
    return vim.notify("ngram-ls: the fix was not applied, because the buffer has changed", vim.log.levels.WARN)
  end
  vim.lsp.util.apply_text_edits(fix.edits, fix.buffer, vim.lsp.get_client_by_id(context.client_id).offset_encoding)
end

M.COMMANDS = { [APPLY_COMMAND] = apply_to_unnamed_buffer }

--- Returns `handler` for a code action request that `client` sends now, wrapped so that stale edits are refused.
function M.wrap_handler(client, handler)
  local unnamed_buffer = client.config.unnamed_buffer
  local changedtick = unnamed_buffer and vim.b[unnamed_buffer].changedtick
  return function(response_error, actions, ...)
    for _, action in ipairs(actions or {}) do
      local change = vim.tbl_get(action, "edit", "documentChanges", 1)
      if change and unnamed_buffer then
        local fix = { buffer = unnamed_buffer, changedtick = changedtick, edits = change.edits }
        action.command, action.edit = { title = action.title, command = APPLY_COMMAND, arguments = { fix } }, nil
      elseif change then
        -- Neovim opens documents with version 0 and does not check that version. Every later version is above 1.
        change.textDocument.version = math.max(change.textDocument.version, 1)
      end
    end
    return handler(response_error, actions, ...)
  end
end

return M
