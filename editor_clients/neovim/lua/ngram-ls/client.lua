-- Starts, looks up and restarts the LSP clients: one for each workspace root.
local autocorrect = require("ngram-ls.autocorrect")
local buffers = require("ngram-ls.buffers")
local change_tracking = require("ngram-ls.change_tracking")
local completion_plugins = require("ngram-ls.completion_plugins")
local executable = require("ngram-ls.executable")
local managed_server = require("ngram-ls.managed_server")
local notices = require("ngram-ls.notices")
local options = require("ngram-ls.options")
local quick_fixes = require("ngram-ls.quick_fixes")
local status = require("ngram-ls.status")
local tasks = require("ngram-ls.tasks")
local typing = require("ngram-ls.typing")
local unnamed_buffers = require("ngram-ls.unnamed_buffers")

local M = {}

local CLIENT_NAME = "ngram-ls"
local PLUGIN_VERSION = require("ngram-ls.version")
-- A server that crashes this often would crash again, so it is not restarted.
local MAX_CRASH_COUNT = 5
local CRASH_WINDOW_SECONDS = 180
local MISSING_SERVER_NOTICE = "missing server"

local crash_times = {}
local stopped_client_ids = {}
local is_disabled = false
local is_installing_server = false
local has_checked_for_update = false
local reported_versions = { [PLUGIN_VERSION] = true }

--- Returns the clients attached to `buffer`, or all clients if it is nil.
function M.list_clients(buffer)
  return vim.lsp.get_clients({ name = CLIENT_NAME, bufnr = buffer })
end

function M.get_client(buffer)
  return M.list_clients(buffer)[1]
end

local function attach_all_buffers()
  vim.iter(vim.api.nvim_list_bufs()):filter(buffers.is_enabled):each(M.attach_buffer)
end

local function stop_client(client)
  stopped_client_ids[client.id] = true
  for buffer in pairs(client.attached_buffers) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  client:stop()
end

local function on_exit(exit_code, signal, client_id)
  status.clear_progress(client_id)
  local has_crashed = not stopped_client_ids[client_id] and (exit_code ~= 0 or signal ~= 0)
  if not has_crashed or vim.v.exiting ~= vim.NIL or is_disabled then
    return
  end
  table.insert(crash_times, 1, os.time())
  if crash_times[MAX_CRASH_COUNT] and crash_times[1] - crash_times[MAX_CRASH_COUNT] < CRASH_WINDOW_SECONDS then
    local message = "The server crashed %d times in %d seconds. See :NgramLs log, then run :NgramLs restart"
    is_disabled = true
    return notices.show_warning(message:format(MAX_CRASH_COUNT, CRASH_WINDOW_SECONDS))
  end
  vim.schedule(attach_all_buffers)
end

--- Wraps `client.request`. Callers pass their own response handlers, which bypass `handlers` of the configuration.
local function intercept_requests(client)
  local send_request = client.request
  function client.request(self, method, params, handler, buffer, ...)
    if method == "textDocument/completion" and buffers.has_markup_server(buffer or 0) then
      params = vim.tbl_deep_extend("force", params, { context = { hasMarkupServer = true } })
    end
    if handler and method == "textDocument/codeAction" then
      handler = quick_fixes.wrap_handler(client, buffer, handler)
    elseif handler and method == "textDocument/references" then
      handler = unnamed_buffers.wrap_references_handler(handler)
    elseif handler and method == "textDocument/completion" and (params.context or {}).enterAccepts == nil then
      params, handler = completion_plugins.adapt_request(client, params, handler, typing.is_completion_suppressed())
    end
    return send_request(self, method, params, handler, buffer, ...)
  end
end

--- Wraps `client.on_attach`, which would set 'omnifunc' and map K in a buffer of code that has its own.
local function preserve_code_defaults(client)
  local on_attach = client.on_attach
  function client.on_attach(self, buffer)
    local capabilities = self.server_capabilities
    if buffers.is_code(buffer) then
      local hidden = { completionProvider = false, hoverProvider = false }
      self.server_capabilities = vim.tbl_extend("force", capabilities, hidden)
    end
    on_attach(self, buffer)
    self.server_capabilities = capabilities
  end
end

--- Warns, once for each version, if the server of `client` has another version than the plugin.
local function check_server_version(client, initialize_result)
  local version = vim.tbl_get(initialize_result, "serverInfo", "version") or "unknown"
  if reported_versions[version] then
    return
  end
  reported_versions[version] = true
  local remedy = managed_server.is_available() and ":NgramLs install-server sets up the matching server."
    or "Install the same version of both."
  local message = "The server %s has version %s and the plugin has %s, so some features may not work. %s"
  notices.show_warning(message:format(client.config.cmd[1], version, PLUGIN_VERSION, remedy))
