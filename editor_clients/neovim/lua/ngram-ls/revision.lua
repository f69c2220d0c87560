-- Shows the results of search, repetition and unlikely phrases in the quickfix list.
local positions = require("ngram-ls.positions")
local unnamed_buffers = require("ngram-ls.unnamed_buffers")

local M = {}

-- More rows would push the matches out of the quickfix window, which has 10 by default.
local MAX_PHRASE_ROW_COUNT = 5

local function build_unnamed_item(client, match)
  local buffer = client.config.unnamed_buffer
  local start_position = match.range.start
  return {
    bufnr = buffer,
    lnum = start_position.line + 1,
    col = positions.to_byte_index(client, buffer, start_position) + 1,
  }
end

--- Returns a quickfix item for each of `matches`, in the same order, with the match in its context as the text.
local function build_items(client, matches)
  local file_matches = unnamed_buffers.filter_file_locations(matches)
  local items_by_match = {}
  for _, item in ipairs(vim.lsp.util.locations_to_items(file_matches, client.offset_encoding)) do
    items_by_match[item.user_data] = { filename = item.filename, lnum = item.lnum, col = item.col }
  end
  return vim.tbl_map(function(match)
    local item = items_by_match[match] or build_unnamed_item(client, match)
    item.text = ("%s«%s»%s"):format(match.before, match.text, match.after)
    return item
  end, matches)
end

local function open_quickfix_list(title, items)
  vim.fn.setqflist({}, " ", { title = "ngram-ls: " .. title, items = items })
  vim.cmd("botright copen")
end

local function show_empty_result(text)
  vim.notify("ngram-ls: " .. text)
end

--- Returns rows without a location for the phrases that fill the wildcards of the query, or that are likely to.
local function build_phrase_rows(query, result)
  local rows = {}
  if query:find("%f[%w_]_%f[^%w_]") then
    for _, phrase in ipairs(vim.list_slice(result.phrases, 1, MAX_PHRASE_ROW_COUNT)) do
      table.insert(rows, { text = ("%d × %s"):format(phrase.count, phrase.text) })
    end
  end
  for _, prediction in ipairs(result.predictions) do
    local text = ("%s (%.0f%%, not in your writing)"):format(prediction.text, 100 * prediction.probability)
    table.insert(rows, { text = text })
  end
  return rows
end

function M.show_search_result(client, query, result)
  local items = vim.list_extend(build_phrase_rows(query, result), build_items(client, result.matches))
  if #items == 0 then
    return show_empty_result("that phrase is not in your writing")
  end
  local count_text = ("%d found"):format(result.matchCount)
  if result.matchCount > #result.matches then
    count_text = ("the first %d of %d"):format(#result.matches, result.matchCount)
  end
  open_quickfix_list(("“%s”, %s"):format(query:gsub("%s+", " "), count_text), items)
end

--- Lets the user choose an entry of `result`, and lists its uses.
function M.show_repetition(client, result)
  local choices = {}
  for _, section in ipairs(result.sections) do
    for _, entry in ipairs(section.entries) do
      local label = ("%s: “%s” (%s)"):format(section.title, entry.text, entry.detail)
      table.insert(choices, { label = label, locations = entry.locations })
    end
  end
  if #choices == 0 then
    return show_empty_result("nothing stands out")
  end
  local function get_label(choice)
    return choice.label
  end
  vim.ui.select(choices, { prompt = "Repetition:", format_item = get_label }, function(choice)
    if choice then
      open_quickfix_list(choice.label, build_items(client, choice.locations))
    end
  end)
end

function M.show_unlikely_phrases(client, result)
  local section = result.sections[1]
  if not section then
    return show_empty_result("nothing stands out")
  end
  local matches = vim.tbl_map(function(entry)
    return entry.locations[1]
  end, section.entries)
  local items = build_items(client, matches)
  for index, entry in ipairs(section.entries) do
    items[index].text = ("“%s”: %s"):format(entry.text, entry.detail)
  end
  open_quickfix_list(section.title, items)
end

return M
