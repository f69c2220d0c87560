-- Insert mode: requests suggestions as the text changes, and implements the actions of the mappings.
local autocorrect = require("ngram-ls.autocorrect")
local buffers = require("ngram-ls.buffers")
local completion_plugins = require("ngram-ls.completion_plugins")
local ghost_text = require("ngram-ls.ghost_text")
local menu = require("ngram-ls.menu")
local neural_model = require("ngram-ls.neural_model")
local notices = require("ngram-ls.notices")
local options = require("ngram-ls.options")
local positions = require("ngram-ls.positions")
local tab_guard = require("ngram-ls.tab_guard")

local M = {}

local STARTS_WITH_KEYWORD = vim.regex([[^\k]])
-- Indentation, then an optional list marker and check box. Tab indents after this.
local LINE_PREFIX = vim.regex([=[\v^[[:space:]>]*([-*+.•]+|(\w+|#)[.)]|\\item)?\s*(\[.\]\s*)?$]=])
local INLINE_TRIGGER_INVOKED = 1
local INLINE_TRIGGER_AUTOMATIC = 2

-- The character that the user has typed since the last text change was handled, if any.
local typed_character
-- The number of characters of an accepted suggestion that are still in the typeahead buffer.
local pending_character_count = 0
local follows_accepted_text = false
local previous_cursor
-- Incremented on dismissal. A response to a request of an earlier generation is discarded.
local request_generation = 0

local function get_client()
  return require("ngram-ls.client").get_client(0)
end

local function has_selection()
  local plugin_menu = completion_plugins.get_open_menu()
  return menu.has_selection() or plugin_menu and plugin_menu.has_selection
end

local function can_suggest()
  local mode = vim.api.nvim_get_mode().mode
  local is_macro = vim.fn.reg_recording() ~= "" or vim.fn.reg_executing() ~= ""
  return (mode == "i" or mode == "ic") and not (is_macro or menu.is_other_completion_active() or has_selection())
end

--- Calls `show_items` with the response to `method`, unless the cursor or its line has changed by then.
local function request_items(method, context, show_items)
  local cursor = positions.get_cursor()
  local generation = request_generation
  local client = get_client()
  if not client then
    return vim.schedule(menu.close_menu)
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = context
  client:request(method, params, function(_, result)
    if generation == request_generation and can_suggest() and vim.deep_equal(cursor, positions.get_cursor()) then
      result = result or {}
      show_items(client, cursor, result.items or result, result.isIncomplete)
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

--- Requests continuations. With `should_complete`, a response with only their first words is followed by the rest.
local function request_continuations(should_complete)
  local function show_items(client, cursor, items, is_incomplete)
    local has_more = is_incomplete and should_complete
    if #items > 0 then
      ghost_text.show_continuations(client, cursor, items)
    elseif not (has_more or ghost_text.is_continuation()) then
      notices.show_hint(cursor.buffer, cursor.row, "no continuation")
    end
    if has_more then
      request_continuations(false)
    end
  end
  request_items("textDocument/inlineCompletion", { triggerKind = INLINE_TRIGGER_INVOKED }, show_items)
end

--- Returns whether `cursor` results from a line break at `previous_cursor`. InsertCharPre does not fire for one.
local function follows_line_break(cursor)
  return previous_cursor ~= nil
    and cursor.row == previous_cursor.row + 1
    and positions.get_line(cursor.buffer, previous_cursor.row) == previous_cursor.before
end

local function request_suggestions(cursor, was_typed)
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

local function on_text_changed()
  local cursor = positions.get_cursor()
  -- Opening the menu also fires TextChangedP.
  if vim.deep_equal(cursor, previous_cursor) then
    return
  end
  local was_typed = typed_character ~= nil
  local character = typed_character or follows_line_break(cursor) and "\n"
  typed_character = nil
  previous_cursor = cursor
  ghost_text.redraw_text()
  if not can_suggest() then
    return
  end
  -- A continuation stays while the user types or accepts its words.
  if options.current.settings.suggest ~= false and not ghost_text.is_continuation() then
    request_suggestions(cursor, was_typed)
  end
  local client = get_client()
  if client and character then
    autocorrect.request_correction(client, cursor, character, can_suggest)
  end
end

local function on_character_inserted()
  if pending_character_count > 0 then
    pending_character_count = pending_character_count - 1
  else
    typed_character = vim.v.char
    follows_accepted_text = false
    tab_guard.record_keystroke()
  end
end

local function reset_state()
  ghost_text.clear_text()
  tab_guard.record_suggestion("menu", nil)
  typed_character = nil
  pending_character_count = 0
  previous_cursor = nil
  follows_accepted_text = false
  request_generation = request_generation + 1
end

--- Discards the visible suggestions and the pending ones.
local function dismiss_suggestions()
  reset_state()
  previous_cursor = positions.get_cursor()
end

local function record_acceptance()
  local client = get_client()
  tab_guard.suspend_guard()
  if client then
    vim.schedule_wrap(neural_model.record_acceptance)(client)
  end
end

--- Returns the keys that replace `replaced_text` before the cursor with `text`. Accepted text is inserted as keys, so
--- that 'textwidth' wraps it and "." repeats it.
local function get_insertion_keys(text, replaced_text)
  if vim.startswith(text, replaced_text) then
    text = text:sub(#replaced_text + 1)
    replaced_text = ""
  end
  pending_character_count = vim.fn.strchars(text)
  typed_character = nil
  follows_accepted_text = true
  local backspaces = ("<BS>"):rep(vim.fn.strchars(replaced_text, not vim.o.delcombine))
  return (menu.is_open() and "<C-e>" or "") .. backspaces .. text:gsub("<", "<lt>")
end

local function get_item_keys(item)
  local cursor = positions.get_cursor()
  local client = get_client()
  local typed_prefix = client and cursor.before:sub(positions.get_item_start(client, cursor.buffer, item) + 1)
  return typed_prefix and get_insertion_keys(item.textEdit.newText, typed_prefix)
end

local function get_acceptable_ghost_text()
  return not menu.is_other_completion_active() and ghost_text.get_text() or nil
end

--- Returns the keys that accept the selected item, the ghost text or the server's first item, or nil.
local function get_acceptance_keys(plugin_menu)
  local text = get_acceptable_ghost_text()
  if menu.has_selection() then
    return "<C-y>"
  elseif plugin_menu.has_selection then
    return plugin_menu.accept_keys
  elseif text then
    return get_insertion_keys(text, "")
  elseif menu.is_open() then
    return "<C-n><C-y>"
  end
  return plugin_menu.first_item and get_item_keys(plugin_menu.first_item)
end

--- Returns the keys that close the open menu and restore the typed text, or nil.
local function get_menu_dismissal_keys()
  if vim.fn.pumvisible() == 1 then
    return "<C-e>"
  end
  return (completion_plugins.get_open_menu() or {}).dismiss_keys
end

--- Each action returns the keys that perform it, or nil if it does not apply.
M.actions = {
  --- With `own_items_only`, an unselected item from another source of a completion plugin is not accepted.
  ["accept"] = function(own_items_only)
    local plugin_menu = completion_plugins.get_open_menu() or {}
    local keys = get_acceptance_keys(plugin_menu)
    if keys then
      record_acceptance()
    elseif not own_items_only then
      keys = plugin_menu.accept_keys
    end
    return keys
  end,
  ["accept-word"] = function()
    local text = get_acceptable_ghost_text()
    if not text then
      return nil
    end
    record_acceptance()
    local word = text:match("^%s*%S*")
    local remainder_keys = ("<Cmd>lua require('ngram-ls.ghost_text').keep_remainder(%d)<CR>"):format(#text - #word)
    return get_insertion_keys(word, "") .. remainder_keys
  end,
  ["dismiss"] = function()
    local had_ghost_text = ghost_text.get_text() ~= nil
    dismiss_suggestions()
    return get_menu_dismissal_keys() or had_ghost_text and "" or nil
  end,
  ["suggest"] = function()
    tab_guard.suspend_guard()
    vim.schedule_wrap(request_menu)("Invoked")
    return ""
  end,
  ["continue"] = function()
    tab_guard.suspend_guard()
    if ghost_text.is_untouched_continuation() then
      vim.schedule(ghost_text.show_next_alternative)
      return ""
    end
    local keys = menu.has_selection() and "<C-y>" or get_menu_dismissal_keys() or ""
    return keys .. "<Cmd>lua require('ngram-ls.typing').start_continuation()<CR>"
  end,
}

function M.start_continuation()
  dismiss_suggestions()
  request_continuations(true)
end

--- Returns whether a press of Tab now can be a response to what the action "accept" would insert.
function M.can_accept_with_tab()
  if has_selection() or ghost_text.is_continuation() then
    return true
  end
  local cursor = positions.get_cursor()
  local text = get_acceptable_ghost_text()
  if text then
    return tab_guard.can_accept({ before = cursor.before, completed = cursor.before .. text })
  end
  local client = get_client()
  local item = menu.get_first_item() or (completion_plugins.get_open_menu() or {}).first_item
  return client and item and tab_guard.can_accept(positions.get_item_suggestion(client, cursor, item))
end

--- Returns whether a completion plugin's automatic request at the cursor must get no items.
function M.is_completion_suppressed()
  return follows_accepted_text
    or ghost_text.is_continuation()
    or buffers.follows_html_abbreviation(positions.get_cursor())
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
    keymaps.update_search_mapping(event.event == "ModeChanged" and vim.v.event.new_mode:find("^[vV]") ~= nil)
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
