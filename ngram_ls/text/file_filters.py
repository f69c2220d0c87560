"""Filters that separate prose documents from other files, by name and by content."""

import re
from pathlib import PurePath

from ngram_ls.text.formats import detect_format

OPTIONAL_EXTENSIONS = (".asc", ".ipynb")
"""Files that are often binary, huge or Git LFS pointers. A directory search skips one that cannot be read."""
_GENERATED_MARKER = re.compile(r"""@generated\b|DO NOT EDIT|<(?i:meta)\s[^<>]*name=["']?(?i:generator)\b""")
_PGP_ARMOR = re.compile(r"^-----BEGIN PGP ", re.MULTILINE)
_DEPENDENCY_DIRECTORIES = {
    "node_modules",
    "bower_components",
    "site-packages",
    "dist-packages",
    "vendor",
    "third_party",
    "venv",
}
_BUILD_DIRECTORIES = {"build", "_build", "dist", "target", "_site", "_book", "__pycache__", "htmlcov"}
_GENERATED_DIRECTORY_MARKERS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"}
_LICENCE_FILE_NAME = re.compile(
    r"(?:(?:mit|apache|bsd|third[-_ ]?party)[-_ ]?)?"
    r"(?:(?:un)?licen[cs]es?|(?-i:COPYING|COPYRIGHT|NOTICES?|PATENTS|OFL))"
    r"(?:[-_. ](?:mit|apache|bsd|[al]?gpl|mpl|cc|lesser|third|\d)[\w.-]*)?\.\w+|[al]?gpl(?:[-v][\d.]+)?\.\w+",
    re.IGNORECASE,
)
_DATA_FILE_NAME = re.compile(
    r"(?:(?:dev|tests?|docs?)[-_])?requirements(?:[-_.][\w.-]*)?\.txt|(?:cmakelists|robots)\.txt", re.IGNORECASE
)
_LICENCE_TEXT = re.compile(
    r"Permission\s+is\s+hereby\s+granted,\s+free\s+of\s+charge|Redistribution\s+and\s+use\s+in\s+source\s+and\s+binary"
    r"|Everyone\s+is\s+permitted\s+to\s+copy\s+and\s+distribute|TERMS\s+AND\s+CONDITIONS\s+FOR\s+USE,\s+REPRODUCTION"
)
_TIMESTAMP = re.compile(r".{0,40}?\d:\d\d:\d\d")
_LOG_FIELD = re.compile(
    r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b|\[(?i:debug|info|warn|error)|\w\[\d+\]:"
)
# What starts a line of a transcript or a numbered list: dates, timestamps, a number or bullet, and a speaker.
_LINE_PREFIX = re.compile(
    r"^[ \t]*(?:[\[(]?\d[\d:.,/-]*(?: ?[AP]M)?[\]),]?(?:[ \t]+(?:-+>?[ \t]+)?|$)|(?:[-*•]|\(?\w{1,4}[.)])\t){0,5}"
    r"(?:\[[ xX]\]\t|(?:[A-Z]{2,20}|[QA]\d{0,3})\t(?=[^\t]*$)"
    r"|[^\W\d][\w .]{0,30}:\t|(?<=:\d\d\t)[^\W\d][\w .]{0,30}\t)?"
)
_SENTENCE = re.compile(r"(?:[^\W\d_]+,? ){2}[^\t]*[.!?…。][\"”’)]?$")
_NON_WORD_PATTERN = re.compile(r"[\d=|\\{}<>$@]|\w[_,;:/(.]\w")
_SAMPLE_LENGTH = 2000
"""In characters: enough lines to tell data from prose, at a cost that is independent of the file size."""
_LICENCE_PREAMBLE_LENGTH = 600
"""The title and copyright lines that may precede the wording of a licence."""
_MIN_LINE_COUNT = 5
"""A shorter file has too little evidence to be skipped as data."""
_MAX_LIST_CHUNKS_PER_LINE = 1.5
"""On average. Most lines of a list have one entry."""
_MAX_LIST_LINE_LENGTH = 30
"""On average, in characters. Prose without spaces has few chunks too, but longer lines."""
_MIN_TABLE_LINE_SHARE = 0.8
"""Of the lines, those with a tab. A table may have a few lines of notes."""


def get_directory_skip_reason(name: str) -> str | None:
    if name.startswith("."):
        return "hidden"
    if name in _DEPENDENCY_DIRECTORIES or name in _BUILD_DIRECTORIES or name.endswith((".egg-info", ".dist-info")):
        return "dependencies or build output"
    return "licence text" if name == "LICENSES" else None


def is_generated_directory(entry_names: set[str]) -> bool:
    """Return whether a directory with `entry_names` is a virtual environment or build output."""
    return not _GENERATED_DIRECTORY_MARKERS.isdisjoint(entry_names)


def get_file_skip_reason(name: str) -> str | None:
    if name.startswith((".", "~$")):
        return "hidden"
    return get_content_skip_reason(name)


def get_content_skip_reason(name: str) -> str | None:
    """Return the reason if the file name `name` shows that its content is not the writer's prose."""
    if _LICENCE_FILE_NAME.fullmatch(name):
        return "licence text"
    return "data, not prose" if _DATA_FILE_NAME.fullmatch(name) else None


def is_generated_text(text: str) -> bool:
    return bool(_GENERATED_MARKER.search(text, 0, _SAMPLE_LENGTH))


def get_text_skip_reason(name: str, text: str) -> str | None:
    format = detect_format(PurePath(name))
    if format and format.opt_in in ("source", "html"):
        return "made by a tool" if ".min." in name or is_generated_text(text) else None
    if not name.lower().endswith((".txt", ".asc")):
        return None
    if name.lower().endswith(".asc") and _PGP_ARMOR.search(text, 0, _SAMPLE_LENGTH):
        return "a PGP key, signature or message"
    if _LICENCE_TEXT.search(text, 0, _LICENCE_PREAMBLE_LENGTH):
        return "licence text"
    middle = len(text) // 2
    samples = (
        [text]
        if middle < _SAMPLE_LENGTH
        else [text[:_SAMPLE_LENGTH], text[middle : middle + _SAMPLE_LENGTH], text[-_SAMPLE_LENGTH:]]
    )
    return "data, not prose" if all(map(_is_data, samples)) else None


def _is_data(sample: str) -> bool:
    """Return whether `sample` is not prose, which in any script is mostly letters, with several words per line."""
    lines = [line.rstrip() for line in sample.splitlines() if line.strip()]
    if len(lines) < _MIN_LINE_COUNT and len(sample) < _SAMPLE_LENGTH:
        return False
    is_log = sum(bool(_TIMESTAMP.match(line) and _LOG_FIELD.search(line)) for line in lines) > 0.5 * len(lines)
    if not is_log and sum(bool(_SENTENCE.search(line[-200:])) for line in lines) > 0.5 * len(lines):
        return False
    lines = [text for line in lines if (text := _LINE_PREFIX.sub("", line, count=1))]
    chunks = " ".join(lines).split()
    words = [chunk for chunk in chunks if _is_word(chunk)]
    has_few_chunks = len(chunks) < _MAX_LIST_CHUNKS_PER_LINE * len(lines)
    has_short_lines = sum(map(len, lines)) < _MAX_LIST_LINE_LENGTH * len(lines)
    is_list = not words or (has_few_chunks and has_short_lines)
    is_table = sum("\t" in line for line in lines) > _MIN_TABLE_LINE_SHARE * len(lines)
    return is_list or is_table or is_log or 2 * len("".join(words)) < len("".join(filter(_has_alphanumeric, chunks)))


def _has_alphanumeric(chunk: str) -> bool:
    """Return False if `chunk` is only punctuation, such as a horizontal rule, which is neither word nor data."""
    return any(map(str.isalnum, chunk))


def _is_word(chunk: str) -> bool:
    # In a script without spaces, a chunk is a whole paragraph, including its numbers.
    is_other_script = 2 * len(chunk.encode("ascii", "ignore")) < len(chunk)
    return chunk.isalpha() or (_has_alphanumeric(chunk) and (is_other_script or not _NON_WORD_PATTERN.search(chunk)))
