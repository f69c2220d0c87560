"""Word lists with one entry per line: those of Aspell, Hunspell, Vim, cspell, Harper and LTeX."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.files import read_lines
from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary

_DECLARED_ENCODING = re.compile(r"/encoding=(\S+)|personal_(?:ws|repl)-1\.1\s+\S+\s+\d+\s+(\S+)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_CSPELL_SUGGESTION = re.compile(r"\s*(?:->|:)\s*")
_UNESCAPED_SLASH = re.compile(r"(?<!\\)/")


def read_list(path: Path, vocabulary: ImportedVocabulary) -> None:
    """Add the entries of `path` to `vocabulary`. The file's header or name selects the syntax."""
    lines = read_entries(path)
    name = path.name.lower()
    header = lines[0] if lines else ""
    if header.startswith("personal_repl-"):
        vocabulary.format_name = "Aspell replacement list"
        for term, _, replacement in (line.partition(" ") for line in lines[1:]):
            vocabulary.add_term(term, replacement)
    elif header.startswith("personal_ws-"):
        vocabulary.format_name = "Aspell personal dictionary"
        _add_hunspell_entries(lines[1:], vocabulary)
    elif header == "OOoUserDict1":
        vocabulary.format_name = "LibreOffice user dictionary"
        _add_libreoffice_entries(lines, vocabulary)
    elif name.endswith(".add"):
        vocabulary.format_name = "Vim word list"
        _add_vim_entries(lines, vocabulary)
    elif name.endswith(".dic") or "hunspell" in name:
        vocabulary.format_name = "Hunspell personal dictionary"
        _add_hunspell_entries(lines[header.isdigit() :], vocabulary)
    elif "ltex" in name:
        vocabulary.format_name = "LTeX dictionary"
        add_ltex_entries(lines, vocabulary)
    else:
        vocabulary.is_case_sensitive = "harper" in name or path.parent.name == "harper-ls"
        add_cspell_entries(lines, vocabulary)


def read_entries(path: Path) -> list[str]:
    """Return the nonblank lines of `path` without comments, in the encoding that its header declares, if any."""
    lines = read_lines(path)
    texts = [text for text, _ in lines]
    if match := next(filter(None, map(_DECLARED_ENCODING.match, texts[:20])), None):
        with suppress(LookupError):
            # A line that is valid UTF-8 was saved again by an editor, whatever the header says.
            texts = [
                text if text.encode() == data.rstrip(b"\r\n") else data.decode(match[1] or match[2], "replace")
                for text, data in lines
            ]
    if len(texts) > 1_000_000:
        raise NgramError(f"{path}: has more than a million lines, which is too many for a word list")
    return list(filter(None, (_COMMENT.sub("", text).strip() for text in texts)))


def add_cspell_entries(entries: Iterable[str], vocabulary: ImportedVocabulary, is_forbidden: bool = False) -> None:
    """Add `entries`, where "!" forbids a word, "~" makes it case-insensitive, and "*" and "+" mark compounds.

    All words are case-insensitive unless `vocabulary.is_case_sensitive` is set.
    """
    for entry in entries:
        word = entry.removeprefix("!")
        if entry.startswith("!") != is_forbidden:
            term, *suggestions = _CSPELL_SUGGESTION.split(word, maxsplit=1)
            vocabulary.add_term(term, "".join(suggestions).split(",")[0])
        elif word.startswith("+") or (word.endswith("+") and not word.endswith("++")):
            vocabulary.rejected.append((entry, "is valid only as part of a compound"))
        else:
            ignores_case = word.startswith("~") or not vocabulary.is_case_sensitive
            vocabulary.add_word(word.lstrip("~=").strip("*"), ignores_case)


def add_ltex_entries(entries: Iterable[str], vocabulary: ImportedVocabulary) -> None:
    """Add `entries`, where "-" removes an earlier word."""
    for entry in entries:
        if entry.startswith("-"):
            vocabulary.words.discard(entry[1:])
        else:
            vocabulary.add_word(entry)


def _add_hunspell_entries(entries: Iterable[str], vocabulary: ImportedVocabulary) -> None:
    """Add `entries`, where "*" forbids a word, and affix flags or a model word follow a slash."""
    for entry in entries:
        word = _UNESCAPED_SLASH.split(entry.partition("\t")[0])[0].replace("\\/", "/")
        if word.startswith("*"):
            vocabulary.add_term(word[1:])
        else:
            vocabulary.add_word(word)


def _add_libreoffice_entries(lines: list[str], vocabulary: ImportedVocabulary) -> None:
    """Add the entries after the header in `lines`. "=" marks hyphenation, and "==" precedes a replacement."""
    start = lines.index("---") + 1 if "---" in lines else 1
    for word, _, replacement in (line.partition("==") for line in lines[start:]):
        if "type: negative" in lines[:start]:
            vocabulary.add_term(word, replacement)
        else:
            vocabulary.add_word(word.replace("=", ""))


def _add_vim_entries(entries: Iterable[str], vocabulary: ImportedVocabulary) -> None:
    """Add `entries`, where the flag "!" after a slash marks a wrong word. A line that starts with "/" is an option."""
    for word, _, flags in (entry.partition("/") for entry in entries):
        if word and "!" in flags:
            vocabulary.add_term(word)
        elif word:
            vocabulary.add_word(word)
