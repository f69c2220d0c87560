-- :NgramLs and its subcommands.
local clients = require("ngram-ls.client")
local managed_server = require("ngram-ls.managed_server")
local notices = require("ngram-ls.notices")
local options = require("ngram-ls.options")
local positions = require("ngram-ls.positions")
local revision = require("ngram-ls.revision")

local M = {}

local function show_message(message, level)
  vim.notify("ngram-ls: " .. message, level)
end

local function send_request(method, make_params, on_result)
  local client = clients.get_client(0)
  if not client then
    return show_message("no server is running for this buffer. See :checkhealth ngram-ls", vim.log.levels.WARN)
  end
  client:request(method, make_params(client, { uri = vim.uri_from_bufnr(0) }), function(response_error, result)
    if response_error then
      show_message(response_error.message, vim.log.levels.WARN)
    elseif on_result then
      on_result(result, client)
    end
  end, vim.api.nvim_get_current_buf()) -- With 0, Neovim would not send the pending changes first.
end

local function show_float(text, syntax)
  vim.lsp.util.open_floating_preview(vim.split(text, "\n"), syntax, { border = "rounded", max_width = 72 })
end

--- Returns the start and end byte indices of the characterwise Visual selection, or else of the lines in `command_args`.
local function get_command_columns(command_args)
  local start_mark = vim.fn.getpos("'<")
  local end_mark = vim.fn.getpos("'>")
  local last_line_length = #positions.get_line(0, command_args.line2 - 1)
  if vim.fn.visualmode() == "v" and start_mark[2] == command_args.line1 and end_mark[2] == command_args.line2 then
    local segments = vim.fn.getregionpos(start_mark, end_mark)
    return math.max(start_mark[3] - 1, 0), math.min(segments[#segments][2][3], last_line_length)
  end
  return 0, last_line_length
end

local function get_command_range(command_args, client)
  local start_index, end_index = get_command_columns(command_args)
  return {
    start = positions.to_lsp_position(client, 0, command_args.line1 - 1, start_index),
    ["end"] = positions.to_lsp_position(client, 0, command_args.line2 - 1, end_index),
  }
end

local function get_command_text(command_args)
  local start_index, end_index = get_command_columns(command_args)
  local lines = vim.api.nvim_buf_get_text(0, command_args.line1 - 1, start_index, command_args.line2 - 1, end_index, {})
  return table.concat(lines, "\n")
end

--- Sends a request whose result takes the focus. It is discarded if keystrokes meant as text could reach it instead.
local function request_list(method, params, show_result)
  local buffer = vim.api.nvim_get_current_buf()
  local changedtick = vim.b.changedtick
  send_request(method, function(_, document)
    return vim.tbl_extend("error", params, { textDocument = document })
  end, function(result, client)
    local is_unchanged = vim.api.nvim_get_current_buf() == buffer and vim.b.changedtick == changedtick
    if is_unchanged and vim.api.nvim_get_mode().mode == "n" then
      show_result(client, result)
    else
      notices.show_hint(vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1, "list not opened while you type")
    end
  end)
end

local function search_phrase(query)
  request_list("ngram/search", { query = query }, function(client, result)
    revision.show_search_result(client, query, result)
  end)
end

local function get_position_params(client)
  return vim.lsp.util.make_position_params(0, client.offset_encoding)
end

local function toggle_setting(setting, message_prefix)
  local settings = options.current.settings
  -- The status has the effective value, which may come from ngram-ls.toml.
  settings[setting] = vim.F.if_nil(settings[setting], (vim.b.ngram_ls_status or {})[setting]) == false
  clients.apply_options()
  vim.cmd.redrawstatus({ bang = true })
  show_message(("%s %s"):format(message_prefix, settings[setting] and "on" or "off"))
end

local function open_word_list(personal)
  send_request("ngram/wordList", function(_, document)
    return { textDocument = document, personal = personal }
  end, function(result)
    vim.cmd.split(vim.fn.fnameescape(vim.uri_to_fname(result.uri)))
  end)
end

local COMMANDS = {
  ["perplexity"] = function(command_args)
    send_request("ngram/perplexity", function(client, document)
      return {
        textDocument = document,
        range = command_args.range > 0 and get_command_range(command_args, client) or nil,
      }
    end, function(result)
      show_float(result.explanation, "")
    end)
  end,
  ["search"] = function(command_args, query)
    if query ~= "" then
      return search_phrase(query)
    elseif command_args.range > 0 then
      return search_phrase(get_command_text(command_args))
    end
    vim.ui.input({ prompt = "Search your writing (_ is any word): " }, function(input)
      if input and input ~= "" then
        search_phrase(input)
      end
    end)
  end,
  ["repetition"] = function()
    request_list("ngram/repetition", {}, revision.show_repetition)
  end,
  ["unlikely-phrases"] = function()
    request_list("ngram/unlikelyPhrases", {}, revision.show_unlikely_phrases)
  end,
  ["hover"] = function()
    send_request("textDocument/hover", get_position_params, function(result)
      if not result then
        return show_message("there is no prose word at the cursor")
      end
      show_float(result.contents.value, result.contents.kind == "markdown" and "markdown" or "")
    end)
  end,
  ["never-suggest"] = function()
    send_request("workspace/executeCommand", function(client, document)
      return {
        command = "ngram-ls.neverSuggest",
        arguments = { { uri = document.uri, position = get_position_params(client).position } },
      }
    end, function(result)
      show_message(("“%s” will not be suggested again"):format(result.word))
    end)
  end,
  ["relearn"] = function()
    send_request("workspace/executeCommand", function()
      return { command = "ngram-ls.relearn", arguments = {} }
    end)
  end,
  ["heat-map"] = function()
    require("ngram-ls.heat_map").toggle_heat_map()
  end,
  ["toggle-suggestions"] = function()
    toggle_setting("suggest", "suggestions are")
  end,
  ["toggle-checking"] = function()
    toggle_setting("check", "checking is")
  end,
  ["words"] = function()
    open_word_list(false)
  end,
  ["personal-words"] = function()
    open_word_list(true)
  end,
  ["install-neural"] = function()
    local server_path, error_message = require("ngram-ls.executable").find_server()
    if not server_path then
      return show_message(error_message, vim.log.levels.WARN)
    end
    require("ngram-ls.neural_model").install_model(server_path, function()
      vim.iter(clients.list_clients()):each(require("ngram-ls.status").refresh_neural_state)
    end)
  end,
  ["install-server"] = function()
    if options.current.server then
      show_message("remove `server` from setup() first, because it takes precedence", vim.log.levels.WARN)
    elseif not managed_server.is_available() then
      show_message(
        "this needs the plugin from a clone of the repository. See :help ngram-ls-server",
        vim.log.levels.WARN
      )
    else
      clients.install_server()
    end
  end,
  ["cancel"] = function()
    notices.hide_all_notices()
    require("ngram-ls.tasks").cancel_task()
  end,
  ["restart"] = clients.restart_clients,
  ["log"] = function()
    vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
    vim.cmd("$")
  end,
}

function M.complete_name(prefix)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, prefix)
  end, vim.tbl_keys(COMMANDS))
  table.sort(names)
  return names
end

function M.run_command(command_args)
  local name, argument = vim.trim(command_args.args):match("^(%S*)%s*(.*)$")
  local command = COMMANDS[name == "" and "perplexity" or name]
  if not command then
    return show_message(
      "unknown subcommand. Expected one of: " .. table.concat(M.complete_name(""), ", "),
      vim.log.levels.WARN
    )
  end
  if argument ~= "" and name ~= "search" then
    return show_message(name .. " takes no argument", vim.log.levels.WARN)
  end
  -- A list takes the focus, and the next command is meant for the document.
  if vim.bo.buftype == "quickfix" and command_args.range == 0 then
    vim.cmd.wincmd("p")
  end
  command(command_args, argument)
end

return M
