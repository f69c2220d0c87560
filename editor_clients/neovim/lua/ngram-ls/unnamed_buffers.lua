-- Neovim gives all unnamed buffers the same URI, and resolves that URI to a new, empty buffer.
-- Each one therefore gets its own server, whose diagnostics and quick fixes are routed by buffer number.
local positions = require("ngram-ls.positions")

local M = {}

local UNNAMED_URI = "file://"

local function set_diagnostics(client, buffer, lsp_diagnostics)
  local diagnostics = vim.tbl_map(function(diagnostic)
    local start_position = diagnostic.range.start
    local end_position = diagnostic.range["end"]
    return {
      lnum = start_position.line,
      col = positions.to_byte_index(client, buffer, start_position),
      end_lnum = end_position.line,
      end_col = positions.to_byte_index(client, buffer, end_position),
      severity = diagnostic.severity,
      message = diagnostic.message,
      source = diagnostic.source,
      code = diagnostic.code,
      user_data = { lsp = diagnostic },
    }
  end, lsp_diagnostics)
  vim.diagnostic.set(vim.lsp.diagnostic.get_namespace(client.id), buffer, diagnostics)
end

--- Returns the LSP `locations` that are not in an unnamed buffer.
function M.filter_file_locations(locations)
  return vim.tbl_filter(function(location)
    return location.uri ~= UNNAMED_URI
  end, locations)
end

--- Returns `handler` for a references request, without the locations that Neovim would open as the directory "/".
function M.wrap_references_handler(handler)
  return function(response_error, locations, ...)
    return handler(response_error, locations and M.filter_file_locations(locations), ...)
  end
end

--- Modifies the client configuration `config` to serve only the unnamed `buffer`.
function M.configure_client(config, buffer)
  config.unnamed_buffer = buffer
  config.handlers["textDocument/publishDiagnostics"] = function(_, result, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    if client and client.attached_buffers[buffer] then
      set_diagnostics(client, buffer, result.diagnostics)
    end
  end
end

return M
