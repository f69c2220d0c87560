-- The entry point for plugin managers. The Neovim plugin is in editor_clients/neovim.
require("ngram-ls")
vim.cmd.runtime("editor_clients/neovim/plugin/ngram-ls.lua")
