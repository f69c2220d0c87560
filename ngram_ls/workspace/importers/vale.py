"""Vale's vocabularies, whose entries are regular expressions."""

import re
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.workspace.importers.line_formats import read_entries
from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary

LIST_NAMES = ("accept.txt", "reject.txt")
_MAX_EXPANSIONS = 64
"""A pattern with more matches describes a family of strings, not the forms of a word."""
_MAX_RANGE_SIZE = 10
"""That of [0-9]."""
_MAX_PATTERN_LENGTH = 300
"""It bounds the recursion of the parser."""
_INI_COMMENT = re.compile(r"(?:^|\s);.*")
_CLASS_RANGE = re.compile(r"(\w)-(\w)")
_ANCHOR = re.compile(r"\\b|^\^|\$$|\(\?-?i\)")
_ATOM = re.compile(r"\[[\w '’-]+\]|\\\W|\\s|[^\\\[\]()|?*+{}]")


def read_configuration(path: Path, vocabulary: ImportedVocabulary) -> None:
    """Add the vocabularies that the `.vale.ini` at `path` names to `vocabulary`."""
    pairs = (_INI_COMMENT.sub("", line).partition("=") for line in read_entries(path))
    values = {key.strip(): value.strip(" \t\"'") for key, _, value in pairs}
    styles_path = values.get("StylesPath", "styles")
    for name in filter(None, map(str.strip, values.get("Vocab", "").split(","))):
        # Before Vale 3, vocabularies were in Vocab.
        is_legacy = (path.parent / styles_path.lstrip("/\\") / "Vocab" / name).is_dir()
        reference = f"{styles_path}/{'Vocab' if is_legacy else 'config/vocabularies'}/{name}"
        if directory := vocabulary.resolve_reference(reference, path.parent):
            read_directory(directory, vocabulary)
    vocabulary.format_name = "Vale configuration"
    for key, advice in (("BasedOnStyles", "are style rules"), ("TokenIgnores", "add these to `ignore-patterns`")):
        if values.get(key, "Vale") != "Vale":
            vocabulary.rejected.append((f"{key} = {values[key]}", advice))


def read_directory(directory: Path, vocabulary: ImportedVocabulary) -> None:
    """Add all vocabularies at or below `directory` to `vocabulary`."""
    paths = sorted(path for name in LIST_NAMES for path in directory.rglob(name) if not path.is_symlink())
    if not paths:
        raise NgramError(f"{directory}: is a directory without a Vale vocabulary (accept.txt or reject.txt)")
    for path in paths:
        read_list(path, vocabulary)


def read_list(path: Path, vocabulary: ImportedVocabulary) -> None:
    vocabulary.format_name = "Vale vocabulary"
    for entry in read_entries(path):
        ignores_case = "(?i)" in entry or "(?i:" in entry
        try:
            texts = [entry] if entry.endswith("++") else expand_pattern(entry)  # "C++" is meant literally.
        except ValueError:
            vocabulary.rejected.append((entry, "is a regular expression that does not reduce to a short list of words"))
            continue
        for text in texts:
            if path.name.lower() == "reject.txt":
                vocabulary.add_term(text.lower() if ignores_case or text.lower() in texts else text)
            elif text != text.capitalize() or text.lower() not in texts or text.islower():
                vocabulary.add_word(text, ignores_case)


def expand_pattern(pattern: str) -> list[str]:
    """Return the strings that `pattern` matches. Raise ValueError if it has more than classes, groups, "|" and "?"."""
    if len(pattern) > _MAX_PATTERN_LENGTH:
        raise ValueError(pattern)
    texts, rest = _parse_alternatives(_ANCHOR.sub("", pattern).replace("(?i:", "(").replace("(?:", "("))
    if rest:
        raise ValueError(pattern)
    return list(filter(None, dict.fromkeys(texts)))


def _expand_range(match: re.Match[str]) -> str:
    if not 0 <= ord(match[2]) - ord(match[1]) < _MAX_RANGE_SIZE:
        raise ValueError(match[0])
    return "".join(map(chr, range(ord(match[1]), ord(match[2]) + 1)))


def _parse_alternatives(pattern: str) -> tuple[list[str], str]:
    """Return the strings that `pattern` matches up to an unmatched ")", and the rest of `pattern`."""
    finished = list[str]()
    texts = [""]
    while pattern and pattern[0] != ")":
        if pattern[0] == "|":
            finished += texts
            texts = [""]
            pattern = pattern[1:]
            continue
        if pattern[0] == "(":
            choices, pattern = _parse_alternatives(pattern[1:])
            if not pattern:
                raise ValueError(pattern)
            pattern = pattern[1:]
        elif match := _ATOM.match(pattern):
            atom = match[0]
            pattern = pattern[match.end() :]
            choices = (
                list(_CLASS_RANGE.sub(_expand_range, atom[1:-1]))
                if atom[0] == "["
                else [" " if atom == r"\s" else atom[-1]]
            )
        else:
            raise ValueError(pattern)
        if pattern.startswith("?"):
            choices = ["", *choices]
            pattern = pattern[1:]
        texts = [text + choice for text in texts for choice in choices]
        if len(finished) + len(texts) > _MAX_EXPANSIONS:
            raise ValueError(pattern)
    return finished + texts, pattern
