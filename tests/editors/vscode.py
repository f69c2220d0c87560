"""Drives a real VS Code: code-server on the loopback address, in Chromium."""

import json
import os
import re
import shlex
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from tests.editors.support import (
    PAUSE_SECONDS,
    SERVER_PATH,
    TIMEOUT_SECONDS,
    require_module,
    require_program,
    wait_until,
)

_BASE_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "terminal.integrated.gpuAcceleration": "off",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
}
_SERVER_OPTIONS = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy"
# Without --disable-gpu, Chromium emulates a GPU on the CPU.
_CHROMIUM_OPTIONS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
_PALETTE_TIMEOUT_MS = 5000
_EDITOR = ".editor-instance .monaco-editor"
_GET_LINES_SCRIPT = """async editor => {
    await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return [...editor.querySelectorAll('.view-line')].sort((a, b) => a.offsetTop - b.offsetTop).map(line =>
        [...line.querySelectorAll('span > span:not([class*=ghost-text])')].map(span => span.textContent).join(''));
}"""


class VSCode:
    def __init__(self, page, url, home):
        self.page = page
        self.url = url
        self.home = home
        self.press = page.keyboard.press

    def open_workspace(self, path):
        """Opens the directory or .code-workspace file at `path`."""
        self.page.goto(f"{self.url}?{'folder' if path.is_dir() else 'workspace'}={quote(path.as_posix())}")
        self.page.wait_for_selector(".explorer-folders-view .monaco-list-row")

    def open_without_workspace(self, path):
        """Reloads the window with the file at `path` alone."""
        payload = json.dumps([["openFile", f"vscode-remote://{urlsplit(self.url).netloc}{quote(path.as_posix())}"]])
        self.page.goto(f"{self.url}?ew=true&payload={quote(payload)}")
        self.page.locator(f"{_EDITOR}[data-uri$='{path.name}']").click()

    def open_path(self, path):
        """Opens the file at the absolute `path` through Quick Open, without a reload."""
        self.press("ControlOrMeta+p")
        self.page.locator(".quick-input-box input").fill(str(path))
        self.page.locator(".quick-input-list .monaco-list-row", has_text=path.name).first.click()
        self.page.locator(f"{_EDITOR}[data-uri$='{path.name}']").click()

    def open_file(self, name):
        self.page.locator(".explorer-folders-view").get_by_text(name, exact=True).click()
        self.page.wait_for_selector(f".tab.active[data-resource-name='{name}']")
        self.page.locator(f"{_EDITOR}[data-uri$='{name}']").click()

    def read_user_settings(self):
        return json.loads(_get_settings_path(self.home, "User").read_text() or "{}")

    def write_user_settings(self, settings):
        if settings != self.read_user_settings():
            _get_settings_path(self.home, "User").write_text(json.dumps(settings))

    def write_machine_settings(self, settings):
        _get_settings_path(self.home, "Machine").write_text(json.dumps(settings))

    def run_command(self, title):
        """Runs the command `title`. The palette closes when the editor takes the focus back, and is then reopened."""
        row = self.page.locator(".quick-input-list .monaco-list-row:visible", has_text=title).first

        def try_command():
            self.press("F1")
            with suppress(require_module("playwright.sync_api").TimeoutError):
                self.page.locator(".quick-input-box input").fill(f">{title}", timeout=_PALETTE_TIMEOUT_MS)
                row.click(timeout=_PALETTE_TIMEOUT_MS)
                return True
            return False

        wait_until(try_command)

    def choose_quick_pick(self, label):
        self.page.locator(".quick-input-box input").fill(label)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.click()

    def type_text(self, text, delay_ms=10):
        self.page.keyboard.type(text, delay=delay_ms)

    def replace_text(self, text=""):
        for key in ("Escape", "ControlOrMeta+a", "Delete"):
            self.press(key)
        self.type_text(text)

    def type_until(self, text, condition):
        """Types `text` and returns the first true value of `condition`, after a pause that lets Tab accept.

        The last character is retyped between attempts, because training may still be in progress.
        """
        self.type_text(text)

        def check_or_retype():
            if poll_until(condition, timeout_seconds=3):
                time.sleep(PAUSE_SECONDS)
                if value := condition():
                    return value
            self.press("Backspace")
            return self.type_text(text[-1])

        return wait_until(check_or_retype, lambda: (self.get_text(), self.get_suggestions(), self.get_ghost_text()))

    def get_element_texts(self, selector):
        return [text.replace("\xa0", " ") for text in self.page.locator(selector).all_text_contents()]

    def get_text(self):
        """Returns the rendered lines of the active editor, in which a tab appears as spaces."""
        return "\n".join(self.page.locator(_EDITOR).first.evaluate(_GET_LINES_SCRIPT)).replace("\xa0", " ")

    def wait_for_text(self, expected):
        wait_until(lambda: self.get_text() == expected, lambda: (self.get_text(), expected))

    def get_suggestions(self):
        return self.get_element_texts(".suggest-widget.visible .monaco-list-row .label-name")

    def get_ghost_text(self):
        return "".join(self.get_element_texts(f"{_EDITOR} [class*=ghost-text-decoration]"))

    def get_hover_text(self):
        return "".join(self.get_element_texts(".monaco-hover:visible"))

    def get_status_text(self, item_id="status"):
        return "".join(self.get_element_texts(f"[id='ngram-ls.ngram-ls.{item_id}']:visible")).strip()

    def get_notifications(self):
        return self.get_element_texts(".notification-list-item-message")

    def count_diagnostics(self):
        return self.page.locator(f"{_EDITOR} :is(.squiggly-info, .squiggly-warning, .squiggly-error)").count()

    def count_decorations(self):
        return self.page.locator(f"{_EDITOR} .view-overlays [class*=TextEditorDecorationType]").count()

    def apply_quick_fix(self, title):
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title).first

        def request_fixes():
            self.press("ControlOrMeta+.")
            time.sleep(PAUSE_SECONDS)
            return row.is_visible()

        wait_until(request_fixes)
        while "focused" not in row.get_attribute("class"):
            self.press("ArrowDown")
        self.press("Enter")


