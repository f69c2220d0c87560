"""Score other tools with the metrics of `benchmarks.predict` and `benchmarks.proofread`, and print Markdown tables.

Each figure is the mean over the given directories. A tool that is not installed is skipped with a message.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from benchmarks import peers
from benchmarks.client import Json, build_environment
from benchmarks.predict import WORD, measure_words
from benchmarks.proofread import Diagnostic, score_diagnostics
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import PLAIN, detect_format

Metrics = dict[str, float]
PREDICTION_COLUMNS = ("saved_at_1", "saved_at_5", "next_word_top1")
PROOFREADING_COLUMNS = ("found", "found_realword", "first_fix_right", "false_per_1000")
_SUGGESTION_COUNT = 5
_STRIDE = 10
_HARPER_STYLE_KINDS = frozenset({"Enhancement", "Formatting", "Readability", "Style"})
_HARPER_SUGGESTION = re.compile(r"(Replace with|Insert):? “(.*)”", re.DOTALL)


class WordListPredictor:
    """Ranks the words of `corpus` by frequency or, if it is None, the words of the buffer by recency."""

    def __init__(self, corpus: str | None) -> None:
        self._ranked_words = corpus and [word for word, _ in Counter(WORD.findall(corpus)).most_common()]
        self._buffer = ""

    def open(self, name: str) -> None:
        self._buffer = ""

    def type(self, text: str) -> None:
        self._buffer += text

    def suggest(self, prefix: str) -> list[str]:
        suggestions = []
        for word in self._ranked_words or dict.fromkeys(reversed(WORD.findall(self._buffer.removesuffix(prefix)))):
            if word.startswith(prefix) and word != prefix:
                suggestions.append(word)
            if len(suggestions) == _SUGGESTION_COUNT:
                break
        return suggestions


def extract_prose(path: Path) -> str:
    """Return the document at `path` with its markup and code replaced by spaces, so that offsets are unchanged."""
    source = path.read_text(encoding="utf-8")
    mask = (detect_format(path) or PLAIN).mask_source(source)
    return re.sub(r"[\x00-\x1f]", " ", mask).replace("’", "'")


def read_corpus(directory: Path) -> str:
    paths = sorted(path for path in (directory / "corpus").rglob("*") if path.is_file() and detect_format(path))
    masks = "\n".join(detect_format(path).mask_source(read_text(path)) for path in paths)
    return re.sub(r"[^\S\n]+", " ", re.sub(r"[\x01-\x03]", "", masks))


def score_presage(writer: Path, use_corpus: bool = True) -> Metrics:
    corpus = read_corpus(writer) if use_corpus else None
    with tempfile.TemporaryDirectory() as directory, closing(peers.Presage(corpus, Path(directory))) as presage:
        return measure_words(presage, writer, _STRIDE)


def score_word_list(writer: Path, use_corpus: bool = True) -> Metrics:
    return measure_words(WordListPredictor(read_corpus(writer) if use_corpus else None), writer, _STRIDE)


def build_diagnostic(name: str, source: str, start: int, end: int, replacement: str | None) -> Diagnostic:
    """Return the diagnostic for `source[start:end]`, truncated to its first line."""
    line_start = source.rfind("\n", 0, start) + 1
    line_end = (source + "\n").index("\n", start)
    fixed_line = None if replacement is None else source[line_start:start] + replacement + source[end:line_end]
    return Diagnostic(
        name, source.count("\n", 0, start), start - line_start, min(end, line_end) - line_start, fixed_line
    )


def score_spell_checker(command: Sequence[str], directory: Path, accept_corpus_words: bool = False) -> Metrics:
    """Return the metrics of `command`, which sees only the prose, and each distinct word only once."""
    prose_by_path = {path: extract_prose(path) for path in sorted((directory / "docs").iterdir())}
    suggestions = find_misspellings(command, " ".join(prose_by_path.values()))
    accepted_words = set(WORD.findall(read_corpus(directory).lower().replace("’", "'"))) if accept_corpus_words else ()

    def iterate_diagnostics() -> Iterator[Diagnostic]:
        for path, prose in prose_by_path.items():
            source = path.read_text(encoding="utf-8")
            for word in WORD.finditer(prose):
                if word[0] in suggestions and word[0].lower() not in accepted_words:
                    yield build_diagnostic(path.name, source, *word.span(), suggestions[word[0]])

    return score_diagnostics(directory, iterate_diagnostics())


@cache
def find_misspellings(command: Sequence[str], prose: str) -> dict[str, str | None]:
    return peers.find_misspellings(command, sorted(set(WORD.findall(prose))))


@cache
def run_harper(directory: Path) -> Json:
    """Return Harper's report on the documents in `directory`, with no user dictionary."""
    command = peers.build_harper_command(sorted((directory / "docs").iterdir()))
    with tempfile.TemporaryDirectory() as home:
        process = subprocess.run(command, capture_output=True, env=build_environment(Path(home)))
    # Harper exits with an error whenever it has findings, so only missing output shows a failure.
    if not process.stdout:
        raise RuntimeError(f"Harper failed: {process.stderr.decode(errors='replace')}")
    return json.loads(process.stdout)


