"""Controls one window: keys and the screen through the browser, and the editor's API through driver/extension.js."""

import json
import socket
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

from tests.editors.support import LEARNED_NAME, TIMEOUT_SECONDS, wait_until

REACTION_TIME_MS = 200
"""As in tab-guard.ts. It also exceeds VS Code's delays before it requests a list or ghost text."""
STATUS_MESSAGE_TIMEOUT_MS = 4000
"""As in notifications.ts."""
_MIN_TOAST_INTERVAL_MS = 400
"""VS Code shows at most three notifications in 800 ms, and puts further ones in its notification center only."""
_PROBE_NAME = "scratch-probe.md"
_EDITOR = ".editor-instance .monaco-editor"
_QUICK_PICK_ROW = ".quick-input-widget:visible .quick-input-list .monaco-list-row"
# The server answers in order, so a response to this follows those to all earlier completion requests.
_AWAIT_SERVER_SCRIPT = """
    const { document, selection } = vscode.window.activeTextEditor;
    await vscode.commands.executeCommand("vscode.executeCodeActionProvider", document.uri, selection, "source");
"""
_AWAIT_RENDERING_SCRIPT = "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


def write_probe(directory):
    """Add a document that ends in a prefix of LEARNED_NAME, and exclude `scratch*` from training."""
    (directory / _PROBE_NAME).write_text("Then we met Quil")
    (directory / "ngram-ls.toml").write_text('exclude = ["scratch*"]\n')