def poll_until(condition, timeout_seconds):
    """Returns the first true value of `condition`, or its false value after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.03)
    return value


def find_server_processes():
    """Returns the running `ngram-ls serve` processes among the descendants of this process."""
    psutil = require_module("psutil")
    servers = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.cmdline()[-1:] == ["serve"]:
                servers.append(process)
    return servers


def _get_settings_path(home, scope):
    return home / "data" / "code-server" / scope / "settings.json"


def _create_environment(home):
    """Returns variables with which code-server stores its files under `home`, and ngram-ls is not on the PATH."""
    directories = {f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("DATA", "CONFIG", "CACHE", "STATE")}
    path = [directory for directory in os.get_exec_path() if not Path(directory, "ngram-ls").exists()]
    path.insert(0, str(Path(require_program("code-server")).parent))
    return os.environ | directories | {"HOME": str(home), "EXTENSIONS_GALLERY": "{}", "PATH": os.pathsep.join(path)}


def _write_launcher(home):
    """Returns a script that runs code-server. conda-forge's build stores extensions in its prefix by default."""
    launcher = home / "code"
    command = shlex.join([require_program("code-server"), "--extensions-dir", str(home / "extensions")])
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    launcher.chmod(0o700)
    return launcher


def run_installer(action, home, executable=SERVER_PATH):
    """Returns the output of `executable action vscode`, for the code-server whose files are under `home`."""
    command = [executable, action, "vscode", "--program", _write_launcher(home)]
    return subprocess.run(command, env=_create_environment(home), check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def start_editor(home, settings=None, **page_options):
    """Yields a VSCode with the user `settings`, after `ngram-ls install vscode`. No workspace is trusted."""
    playwright = require_module("playwright.sync_api")
    chromium = require_program("chromium")
    run_installer("install", home)
    for scope, values in (("User", _BASE_SETTINGS | (settings or {})), ("Machine", {})):
        path = _get_settings_path(home, scope)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    log_path = home / "code-server.log"
    environment = _create_environment(home)
    with log_path.open("w") as log:
        command = [_write_launcher(home), *_SERVER_OPTIONS.split()]
        code_server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        url = wait_until(lambda: re.search(r"listening on (http://127\S+)", log_path.read_text()), log_path.read_text)[
            1
        ]
        with playwright.sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=chromium, args=_CHROMIUM_OPTIONS, env=environment)
            page = browser.new_page(**page_options)
            page.set_default_timeout(TIMEOUT_SECONDS * 1000)
            yield VSCode(page, url, home)
    finally:
        _kill_process_tree(code_server)


def _kill_process_tree(parent):
    """Kills `parent` and its extension hosts, which would otherwise wait hours for the browser to reconnect."""
    psutil = require_module("psutil")
    for process in [psutil.Process(parent.pid), *psutil.Process(parent.pid).children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    parent.wait()
