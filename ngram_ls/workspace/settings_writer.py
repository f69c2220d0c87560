"""Adds entries to the `[terms]` table of a settings file, keeping the rest of its text."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.files import read_text
from ngram_ls.text.line_index import LINE_END
from ngram_ls.workspace.document_writer import replace_document_text

_TERMS_HEADER = re.compile(r"^[ \t]*\[[ \t]*terms[ \t]*\][^\r\n]*", re.MULTILINE)


def add_terms(path: Path, terms: Mapping[str, str]) -> None:
    """Add `terms`, none of which may be in it already, to the settings file at `path`."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch()
    text = read_text(path)
    line_end = match[0] if (match := LINE_END.search(text)) else "\n"
    values = {term: replacement or False for term, replacement in sorted(terms.items())}
    lines = "".join(
        line_end + " = ".join(json.dumps(part, ensure_ascii=False) for part in item) for item in values.items()
    )
    if header := _TERMS_HEADER.search(text):
        new_text = text[: header.end()] + lines + text[header.end() :]
    else:
        new_text = f"{text.rstrip()}{2 * line_end * bool(text.strip())}[terms]{lines}{line_end}"
    with suppress(ValueError, TypeError):
        old_values = tomllib.loads(text)
        if tomllib.loads(new_text) == old_values | {"terms": old_values.get("terms", {}) | values}:
            replace_document_text(path, text, new_text)
            return
    raise NgramError(f"{path}: terms cannot be added, as it is invalid or its terms are not in a `[terms]` section")
