-- Starts, looks up and restarts the LSP clients: one for each workspace root.
local buffers = require("ngram-ls.buffers")
local change_tracking = require("ngram-ls.change_tracking")
local completion_plugins = require("ngram-ls.completion_plugins")
local executable = require("ngram-ls.executable")
local options = require("ngram-ls.options")
local quick_fixes = require("ngram-ls.quick_fixes")
local status = require("ngram-ls.status")
local typing = require("ngram-ls.typing")

local M = {}

local CLIENT_NAME = "ngram-ls"
local MAX_CRASH_COUNT, CRASH_WINDOW_SECONDS = 5, 180

local crash_times = {}
local stopped_client_ids = {}
local is_disabled = false

--- Returns the clients attached to `buffer`, or all clients if it is nil.
function M.list_clients(buffer)
  return vim.lsp.get_clients({ name = CLIENT_NAME, bufnr = buffer })
end

function M.get_client(buffer)
  return M.list_clients(buffer)[1]
end

local function disable_until_restart(error_message)
  is_disabled = true
  vim.notify("ngram-ls: " .. error_message, vim.log.levels.WARN)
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
  if stopped_client_ids[client_id] or (exit_code == 0 and signal == 0) or vim.v.exiting ~= vim.NIL or is_disabled then
    return
  end
  table.insert(crash_times, 1, os.time())
  if crash_times[MAX_CRASH_COUNT] and crash_times[1] - crash_times[MAX_CRASH_COUNT] < CRASH_WINDOW_SECONDS then
    local message = "the server crashed %d times in %d seconds. See :NgramLs log, then run :NgramLs restart"
    return disable_until_restart(message:format(MAX_CRASH_COUNT, CRASH_WINDOW_SECONDS))
  end
  vim.schedule(attach_all_buffers)
end

--- Wraps `client.request`. Callers pass their own response handlers, which bypass `handlers` of the configuration.
local function intercept_requests(client)
  local send_request = client.request
  function client.request(self, method, params, handler, ...)
    if handler and method == "textDocument/codeAction" then
      handler = quick_fixes.wrap_handler(client, handler)
    elseif handler and method == "textDocument/completion" and (params.context or {}).enterAccepts == nil then
      params, handler = completion_plugins.adapt_request(params, handler, typing.is_completion_suppressed())
    end
    return send_request(self, method, params, handler, ...)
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
    handlers = { ["ngram/status"] = status.on_status },
    commands = quick_fixes.COMMANDS,
    on_init = { intercept_requests, preserve_code_defaults },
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
  if is_disabled then
    return
  end
  local server_path, error_message = executable.find_server()
  if not server_path then
    return disable_until_restart(error_message)
  end
  local config = build_config(server_path, buffer)
  if is_unnamed then
    require("ngram-ls.unnamed_buffers").configure_client(config, buffer)
  end
  vim.lsp.start(config, { bufnr = buffer, reuse_client = can_reuse_client })
end

function M.restart_clients()
  is_disabled, crash_times = false, {}
  vim.iter(M.list_clients()):each(stop_client)
  attach_all_buffers()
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
