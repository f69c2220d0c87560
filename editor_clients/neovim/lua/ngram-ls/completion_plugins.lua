-- Integration with completion plugins, which request items from the server and show them in their own menu.
local positions = require("ngram-ls.positions")
local tab_guard = require("ngram-ls.tab_guard")

local M = {}

-- Methods without side effects must work under |textlock|, because expression mappings call them.
local ADAPTERS = {}

-- The public functions of nvim-cmp can redraw its menu, so its state is read from `core`.
ADAPTERS["cmp"] = {
  is_menu_open = function(cmp)
    return cmp.core.view:visible()
  end,
  has_selection = function(cmp)
    return cmp.core.view:get_active_entry() ~= nil
  end,
  is_manual_request = function(cmp)
    return cmp.core.context:get_reason() == cmp.ContextReason.Manual
  end,
  list_items = function(cmp)
    return vim.tbl_map(function(entry)
      return entry.completion_item
    end, cmp.core.view:get_entries())
  end,
  accept_keys = "<Cmd>lua require('cmp').confirm({ select = true })<CR>",
  dismiss_keys = "<Cmd>lua require('cmp').abort()<CR>",
  keeps_items_on_empty_response = true,
}

ADAPTERS["blink.cmp"] = {
  is_menu_open = function(blink)
    return blink.is_menu_visible()
  end,
  has_selection = function(blink)
    return blink.get_selected_item() ~= nil and require("blink.cmp.completion.list").is_explicitly_selected
  end,
  is_manual_request = function()
    return vim.tbl_get(require("blink.cmp.completion.trigger"), "context", "trigger", "kind") == "manual"
  end,
  list_items = function(blink)
    return blink.get_items()
  end,
  -- Otherwise a manual request at the same position would get the suppressed response from the cache.
  on_suppressed_response = function()
    local entries = require("blink.cmp.sources.lsp.cache").entries
    for _, client in ipairs(require("ngram-ls.client").list_clients()) do
      entries[client.id] = nil
    end
  end,
  accept_keys = "<Cmd>lua require('blink.cmp').select_and_accept()<CR>",
  dismiss_keys = "<Cmd>lua require('blink.cmp').cancel()<CR>",
}

-- Marks the server's items, so that they can be told from those of other sources.
local ITEM_DATA = "ngram-ls"
local STALE_MENU_TIMEOUT_MS = 40

local function create_suppressed_list()
  return { isIncomplete = true, isSuppressed = true, items = {} }
end

--- Returns the result of `method`, or nil if the loaded version of the plugin lacks what the adapter uses.
local function call_adapter(name, method)
  local succeeded, result = pcall(ADAPTERS[name][method], package.loaded[name])
  return succeeded and result or nil
end

local function find_loaded_plugin(predicate_method)
  return vim.iter({ "cmp", "blink.cmp" }):find(function(name)
    return package.loaded[name] ~= nil and (not predicate_method or call_adapter(name, predicate_method))
  end)
end

--- Returns the name of the plugin or option that opens a menu while the user types, or nil.
function M.get_active_name()
  local plugin_name = find_loaded_plugin()
  if plugin_name then
    return plugin_name
  elseif package.loaded["mini.completion"] then
    return "mini.completion"
  elseif vim.fn.exists("+autocomplete") == 1 and vim.o.autocomplete then
    return "'autocomplete'"
  elseif vim.g.did_coc_loaded then
    return "coc.nvim"
  end
  return nil
end

--- Returns the state of the open nvim-cmp or blink.cmp menu, or nil. `first_item` is the server's highest item in it.
function M.get_open_menu()
  local name = find_loaded_plugin("is_menu_open")
  return name
    and {
      has_selection = call_adapter(name, "has_selection"),
      first_item = vim.iter(call_adapter(name, "list_items") or {}):find(function(item)
        return item.data == ITEM_DATA
      end),
      accept_keys = ADAPTERS[name].accept_keys,
      dismiss_keys = ADAPTERS[name].dismiss_keys,
    }
end

--- Modifies the completion list `list` for the plugin `name`. `follows_keyword` describes the cursor of the request.
local function adapt_list(list, name, follows_keyword)
  for _, item in ipairs(list.items) do
    item.data = ITEM_DATA
  end
  local adapter = ADAPTERS[name] or {}
  if list.isSuppressed and adapter.on_suppressed_response then
    vim.schedule_wrap(call_adapter)(name, "on_suppressed_response")
  end
  -- After an empty response, nvim-cmp keeps the previous items and blink.cmp falls back to words of the buffer.
  -- An item that matches no keyword prevents both, and is never displayed.
  if name and follows_keyword and #list.items == 0 and (list.isSuppressed or adapter.keeps_items_on_empty_response) then
    list.items = { { label = "\1" } }
  end
end

--- Returns the `params` and `handler` of a plugin's completion request, adapted so that Enter cannot replace a complete
--- word. With `is_suppressed`, an automatic request gets no items.
function M.adapt_request(client, params, handler, is_suppressed)
  local is_manual = find_loaded_plugin("is_manual_request") ~= nil
  local cursor = positions.get_cursor()
  local follows_keyword = cursor.before:match("%w$")
  local is_answered = false
  local function send_response(response_error, list, ...)
    if is_answered then
      return
    end
    is_answered = true
    if list then
      if is_suppressed and not is_manual then
        list = create_suppressed_list()
      end
      local item = vim.api.nvim_buf_is_loaded(cursor.buffer) and list.items[1] or nil
      tab_guard.record_suggestion("menu", item and positions.get_item_suggestion(client, cursor, item))
      adapt_list(list, find_loaded_plugin(), follows_keyword)
    end
    return handler(response_error, list, ...)
  end
  -- Until the response arrives, the menu shows the items for the previous prefix, and Enter would accept one.
  vim.defer_fn(function()
    if not (is_answered or is_manual) and (M.get_open_menu() or {}).first_item then
      send_response(nil, create_suppressed_list())
    end
  end, STALE_MENU_TIMEOUT_MS)
  local context = vim.tbl_extend("force", params.context or {}, { enterAccepts = not is_manual })
  return vim.tbl_extend("force", params, { context = context }), send_response
end

--- cmp-nvim-lsp registers clients only on InsertEnter, so it would miss one that attaches in Insert mode.
function M.register_client()
  if package.loaded["cmp"] and vim.fn.exists("#cmp_nvim_lsp#InsertEnter") == 1 then
    vim.api.nvim_exec_autocmds("InsertEnter", { group = "cmp_nvim_lsp", modeline = false })
  end
end

return M
