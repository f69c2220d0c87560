local M = {}

--- Optional, and may be called again at any time. See :help ngram-ls.setup().
function M.setup(options)
  require("ngram-ls.options").set_options(options or {})
  vim.cmd.runtime("plugin/ngram-ls.lua")
  if package.loaded["ngram-ls.client"] or (options or {}).filetypes then
    require("ngram-ls.client").apply_options()
  end
end

--- Returns the status item of the current buffer. The text never contains "%".
function M.statusline()
  return require("ngram-ls.status").get_text(vim.api.nvim_get_current_buf())
end

--- Returns whether <Plug>(ngram-ls-accept) has a suggestion to accept.
function M.has_suggestion()
  return require("ngram-ls.ghost_text").get_text() ~= nil
    or require("ngram-ls.menu").is_open()
    or vim.tbl_get(require("ngram-ls.completion_plugins").get_open_menu() or {}, "first_item") ~= nil
end

return M
