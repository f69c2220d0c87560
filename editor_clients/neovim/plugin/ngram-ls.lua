if vim.g.loaded_ngram_ls then
  return
end
vim.g.loaded_ngram_ls = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("ngram-ls needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_set_hl(0, "NgramLsGhostText", { link = "Comment", default = true })
vim.api.nvim_set_hl(0, "NgramLsHint", { link = "DiagnosticHint", default = true })
vim.api.nvim_set_hl(0, "NgramLsCorrection", { link = "DiffText", default = true })

local function attach_if_enabled(buffer)
  if require("ngram-ls.buffers").is_enabled(buffer) then
    require("ngram-ls.client").attach_buffer(buffer)
  end
end

vim.api.nvim_create_autocmd({ "FileType", "BufWinEnter", "BufFilePost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("ngram-ls", {}),
  callback = function(event)
    -- Scheduled, so that other plugins have marked their scratch buffers and setup() has run.
    vim.schedule(function()
      attach_if_enabled(event.buf)
    end)
  end,
})
vim.schedule(function()
  vim.iter(vim.api.nvim_list_bufs()):each(attach_if_enabled)
end)

vim.api.nvim_create_user_command("NgramLs", function(command_args)
  require("ngram-ls.commands").run_command(command_args)
end, {
  desc = "Word completion and proofreading",
  nargs = "*",
  range = true,
  complete = function(prefix, command_line)
    local is_first_argument = not command_line:find("Ngram%a*%s+%S+%s")
    return is_first_argument and require("ngram-ls.commands").complete_name(prefix) or {}
  end,
})

for _, action in ipairs({ "accept", "accept-word", "dismiss", "suggest", "continue" }) do
  vim.keymap.set("i", ("<Plug>(ngram-ls-%s)"):format(action), function()
    return require("ngram-ls.typing").actions[action]() or ""
  end, { expr = true })
end

local MAPPED_COMMANDS = {
  "perplexity",
  "search",
  "repetition",
  "unlikely-phrases",
  "hover",
  "heat-map",
  "never-suggest",
  "toggle-suggestions",
  "toggle-checking",
}
for _, command in ipairs(MAPPED_COMMANDS) do
  vim.keymap.set("n", ("<Plug>(ngram-ls-%s)"):format(command), ("<Cmd>NgramLs %s<CR>"):format(command))
end
for _, command in ipairs({ "perplexity", "search" }) do
  vim.keymap.set("x", ("<Plug>(ngram-ls-%s)"):format(command), (":NgramLs %s<CR>"):format(command), { silent = true })
end
