"""Retakes the images in docs/images in the real editors, on the sample that ships with the package.

    python -m scripts.screenshots [animation] [vscode] [neovim]

It needs what the tests in tests/editors need. Neovim is shown in VS Code's terminal. Each frame of the animation is a
screenshot after one key, and is shown for a fixed time, so the animation says nothing about latency.
"""

import io
import re
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.editors.support import PLUGINS_DIRECTORY, SERVER_PATH, require_program, wait_until
from tests.editors.vscode import launcher

ROOT = Path(__file__).parents[1]
SAMPLE_DIRECTORY = ROOT / "ngram_ls" / "sample"
IMAGE_DIRECTORY = ROOT / "docs" / "images"

TYPED_TEXT = "Maren took him straight up to the t"
GHOST_TEXT = "op"
VIEWPORT = {"width": 860, "height": 520}
SETTINGS = {
    "workbench.colorTheme": "Default Light Modern",
    "workbench.activityBar.location": "hidden",
    "security.workspace.trust.enabled": False,
    "breadcrumbs.enabled": False,
    "editor.lineNumbers": "off",
    "editor.occurrencesHighlight": "off",
    "editor.fontSize": 15,
    "terminal.integrated.fontSize": 15,
    "terminal.integrated.lineHeight": 1.2,
    # It would lose the capitals that Playwright types without Shift.
    "terminal.integrated.enableKittyKeyboardProtocol": False,
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.minimumContrastRatio": 1,
    "terminal.integrated.shellIntegration.enabled": False,
}
TERMINAL_RENDERING_SECONDS = 2
KEYSTROKE_FRAME_MS = 130
READING_FRAME_MS = 1300
SHOW_CAPTION_SCRIPT = """text => {
    document.getElementById("caption")?.remove();
    if (text) {
        const caption = Object.assign(document.createElement("div"), { id: "caption", textContent: text });
        caption.style.cssText = `position: fixed; left: 46px; bottom: 40px; z-index: 9999; padding: 6px 14px;
            border-radius: 6px; background: #333; color: white; font: 16px sans-serif`;
        document.body.append(caption);
    }
}"""


def capture_editor(window):
    """Return a PNG of the window below its title bar."""
    top = window.page.locator(".part.editor").bounding_box()["y"]
    return window.page.screenshot(clip=VIEWPORT | {"x": 0, "y": top, "height": VIEWPORT["height"] - top})


class Recorder:
    def __init__(self, window):
        self.window = window
        self.frames = []
        self.durations_ms = []

    def add_frame(self, duration_ms, caption=""):
        self.window.wait_until_idle()
        self.window.page.evaluate(SHOW_CAPTION_SCRIPT, caption)
        self.frames.append(Image.open(io.BytesIO(capture_editor(self.window))).convert("RGB"))
        self.durations_ms.append(duration_ms)

    def type_text(self, text):
        for character in text:
            self.window.type_text(character)
            self.add_frame(KEYSTROKE_FRAME_MS)

    def press_key(self, key, caption):
        """Show `caption` before and after `key`."""
        self.add_frame(READING_FRAME_MS, caption)
        self.window.press(key)
        self.add_frame(READING_FRAME_MS // 2, caption)

    def save_animation(self, path):
        # With one palette, a frame stores only the pixels that changed.
        width, height = self.frames[0].size
        all_frames = Image.new("RGB", (width, height * len(self.frames)))
        for index, frame in enumerate(self.frames):
            all_frames.paste(frame, (0, index * height))
        palette = all_frames.quantize(255, Image.Quantize.FASTOCTREE)
        first_frame, *other_frames = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames
        )
        first_frame.save(path, save_all=True, append_images=other_frames, duration=self.durations_ms, loop=0)


def open_draft(window):
    window.open_file(window.workspace_path / "draft.md")
    window.run_command("workbench.action.files.revert")
    window.press("ControlOrMeta+End")
    wait_until(lambda: window.get_status_text().startswith("Perplexity") and window.count_diagnostics())


