-- Locates executables. Only absolute paths are tested: on Windows, executable() searches the working directory first,
-- and a relative PATH entry does so on any system, so a cloned repository could supply the program.
local M = {}

function M.is_windows()
  return vim.fn.has("win32") == 1
end

local function is_absolute_path(path)
  if M.is_windows() then
    return path:match("^%a:[/\\]") ~= nil or path:match("^[/\\][/\\]") ~= nil
  end
  return vim.startswith(path, "/")
end

--- Returns the path that the program `name` would have in each directory of PATH.
function M.list_path_candidates(name)
  local separator = M.is_windows() and ";" or ":"
  return vim.tbl_map(function(directory)
    local unquoted_directory = directory:gsub('^"(.*)"$', "%1")
    return vim.fs.joinpath(unquoted_directory, name)
  end, vim.split(vim.env.PATH or "", separator, { trimempty = true }))
end

--- Returns the first of the paths `candidates` that is absolute and executable, or nil.
function M.find_executable(candidates)
  for _, candidate in ipairs(candidates) do
    if is_absolute_path(candidate) and vim.fn.executable(candidate) == 1 then
      return vim.fn.exepath(candidate) -- On Windows, this appends the extension.
    end
  end
  return nil
end

return M