def score_harper(directory: Path, ignored_kinds: frozenset[str] = frozenset()) -> Metrics:
    diagnostics = []
    for report in run_harper(directory):
        source = (directory / "docs" / report["file"]).read_text(encoding="utf-8")
        for lint in report["lints"]:
            start = lint["span"]["char_start"]
            end = lint["span"]["char_end"]
            replacement = None
            if lint["suggestions"]:
                # The only other kind of suggestion removes the span.
                match = _HARPER_SUGGESTION.fullmatch(lint["suggestions"][0])
                replacement = source[start:end] * (match[1] == "Insert") + match[2] if match else ""
            if lint["kind"] not in ignored_kinds:
                diagnostics.append(build_diagnostic(report["file"], source, start, end, replacement))
    return score_diagnostics(directory, diagnostics)


def print_table(
    tools: dict[str, tuple[object, Callable[[Path], Metrics]]], columns: Sequence[str], directories: list[Path]
) -> None:
    """Print a row for each of `tools`, whose values are whether it is installed and its scoring function."""
    print(f"| Tool | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name, (is_installed, score_directory) in tools.items():
        if not is_installed:
            print(f"{name}: not installed", file=sys.stderr)
            continue
        results = [score_directory(directory.resolve()) for directory in directories]
        values = ([result[column] for result in results if column in result] for column in columns)
        print(f"| {name} | {' | '.join(f'{statistics.mean(row):.1f}' if row else '' for row in values)} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", nargs="+", type=Path, help="directories that hold corpus/ and typed/")
    parser.add_argument(
        "--typo-sets", nargs="+", type=Path, help="directories that hold corpus/, docs/ and errors.jsonl"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="score only the tools whose names match")
    args = parser.parse_args()
    if not args.writers and not args.typo_sets:
        parser.error("give --writers, --typo-sets or both")
    has_presage = peers.Presage.is_installed()
    has_harper = peers.build_harper_command([])
    has_hunspell = shutil.which("hunspell")
    predictors = {
        "Presage, trained on the corpus": (has_presage, score_presage),
        "Presage, with its own English model": (has_presage, partial(score_presage, use_corpus=False)),
        "The corpus's words by frequency": (True, score_word_list),
        "The buffer's words by recency": (True, partial(score_word_list, use_corpus=False)),
    }
    checkers = {
        "Harper, with all rules": (has_harper, score_harper),
        "Harper, without style rules": (has_harper, partial(score_harper, ignored_kinds=_HARPER_STYLE_KINDS)),
        "Aspell": (shutil.which("aspell"), partial(score_spell_checker, peers.ASPELL)),
        "Hunspell": (has_hunspell, partial(score_spell_checker, peers.HUNSPELL)),
        "Hunspell, accepting the corpus's words": (
            has_hunspell,
            partial(score_spell_checker, peers.HUNSPELL, accept_corpus_words=True),
        ),
    }
    for tools, columns, directories in (
        (predictors, PREDICTION_COLUMNS, args.writers),
        (checkers, PROOFREADING_COLUMNS, args.typo_sets),
    ):
        if directories:
            print_table(
                {name: tool for name, tool in tools.items() if re.search(args.only, name)}, columns, directories
            )


if __name__ == "__main__":
    main()
