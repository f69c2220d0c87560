-- :NgramLs and its subcommands.
local clients = require("ngram-ls.client")
local options = require("ngram-ls.options")
local positions = require("ngram-ls.positions")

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
      on_result(result)
    end
  end, 0)
end

local function show_float(text, syntax)
  vim.lsp.util.open_floating_preview(vim.split(text, "\n"), syntax, { border = "rounded", max_width = 72 })
end

--- Returns the LSP range of the characterwise Visual selection, or else of the lines in `command_args`.
local function get_command_range(command_args, client)
  local start_mark, end_mark = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local start_index, end_index = 0, #positions.get_line(0, command_args.line2 - 1)
  if vim.fn.visualmode() == "v" and start_mark[2] == command_args.line1 and end_mark[2] == command_args.line2 then
    local segments = vim.fn.getregionpos(start_mark, end_mark)
    start_index, end_index = math.max(start_mark[3] - 1, 0), segments[#segments][2][3]
  end
  return {
    start = positions.to_lsp_position(client, 0, command_args.line1 - 1, start_index),
    ["end"] = positions.to_lsp_position(client, 0, command_args.line2 - 1, end_index),
  }
end

local function get_position_params(client)
  return vim.lsp.util.make_position_params(0, client.offset_encoding)
end

local function toggle_setting(setting, message_prefix)
  local settings = options.current.settings
  settings[setting] = settings[setting] == false
  clients.apply_options()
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
    vim.cmd("botright 8new")
    vim.fn.jobstart({ server_path, "install", "neural" }, { term = true })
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
  local command = COMMANDS[command_args.args == "" and "perplexity" or vim.trim(command_args.args)]
  if not command then
    return show_message(
      "unknown subcommand. Expected one of: " .. table.concat(M.complete_name(""), ", "),
      vim.log.levels.WARN
    )
  end
  command(command_args)
end

return M