def record_animation(window):
    recorder = Recorder(window)
    open_draft(window)
    window.enter_text("Maren took him ")
    recorder.add_frame(READING_FRAME_MS)
    recorder.type_text("straight up to the t")
    recorder.press_key("Tab", "Tab accepts")
    recorder.press_key("Tab", "Tab accepts")
    recorder.press_key("Control+Shift+Space", "Ctrl+Shift+Space continues the sentence")
    recorder.press_key("Tab", "Tab accepts")
    window.run_script("""
        const editor = vscode.window.activeTextEditor;
        const position = editor.document.positionAt(editor.document.getText().indexOf("uply"));
        editor.selection = new vscode.Selection(position, position);
    """)
    recorder.add_frame(READING_FRAME_MS // 2, "Ctrl+. fixes")
    window.select_quick_fix("supply")
    recorder.press_key("Enter", "Ctrl+. fixes")
    wait_until(lambda: not any("sup" in word for word in window.get_flagged_words()))
    recorder.add_frame(2 * READING_FRAME_MS)
    recorder.save_animation(IMAGE_DIRECTORY / "vscode.gif")


def capture_vscode(window):
    open_draft(window)
    window.type_until(TYPED_TEXT, lambda: window.get_suggestions() and window.get_ghost_text())
    (IMAGE_DIRECTORY / "vscode.png").write_bytes(capture_editor(window))
    window.press("Escape")


def capture_neovim(window):
    def get_screen_text():
        return "\n".join(window.get_element_texts(".editor-instance .xterm-rows > div"))

    window.run_command("workbench.action.createTerminalEditor")
    wait_until(lambda: "perplexity" in get_screen_text(), get_screen_text)
    window.type_text(f"Go{TYPED_TEXT}")
    wait_until(lambda: TYPED_TEXT + GHOST_TEXT in get_screen_text(), get_screen_text)
    time.sleep(TERMINAL_RENDERING_SECONDS)
    window.page.locator(".editor-instance .xterm-screen").screenshot(path=IMAGE_DIRECTORY / "neovim.png")


def get_neovim_terminal_settings():
    lines = [
        f"vim.opt.runtimepath:prepend([[{PLUGINS_DIRECTORY / 'neovim'}]])",
        f"vim.env.UV_TOOL_BIN_DIR = [[{Path(SERVER_PATH).parent}]]",
    ]
    arguments = ["--clean", "-n", "--cmd", "lua " + " ".join(lines), "-c", "set tgc bg=dark linebreak", "draft.md"]
    profile = {"path": require_program("nvim"), "args": arguments}
    return {"terminal.integrated.profiles.linux": {"nvim": profile}, "terminal.integrated.defaultProfile.linux": "nvim"}


def copy_sample(output_directory):
    shutil.copytree(SAMPLE_DIRECTORY, output_directory)
    draft_path = output_directory / "draft.md"
    # Its lines are longer than the image is wide, so the editors do the wrapping.
    unwrapped_text = re.sub(r"(?<=\S)\n(?=\S)", " ", draft_path.read_text(encoding="utf-8"))
    draft_path.write_text(unwrapped_text + "\n", encoding="utf-8")


def main():
    captures_by_name = {"animation": record_animation, "vscode": capture_vscode, "neovim": capture_neovim}
    captures = [captures_by_name[name] for name in sys.argv[1:] or captures_by_name]
    with TemporaryDirectory() as temporary_directory:
        home = Path(temporary_directory)
        copy_sample(home / "writing")
        launcher.run_installer("install", home)
        with launcher.start_editor(home, SETTINGS | get_neovim_terminal_settings(), viewport=VIEWPORT) as window:
            window.open_workspace(home / "writing")
            window.run_command("workbench.action.closeSidebar")
            for capture in captures:
                capture(window)


if __name__ == "__main__":
    main()
