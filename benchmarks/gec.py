"""Score the server's diagnostics and first fixes on human-written text with corrections in the M2 format.

The sentences are detokenized and opened in an empty workspace, 25 to a document. A diagnostic is a correct detection
if it touches an annotated edit, and a correct fix if its first fix gives the same tokens as one edit or two adjacent
ones. With several annotators, each sentence is scored against the one that agrees best. Hints are not counted, nor are
fixes that change only spacing or the shape of a quotation mark, which M2 does not record.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from benchmarks.client import SERVE, Server
from benchmarks.proofread import Diagnostic, collect_diagnostics, format_excerpt

SENTENCES_PER_DOCUMENT = 25
REPORTED_CATEGORY_COUNT = 12
NO_SPACE_BEFORE = re.compile(r"[.,;:!?)\]%]+|n't|'(s|re|ve|d|ll|m)?|-|/", re.IGNORECASE)
NO_SPACE_AFTER = {"(", "[", "$", "£", "-", "/"}
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Edit:
    first_token: int
    end_token: int
    replacement: str
    category: str
    """ERRANT's error type, without the operation."""


@dataclass(frozen=True)
class Sentence:
    tokens: list[str]
    edits_by_annotator: list[list[Edit]]


@dataclass
class Alignment:
    """How one sentence's diagnostics agree with one annotator's `edits`."""

    edits: list[Edit]
    fixed_edits: set[Edit] = field(default_factory=set)
    detections: list[Diagnostic] = field(default_factory=list)
    wrong_fixes: list[Diagnostic] = field(default_factory=list)


def read_m2(text: str) -> list[Sentence]:
    sentences = []
    for block in text.strip().split("\n\n"):
        source_row, *edit_rows = block.split("\n")
        edits: dict[str, list[Edit]] = defaultdict(list)
        for row in edit_rows:
            span, error_type, replacement, *_, annotator = row[2:].split("|||")
            annotator_edits = edits[annotator]
            if error_type not in ("noop", "UNK", "Um"):
                first_token, end_token = map(int, span.split())
                category = error_type.split(":", 1)[-1]
                annotator_edits.append(Edit(first_token, end_token, replacement.replace("-NONE-", ""), category))
        sentences.append(Sentence(source_row[2:].split(), list(edits.values()) or [[]]))
    return sentences