class Window:
    def __init__(self, page, url, home, socket_directory):
        self.page = page
        self.home = home
        self.press = page.keyboard.press
        self.workspace_path = None
        self._url = url
        self._socket_directory = socket_directory
        self._socket_path = None

    def run_script(self, body, **args):
        """Return the result of the asynchronous JavaScript function `body`, which can use `vscode` and `args`."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT_SECONDS)
            connection.connect(str(self._socket_path))
            connection.sendall(json.dumps({"body": body, "args": args}, default=str).encode())
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as stream:
                response = json.load(stream)
        assert "error" not in response, response["error"]
        return response.get("result")

    def run_command(self, command, *args):
        self.run_script("await vscode.commands.executeCommand(command, ...args)", command=command, args=args)

    def start_command(self, command):
        """Run a command that does not return until the user has responded."""
        self.run_script("vscode.commands.executeCommand(command)", command=command)

    def _load_page(self, query):
        old_sockets = set(self._socket_directory.iterdir())
        self.page.goto(f"{self._url}?{query}")
        [self._socket_path] = wait_until(lambda: set(self._socket_directory.iterdir()) - old_sockets)
        self.run_script("await vscode.extensions.getExtension('ngram-ls.ngram-ls').activate()")

    def open_workspace(self, path):
        """Reload the window with the directory or .code-workspace file at `path`."""
        self._load_page(f"{'folder' if path.is_dir() else 'workspace'}={quote(path.as_posix())}")
        self.workspace_path = path

    def open_without_workspace(self, path):
        """Reload the window with the file at `path` alone."""
        payload = json.dumps([["openFile", f"vscode-remote://{urlsplit(self._url).netloc}{quote(path.as_posix())}"]])
        self._load_page(f"ew=true&payload={quote(payload)}")
        self.workspace_path = None
        self.open_file(path)

    def open_file(self, path):
        self.run_script("await vscode.window.showTextDocument(vscode.Uri.file(path))", path=path)
        self.page.wait_for_selector(f"{_EDITOR}.focused[data-uri$='/{path.name}']")

    def update_setting(self, key, value):
        """Set the user setting `key`, or remove it if `value` is None."""
        script = "await vscode.workspace.getConfiguration().update(key, value ?? undefined, true)"
        self.run_script(script, key=key, value=value)

    def get_extension_settings(self):
        """Return the user settings that start with `ngram-ls.`, without that prefix."""
        return self.run_script("return vscode.workspace.getConfiguration().inspect('ngram-ls').globalValue ?? {}")

    def wait_for_training(self, directory):
        """Wait until the server runs and has learned `directory`, which `write_probe` has prepared."""
        script = """
            const document = await vscode.workspace.openTextDocument(path);
            const command = "vscode.executeCompletionItemProvider";
            const { items } = await vscode.commands.executeCommand(command, document.uri, document.lineAt(0).range.end);
            return items.some((item) => item.insertText === name);
        """
        wait_until(lambda: self.run_script(script, path=directory / _PROBE_NAME, name=LEARNED_NAME))

    def type_text(self, text, delay_ms=10):
        self.page.keyboard.type(text, delay=delay_ms)

    def enter_text(self, text):
        """Insert `text`, with a keystroke only for the last character.

        If keystrokes outpace the responses by a whole word, VS Code closes the list until the next one.
        """
        if text[:-1]:
            self.page.keyboard.insert_text(text[:-1])
        self.type_text(text[-1:])

    def replace_text(self, text=""):
        for key in ("Escape", "ControlOrMeta+a", "Delete"):
            self.press(key)
        self.enter_text(text)

    def type_until(self, text, condition):
        """Type `text`, and return the value of `condition` once it is true and Tab would accept a suggestion."""
        self.enter_text(text)

        def check_when_idle():
            if not condition():
                return None
            self.wait_until_idle()
            return condition()

        return wait_until(check_when_idle, self._get_editor_state)

    def wait_for_responses(self):
        """Wait until the server has answered the requests so far, and the answers are on the screen."""
        self.run_script(_AWAIT_SERVER_SCRIPT)
        self.run_script("")
        self.page.evaluate(_AWAIT_RENDERING_SCRIPT)

    def wait_until_idle(self):
        """Wait until the suggestions have not changed for REACTION_TIME_MS on the extension host's clock."""

        def is_state_stable():
            self.wait_for_responses()
            state = self._get_editor_state()
            self.run_script("await new Promise(resolve => setTimeout(resolve, delay))", delay=REACTION_TIME_MS)
            self.wait_for_responses()
            return state == self._get_editor_state()

        wait_until(is_state_stable, self._get_editor_state)

    @contextmanager
    def hold_timers(self, *delays_ms):
        """Keep the extension host's timers of `delays_ms` from expiring. Yield a function that expires them."""

        def expire_timers():
            self.run_script("require('./timers').expireTimers()")
            self.run_script("")

        self.wait_until_idle()
        self.run_script("require('./timers').holdTimers(delays)", delays=delays_ms)
        try:
            yield expire_timers
        finally:
            self.run_script("require('./timers').restoreTimers()")

    def _get_editor_state(self):
        return self.get_text(), self.get_suggestions(), self.get_ghost_text()

    def get_element_texts(self, selector):
        return [text.replace("\xa0", " ") for text in self.page.locator(selector).all_text_contents()]

    def get_text(self):
        return self.run_script("return vscode.window.activeTextEditor?.document.getText()")

    def wait_for_text(self, expected):
        wait_until(lambda: self.get_text() == expected, lambda: (self.get_text(), expected))

    def get_suggestions(self):
        return self.get_element_texts(".suggest-widget.visible .monaco-list-row .label-name")

    def get_ghost_text(self):
        return "".join(self.get_element_texts(f"{_EDITOR} [class*=ghost-text-decoration]"))

    def get_hover_text(self):
        return "".join(self.get_element_texts(".monaco-hover:visible"))

    def get_status_item(self, item_id="status"):
        return self.page.locator(f"[id='ngram-ls.ngram-ls.{item_id}']:visible")

    def get_status_text(self, item_id="status"):
        return "".join(self.get_status_item(item_id).all_text_contents()).strip()

    def get_status_label(self):
        """Return the status bar item's text and tooltip, as a screen reader gets them."""
        return self.get_status_item().get_attribute("aria-label")

    def get_status_message(self):
        return "".join(
            self.get_element_texts("[id='status.extensionMessage']:visible, [id$='extensionMessage']:visible")
        )

    def get_notifications(self):
        return self.get_element_texts(".notification-list-item-message")

    def wait_for_notification(self, text):
        """Return the locator of the notification that contains `text`."""
        wait_until(lambda: text in "".join(self.get_notifications()), self.get_notifications)
        self.page.wait_for_timeout(_MIN_TOAST_INTERVAL_MS)
        return self.page.locator(".notification-list-item", has_text=text)

    def get_quick_pick_labels(self):
        return self.get_element_texts(f"{_QUICK_PICK_ROW} .quick-input-list-row:first-child .label-name")

    def choose_quick_pick(self, label):
        wait_until(self.get_quick_pick_labels)
        self.page.locator(".quick-input-box input").fill(label)
        self.page.locator(_QUICK_PICK_ROW, has_text=label).first.click()

    def count_diagnostics(self):
        return self.page.locator(f"{_EDITOR} :is(.squiggly-info, .squiggly-warning, .squiggly-error)").count()

    def count_decorations(self):
        return self.page.locator(f"{_EDITOR} .view-overlays [class*=TextEditorDecorationType]").count()

    def get_flagged_words(self):
        """Return the text under each diagnostic of the active document."""
        return self.run_script("""
            const { document } = vscode.window.activeTextEditor;
            return vscode.languages.getDiagnostics(document.uri).map(({ range }) => document.getText(range));
        """)

    def type_misspelling(self, before="We saw the whole ", word="wrold", after=" today."):
        """Replace the text, wait until `word` is flagged, and move the cursor to its end."""
        self.replace_text(before + word + after)
        wait_until(lambda: self.get_flagged_words() == [word] and self.count_diagnostics(), self.get_flagged_words)
        for _ in after:
            self.press("ArrowLeft")

    def select_quick_fix(self, title):
        """Open the quick fixes, and move the selection to the one that contains `title`."""
        self.wait_until_idle()
        self.press("ControlOrMeta+.")
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title).first
        while "focused" not in row.get_attribute("class"):
            self.press("ArrowDown")
