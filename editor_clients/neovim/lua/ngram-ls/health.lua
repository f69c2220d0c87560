local M = {}

local SERVER_TIMEOUT_MS = 20000

local function check_server()
  vim.health.start("Server")
  local server_path, error_message = require("ngram-ls.executable").find_server()
  if not server_path then
    return vim.health.error(error_message)
  end
  local result = vim.system({ server_path, "--version" }, { text = true }):wait(SERVER_TIMEOUT_MS)
  if result.code ~= 0 then
    return vim.health.error(("%s --version exited with status %d: %s"):format(server_path, result.code, result.stderr))
  end
  vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), server_path))
  for _, client in ipairs(require("ngram-ls.client").list_clients()) do
    vim.health.ok("running for " .. (client.root_dir or "files outside any workspace"))
  end
  vim.health.info("`ngram-ls status` shows the training files and the effective settings")
end

local function check_neural_model()
  local client = require("ngram-ls.client").list_clients()[1]
  local response = client and client:request_sync("ngram/neuralModel", vim.empty_dict(), SERVER_TIMEOUT_MS)
  if response and response.result then
    vim.health.start("Neural model")
    vim.health[response.result.state == "failed" and "warn" or "info"](response.result.description)
  end
end

local function check_menu()
  vim.health.start("Menu")
  local plugin_name = require("ngram-ls.completion_plugins").get_active_name()
  if require("ngram-ls.menu").is_automatic() then
    vim.health.ok("the menu opens as you type")
  else
    vim.health.info(plugin_name and plugin_name .. " shows the menu" or "the menu opens only on request")
  end
end

local function check_mappings()
  vim.health.start("Mappings")
  if require("ngram-ls.options").current.keys == false then
    return vim.health.info("the default mappings are disabled")
  end
  local keymaps = require("ngram-ls.keymaps")
  local conflicts, is_observed = keymaps.get_conflicts()
  if not is_observed then
    vim.health.info("plugins may map these keys in Insert mode: type in a prose buffer, then run this check again")
  end
  for key, action in vim.spairs(keymaps.DEFAULT_ACTIONS) do
    if conflicts[key] then
      local description = conflicts[key].desc or conflicts[key].rhs or "a Lua function"
      vim.health.info(("%s is mapped to %s. You can map <Plug>(ngram-ls-%s)"):format(key, description, action))
    else
      vim.health.ok(("%s: %s"):format(key, action))
    end
  end
end

function M.check()
  check_server()
  check_neural_model()
  check_menu()
  check_mappings()
end

return M
