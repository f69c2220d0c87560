from tests.server.editor import Editor, write_files

SWEDISH = "Tåget gick mycket sent i går, och det var inte någon som hade en jacka med sig."


def test_the_server_says_once_how_to_get_a_dictionary(tmp_path, home):
    # No machine has a dictionary for this region.
    with Editor(write_files(tmp_path, {"ngram-ls.toml": 'language = "sv_ZZ"'}), home) as editor:
        editor.wait_until_indexed()
        for name in ("a.md", "b.md", "c.md"):
            assert editor.open_buffer(SWEDISH, name).get_flagged_words() == []
        assert len(editor.get_warnings("no Hunspell dictionary")) == 1
