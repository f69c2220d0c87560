TEXT = "We did not recieve it.\n\nRecieve the `recieve` file in a new enviroment. It is the the end.\n"


def test_all_occurrences_of_a_word_are_fixed(editor):
    buffer = editor.open_buffer(TEXT)
    buffer.get_diagnostics()
    assert not any("Fix all" in action["title"] for action in buffer.get_actions("enviroment"))
    buffer.choose_action("recieve", "Fix all 2 occurrences")
    assert buffer.text == TEXT.replace("not recieve", "not receive").replace("Recieve", "Receive")


def test_source_fix_all_applies_only_certain_fixes(editor):
    text = TEXT.replace("Recieve", "Open")
    buffer = editor.open_buffer(text)
    buffer.get_diagnostics()
    (action,) = buffer.get_actions("We", only=["source.fixAll"])
    buffer.apply_action(action)
    assert action["kind"] == "source.fixAll"
    assert buffer.text == text.replace("not recieve", "not receive").replace("enviroment", "environment")
    assert buffer.get_actions("We", only=["source.fixAll"]) == []


def test_capital_of_a_sentence_start_does_not_enter_the_word_list(editor):
    buffer = editor.open_buffer("Recieve it now. We did not recieve it.")
    buffer.get_diagnostics()
    assert "Add “recieve” to your personal word list" in [action["title"] for action in buffer.get_actions("Recieve")]
