"""Installs the extension in code-server, and starts it with a browser."""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.editors.support import SERVER_PATH, TIMEOUT_SECONDS, require_module, require_program, wait_until
from tests.editors.vscode.window import Window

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
    "editor.experimental.asyncTokenization": False,  # It starts a worker for each window.
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
}
_SERVER_OPTIONS = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy"
_CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",  # Otherwise Chromium emulates a GPU on the CPU.
    # In so short a session, the optimizing compilers use more CPU time than they save.
    "--js-flags=--max-optimized-bytecode-size=0 --no-maglev --no-wasm-tier-up --no-wasm-dynamic-tiering",
]
_HTTP_HEADERS = {"Accept-Encoding": "identity"}
"""Otherwise code-server compresses its scripts for each page load."""
_HIDDEN_PROGRAM_PATTERN = re.compile(r"ngram-ls|python.*")


def get_user_directory(home):
    return home / "data" / "code-server" / "User"


def find_server_processes():
    """Return the running `ngram-ls serve` processes among the descendants of this process."""
    psutil = require_module("psutil")
    servers = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.cmdline()[-1:] == ["serve"]:
                servers.append(process)
    return servers


def _link_programs(home):
    """Return a directory with links to the system's and code-server's programs, except Python and ngram-ls."""
    link_directory = home / "bin"
    if not link_directory.exists():
        link_directory.mkdir()
        directories = [*os.defpath.split(os.pathsep), Path(require_program("code-server")).parent]
        paths_by_name = {path.name: path for directory in directories for path in Path(directory).iterdir()}
        for name, path in paths_by_name.items():
            if not _HIDDEN_PROGRAM_PATTERN.fullmatch(name):
                (link_directory / name).symlink_to(path)
    return link_directory


def _create_environment(home):
    """Return variables with which code-server stores its files under `home`, and finds no Python or ngram-ls."""
    directories = {f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("DATA", "CONFIG", "CACHE", "STATE")}
    variables = {
        "HOME": str(home),
        "EXTENSIONS_GALLERY": "{}",
        "PATH": str(_link_programs(home)),
        "VSCODE_CLI": "1",  # Otherwise the extension host gets the PATH of a login shell.
    }
    return os.environ | directories | variables


def _write_launcher(home):
    """Return a script that runs code-server. conda-forge's build stores extensions in its prefix by default."""
    extensions_directory = home / "extensions"
    # code-server registers the extensions that it finds at its first run.
    shutil.copytree(Path(__file__).with_name("driver"), extensions_directory / "driver", dirs_exist_ok=True)
    launcher = home / "code"
    command = shlex.join([require_program("code-server"), "--extensions-dir", str(extensions_directory)])
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    launcher.chmod(0o700)
    return launcher


def run_installer(action, home, executable=SERVER_PATH):
    """Return the output of `executable action vscode`, for the code-server whose files are under `home`."""
    command = [executable, action, "vscode", "--program", _write_launcher(home)]
    environment = _create_environment(home)
    # Without a built .vsix file, the installer runs npm.
    environment["PATH"] += os.pathsep + os.environ["PATH"]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def install_vsix(home, vsix_path):
    command = [_write_launcher(home), "--install-extension", vsix_path]
    subprocess.run(command, env=_create_environment(home), check=True)


@contextmanager
def _run_code_server(home, environment):
    """Yield the URL of a running code-server."""
    psutil = require_module("psutil")
    log_path = home / "code-server.log"
    with log_path.open("w") as log:
        command = [_write_launcher(home), *_SERVER_OPTIONS.split()]
        code_server = psutil.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        match = wait_until(lambda: re.search(r"listening on (http://127\S+)", log_path.read_text()), log_path.read_text)
        yield match[1]
    finally:
        # Extension hosts would otherwise wait hours for the browser to reconnect.
        for process in [code_server, *code_server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        code_server.wait()


@contextmanager
def start_editor(home, settings=None, **page_options):
    """Yield a Window of the code-server under `home`, with the user `settings`. No workspace is trusted."""
    playwright = require_module("playwright.sync_api")
    chromium = require_program("chromium")
    settings_path = get_user_directory(home) / "settings.json"
    settings_path.parent.mkdir(parents=True, exist_ok=True)
    settings_path.write_text(json.dumps(_BASE_SETTINGS | (settings or {})))
    # The path of a socket is limited to about 100 bytes, which `home` may exceed.
    with TemporaryDirectory() as socket_directory:
        environment = _create_environment(home) | {"NGRAM_LS_TEST_DRIVER_DIRECTORY": socket_directory}
        with _run_code_server(home, environment) as url, playwright.sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=chromium, args=_CHROMIUM_OPTIONS, env=environment)
            page = browser.new_page(extra_http_headers=_HTTP_HEADERS, **page_options)
            page.set_default_timeout(TIMEOUT_SECONDS * 1000)
            yield Window(page, url, home, Path(socket_directory))
