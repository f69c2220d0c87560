-- Selects the buffers that get a server, and the workspace root of each.
local options = require("ngram-ls.options")

local M = {}

local function parse_set(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local DEFAULT_FILETYPES = parse_set([[
  text markdown pandoc tex plaintex rnoweb rst typst asciidoc asciidoctor org mdx quarto rmd gitcommit mail
  html xhtml htmldjango
]])
local EXTENSIONS = parse_set([[
  txt text md markdown mdown mkd mkdn mdwn mdx qmd rmd tex ltx latex rnw snw rst rest typ adoc asciidoc asc org eml
]])
local HTML_FILETYPES = parse_set("html xhtml htmldjango")
local SOURCE_FILETYPES = parse_set([[
  sh bash zsh c clojure cmake cpp cuda cs css dart dockerfile elixir erlang go groovy haskell java javascript
  javascriptreact julia kotlin lua make nix objc objcpp ocaml perl php ps1 python r ruby rust scala scss less sql
  swift terraform hcl toml typescriptreact typescript yaml zig crystal d dosbatch dosini elisp elm fortran fsharp
  gdscript glsl graphql lisp matlab nim octave proto racket scheme solidity svelte systemverilog vb verilog vhdl vim vue
]])
local MARKUP_SERVER_NAMES = parse_set("texlab digestif marksman markdown_oxide zk obsidian-ls")
local ROOT_MARKERS = { "ngram-ls.toml", ".git", ".hg", ".jj", ".obsidian" }

local function is_filetype_enabled(filetype)
  local overrides = options.current.filetypes or {}
  local extra_formats = vim.iter({ options.current.settings["extra-formats"] }):flatten():totable()
  local is_default = DEFAULT_FILETYPES[filetype]
    or SOURCE_FILETYPES[filetype] and vim.list_contains(extra_formats, "source")
  return vim.F.if_nil(overrides[filetype], is_default or vim.list_contains(overrides, filetype))
end

local function get_extension(buffer)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":e"):lower()
end

local function is_raw_notebook(buffer)
  return vim.bo[buffer].filetype == "json" and get_extension(buffer) == "ipynb"
end

--- Returns whether `buffer` is mostly code, whose own completion and keys must keep working.
function M.is_code(buffer)
  local filetype = vim.bo[buffer].filetype:match("^[^.]*")
  return SOURCE_FILETYPES[filetype] or HTML_FILETYPES[filetype] or is_raw_notebook(buffer)
end

--- Returns whether `cursor` follows the first word of an HTML line or element, which may be an Emmet abbreviation.
function M.follows_html_abbreviation(cursor)
  return HTML_FILETYPES[vim.bo[cursor.buffer].filetype:match("^[^.]*")] == true
    and (cursor.before:find("^%s*%S*$") or cursor.before:find(">%s*%S*$")) ~= nil
end

--- Returns whether another server or VimTeX completes the macros, links and tags of `buffer`.
function M.has_markup_server(buffer)
  return vim.b[buffer].vimtex ~= nil
    or vim.iter(vim.lsp.get_clients({ bufnr = buffer })):any(function(client)
      return MARKUP_SERVER_NAMES[client.name]
    end)
end

function M.is_enabled(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= "" then
    return false
  end
  local filetype = vim.bo[buffer].filetype
  if vim.iter(vim.gsplit(filetype, ".", { plain = true })):any(is_filetype_enabled) then
    return true
  end
  -- Neovim assigns "conf" to an unrecognized file that has a line starting with "#".
  if filetype == "" or filetype == "conf" then
    return EXTENSIONS[get_extension(buffer)] == true
  end
  return is_raw_notebook(buffer) and (options.current.filetypes or {}).json ~= false
end

--- Returns the nearest directory with a root marker, else the working directory if it contains `buffer`, else nil.
function M.find_root(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  local working_directory = vim.fs.normalize(vim.fn.getcwd())
  local root = vim.fs.root(path == "" and working_directory or path, function(name)
    return vim.list_contains(ROOT_MARKERS, name)
  end)
  -- A dotfiles repository does not make the home directory a workspace.
  if root and root ~= vim.fs.normalize("~") then
    return root
  end
  local is_under_working_directory = path == "" or vim.fs.relpath(working_directory, path)
  return is_under_working_directory and working_directory or nil
end

return M