def join_tokens(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """Return the text of `tokens`, and each token's span in it."""
    text = ""
    spans = []
    omit_space = True
    is_in_quote = False
    for token in tokens:
        closes_quote = token == '"' and is_in_quote
        ends_cannot = token == "not" and text.endswith("can")
        if not (omit_space or closes_quote or ends_cannot or NO_SPACE_BEFORE.fullmatch(token)):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
        is_in_quote ^= token == '"'
        omit_space = token in NO_SPACE_AFTER or (token == '"' and is_in_quote)
    return text, spans


def normalize_text(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text.translate(STRAIGHT_QUOTES))


def apply_edits(tokens: list[str], edits: list[Edit]) -> list[str]:
    tokens = list(tokens)
    for edit in reversed(edits):
        tokens[edit.first_token : edit.end_token] = edit.replacement.split()
    return normalize_text(join_tokens(tokens)[0])


def write_documents(sentences: list[Sentence], directory: Path) -> list[Path]:
    """Write one paragraph for each sentence."""
    paths = []
    for first in range(0, len(sentences), SENTENCES_PER_DOCUMENT):
        paths.append(directory / f"{first:05}.txt")
        lines = [join_tokens(sentence.tokens)[0] for sentence in sentences[first : first + SENTENCES_PER_DOCUMENT]]
        paths[-1].write_text("\n\n".join(lines) + "\n", "utf-8")
    return paths


def _touches_edit(diagnostic: Diagnostic, edit: Edit, spans: list[tuple[int, int]]) -> bool:
    """Return whether `diagnostic` overlaps the tokens of `edit` or, for an insertion, a neighbouring token."""
    margin = 1 if edit.first_token == edit.end_token else 0
    neighbours = spans[max(edit.first_token - margin, 0) : edit.end_token + margin]
    return bool(neighbours) and neighbours[0][0] < diagnostic.end and diagnostic.start < neighbours[-1][1]


def match_diagnostics(sentence: Sentence, edits: list[Edit], diagnostics: list[Diagnostic]) -> Alignment:
    text, spans = join_tokens(sentence.tokens)
    groups = [[edit] for edit in edits] + [list(pair) for pair in pairwise(edits)]
    corrections = [(apply_edits(sentence.tokens, group), group) for group in groups]
    alignment = Alignment(edits)
    for diagnostic in diagnostics:
        if any(_touches_edit(diagnostic, edit, spans) for edit in edits):
            alignment.detections.append(diagnostic)
        tokens = normalize_text(diagnostic.fixed_line or text)
        group = next((group for expected, group in corrections if expected == tokens), [])
        alignment.fixed_edits.update(group)
        if not group:
            alignment.wrong_fixes.append(diagnostic)
    return alignment


def _is_counted(diagnostic: Diagnostic, text: str) -> bool:
    changes_tokens = diagnostic.fixed_line is None or normalize_text(diagnostic.fixed_line) != normalize_text(text)
    return changes_tokens and not diagnostic.is_hint


def score_diagnostics(
    sentences: list[Sentence], diagnostics: Iterable[Diagnostic], show: bool = False
) -> dict[str, float]:
    diagnostics_by_sentence = defaultdict(list)
    for diagnostic in diagnostics:
        diagnostics_by_sentence[int(Path(diagnostic.file).stem) + diagnostic.line // 2].append(diagnostic)
    counts: Counter[str] = Counter()
    edit_counts: Counter[str] = Counter()
    fixed_counts: Counter[str] = Counter()
    for index, sentence in enumerate(sentences):
        text = join_tokens(sentence.tokens)[0]
        counted = [diagnostic for diagnostic in diagnostics_by_sentence[index] if _is_counted(diagnostic, text)]
        alignments = [match_diagnostics(sentence, edits, counted) for edits in sentence.edits_by_annotator]
        best = max(alignments, key=lambda alignment: (len(alignment.fixed_edits), -len(alignment.edits)))
        detections = {diagnostic for alignment in alignments for diagnostic in alignment.detections}
        false_alarms = [diagnostic for diagnostic in counted if diagnostic not in detections]
        counts.update(wrong=len(best.wrong_fixes), false=len(false_alarms), words=len(text.split()))
        edit_counts.update(edit.category for edit in best.edits)
        fixed_counts.update(edit.category for edit in best.fixed_edits)
        if show:
            for diagnostic in best.wrong_fixes:
                label = "false" if diagnostic in false_alarms else "wrong fix"
                print(f"{label}: {format_excerpt(text, diagnostic.start, diagnostic.end)}\n  {diagnostic.fixed_line}")
    precision = fixed_counts.total() / max(fixed_counts.total() + counts["wrong"], 1)
    recall = fixed_counts.total() / edit_counts.total()
    recall_by_category = {
        f"recall_{category}_of_{count}": 100 * fixed_counts[category] / count
        for category, count in edit_counts.most_common(REPORTED_CATEGORY_COUNT)
    }
    return {
        "f05": 125 * precision * recall / (precision / 4 + recall) if recall else 0.0,
        "precision": 100 * precision,
        "recall": 100 * recall,
        "false_per_1000": 1000 * counts["false"] / counts["words"],
        "edits": edit_counts.total(),
        **recall_by_category,
    }


def score_server(
    command: str, sentences: list[Sentence], show: bool = False, home: Path | None = None
) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as documents,
        tempfile.TemporaryDirectory() as workspace,
        Server(command, Path(workspace), home) as server,
    ):
        server.wait_until_indexed()
        diagnostics = [
            diagnostic
            for path in write_documents(sentences, Path(documents))
            for diagnostic in collect_diagnostics(server, path, Path(workspace, path.name))
        ]
    return score_diagnostics(sentences, diagnostics, show)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="an M2 file")
    parser.add_argument("--range", default=":", help="a slice of the sentences, such as 3396:")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--show", action="store_true", help="list the false alarms and the wrong fixes")
    parser.add_argument("--home", type=Path, help="the server's home directory (default: an empty one)")
    args = parser.parse_args()
    selection = slice(*(int(bound) if bound else None for bound in args.range.split(":")))
    figures = score_server(args.server, read_m2(args.file.read_text("utf-8"))[selection], args.show, args.home)
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
