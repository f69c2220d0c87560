-- Decides whether a press of Tab can be a response to the visible suggestion, or must be meant as a tab.
local M = {}

-- The minimum time in which a user reads a suggestion and responds to it.
local REACTION_TIME_MS = 200

-- The time of the last typed character. It is nil after an accepted or requested suggestion, which needs no guard.
local keystroke_time_ms
-- For the ghost text and the menu, the visible `prefix` (see get_suggested_prefix) and its `appearance_time_ms`.
local visible_by_source = {}

local function get_time_ms()
  return vim.uv.hrtime() / 1e6
end

--- Returns the line up to the end of the first word that `suggestion` changes, in lower case. A suggestion has
--- `before`, the text before the cursor, and `completed`, the text before the cursor after accepting.
local function get_suggested_prefix(suggestion)
  local _, word_end = suggestion.completed:find("^%s*[^%s.,;:!?]*", #suggestion.before + 1)
  return suggestion.completed:sub(1, word_end):lower()
end

local function find_appearance_time_ms(prefix)
  for _, visible in pairs(visible_by_source) do
    if visible.prefix == prefix then
      return visible.appearance_time_ms
    end
  end
  return nil
end

function M.record_keystroke()
  keystroke_time_ms = get_time_ms()
end

--- Lets Tab accept until the next keystroke.
function M.suspend_guard()
  keystroke_time_ms = nil
end

--- Records that `source`, "ghost" or "menu", now shows `suggestion`, or nothing if that is nil.
function M.record_suggestion(source, suggestion)
  local prefix = suggestion and get_suggested_prefix(suggestion)
  visible_by_source[source] = prefix
    and { prefix = prefix, appearance_time_ms = find_appearance_time_ms(prefix) or get_time_ms() }
end

--- Returns whether the first word of `suggestion` has been visible for REACTION_TIME_MS.
function M.can_accept(suggestion)
  if not keystroke_time_ms then
    return true
  end
  local prefix = get_suggested_prefix(suggestion)
  local start_time_ms = find_appearance_time_ms(prefix) or keystroke_time_ms
  -- A word that was typed in full, or that the last keystroke departed from, has not been read in this state.
  if #prefix <= #suggestion.before or not vim.startswith(prefix, suggestion.before:lower()) then
    start_time_ms = math.max(start_time_ms, keystroke_time_ms)
  end
  return get_time_ms() - start_time_ms >= REACTION_TIME_MS
end

return M
