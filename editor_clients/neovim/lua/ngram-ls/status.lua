-- The status line item: the training progress, then the perplexity, the neural model and the features that are off.
local neural_model = require("ngram-ls.neural_model")
local options = require("ngram-ls.options")

local M = {}

local PROGRESS_BAR_WIDTH = 5
-- Every save triggers a short training run, which must not make the item flicker.
local PROGRESS_DELAY_MS = 700
-- Text in an unknown script can have a perplexity of twenty digits.
local MAX_DISPLAYED_PERPLEXITY = 1e6
local STATUSLINE_ITEM = "%( %{v:lua.require'ngram-ls'.statusline()}  %)"
-- What Neovim 0.11 draws when 'statusline' is empty.
local BUILT_IN_STATUSLINE = "%<%f %h%w%m%r%=%-14.(%l,%c%V%) %P"
local NEURAL_TEXT_BY_STATE = { unloaded = "neural", loading = "neural", running = "neural", failed = "neural failed" }
local DISABLED_TEXT_BY_SETTING = { suggest = "suggestions off", check = "checking off" }

local progress_by_client = {}

--- Adds the item to the current window's 'statusline' while that has its default value, and removes it otherwise.
local function update_statusline_option()
  local default_value = vim.api.nvim_get_option_info2("statusline", {}).default
  local default_format = default_value == "" and BUILT_IN_STATUSLINE or default_value
  local value_with_item = default_format:gsub("%%=", function()
    return "%=" .. STATUSLINE_ITEM
  end, 1)
  local should_show = vim.b.ngram_ls_status
    and options.current.statusline ~= false
    and vim.go.statusline == default_value
  local local_value = vim.api.nvim_get_option_value("statusline", { scope = "local" })
  if should_show and (local_value == "" or local_value == default_value) then
    vim.wo[0][0].statusline = value_with_item
  elseif not should_show and local_value == value_with_item then
    vim.wo[0][0].statusline = ""
  end
end

local function notify_status_changed(buffer)
  vim.b[buffer].ngram_ls_status = vim.b[buffer].ngram_ls_status or vim.empty_dict()
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, update_statusline_option)
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "NgramLsStatus", modeline = false, data = { buffer = buffer } })
  vim.cmd.redrawstatus({ bang = true })
end

local function iterate_buffers(client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  return vim.iter(vim.tbl_keys(client and client.attached_buffers or {})):filter(vim.api.nvim_buf_is_loaded)
end

--- Requests the state of the neural model from `client`, and shows it if it has changed.
function M.refresh_neural_state(client)
  neural_model.refresh_state(client, function()
    iterate_buffers(client.id):each(notify_status_changed)
  end)
end

function M.on_status(_, status, context)
  local status_path = vim.uri_to_fname(status.uri)
  for buffer in iterate_buffers(context.client_id) do
    local buffer_path = vim.api.nvim_buf_get_name(buffer)
    if buffer_path == "" or buffer_path == status_path or vim.uri_from_bufnr(buffer) == status.uri then
      vim.b[buffer].ngram_ls_status = status
      notify_status_changed(buffer)
      M.refresh_neural_state(vim.lsp.get_client_by_id(context.client_id))
    end
  end
end

function M.on_progress(client_id, progress)
  if progress.kind == "begin" then
    local state = { percent = 0 }
    progress_by_client[client_id] = state
    vim.defer_fn(function()
      state.is_shown = true
      iterate_buffers(client_id):each(notify_status_changed)
    end, PROGRESS_DELAY_MS)
  elseif progress.kind == "end" then
    progress_by_client[client_id] = nil
  elseif progress_by_client[client_id] then
    progress_by_client[client_id].percent = progress.percentage or 0
  end
  iterate_buffers(client_id):each(notify_status_changed)
end

function M.clear_progress(client_id)
  progress_by_client[client_id] = nil
end

local function format_perplexity(status)
  if type(status.perplexity) ~= "number" or status.tokens == 0 then
    return nil
  elseif status.perplexity > MAX_DISPLAYED_PERPLEXITY then
    return "perplexity over a million"
  end
  return ("perplexity %.0f"):format(status.perplexity)
end

function M.get_text(buffer)
  local client = vim.b[buffer].ngram_ls_status and require("ngram-ls.client").get_client(buffer)
  if not client then
    return ""
  end
  local state = progress_by_client[client.id]
  if state and state.is_shown then
    local filled_width = math.floor(state.percent * PROGRESS_BAR_WIDTH / 100)
    return "learning " .. ("■"):rep(filled_width) .. ("□"):rep(PROGRESS_BAR_WIDTH - filled_width)
  end
  local status = vim.b[buffer].ngram_ls_status
  local segments = { format_perplexity(status) }
  vim.list_extend(segments, { NEURAL_TEXT_BY_STATE[neural_model.get_state(client)] })
  for setting, text in vim.spairs(DISABLED_TEXT_BY_SETTING) do
    if vim.F.if_nil(options.current.settings[setting], status[setting]) == false then
      table.insert(segments, text)
    end
  end
  return table.concat(segments, " · ")
end

vim.api.nvim_create_autocmd(
  "BufEnter",
  { group = vim.api.nvim_create_augroup("ngram-ls.status", {}), callback = update_statusline_option }
)

return M
