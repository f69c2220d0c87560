-- Shows completion items in Neovim's built-in popup menu.
local completion_plugins = require("ngram-ls.completion_plugins")
local options = require("ngram-ls.options")
local positions = require("ngram-ls.positions")
local tab_guard = require("ngram-ls.tab_guard")

local M = {}

-- With any other value, opening the menu could insert its first item.
local COMPLETEOPT = "menuone,noselect"
-- In the popup menu, these keys select an item that Enter would then accept.
local CURSOR_KEYS = vim.tbl_map(vim.keycode, { "<Up>", "<Down>", "<S-Up>", "<S-Down>", "<PageUp>", "<PageDown>" })

-- The buffer, its previous 'completeopt' and the first item, while this module owns the popup menu.
local saved_state

function M.is_open()
  return saved_state ~= nil and vim.fn.pumvisible() == 1
end

function M.has_selection()
  return M.is_open() and vim.fn.complete_info({ "selected" }).selected >= 0
end

--- Returns the first completion item of the open menu, or nil.
function M.get_first_item()
  return M.is_open() and saved_state.first_item or nil
end

--- Returns whether another completion mode, such as CTRL-X CTRL-O, is active.
function M.is_other_completion_active()
  local mode = vim.fn.complete_info({ "mode" }).mode
  return not saved_state and mode ~= "" and (mode ~= "eval" or vim.fn.pumvisible() == 1)
end

function M.is_automatic()
  return vim.F.if_nil(options.current.menu, not completion_plugins.get_active_name())
end

local function restore_completeopt()
  if saved_state and vim.api.nvim_buf_is_valid(saved_state.buffer) then
    vim.bo[saved_state.buffer].completeopt = saved_state.completeopt
  end
  saved_state = nil
end

function M.close_menu()
  tab_guard.record_suggestion("menu", nil)
  if M.is_open() then
    vim.fn.complete(vim.fn.col("."), {})
  end
end

--- Shows the completion items `items`, which were requested at `cursor`.
function M.show_items(client, cursor, items)
  if #items == 0 then
    return M.close_menu()
  end
  local entries = vim.tbl_map(function(item)
    -- `equal` keeps Neovim from filtering out corrections, which do not start with the typed prefix.
    return { word = item.textEdit.newText, abbr = item.label, menu = item.detail, equal = 1 }
  end, items)
  local state = saved_state
    or { buffer = cursor.buffer, completeopt = vim.api.nvim_get_option_value("completeopt", { scope = "local" }) }
  -- Replacing an open menu fires CompleteDone, which must not restore the option yet.
  saved_state = nil
  vim.bo.completeopt = COMPLETEOPT
  vim.fn.complete(positions.get_item_start(client, cursor.buffer, items[1]) + 1, entries)
  state.first_item = items[1]
  saved_state = state
  tab_guard.record_suggestion("menu", positions.get_item_suggestion(client, cursor, items[1]))
end

-- Cursor keys close the menu and move the cursor. A user's mapping to one of them has a different `typed_key`.
vim.on_key(function(key, typed_key)
  if saved_state and key == typed_key and vim.list_contains(CURSOR_KEYS, key) and M.is_open() then
    vim.api.nvim_feedkeys(vim.keycode(M.has_selection() and "<C-y>" or "<C-e>") .. key, "in", false)
    return ""
  end
end, vim.api.nvim_create_namespace("ngram-ls.menu"))

vim.api.nvim_create_autocmd({ "CompleteDone", "ModeChanged" }, {
  group = vim.api.nvim_create_augroup("ngram-ls.menu", {}),
  callback = function(event)
    if event.event == "CompleteDone" or not vim.startswith(vim.v.event.new_mode, "i") then
      restore_completeopt()
    end
  end,
})

return M