end

local function on_server_message(_, params)
  notices.show_warning((params.message:gsub("^ngram%-ls: ", "")))
end

local function build_config(server_path, buffer)
  return vim.tbl_deep_extend("force", vim.lsp.config["*"] or {}, {
    name = CLIENT_NAME,
    cmd = { server_path, "serve" },
    root_dir = buffers.find_root(buffer),
    init_options = options.get_server_settings(),
    capabilities = {
      textDocument = { inlineCompletion = { dynamicRegistration = false } },
      workspace = { workspaceEdit = { documentChanges = true } },
    },
    handlers = { ["ngram/status"] = status.on_status, ["window/showMessage"] = on_server_message },
    commands = quick_fixes.COMMANDS,
    on_init = { intercept_requests, preserve_code_defaults, autocorrect.register_client, check_server_version },
    on_exit = vim.schedule_wrap(on_exit),
  })
end

local function can_reuse_client(client, config)
  return client.name == CLIENT_NAME
    and not (client:is_stopped() or client.config.unnamed_buffer or config.unnamed_buffer)
    and client.config.root_dir == config.root_dir
end

function M.attach_buffer(buffer)
  local is_unnamed = vim.api.nvim_buf_get_name(buffer) == ""
  for _, client in ipairs(vim.lsp.get_clients({ name = CLIENT_NAME, bufnr = buffer, _uninitialized = true })) do
    if client.config.unnamed_buffer and not is_unnamed then
      stop_client(client)
    elseif not client:is_stopped() then
      return
    end
  end
  if not has_checked_for_update then
    has_checked_for_update = true
    if managed_server.is_outdated() then
      M.install_server()
    end
  end
  if is_disabled or is_installing_server then
    return
  end
  local server_path, error_message = executable.find_server()
  if not server_path then
    is_disabled = true
    return notices.show_persistent_notice(MISSING_SERVER_NOTICE, error_message .. "\n:NgramLs cancel closes this.")
  end
  local config = build_config(server_path, buffer)
  if is_unnamed then
    unnamed_buffers.configure_client(config, buffer)
  end
  vim.lsp.start(config, { bufnr = buffer, reuse_client = can_reuse_client })
end

function M.restart_clients()
  is_disabled = false
  crash_times = {}
  notices.hide_notice(MISSING_SERVER_NOTICE)
  vim.iter(M.list_clients()):each(stop_client)
  attach_all_buffers()
end

--- Installs or updates the managed server. No server runs meanwhile, because Windows locks the files of one.
function M.install_server()
  if not tasks.is_running() then
    is_installing_server = true
    has_checked_for_update = true
    M.restart_clients()
  end
  managed_server.install_server(function()
    is_installing_server = false
    -- After a failure that leaves no server, the offer is not repeated.
    is_disabled = not executable.find_server()
    attach_all_buffers()
  end)
end

function M.apply_options()
  local server_path = executable.find_server()
  local has_server_changed = vim.iter(M.list_clients()):any(function(client)
    return client.config.cmd[1] ~= server_path
  end)
  if is_disabled or has_server_changed then
    return M.restart_clients()
  end
  for _, client in ipairs(M.list_clients()) do
    client:notify("workspace/didChangeConfiguration", { settings = { [CLIENT_NAME] = options.get_server_settings() } })
    for buffer in pairs(client.attached_buffers) do
      if not buffers.is_enabled(buffer) then
        change_tracking.keep_tracking(buffer)
        vim.lsp.buf_detach_client(buffer, client.id)
      end
    end
  end
  vim.schedule(attach_all_buffers)
end

local function add_client_autocmd(event_name, callback)
  vim.api.nvim_create_autocmd(event_name, {
    group = vim.api.nvim_create_augroup("ngram-ls.client", { clear = false }),
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == CLIENT_NAME then
        callback(client, event)
      end
    end,
  })
end

add_client_autocmd("LspAttach", function(client, event)
  -- Writers stay in Insert mode. With 'signcolumn' set to "auto", each appearing sign would shift the text.
  local diagnostic_config = { update_in_insert = true }
  if vim.o.signcolumn == "auto" then
    diagnostic_config.signs = false
  end
  vim.diagnostic.config(diagnostic_config, vim.lsp.diagnostic.get_namespace(client.id))
  typing.attach_buffer(event.buf)
  vim.schedule(completion_plugins.register_client)
end)

add_client_autocmd("LspDetach", function(client, event)
  if client:is_stopped() then
    change_tracking.keep_tracking(event.buf)
  elseif client.config.unnamed_buffer then
    client:stop()
  end
end)

add_client_autocmd("LspProgress", function(client, event)
  status.on_progress(client.id, event.data.params.value)
end)

return M
