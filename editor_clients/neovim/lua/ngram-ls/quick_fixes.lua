-- Prevents a quick fix from being applied after its buffer has changed. Neovim compares document versions, but these
-- do not increase when a buffer is reloaded.
local M = {}

local APPLY_COMMAND = "ngram-ls.applyToUnnamedBuffer"
local REFUSE_COMMAND = "ngram-ls.refuseStaleFix"

M.COMMANDS = {
  [APPLY_COMMAND] = function(command, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    vim.lsp.util.apply_text_edits(command.arguments, client.config.unnamed_buffer, client.offset_encoding)
  end,
  [REFUSE_COMMAND] = function()
    vim.notify("ngram-ls: the fix was not applied, because the buffer has changed", vim.log.levels.WARN)
  end,
}

local function invalidate_fixes(fixes)
  for _, fix in ipairs(fixes) do
    fix.edit = nil
    fix.command = nil
    -- Scheduled, because the change may be this fix's own edit, after which Neovim runs its command.
    vim.schedule(function()
      fix.command = { title = fix.title, command = REFUSE_COMMAND }
    end)
  end
end

local function invalidate_on_change(buffer, fixes)
  local function on_change()
    invalidate_fixes(fixes)
    return true -- Detaches.
  end
  vim.api.nvim_buf_attach(buffer, false, { on_lines = on_change, on_reload = on_change, on_detach = on_change })
end

--- Returns `handler` for a code action request that `client` sends now for `buffer`, wrapped to refuse stale edits.
function M.wrap_handler(client, buffer, handler)
  buffer = (buffer or 0) == 0 and vim.api.nvim_get_current_buf() or buffer
  local changedtick = vim.b[buffer].changedtick
  return function(response_error, actions, ...)
    local fixes = vim.tbl_filter(function(action)
      return action.edit ~= nil
    end, actions or {})
    if client.config.unnamed_buffer then
      for _, fix in ipairs(fixes) do
        fix.command = { title = fix.title, command = APPLY_COMMAND, arguments = fix.edit.documentChanges[1].edits }
        fix.edit = nil
      end
    end
    if not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= changedtick then
      invalidate_fixes(fixes)
    elseif #fixes > 0 then
      invalidate_on_change(buffer, fixes)
    end
    return handler(response_error, actions, ...)
  end
end

return M
