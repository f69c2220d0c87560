-- Locates the ngram-ls executable.
local managed_server = require("ngram-ls.managed_server")
local options = require("ngram-ls.options")
local programs = require("ngram-ls.programs")

local M = {}

local function list_candidates(configured_path)
  if configured_path then
    local path = vim.fs.normalize(configured_path)
    return configured_path:find("[/\\]") and { path } or programs.list_path_candidates(path)
  end
  local candidates = { managed_server.get_server_path() }
  vim.list_extend(candidates, programs.list_path_candidates("ngram-ls"))
  -- `ngram-ls install` records its own path, because an editor started from a desktop often has a shorter PATH.
  for _, record_path in ipairs(vim.api.nvim_get_runtime_file("ngram-ls-path", true)) do
    vim.list_extend(candidates, vim.fn.readfile(record_path))
  end
  for _, variable in ipairs({ "UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "XDG_BIN_HOME" }) do
    if vim.env[variable] then
      table.insert(candidates, vim.fs.joinpath(vim.env[variable], "ngram-ls"))
    end
  end
  table.insert(candidates, vim.fs.normalize("~/.local/bin/ngram-ls"))
  return candidates
end

--- Returns the absolute path of the server, or nil and an error message.
function M.find_server()
  local configured_path = options.current.server
  local server_path = programs.find_executable(list_candidates(configured_path))
  if server_path then
    return server_path
  elseif configured_path then
    return nil, ("%s is not the absolute path of an executable. Correct `server` in setup()."):format(configured_path)
  elseif managed_server.is_available() then
    return nil, managed_server.OFFER
  end
  return nil,
    "The server was not found. In its checkout run `pipx install .` or `uv tool install .` "
      .. "(or give either its wheel), or set `server` in setup(). Then run :NgramLs restart"
end

return M
