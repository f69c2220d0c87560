-- The default mappings. They exist only in their own mode, so that a user's mapping made at any time takes precedence.
local buffers = require("ngram-ls.buffers")
local options = require("ngram-ls.options")
local typing = require("ngram-ls.typing")

local M = {}

M.DEFAULT_ACTIONS = {
  ["<Tab>"] = "accept",
  ["<C-l>"] = "accept",
  ["<C-Right>"] = "accept-word",
  ["<M-Right>"] = "accept-word",
  ["<C-e>"] = "dismiss",
  ["<C-Space>"] = "suggest",
  ["<M-Bslash>"] = "continue",
  ["<C-g><C-g>"] = "continue",
}

local SEARCH_KEY = "grr"
local DESCRIPTION_PREFIX = "ngram-ls: "
-- Preset mappings of blink.cmp that only jump in a snippet or close its menu. Ours replace them and fall back to them.
local BLINK_DESCRIPTIONS = { ["<Tab>"] = "blink.cmp: Snippet Forward", ["<C-e>"] = "blink.cmp: Cancel" }

-- By buffer and key, the replaced blink.cmp mappings.
local replaced_mappings = {}
-- By key, the conflicting mapping or false, as of the end of the last Insert mode.
local last_conflicts

local function has_description_prefix(mapping, prefix)
  return vim.startswith(mapping.desc or "", prefix)
end

local function get_mapping(key)
  return vim.fn.maparg(key, "i", false, true)
end

local function get_blink_preset_mapping(key)
  local mapping = get_mapping(key)
  return mapping.desc and mapping.desc == BLINK_DESCRIPTIONS[key] and mapping or nil
end

--- Returns the mapping of the user or of another plugin that takes precedence for `key`, or false.
local function find_conflict(key)
  local mapping = get_mapping(key)
  if get_blink_preset_mapping(key) then
    mapping = vim.iter(vim.api.nvim_get_keymap("i")):find(function(global_mapping)
      return global_mapping.lhs:lower() == key:lower()
    end) or {}
  end
  local is_available = vim.tbl_isempty(mapping)
    or has_description_prefix(mapping, DESCRIPTION_PREFIX)
    or has_description_prefix(mapping, "vim.snippet.jump")
  return not is_available and mapping
end

local function find_conflicts()
  local conflicts = {}
  for key in pairs(M.DEFAULT_ACTIONS) do
    conflicts[key] = find_conflict(key)
  end
  return conflicts
end

--- Returns the conflicting mapping or false for each default key, and whether they were observed in Insert mode.
--- Completion plugins create their mappings only there.
function M.get_conflicts()
  return last_conflicts or find_conflicts(), last_conflicts ~= nil
end

--- Returns the keys for a press of `key`: those of its action if that applies, else those of its previous meaning.
local function get_mapped_keys(key, blink_mapping)
  local keys
  local is_snippet_active = blink_mapping and require("blink.cmp").snippet_active or vim.snippet.active
  -- In code, every key keeps its meaning unless a suggestion for a comment is visible.
  local is_active = not buffers.is_code(0) or require("ngram-ls").has_suggestion()
  if key ~= "<Tab>" then
    keys = is_active and typing.actions[M.DEFAULT_ACTIONS[key]]()
  elseif is_snippet_active({ direction = 1 }) then
    keys = not blink_mapping and "<Cmd>lua vim.snippet.jump(1)<CR>"
  elseif is_active and typing.can_accept_with_tab() then
    keys = typing.actions.accept(true)
  end
  if keys then
    return keys
  end
  return blink_mapping and vim.fn.keytrans(blink_mapping.callback() or "") or key
end

function M.add_mappings()
  local is_insert_mode = vim.startswith(vim.api.nvim_get_mode().mode, "i")
  if options.current.keys == false or not is_insert_mode or not require("ngram-ls.client").get_client(0) then
    return
  end
  local buffer = vim.api.nvim_get_current_buf()
  replaced_mappings[buffer] = replaced_mappings[buffer] or {}
  for key, action in pairs(M.DEFAULT_ACTIONS) do
    if not find_conflict(key) then
      local blink_mapping = get_blink_preset_mapping(key) or replaced_mappings[buffer][key]
      replaced_mappings[buffer][key] = blink_mapping
      vim.keymap.set("i", key, function()
        return get_mapped_keys(key, blink_mapping)
      end, { buffer = true, expr = true, silent = true, desc = DESCRIPTION_PREFIX .. action })
    end
  end
end

--- Adds or removes the current buffer's Visual mode mapping that searches for the selection.
function M.update_search_mapping(is_visual_mode)
  local mapping = vim.fn.maparg(SEARCH_KEY, "x", false, true)
  if not is_visual_mode then
    if has_description_prefix(mapping, DESCRIPTION_PREFIX) then
      vim.keymap.del("x", SEARCH_KEY, { buffer = true })
    end
  elseif options.current.keys ~= false and vim.tbl_isempty(mapping) and not buffers.is_code(0) then
    vim.keymap.set("x", SEARCH_KEY, "<Plug>(ngram-ls-search)", { buffer = true, desc = DESCRIPTION_PREFIX .. "search" })
  end
end

--- Removes the Insert mode mappings from `buffer`, which is the current buffer.
function M.remove_mappings(buffer)
  local own_mappings = vim.tbl_filter(function(mapping)
    return has_description_prefix(mapping, DESCRIPTION_PREFIX)
  end, vim.api.nvim_buf_get_keymap(buffer, "i"))
  if #own_mappings > 0 then
    last_conflicts = find_conflicts()
  end
  for _, mapping in ipairs(own_mappings) do
    vim.api.nvim_buf_del_keymap(buffer, "i", mapping.lhs)
  end
  for key, mapping in pairs(replaced_mappings[buffer] or {}) do
    if get_mapping(key).buffer ~= 1 then
      vim.fn.mapset(mapping)
    end
  end
  replaced_mappings[buffer] = nil
end

return M
