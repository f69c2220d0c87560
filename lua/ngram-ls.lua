-- Plugin managers add the repository's root to 'runtimepath'. This file adds the plugin's own directory and loads it.
local repository_root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin_directory = vim.fs.joinpath(repository_root, "editor_clients/neovim")

vim.opt.runtimepath:append(plugin_directory)
return dofile(vim.fs.joinpath(plugin_directory, "lua/ngram-ls/init.lua"))
