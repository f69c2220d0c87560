"""`ngram-ls evaluate`: smoothing methods, orders and the editor's own predictor, compared on unseen text."""

import argparse
import math
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ngram_ls.cli.common import add_json_option, escape_control_characters, print_json, print_warning, show_progress
from ngram_ls.cli.modelling import add_corpus_arguments, read_vocabulary, to_json_number
from ngram_ls.engine import Engine
from ngram_ls.evaluation.comparison import EDITOR, MIN_COUNT, SAMPLE_SIZE, Evaluation, EvaluationRow, evaluate
from ngram_ls.lm.smoothing import METHODS
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.toolkit.reading import CorpusFiles
from ngram_ls.workspace.paths import find_workspace_root

_HEADINGS = ["smoothing", "order", "perplexity", "bits/word", "OOV", "next word", "keys saved", "typos fixed", "tuned"]
_MAX_DISPLAYED_LEAKS = 3
_LINE_WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser, MIN_COUNT)
    parser.add_argument("--test", action="append", metavar="PATH", help="test text, instead of a tenth of the rest")
    parser.add_argument(
        "--order", action="append", type=int, choices=range(1, MAX_ORDER + 1), help="may be repeated (default: 1 to 3)"
    )
    parser.add_argument(
        "--smoothing",
        action="append",
        choices=METHODS,
        metavar="NAME",
        help="%(choices)s; may be repeated (default: all)",
    )
    parser.add_argument(
        "--sample", type=int, default=SAMPLE_SIZE, metavar="N", help="how many words to type (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the split and the sample (default: %(default)s)")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    with show_progress("Evaluating", "rows") as report_progress:
        result = evaluate(
            CorpusFiles.from_paths(args.paths, print_warning),
            development=args.dev and CorpusFiles.from_paths(args.dev, print_warning),
            test=args.test and CorpusFiles.from_paths(args.test, print_warning),
            smoothings=args.smoothing or list(METHODS),
            orders=args.order,
            min_count=args.min_count,
            words=read_vocabulary(args),
            pretokenized=args.pretokenized,
            sample_size=args.sample,
            seed=args.seed,
            base=None if args.pretokenized else Engine(find_workspace_root(Path(args.paths[0]))).base_model,
            progress=report_progress,
        )
    if args.json:
        print_json(_to_json(result, args.seed))
    else:
        for block in (
            _wrap_paragraphs(_format_preamble(result, args.seed)),
            _format_table(result),
            _wrap_paragraphs(_format_notes(result)),
        ):
            print(*map(escape_control_characters, block), "", sep="\n")
    return 0


def _to_json(result: Evaluation, seed: int) -> dict[str, Any]:
    rows = [
        {
            "smoothing": row.smoothing,
            "order": row.order,
            "constants": row.constants,
            "perplexity": to_json_number(row.perplexity),
            "bitsPerWord": to_json_number(row.bits_per_word),
            "impossibleNgram": row.impossible_ngram,
            "nextWordAccuracy": row.usefulness.next_word,
            "keystrokesSaved": row.usefulness.keystrokes_saved,
            "typosCorrected": row.usefulness.typos_corrected,
        }
        for row in result.rows
    ]
    return {
        "splitBy": result.split_by,
        "seed": seed,
        "tokens": result.tokens,
        "vocabulary": result.vocabulary_size,
        "oovRate": result.oov_rate,
        "leakedSentences": result.leaks.total(),
        "sampledWords": result.sampled_words,
        "plantedTypos": result.injected_typo_count,
        "rows": rows,
        "leaks": result.leaks,
    }


def _format_preamble(result: Evaluation, seed: int) -> Iterator[str]:
    split_description = f"Split by {result.split_by}, with seed {seed}" if result.split_by else "As given"
    sizes = ", ".join(f"{count:,} {part}" for part, count in result.tokens.items())
    yield f"{split_description}: {sizes} tokens. The vocabulary has {result.vocabulary_size:,} words."
    yield f"Test sentences that also occur in the training text, and are left out: {result.leaks.total():,}."
    for sentence in sorted(result.leaks, key=len, reverse=True)[:_MAX_DISPLAYED_LEAKS]:
        yield "  " + (sentence if len(sentence) <= _LINE_WIDTH - 2 else sentence[: _LINE_WIDTH - 3] + "…")
    if len(result.leaks) > _MAX_DISPLAYED_LEAKS:
        yield "  (--json lists them all)"


def _format_table(result: Evaluation) -> Iterator[str]:
    table = [_HEADINGS, *(_format_cells(row, result.oov_rate) for row in result.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *metrics, tuned in table:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, metrics, widths[1:]), tuned]).rstrip()


def _format_cells(row: EvaluationRow, oov_rate: float) -> list[str]:
    def format_number(value: float | None, format_spec: str) -> str:
        return "-" if value is None else format(value, format_spec)

    rates = [None if row.smoothing == EDITOR else oov_rate, *vars(row.usefulness).values()]
    name = METHODS[row.smoothing].constant_name if row.constants else ""
    return [
        row.smoothing,
        format_number(row.order, "d"),
        format_number(row.perplexity, ",.1f"),
        format_number(row.bits_per_word, ".2f"),
        *(format_number(rate, ".1%") for rate in rates),
        " ".join([name, *(f"{value:.2g}" if value < 10 else f"{value:.0f}" for value in row.constants)]),
    ]


def _format_notes(result: Evaluation) -> Iterator[str]:
    if words := result.sampled_words:
        yield (
            f"Perplexity is over all the test text. The last three figures come from a sample of {words:,} of its"
            f" words, with {result.injected_typo_count:,} typos injected, so allow about"
            f" {100 / math.sqrt(words):.0f} points either way, and more for typos. Every row gets the same sample;"
            " --sample enlarges it."
        )
    for row in [row for row in result.rows if row.impossible_ngram][-1:]:
        yield f'{row.smoothing} of order {row.order} gives probability 0 to "{row.impossible_ngram}": hence inf.'
    for name in dict.fromkeys(row.smoothing for row in result.rows):
        if name == EDITOR:
            yield (
                f"{EDITOR} is what your editor runs: the training text, the base model and the document so far. Its"
                " vocabulary is larger, so its perplexity would not compare. It has to find each typo, while the"
                " other rows are told which word is wrong."
            )
        elif reason := METHODS[name].no_perplexity_reason:
            yield f"{name} has no perplexity: {reason}."


def _wrap_paragraphs(paragraphs: Iterator[str]) -> Iterator[str]:
    return (line for paragraph in paragraphs for line in textwrap.wrap(paragraph, _LINE_WIDTH))
