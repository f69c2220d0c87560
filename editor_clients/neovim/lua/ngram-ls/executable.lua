-- Locates the ngram-ls executable. Only absolute paths are tested: on Windows, executable() searches the working
-- directory first, and a relative PATH entry does so on any system, so a cloned repository could supply the program.
local options = require("ngram-ls.options")

local M = {}

local function is_windows()
  return vim.fn.has("win32") == 1
end

local function is_absolute_path(path)
  if is_windows() then
    return path:match("^%a:[/\\]") ~= nil or path:match("^[/\\][/\\]") ~= nil
  end
  return vim.startswith(path, "/")
end

local function list_path_candidates(name)
  return vim.tbl_map(function(directory)
    return vim.fs.joinpath((directory:gsub('^"(.*)"$', "%1")), name)
  end, vim.split(vim.env.PATH or "", is_windows() and ";" or ":", { trimempty = true }))
end

local function list_candidates(configured_path)
  if configured_path then
    local path = vim.fs.normalize(configured_path)
    return configured_path:find("[/\\]") and { path } or list_path_candidates(path)
  end
  local candidates = list_path_candidates("ngram-ls")
  -- `ngram-ls install` records its own path, because an editor started from a desktop often has a shorter PATH.
  for _, record_path in ipairs(vim.api.nvim_get_runtime_file("ngram-ls-path", true)) do
    vim.list_extend(candidates, vim.fn.readfile(record_path))
  end
  for _, variable in ipairs({ "UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "XDG_BIN_HOME" }) do
    candidates[#candidates + 1] = vim.env[variable] and vim.fs.joinpath(vim.env[variable], "ngram-ls")
  end
  candidates[#candidates + 1] = vim.fs.normalize("~/.local/bin/ngram-ls")
  return candidates
end

--- Returns the absolute path of the server, or nil and an error message.
function M.find_server()
  local configured_path = options.current.server
  for _, candidate in ipairs(list_candidates(configured_path)) do
    if is_absolute_path(candidate) and vim.fn.executable(candidate) == 1 then
      return vim.fn.exepath(candidate) -- On Windows, this appends the extension.
    end
  end
  if configured_path then
    return nil, ("%s is not the absolute path of an executable. Correct `server` in setup()."):format(configured_path)
  end
  return nil,
    "the server was not found. In its checkout run `pipx install .` or `uv tool install .` "
      .. "(or give either its wheel), or set `server` in setup(). Then run :NgramLs restart"
end

return M
