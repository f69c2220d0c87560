"""Retakes docs/images/vscode.png and neovim.png in the real editors, on the sample that ships with the package.

    python -m scripts.screenshots

It needs what the tests in tests/editors need. Neovim is shown in VS Code's terminal.
"""

import re
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.editors import vscode
from tests.editors.support import PLUGINS_DIRECTORY, SERVER_PATH, require_program, wait_until

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "ngram_ls" / "sample"
IMAGES = ROOT / "docs" / "images"

BEING_TYPED = "Maren took him straight up to the t"
GHOST_TEXT = "op"
SETTINGS = {
    "workbench.colorTheme": "Default Light Modern",
    "workbench.activityBar.location": "hidden",
    "security.workspace.trust.enabled": False,
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.lineNumbers": "off",
    "editor.cursorBlinking": "solid",
    "editor.fontSize": 15,
    "terminal.integrated.fontSize": 15,
    "terminal.integrated.lineHeight": 1.2,
    # It would lose the capitals that Playwright types without Shift.
    "terminal.integrated.enableKittyKeyboardProtocol": False,
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.minimumContrastRatio": 1,
    "terminal.integrated.shellIntegration.enabled": False,
}
DRAWING_SECONDS = 2


def capture_vscode(editor):
    editor.open_file("draft.md")
    editor.run_command("View: Toggle Primary Side Bar Visibility")
    editor.press("ControlOrMeta+End")
    wait_until(lambda: editor.get_status_text().startswith("Perplexity") and editor.count_diagnostics())
    editor.type_until(BEING_TYPED, lambda: editor.get_suggestions() and editor.get_ghost_text())
    editor.page.mouse.move(0, 0)
    time.sleep(DRAWING_SECONDS)
    top = editor.page.locator(".part.editor").bounding_box()["y"]
    size = editor.page.viewport_size
    editor.page.screenshot(path=IMAGES / "vscode.png", clip=size | {"x": 0, "y": top, "height": size["height"] - top})
    editor.press("Escape")


def capture_neovim(window):
    def get_screen_text():
        return "\n".join(window.get_element_texts(".editor-instance .xterm-rows > div"))

    window.run_command("Terminal: Create New Terminal in Editor Area")
    wait_until(lambda: "perplexity" in get_screen_text(), get_screen_text)
    window.type_text("Go")
    window.type_until(BEING_TYPED, lambda: BEING_TYPED + GHOST_TEXT in get_screen_text())
    time.sleep(DRAWING_SECONDS)
    window.page.locator(".editor-instance .xterm-screen").screenshot(path=IMAGES / "neovim.png")


def neovim_as_terminal():
    lines = [
        f"vim.opt.runtimepath:prepend([[{PLUGINS_DIRECTORY / 'neovim'}]])",
        f"vim.env.UV_TOOL_BIN_DIR = [[{Path(SERVER_PATH).parent}]]",
    ]
    arguments = ["--clean", "-n", "--cmd", "lua " + " ".join(lines), "-c", "set tgc bg=dark linebreak", "draft.md"]
    profile = {"path": require_program("nvim"), "args": arguments}
    return {"terminal.integrated.profiles.linux": {"nvim": profile}, "terminal.integrated.defaultProfile.linux": "nvim"}


def main():
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        folder = shutil.copytree(SAMPLE, home / "writing")
        draft = folder / "draft.md"
        # Its lines are longer than the picture is wide, so the editors do the wrapping.
        draft.write_text(re.sub(r"(?<=\S)\n(?=\S)", " ", draft.read_text(encoding="utf-8")) + "\n", encoding="utf-8")
        with vscode.start_editor(
            home, SETTINGS | neovim_as_terminal(), viewport={"width": 860, "height": 570}
        ) as window:
            window.open_workspace(folder)
            capture_vscode(window)
            capture_neovim(window)


if __name__ == "__main__":
    main()
