-- Works around a bug in Neovim 0.11 and 0.12: after a buffer is edited while it has no LSP client, Neovim never sends
-- its changes to any client again. A restarted server would then answer from outdated text.
local M = {}

local placeholder_client_id

local function do_nothing() end

--- Returns an RPC client that never answers `initialize`, so that vim.lsp.get_clients() does not list its LSP client.
local function create_unresponsive_rpc()
  local function return_false()
    return false
  end
  return { request = return_false, notify = return_false, is_closing = return_false, terminate = do_nothing }
end

--- Keeps Neovim tracking the changes of `buffer`, by attaching a placeholder client that has no process.
function M.keep_tracking(buffer)
  placeholder_client_id = placeholder_client_id
    or vim.lsp.start({ name = "ngram-ls-placeholder", cmd = create_unresponsive_rpc }, { attach = false })
  vim.lsp.buf_attach_client(buffer, placeholder_client_id)
end

return M
