"""Drives a real Neovim through its input queue."""

import os
import signal
import tarfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from tests.editors.support import PLUGINS_DIRECTORY, SERVER_PATH, require_module, wait_until

REACTION_SECONDS = 0.22
"""Longer than REACTION_TIME_MS of the plugin."""

REPOSITORY_ROOT = PLUGINS_DIRECTORY.parent

_ARCHIVE_DIRECTORY = Path(os.environ.get("NGRAM_LS_TEST_NVIM_PLUGINS") or REPOSITORY_ROOT.parent / "shared" / "neovim")
_KEY_NOTATION = {"\n": "<CR>", "\t": "<Tab>", "<": "<lt>"}
_RECORD_NOTIFICATIONS = """
_G.notifications = {}
_G.default_notify = vim.notify
vim.notify = function(text) table.insert(_G.notifications, text) end
""".replace("\n", " ")
_IS_IDLE = """
for _, client in ipairs(vim.lsp.get_clients()) do
  for _, request in pairs(client.requests) do
    if request.type == "pending" then return false end
  end
end
local cmp = package.loaded.cmp
return not (cmp and (cmp.core.filter.running or cmp.core.suspending))
"""
_GET_MENU_WORDS = """
local cmp, blink = package.loaded.cmp, package.loaded["blink.cmp"]
if cmp and cmp.core.view:visible() then
  return vim.tbl_map(function(entry) return entry.completion_item.label end, cmp.get_entries())
elseif blink and blink.is_menu_visible() then
  return vim.tbl_map(function(item) return item.label end, blink.get_items())
end
local items = vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "items" }).items or {}
return vim.tbl_map(function(item) return item.word end, items)
"""
_GET_FLOAT_TEXT = """
local lines = {}
for _, window in ipairs(vim.api.nvim_list_wins()) do
  if vim.api.nvim_win_get_config(window).relative ~= "" then
    vim.list_extend(lines, vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false))
  end
end
return table.concat(lines, " ")
"""


class Neovim:
    def __init__(self, nvim):
        self.nvim = nvim
        self.run_lua = nvim.exec_lua
        self._draft_numbers = count(1)

    def open_file(self, path):
        """Edit `path` and wait for its first status notification."""
        self.nvim.command(f"edit {self.nvim.funcs.fnameescape(str(path))}")
        get_uri = "return vim.b.ngram_ls_status and vim.b.ngram_ls_status.uri"
        wait_until(lambda: self.run_lua(get_uri), self.get_notifications)

    def press_keys(self, keys):
        self.nvim.input(keys)
        self.nvim.eval("1")  # Answered only after the input has been processed.

    def type_text(self, text):
        for character in text:
            self.press_keys(_KEY_NOTATION.get(character, character))

    def wait_until_idle(self):
        """Wait until all LSP requests are answered and the menu is updated."""
        # The callbacks of a response are scheduled, and can send another request.
        wait_until(lambda: all(self.run_lua(_IS_IDLE) for _ in range(4)), min_interval_seconds=0.005)

    def wait_for_reaction_time(self):
        self.wait_until_idle()
        time.sleep(REACTION_SECONDS)

    def press_tab_after_pause(self):
        self.wait_for_reaction_time()
        self.press_keys("<Tab>")

    def open_empty_file(self, extension=".md"):
        """Leave Insert mode, and edit a new file in the working directory."""
        self.press_keys("<Esc>")
        self.open_file(f"draft-{next(self._draft_numbers)}{extension}")

    def type_until(self, text, predicate):
        """Type `text` and return the result of `predicate`. The last character is retyped until that is truthy."""
        self.type_text(text)

        def check_and_retype():
            self.wait_until_idle()
            if not (value := predicate()):
                self.press_keys("<BS>")
                self.type_text(text[-1])
            return value

        return wait_until(check_and_retype, lambda: (self.get_text(), self.get_menu_words(), self.get_ghost_text()))

    def get_server_pid(self):
        [server_pid] = self.nvim.api.get_proc_children(self.nvim.funcs.getpid())
        return server_pid

    @contextmanager
    def suspend_server(self):
        server_pid = self.get_server_pid()
        os.kill(server_pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(server_pid, signal.SIGCONT)

    def get_text(self):
        return "\n".join(self.nvim.current.buffer[:])

    def get_menu_words(self):
        """Return the words in the open menu of Neovim, nvim-cmp or blink.cmp."""
        return self.run_lua(_GET_MENU_WORDS)

    def get_extmarks(self, namespace_suffix):
        namespace = self.nvim.api.create_namespace(f"ngram-ls.{namespace_suffix}")
        return [extmark[3] for extmark in self.nvim.api.buf_get_extmarks(0, namespace, 0, -1, {"details": True})]

    def get_ghost_text(self):
        return "".join(extmark["virt_text"][0][0] for extmark in self.get_extmarks("ghost"))

    def get_flagged_words(self):
        return self.run_lua(
            """return vim.tbl_map(function(diagnostic)
                return vim.fn.getline(diagnostic.lnum + 1):sub(diagnostic.col + 1, diagnostic.end_col)
            end, vim.diagnostic.get(0))"""
        )

    def apply_code_action(self, word, title_pattern):
        self.run_lua(
            """local word, title_pattern = ...
            vim.fn.search(word)
            local function matches_title(action) return action.title:find(title_pattern) ~= nil end
            vim.lsp.buf.code_action({ apply = true, filter = matches_title })""",
            word,
            title_pattern,
        )

    def get_statusline(self):
        return self.run_lua("return vim.api.nvim_eval_statusline(vim.o.statusline, {}).str")

    def get_float_text(self):
        return self.run_lua(_GET_FLOAT_TEXT)

    def wait_for_float_text(self, text):
        wait_until(lambda: text in self.get_float_text(), self.get_float_text)

    def get_notifications(self):
        return self.run_lua("return _G.notifications")


def extract_plugin(name, output_directory):
    """Return the directory of the third-party plugin `name`, or skip the test if its archive is missing."""
    if not (archive_path := _ARCHIVE_DIRECTORY / f"{name}.tar.gz").exists():
        pytest.skip(f"{archive_path.name} is not in the directory that NGRAM_LS_TEST_NVIM_PLUGINS names")
    with tarfile.open(archive_path) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(output_directory)
    return output_directory / name


@contextmanager
def start_neovim(
    nvim_path,
    working_directory,
    *,
    init_lua="",
    server_path=SERVER_PATH,
    arguments=("--clean",),
    plugin_directory=PLUGINS_DIRECTORY / "neovim",
):
    """Yield a headless Neovim that has run `init_lua` before loading plugins."""
    lines = [f"vim.fn.chdir([[{working_directory}]])", _RECORD_NOTIFICATIONS, "vim.o.hidden = true", init_lua]
    if server_path:
        lines.append(f"vim.env.UV_TOOL_BIN_DIR = vim.fs.dirname([[{server_path}]])")
    if plugin_directory:
        lines.insert(0, f"vim.opt.runtimepath:prepend([[{plugin_directory}]])")
    command = [nvim_path, "--embed", "--headless", "-n", *arguments, "--cmd", "lua " + " ".join(lines)]
    nvim = require_module("pynvim").attach("child", argv=command)
    try:
        yield Neovim(nvim)
        assert not (error_message := nvim.vvars["errmsg"]), error_message
    finally:
        nvim.input("<C-\\><C-n>")
        with suppress(EOFError):
            nvim.quit()
        nvim.close()
