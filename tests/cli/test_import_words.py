import itertools
import re
import tomllib
from pathlib import Path

import pytest

from ngram_ls import Engine
from ngram_ls.workspace.importers import read_vocabulary
from ngram_ls.workspace.importers.vale import expand_pattern

VALE_DIRECTORY = "styles/config/vocabularies/Docs"
CSPELL = """{
  // Product names
  "words": ["kubelet", "!teh"], "ignoreWords": ["Zoë"], "flagWords": ["hte->the", "ain't: is not, are not"],
  "dictionaryDefinitions": [{"name": "project", "path": "./list.txt"}], "import": ["cspell.json", "more.yaml"],
}"""
CASES = {
    "cspell.json": (
        {"cspell.json": CSPELL, "list.txt": "# Ours\n~GitOps # any case\n*flow*\n", "more.yaml": "words:\n  - no\n"},
        {"kubelet", "Zoë", "zoë", "GitOps", "gitops", "flow", "no"},
        {"teh": "", "hte": "the", "ain't": "is not"},
    ),
    "cspell.config.yaml": ({"cspell.config.yaml": "caseSensitive: true\nwords: [GitOps]\n"}, {"GitOps"}, {}),
    "project-words.txt": ({"project-words.txt": "TODO\n"}, {"TODO", "todo"}, {}),
    "package.json": ({"package.json": '{"name": "x", "cspell": {"words": ["kubelet"]}}'}, {"kubelet"}, {}),
    ".vscode/settings.json": (
        {
            ".vscode/settings.json": '{"cSpell.words": ["C++"], "ltex.dictionary": {"en-US": [":l.txt", "-old"]}}',
            ".vscode/l.txt": "old\nkubelet\n",
        },
        {"C++", "c++", "kubelet"},
        {},
    ),
    ".vale.ini": (
        {
            ".vale.ini": "StylesPath = styles\nVocab = Docs\n[*]\nBasedOnStyles = Vale\n",
            f"{VALE_DIRECTORY}/accept.txt": "# Ours\n[Kk]ubelets?\n(?i)GitOps\nNode\\.js\nGitHub\n",
            f"{VALE_DIRECTORY}/reject.txt": "[Ww]hitelist\nMac OS X\n",
        },
        {"kubelet", "kubelets", "GitOps", "gitops", "Node.js", "GitHub"},
        {"whitelist": "", "Mac OS X": ""},
    ),
    ".hunspell_en_US": ({".hunspell_en_US": "foo\nFoo/Simpson\n*bar\n"}, {"foo", "Foo"}, {"bar": ""}),
    "team.dic": ({"team.dic": "2\nkubelet/S\nTCP\\/IP\n"}, {"kubelet", "TCP/IP"}, {}),
    "standard.dic": ({"standard.dic": "OOoUserDict1\nlang: <none>\ntype: positive\n---\nku=be=let\n"}, {"kubelet"}, {}),
    "banned.dic": ({"banned.dic": "OOoUserDict1\ntype: negative\n---\nteh==the\n"}, set(), {"teh": "the"}),
    "cspell.yaml": (
        {"cspell.yaml": "language: en\noverrides:\n  - {filename: a.md, words: [kubelet]}\n"},
        {"kubelet"},
        {},
    ),
    "_vale.ini": (
        {
            "_vale.ini": "; Ours\nStylesPath = styles ; shared\nVocab = Docs\n",
            f"{VALE_DIRECTORY}/accept.txt": "GPT-[3-4]\nC++\n",
        },
        {"GPT-3", "GPT-4", "C++"},
        {},
    ),
    "a.pws": ({"a.pws": "personal_ws-1.1 pl 1 iso8859-2\nŁódź\n".encode("iso8859-2")}, {"Łódź"}, {}),
    "a.prepl": ({"a.prepl": "personal_repl-1.1 en 0\nalot a lot\n"}, set(), {"alot": "a lot"}),
    "en.utf-8.add": (
        {"en.utf-8.add": "/regions=usca\n#undone\nblah/12\nvim/!\nCampbell/?3\n"},
        {"blah", "Campbell"},
        {"vim": ""},
    ),
    ".harper-dictionary.txt": ({".harper-dictionary.txt": "kubelet\nZoë\n"}, {"kubelet", "Zoë"}, {}),
    "ltex.dictionary.en-US.txt": ({"ltex.dictionary.en-US.txt": "old\nnew\n-old\n"}, {"new"}, {}),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_formats(tmp_path, write, name, encoding, line_end):
    files, words, terms = CASES[name]
    for file_name, text in {".git/HEAD": "", **files}.items():
        write(tmp_path, {file_name: text.replace("\n", line_end).encode(encoding) if isinstance(text, str) else text})
    vocabulary = read_vocabulary(tmp_path / name)
    assert (vocabulary.words, vocabulary.terms, vocabulary.rejected) == (words, terms, [])


@pytest.mark.parametrize("pattern", ["a(b|ca?)?[ab]", "ab|c(?:a(b|c))?", "b[a-c]", r"\b[ac]?b?c\b"])
def test_expansion_equals_the_regular_expression(pattern):
    texts = ("".join(letters) for length in range(1, 6) for letters in itertools.product("abc", repeat=length))
    assert set(expand_pattern(pattern)) == {text for text in texts if re.fullmatch(pattern, text)}


def test_command_reports_what_it_could_not_import(run_cli, write, home):
    write(home, {"secret.txt": "Tangerinehorse"})
    definitions = f'[{{"name": "x", "path": "{(home / "secret.txt").as_posix()}"}}]'
    configuration = f'{{"words": ["kubelet"], "ignorePaths": ["x"], "dictionaryDefinitions": {definitions}}}'
    write(Path(), {"cspell.json": configuration, "accept.txt": "[Pp]y.*\n", "bad.json": "{", "cspell.config.js": ""})
    status, output, errors = run_cli("import-words cspell.json accept.txt bad.json cspell.config.js missing.txt")
    assert (status, len(errors.splitlines())) == (2, 3)
    assert all(part in output for part in ("1 word and 0 terms", "outside the project", "`exclude`", "[Pp]y.*: is a"))
    assert Path(".ngram-ls/words.txt").read_text().splitlines()[1:] == ["kubelet"]


@pytest.mark.parametrize("settings", ["", '# Ours\r\nenglish = "gb"', '[terms] # x\nteh = "the"\n[severity]\n'])
def test_terms_are_added_once_and_keep_the_settings(run_cli, write, settings):
    write(Path(), {"ngram-ls.toml": settings, "reject.txt": "teh\nMac OS X\n"})
    assert run_cli("import-words reject.txt reject.txt")[0] == 0
    old_values = tomllib.loads(settings)
    text = Path("ngram-ls.toml").read_bytes().decode()
    terms = {"teh": False, "Mac OS X": False} | old_values.get("terms", {})
    assert (tomllib.loads(text), Engine(".").problems) == (old_values | {"terms": terms}, [])
    assert set(settings.splitlines()) <= set(text.splitlines())


def test_other_files_of_a_checker_add_no_words(run_cli, write):
    files = {"ltex.disabledRules.en-US.txt": "EN_QUOTES\n", "en.utf-8.add.spl": "VIMspell"}
    write(Path(), files | {"a.md": "We went home late and then we slept.\n"})
    status, output, errors = run_cli(f"import-words {' '.join(files)} a.md")
    assert (status, len(errors.splitlines())) == (2, 2)
    assert "imported 0 words" in output
