"""The perplexity, the hover and the heat map."""

import re

from tests.editors.support import wait_until


def point_at_first_word(editor):
    editor.page.mouse.move(0, 0)
    editor.page.locator(".editor-instance .view-line").first.hover(position={"x": 12, "y": 8})


def test_perplexity_is_readable(editor):
    editor.enter_text("On Friday the lighthouse keeper rang the purple aardvark")
    wait_until(lambda: re.fullmatch(r"Perplexity \d{1,3}(,\d{3})*", editor.get_status_text()), editor.get_status_text)
    editor.run_command("ngram-ls.showPerplexity")
    editor.wait_for_notification("choosing among")
    editor.replace_text("Вчера мы долго гуляли по набережной")
    wait_until(lambda: editor.get_status_text() == "Perplexity over a million", editor.get_status_text)


def test_hover_needs_a_request_or_the_heat_map(editor):
    editor.enter_text("Purple is the lighthouse keeper's aardvark")
    editor.wait_until_idle()  # Or else the list can open after Escape, at the same time as the hover.
    editor.press("Escape")
    assert not editor.run_script("""
        const { uri } = vscode.window.activeTextEditor.document;
        return vscode.commands.executeCommand("vscode.executeHoverProvider", uri, new vscode.Position(0, 1));
    """)
    editor.press("ControlOrMeta+k")
    editor.press("ControlOrMeta+i")
    wait_until(lambda: "aardvark" in editor.get_hover_text(), editor.get_hover_text)
    editor.press("Escape")
    editor.run_command("ngram-ls.toggleHeatMap")
    wait_until(lambda: editor.count_decorations() > 1 and editor.get_status_text("heatMap"))
    point_at_first_word(editor)
    expected_pattern = re.compile(r"Purple.*bits.*stronger the shade", re.DOTALL)
    wait_until(lambda: expected_pattern.search(editor.get_hover_text()), editor.get_hover_text)
    editor.get_status_item("heatMap").click()
    wait_until(lambda: editor.count_decorations() <= 1 and not editor.get_status_text("heatMap"))
