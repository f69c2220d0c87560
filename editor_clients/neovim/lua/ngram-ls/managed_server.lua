-- The server that the plugin installs from its own clone into a virtual environment in Neovim's data directory.
local options = require("ngram-ls.options")
local programs = require("ngram-ls.programs")
local tasks = require("ngram-ls.tasks")

local M = {}

M.OFFER = "The server is not installed yet. To set it up, run\n\n  :NgramLs install-server\n\n"
  .. "That downloads about 70 MB of Python libraries into Neovim's data directory. You can keep writing meanwhile."

-- This file is editor_clients/neovim/lua/ngram-ls/managed_server.lua.
local REPOSITORY_ROOT = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")
local RUNTIME_REQUIREMENTS = vim.fs.joinpath(REPOSITORY_ROOT, "requirements/runtime.txt")
local NEURAL_REQUIREMENTS = vim.fs.joinpath(REPOSITORY_ROOT, "requirements/neural.txt")
local DATA_DIRECTORY = vim.fs.joinpath(vim.fn.stdpath("data"), "ngram-ls")
local ENVIRONMENT_DIRECTORY = vim.fs.joinpath(DATA_DIRECTORY, "venv")
-- Written last, so that an interrupted installation is never used.
local FINGERPRINT_PATH = vim.fs.joinpath(ENVIRONMENT_DIRECTORY, "ngram-ls-fingerprint")
local LOG_PATH = vim.fs.joinpath(DATA_DIRECTORY, "install.log")
-- Both lists start with the versions for which ONNX Runtime has wheels on the most platforms.
local UV_PYTHON_REQUESTS = { ">=3.11,<3.14", ">=3.11" }
local PYTHON_NAMES = { "python3.13", "python3.12", "python3.11", "python3.14", "python3", "python", "py" }
local PYTHON_CHECK = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
local STEP_COUNT = 4

local function find_environment_program(name)
  local subdirectory = programs.is_windows() and "Scripts" or "bin"
  return programs.find_executable({ vim.fs.joinpath(ENVIRONMENT_DIRECTORY, subdirectory, name) })
end

local function find_program(name)
  local candidates = programs.list_path_candidates(name)
  table.insert(candidates, vim.fs.normalize("~/.local/bin/" .. name))
  return programs.find_executable(candidates)
end

--- Returns a hash of all that the installation depends on. It is editable, so the source code is not among that.
local function compute_fingerprint()
  local lines = { REPOSITORY_ROOT, (require("ngram-ls.version")) }
  vim.list_extend(lines, vim.fn.readfile(RUNTIME_REQUIREMENTS))
  vim.list_extend(lines, vim.fn.readfile(NEURAL_REQUIREMENTS))
  return vim.fn.sha256(table.concat(lines, "\n"))
end

--- Runs `command` outside the workspace, whose files could configure it, and logs its output. Returns the result.
local function run_logged(command)
  local result = tasks.run_process(command, { cwd = DATA_DIRECTORY })
  local output = table.concat({ "$ " .. table.concat(command, " "), result.stdout, result.stderr }, "\n")
  vim.fn.writefile(vim.split(output, "\n"), LOG_PATH, "a")
  return result
end

local function require_success(result)
  if not tasks.has_succeeded(result) then
    error(("%s\nThe full output is in %s"):format(tasks.get_error_line(result), LOG_PATH), 0)
  end
end

local function create_environment_with_uv(uv_path)
  local result
  for _, request in ipairs(UV_PYTHON_REQUESTS) do
    result = run_logged({ uv_path, "venv", "--no-project", "--python", request, ENVIRONMENT_DIRECTORY })
    if tasks.has_succeeded(result) then
      return
    end
  end
  require_success(result)
end

local function create_environment_with_python()
  for _, name in ipairs(PYTHON_NAMES) do
    local python_path = find_program(name)
    if python_path and tasks.has_succeeded(run_logged({ python_path, "-I", "-c", PYTHON_CHECK })) then
      return require_success(run_logged({ python_path, "-I", "-m", "venv", ENVIRONMENT_DIRECTORY }))
    end
  end
  error(
    "it needs uv, or Python 3.11 or later with its venv module (python3-venv on Debian and Ubuntu). "
      .. "Install either, then run :NgramLs install-server",
    0
  )
end

--- Creates the environment unless a working one exists, so that a failed update leaves the previous server usable.
local function ensure_environment(uv_path)
  local python_path = find_environment_program("python")
  if
    python_path and tasks.has_succeeded(run_logged({ python_path, "-I", "-c", uv_path and "pass" or "import pip" }))
  then
    return
  end
  vim.fn.delete(ENVIRONMENT_DIRECTORY, "rf")
  if uv_path then
    create_environment_with_uv(uv_path)
  else
    create_environment_with_python()
  end
end

local function install_packages(uv_path, arguments)
  local python_path = find_environment_program("python")
  local command = uv_path and { uv_path, "pip", "install", "--no-deps", "--python", python_path }
    or { python_path, "-I", "-m", "pip", "install", "--no-deps", "--no-input", "--disable-pip-version-check" }
  return run_logged(vim.list_extend(command, arguments))
end

local function show_step(number, description)
  tasks.show_progress(("step %d of %d, %s"):format(number, STEP_COUNT, description))
end

local function run_installation_steps()
  local uv_path = find_program("uv")
  local fingerprint = compute_fingerprint()
  vim.fn.mkdir(DATA_DIRECTORY, "p")
  vim.fn.writefile({}, LOG_PATH)
  show_step(1, "preparing Python")
  ensure_environment(uv_path)
  show_step(2, "installing libraries")
  require_success(install_packages(uv_path, { "--require-hashes", "-r", RUNTIME_REQUIREMENTS }))
  show_step(3, "installing grammar libraries")
  -- Some platforms have no wheels of these. The server then runs without them, and reports what is missing.
  install_packages(uv_path, { "--require-hashes", "--only-binary", ":all:", "-r", NEURAL_REQUIREMENTS })
  show_step(4, "installing ngram-ls")
  require_success(install_packages(uv_path, { "--editable", REPOSITORY_ROOT }))
  vim.fn.writefile({ fingerprint }, FINGERPRINT_PATH)
end

--- Returns whether a managed server can be installed and would be used. A copied plugin has no requirements files.
function M.is_available()
  return not options.current.server and vim.fn.filereadable(RUNTIME_REQUIREMENTS) == 1
end

--- Returns the path of the installed server, or nil.
function M.get_server_path()
  local is_installed = M.is_available()
    and vim.fn.filereadable(FINGERPRINT_PATH) == 1
    and find_environment_program("python")
  return is_installed and find_environment_program("ngram-ls") or nil
end

--- Returns whether the server is installed, but for another revision of the plugin.
function M.is_outdated()
  return M.get_server_path() ~= nil and vim.fn.readfile(FINGERPRINT_PATH)[1] ~= compute_fingerprint()
end

--- Installs or updates the server in the background. Calls `on_exit` afterwards, whatever the outcome.
function M.install_server(on_exit)
  tasks.start_task("Server setup", run_installation_steps, on_exit)
end

return M
