-- Shows surprisal as a background color on the visible lines.
local positions = require("ngram-ls.positions")

local M = {}

-- Orange shows on both dark and light backgrounds.
local HEAT_RGB = 0xFF6A00
-- Text stays legible at the highest level, which is about half opaque.
local OPACITY_PER_LEVEL = 0.13
-- The levels start at a surprisal of 11, 14, 17 and 20 bits.
local LEVEL_ODDS = { "2,000", "16,000", "130,000", "1,000,000" }
local CTERM_COLORS = { dark = { 236, 58, 94, 130 }, light = { 230, 223, 216, 209 } }

local namespace = vim.api.nvim_create_namespace("ngram-ls.heat-map")
local is_enabled = false

local function blend_color(background, opacity)
  local color = 0
  for _, channel_scale in ipairs({ 0x10000, 0x100, 1 }) do
    local background_value = math.floor(background / channel_scale) % 256
    local heat_value = math.floor(HEAT_RGB / channel_scale) % 256
    color = color + math.floor(background_value + (heat_value - background_value) * opacity) * channel_scale
  end
  return color
end

local function define_highlights()
  local normal = vim.api.nvim_get_hl(0, { name = "Normal", link = false })
  local background = normal.bg or (vim.o.background == "dark" and 0 or 0xFFFFFF)
  for level = 1, #LEVEL_ODDS do
    vim.api.nvim_set_hl(0, "NgramLsHeat" .. level, {
      bg = blend_color(background, level * OPACITY_PER_LEVEL),
      ctermbg = CTERM_COLORS[vim.o.background][level],
      default = true,
    })
  end
end

local function update_window(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  local client = require("ngram-ls.client").get_client(buffer)
  if not client then
    return
  end
  local first_row = vim.fn.line("w0", window) - 1
  local last_row = vim.fn.line("w$", window) - 1
  local changedtick = vim.b[buffer].changedtick
  local range = {
    start = { line = first_row, character = 0 },
    ["end"] = positions.to_lsp_position(client, buffer, last_row, #positions.get_line(buffer, last_row)),
  }
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) }, range = range }
  client:request("ngram/surprisal", params, function(_, result)
    local is_current = vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == changedtick
    if not (is_enabled and result and is_current) then
      return
    end
    vim.api.nvim_buf_clear_namespace(buffer, namespace, first_row, last_row + 1)
    for _, span in ipairs(result.spans) do
      local start_position = span.range.start
      local end_position = span.range["end"]
      local start_index = positions.to_byte_index(client, buffer, start_position)
      vim.api.nvim_buf_set_extmark(buffer, namespace, start_position.line, start_index, {
        end_row = end_position.line,
        end_col = positions.to_byte_index(client, buffer, end_position),
        hl_group = "NgramLsHeat" .. span.level,
        strict = false,
      })
    end
  end, buffer)
end

local function update_all_windows()
  vim.iter(vim.api.nvim_tabpage_list_wins(0)):each(update_window)
end

local function show_legend()
  local chunks = { { "Shaded words had a chance below 1 in" } }
  for level, odds in ipairs(LEVEL_ODDS) do
    vim.list_extend(chunks, { { " " }, { odds, "NgramLsHeat" .. level } })
  end
  vim.api.nvim_echo(chunks, true, {})
end

function M.toggle_heat_map()
  is_enabled = not is_enabled
  local group = vim.api.nvim_create_augroup("ngram-ls.heat-map", {})
  if is_enabled then
    vim.api.nvim_create_autocmd("User", { group = group, pattern = "NgramLsStatus", callback = update_all_windows })
    vim.api.nvim_create_autocmd(
      { "WinScrolled", "BufWinEnter", "TabEnter" },
      { group = group, callback = update_all_windows }
    )
    vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = define_highlights })
    define_highlights()
    show_legend()
    update_all_windows()
  else
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

return M
