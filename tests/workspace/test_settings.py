import pytest

from ngram_ls import Engine
from ngram_ls.workspace.paths import get_personal_directory
from ngram_ls.workspace.settings import Settings


def test_precedence_is_editor_then_workspace_then_personal(root, write):
    personal = 'english = "gb"\nsensitivity = "low"\nsuggest = false\nexclude = ["x"]\nseverity.spelling = "error"'
    write(get_personal_directory(), {"ngram-ls.toml": personal})
    write(root, {"ngram-ls.toml": 'english = "us"\nsensitivity = "high"\nexclude = ["y"]\nseverity.wrong-word = "off"'})
    settings = Engine(root, settings={"english": "any", "check": None, "severity": [], "folders": {}}).settings
    assert (settings.english, settings.sensitivity, settings.suggest, settings.check) == ("any", "high", False, True)
    assert settings.exclude == ("x", "y")
    assert [settings.severity[code] for code in ("spelling", "wrong-word", "repeated-word")] == [
        "error",
        "off",
        "information",
    ]
    assert Engine(root, personal=False).settings.suggest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('sensitivty = "low"', "`sensitivty`; did you mean `sensitivity`?"),
        ('ghost_text = "off"', "did you mean `ghost-text`?"),
        ('english = "uk"', '`english` must be any, us, gb, ca or au, not "uk"'),
        ("english = []", "`english` must be"),
        ('check = "no"', "`check` must be true or false"),
        ('severity.speling = "off"', "did you mean `spelling`?"),
        ('severity = "off"', "`severity` must be a table"),
        ("[severity]\ncheck = false", "move it above"),
        ("exclude = [1]", "`exclude` must be a list of strings"),
        ("base-model = 2024-01-01", "`base-model` takes paths"),
        ("english = gb", "line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("\0", "binary"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_invalid_setting_is_reported_and_the_default_applies(root, write, text, message):
    engine = Engine(write(root, {"ngram-ls.toml": text}))
    (problem,) = engine.problems
    assert message in problem
    assert "ngram-ls.toml" in problem
    assert engine.settings == Settings()


def test_syntax_error_discards_only_its_line_or_table(root, write):
    lines = [
        "check = no",
        'english = "GB"',
        'exclude = ["diary"]',
        '[workspaces."C:\\x"]',
        'folders = ["~"]',
        "[severity",
    ]
    write(get_personal_directory(), {"ngram-ls.toml": "\n".join(lines)})
    assert Engine(root).settings == Settings(english="gb", exclude=("diary",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_settings_file_encodings_and_line_ends(root, write, encoding, line_end):
    write(root, {"ngram-ls.toml": f'# café{line_end}exclude = ["été"]{line_end}'.encode(encoding)})
    assert Engine(root).settings.exclude == ("été",)


def test_settings_are_reloaded(root, write):
    engine = Engine(root)
    assert not engine.reload()
    write(root, {"ngram-ls.toml": 'english = "gb"\nbad = 1'})
    assert engine.reload()
    assert (engine.settings.english, len(engine.problems)) == ("gb", 1)
    (root / "ngram-ls.toml").unlink()
    assert engine.reload()
    assert (engine.settings, engine.problems) == (Settings(), [])


@pytest.mark.parametrize("path", ["../outside", "~", "{outside}", "door"])
@pytest.mark.parametrize("key", ["folders", "base-model"])
def test_a_repository_cannot_reach_outside(root, tmp_path, write, link, key, path):
    outside = write(tmp_path / "outside", {"diary.md": "Dear diary."})
    link(root / "door", outside)
    engine = Engine(write(root, {"ngram-ls.toml": f"{key} = '{path.format(outside=outside)}'"}))
    assert "outside the workspace" in engine.problems[0]
    assert engine.settings == Settings()


def test_a_settings_file_that_links_outside_is_not_read(root, tmp_path, write, link):
    link(root / "ngram-ls.toml", write(tmp_path, {"other.toml": "secret = 1"}) / "other.toml")
    (problem,) = Engine(root).problems
    assert "link" in problem
    assert "secret" not in problem


def test_per_workspace_folders_setting(root, tmp_path, write, get_completions):
    thesis, blog = (write(tmp_path / name, {"a.md": "Hello."}) for name in ("thesis", "blog"))
    write(get_personal_directory(), {"ngram-ls.toml": f"[workspaces.'{thesis}']\nfolders = ['{root}']"})
    assert "Vexmoor" in get_completions(Engine.around(thesis))
    assert "Vexmoor" not in get_completions(Engine.around(blog))
    assert "Vexmoor" not in get_completions(Engine.around(thesis, personal=False))


def test_missing_directory_is_reported_and_learned_once_it_exists(root, tmp_path, write):
    engine = Engine(root, settings={"folders": ["../drive"]})
    assert "not a directory" in engine.problems[0]
    write(tmp_path, {"drive/a.md": "Hello."})
    assert len(engine.learn().documents) == 3


def test_invalid_base_model_is_reported_until_corrected(root, write, get_completions):
    engine = Engine.around(write(root, {"ngram-ls.toml": 'base-model = "base.arpa"', "base.arpa": "rubbish"}))
    assert "base.arpa" in engine.problems[0]
    assert "window" in get_completions(engine, "the wind")
    unigrams = "".join(f"-0.6 {word}\n" for word in ("<unk>", "<s>", "</s>", "windlass"))
    write(root, {"base.arpa": f"\\data\\\nngram 1=4\n\n\\1-grams:\n{unigrams}\n\\end\\\n"})
    assert engine.is_stale()
    assert (get_completions(engine, "the wind"), engine.problems) == (["windlass"], [])
