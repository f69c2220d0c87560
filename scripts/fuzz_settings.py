"""Fuzzes the readers of settings, word lists, other checkers' files and Hunspell dictionaries, by mutating valid files.

    python -m scripts.fuzz_settings --seconds 120

A file must be refused with an NgramError, be reported in `Engine.problems`, or work.
"""

import random
import re
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from ngram_ls import Engine, NgramError
from scripts.fuzzing import create_parser, run_cases, use_temporary_home

SETTINGS_FILES = {
    "ngram-ls.toml": """english = "gb"\nautocorrect = true\nlanguage = "auto"\nfolders = ["notes"]
exclude = ["archive/", "*.{tex,typ}", "$HOME/a", "file:///a", "./b"]\nignore-patterns = ['TICKET-[a-z]+']
latex-ignore-macros = ["todo"]\n[terms]\n"web site" = "website"\nsimply = false\n[severity]\nrepetition = "hint"\n""",
    ".ngram-ls/words.txt": "# Names\nGitHub\nkubelet/S\nO'Neil\nsister-in-law\n",
    ".ngram-ls/never-suggest.txt": "website\n",
    ".ngram-ls/accepted.txt": "draft.md: spelling: not recieve the\n",
    ".gitignore": "*.log\n!a.log\n/notes/[a-c]*\n",
}
IMPORTED_FILES = {
    "cspell.json": '{"caseSensitive": true, "words": ["Foo"], "flagWords": ["a->b"], "import": ["cspell.yaml"], '
    '"overrides": [{"words": ["bar"]}], "dictionaryDefinitions": [{"name": "a", "path": "words.add"}]}',
    "cspell.yaml": "words:\n  - kubelet\nignoreWords: [foo]\nlanguageSettings:\n  - words: [bar]\n",
    ".vale.ini": "StylesPath = styles\nVocab = Base\n[*.md]\nBasedOnStyles = Vale\n",
    "accept.txt": "[Kk]ubelets?\n(?i)foo\n(a|b)c{1,2}\n",
    "words.add": "foo\nbar/!\n#baz\n/encoding=utf-8\n",
    "standard.dic": "OOoUserDict1\nlang: <none>\ntype: negative\n---\nfoo==bar\n",
    "aspell.prepl": "personal_repl-1.1 en 0 utf-8\nteh the\n",
}
DICTIONARY_FILES = {
    "de_DE.aff": "SET UTF-8\nTRY enisratäß\nFLAG long\nAF 2\nAF NnUu\nAF Xx\nREP 1\nREP ss ß\nICONV 1\nICONV ij ĳ\n"
    "OCONV 1\nOCONV ĳ ij\nNOSUGGEST Xx\nCOMPOUNDFLAG Nn\nSFX Nn Y 1\nSFX Nn 0 n/2 [^x]\nPFX Uu Y 1\nPFX Uu 0 un .\n",
    "de_DE.dic": "9\nder\nist\nein\nund\nnicht\nStraße/1\nGarten/1\nHaus/1\nMist/2\n",
}
INSERTIONS = [
    *rb"""[ ] { } ( ) " ' = , . / \ * ** ? ! # : | ^ $ ~ -""".split(),
    *rb"0 -1 99999 true null [] {} .. ${a} &a *a \u0000 \ud800".split(),
    *(b" ", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", "İ".encode(), b"a" * 300, b"[" * 2000),
]
ENGLISH_TEXT = "We did not recieve the web site from Github, so the kubel"
GERMAN_TEXT = "Der Gartn ist nicht ein Haus und der Mist ist ein Strasse und ungar"


def mutate_content(content: bytes, rng: random.Random) -> bytes:
    tokens = re.findall(rb"\w+|.", content, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        index = rng.randrange(len(tokens) + 1)
        tokens[index : index + rng.choice((0, 1, 1, 3))] = [rng.choice(rng.choice((INSERTIONS, tokens, [b""])))]
    return b"".join(tokens)


def run_case(root: Path, rng: random.Random) -> None:
    files = rng.choice((SETTINGS_FILES, IMPORTED_FILES, DICTIONARY_FILES))
    mutated_name = rng.choice(list(files))
    shutil.rmtree(root, ignore_errors=True)
    (root / ".ngram-ls").mkdir(parents=True)
    for name, text in files.items():
        (root / name).write_bytes(mutate_content(text.encode(), rng) if name == mutated_name else text.encode())
    is_german = files is DICTIONARY_FILES
    with suppress(NgramError):
        engine = Engine(root, settings={"dictionaries": [str(root)], "language": "de"} if is_german else {})
        if files is IMPORTED_FILES:
            engine.import_words(root / mutated_name)
            assert not Engine(root).problems, Engine(root).problems
            return
        engine.list_documents(root)
        document = engine.open(GERMAN_TEXT if is_german else ENGLISH_TEXT, root / "draft.md")
        engine.check(document)
        engine.complete(document)
        engine.add_word("Quillfeather")


def main() -> int:
    arguments = create_parser(__doc__).parse_args()
    with use_temporary_home() as home:
        return run_cases(partial(run_case, home / "workspace"), arguments.seed, arguments.seconds)


if __name__ == "__main__":
    sys.exit(main())
