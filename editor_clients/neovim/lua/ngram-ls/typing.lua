-- Insert mode: requests suggestions as the text changes, and implements the actions of the mappings.
local buffers = require("ngram-ls.buffers")
local completion_plugins = require("ngram-ls.completion_plugins")
local ghost_text = require("ngram-ls.ghost_text")
local menu = require("ngram-ls.menu")
local options = require("ngram-ls.options")
local positions = require("ngram-ls.positions")

local M = {}

-- A key pressed sooner than this after a character is not a response to a suggestion.
local REACTION_TIME_MS = 200
local STARTS_WITH_KEYWORD = vim.regex([[^\k]])
-- Indentation, then an optional list marker and check box. Tab indents after this.
local LINE_PREFIX = vim.regex([=[\v^[[:space:]>]*([-*+.•]+|(\w+|#)[.)]|\\item)?\s*(\[.\]\s*)?$]=])
local INLINE_TRIGGER_AUTOMATIC = 2

local last_character_time_ns = 0
local has_typed_character = false
-- The number of characters of an accepted suggestion that are still in the typeahead buffer.
local pending_character_count = 0
local follows_accepted_text = false
local previous_cursor
-- Incremented on dismissal. A response to a request of an earlier generation is discarded.
local request_generation = 0

function M.has_selection()
  local plugin_menu = completion_plugins.get_open_menu()
  return menu.has_selection() or plugin_menu and plugin_menu.has_selection
end

local function can_suggest()
  local mode = vim.api.nvim_get_mode().mode
  local is_macro = vim.fn.reg_recording() ~= "" or vim.fn.reg_executing() ~= ""
  return (mode == "i" or mode == "ic") and not (is_macro or menu.is_other_completion_active() or M.has_selection())
end

--- Calls `show_items` with the response to `method`, unless the cursor or its line has changed by then.
local function request_items(method, context, show_items)
  local cursor, generation = positions.get_cursor(), request_generation
  local client = require("ngram-ls.client").get_client(cursor.buffer)
  if not client then
    return vim.schedule(menu.close_menu)
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = context
  client:request(method, params, function(_, result)
    if generation == request_generation and can_suggest() and vim.deep_equal(cursor, positions.get_cursor()) then
      show_items(client, cursor, result and (result.items or result) or {})
    end
  end, cursor.buffer)
end

local function request_menu(trigger_name)
  request_items("textDocument/completion", {
    triggerKind = vim.lsp.protocol.CompletionTriggerKind[trigger_name],
    -- A completion plugin's mapping of Enter also accepts from the built-in menu.
    enterAccepts = trigger_name ~= "Invoked" and completion_plugins.get_active_name() ~= nil,
  }, menu.show_items)
end

local function on_text_changed()
  local cursor = positions.get_cursor()
  -- Opening the menu also fires TextChangedP.
  if vim.deep_equal(cursor, previous_cursor) then
    return
  end
  local was_typed = has_typed_character
  has_typed_character, previous_cursor = false, cursor
  ghost_text.redraw_text()
  if options.current.settings.suggest == false or not can_suggest() then
    return
  end
  if
    LINE_PREFIX:match_str(cursor.before)
    or STARTS_WITH_KEYWORD:match_str(cursor.after)
    or buffers.follows_html_abbreviation(cursor)
  then
    return vim.schedule(menu.close_menu)
  end
  request_items("textDocument/inlineCompletion", { triggerKind = INLINE_TRIGGER_AUTOMATIC }, ghost_text.show_items)
  if menu.is_open() or (was_typed and menu.is_automatic()) then
    -- With this trigger kind, the server returns items only inside a word.
    request_menu("TriggerForIncompleteCompletions")
  end
end

local function on_character_inserted()
  if pending_character_count > 0 then
    pending_character_count = pending_character_count - 1
  else
    last_character_time_ns, has_typed_character, follows_accepted_text = vim.uv.hrtime(), true, false
  end
end

local function reset_state()
  ghost_text.clear_text()
  has_typed_character, pending_character_count, previous_cursor, follows_accepted_text = false, 0, nil, false
  request_generation = request_generation + 1
end

--- Returns the keys that replace `replaced_text` before the cursor with `text`. Accepted text is inserted as keys, so
--- that 'textwidth' wraps it and "." repeats it.
local function get_insertion_keys(text, replaced_text)
  if vim.startswith(text, replaced_text) then
    text, replaced_text = text:sub(#replaced_text + 1), ""
  end
  pending_character_count, has_typed_character = vim.fn.strchars(text), false
  follows_accepted_text = true
  local backspaces = ("<BS>"):rep(vim.fn.strchars(replaced_text, not vim.o.delcombine))
  return (menu.is_open() and "<C-e>" or "") .. backspaces .. text:gsub("<", "<lt>")
end

local function get_item_keys(item)
  local cursor = positions.get_cursor()
  local client = require("ngram-ls.client").get_client(cursor.buffer)
  local typed_prefix = client and cursor.before:sub(positions.get_item_start(client, cursor.buffer, item) + 1)
  return typed_prefix and get_insertion_keys(item.textEdit.newText, typed_prefix)
end

local function get_acceptable_ghost_text()
  return not menu.is_other_completion_active() and ghost_text.get_text() or nil
end

--- Each action returns the keys that perform it, or nil if it does not apply.
M.actions = {
  --- With `own_items_only`, an unselected item from another source of a completion plugin is not accepted.
  ["accept"] = function(own_items_only)
    local plugin_menu, text = completion_plugins.get_open_menu() or {}, get_acceptable_ghost_text()
    if menu.has_selection() then
      return "<C-y>"
    elseif plugin_menu.has_selection then
      return plugin_menu.accept_keys
    elseif text then
      return get_insertion_keys(text, "")
    elseif menu.is_open() then
      return "<C-n><C-y>"
    elseif plugin_menu.first_item then
      return get_item_keys(plugin_menu.first_item)
    end
    return not own_items_only and plugin_menu.accept_keys or nil
  end,
  ["accept-word"] = function()
    local text = get_acceptable_ghost_text()
    return text and get_insertion_keys(text:match("^%s*%S*"), "")
  end,
  ["dismiss"] = function()
    local plugin_menu, had_ghost_text = completion_plugins.get_open_menu(), ghost_text.get_text() ~= nil
    reset_state()
    previous_cursor = positions.get_cursor()
    return vim.fn.pumvisible() == 1 and "<C-e>"
      or plugin_menu and plugin_menu.dismiss_keys
      or had_ghost_text and ""
      or nil
  end,
  ["suggest"] = function()
    vim.schedule(function()
      request_menu("Invoked")
    end)
    return ""
  end,
}

function M.is_within_reaction_time()
  return (vim.uv.hrtime() - last_character_time_ns) / 1e6 < REACTION_TIME_MS
end

--- Returns whether a completion plugin's automatic request at the cursor must get no items.
function M.is_completion_suppressed()
  return follows_accepted_text or buffers.follows_html_abbreviation(positions.get_cursor())
end

function M.attach_buffer(buffer)
  local keymaps = require("ngram-ls.keymaps")
  local group = vim.api.nvim_create_augroup("ngram-ls.typing." .. buffer, {})
  local function add_autocmd(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = callback })
  end
  add_autocmd("InsertCharPre", on_character_inserted)
  add_autocmd({ "TextChangedI", "TextChangedP" }, on_text_changed)
  add_autocmd("CursorMovedI", ghost_text.redraw_text)
  -- InsertLeave does not fire for CTRL-C.
  add_autocmd({ "ModeChanged", "BufLeave" }, function(event)
    if event.event == "BufLeave" or not vim.startswith(vim.v.event.new_mode, "i") then
      reset_state()
      keymaps.remove_mappings(buffer)
    elseif not vim.startswith(vim.v.event.old_mode, "i") then
      keymaps.add_mappings()
    end
  end)
  add_autocmd("InsertLeave", function()
    for _, client in ipairs(require("ngram-ls.client").list_clients(buffer)) do
      -- The server defers diagnostics on the word being typed until this notification.
      client:notify("ngram/typingEnded", { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
    end
  end)
  keymaps.add_mappings()
end

-- The presets of nvim-cmp map CTRL-E to close its menu. It then also hides the ghost text.
vim.on_key(function(_, typed_key)
  if ghost_text.is_active() and vim.fn.keytrans(typed_key) == "<C-E>" and options.current.keys ~= false then
    ghost_text.clear_text()
  end
end, vim.api.nvim_create_namespace("ngram-ls.typing"))

return M
