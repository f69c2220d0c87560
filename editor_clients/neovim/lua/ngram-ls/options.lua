-- The options passed to setup(). Unset settings stay absent, so that ngram-ls.toml determines them.
local M = { current = { settings = {} } }

local OPTION_TYPES = {
  server = "string",
  filetypes = "table",
  keys = "boolean",
  menu = "boolean",
  statusline = "boolean",
  settings = "table",
}

function M.set_options(user_options)
  M.current = { settings = {} }
  for name, value in pairs(user_options) do
    if type(value) == OPTION_TYPES[name] then
      M.current[name] = vim.deepcopy(value)
    else
      local reason = OPTION_TYPES[name] and "must be a " .. OPTION_TYPES[name] or "is not an option"
      vim.notify(("ngram-ls: `%s` %s. See :help ngram-ls.setup()"):format(name, reason), vim.log.levels.WARN)
    end
  end
end

--- Returns the settings as a table that is encoded as a JSON object, even when it is empty.
function M.get_server_settings()
  return next(M.current.settings) and M.current.settings or vim.empty_dict()
end

return M
