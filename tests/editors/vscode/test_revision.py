"""References, search, repetition and unlikely phrases."""

from tests.editors.support import wait_until

DAY_COUNT = 7
REPETITIVE_TEXT = (
    "Suddenly the door opened. She suddenly turned, and suddenly the lamp went out.\n\n"
    "It was suddenly cold, and he suddenly ran.\n"
)


def select_last_characters(editor, count):
    for _ in range(count):
        editor.press("Shift+ArrowLeft")


def get_selected_text(editor):
    return editor.run_script(
        "const editor = vscode.window.activeTextEditor; return editor.document.getText(editor.selection)"
    )


def test_references_find_exactly_the_selected_text(editor):
    def get_referenced_texts():
        return editor.run_script("""
            const { document, selection } = vscode.window.activeTextEditor;
            const command = "vscode.executeReferenceProvider";
            const locations = await vscode.commands.executeCommand(command, document.uri, selection.active);
            return Promise.all(locations.map(async ({ uri, range }) => {
                return (await vscode.workspace.openTextDocument(uri)).getText(range);
            }));
        """)

    editor.enter_text("Nobody rang the brass bell at dawn")
    editor.press("Escape")
    assert set(get_referenced_texts()) == {"rang the brass bell at dawn"}
    select_last_characters(editor, len("at dawn"))
    assert {text.lower() for text in get_referenced_texts()} == {"at dawn"}
    editor.press("Shift+F12")
    editor.page.wait_for_selector(".reference-zone-widget")
    editor.press("Escape")


def test_search_ranks_the_fillers_of_a_wildcard_and_opens_a_match(editor):
    editor.start_command("ngram-ls.search")
    editor.page.locator(".quick-input-box input[placeholder='depends _ the']").fill("bell at _")
    editor.press("Enter")
    wait_until(lambda: "bell at noon" in editor.get_quick_pick_labels(), editor.get_quick_pick_labels)
    editor.choose_quick_pick("bell at noon")
    wait_until(lambda: len(editor.get_quick_pick_labels()) == DAY_COUNT, editor.get_quick_pick_labels)
    editor.choose_quick_pick("day-2.md:3")
    editor.page.wait_for_selector(".monaco-editor.focused[data-uri$='day-2.md']")
    wait_until(lambda: get_selected_text(editor) == "bell at noon")


def test_repetition_lists_an_overused_word_and_shows_each_use(editor):
    editor.enter_text(REPETITIVE_TEXT)
    editor.start_command("ngram-ls.showRepetition")
    wait_until(editor.get_quick_pick_labels)
    editor.choose_quick_pick("suddenly")
    wait_until(lambda: editor.page.locator(".reference-zone-widget .referenceMatch").count() == 5)
    editor.press("Escape")


def test_an_unlikely_phrase_is_listed_and_selected(editor):
    editor.enter_text("On Friday the lighthouse keeper rang the brass cabbage at noon.\n")
    editor.start_command("ngram-ls.showUnlikelyPhrases")
    editor.choose_quick_pick("cabbage")
    wait_until(lambda: "cabbage" in get_selected_text(editor))
