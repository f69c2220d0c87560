"""Options and checks that the toolkit's commands share."""

import argparse
import math
from pathlib import Path

from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.toolkit.reading import read_word_list


def add_pretokenized_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pretokenized", action="store_true", help="one sentence a line, split on spaces and otherwise untouched"
    )


def add_corpus_arguments(parser: argparse.ArgumentParser, min_count: int) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or a directory")
    add_pretokenized_option(parser)
    parser.add_argument("--dev", action="append", metavar="PATH", help="development text, to tune constants on")
    vocabulary = parser.add_mutually_exclusive_group()
    vocabulary.add_argument(
        "--min-count", type=int, default=min_count, metavar="N", help="rarer words become <unk> (default: %(default)s)"
    )
    vocabulary.add_argument("--vocabulary", type=Path, metavar="FILE", help="one word a line; all others become <unk>")


def read_vocabulary(args: argparse.Namespace) -> list[str] | None:
    return read_word_list(args.vocabulary, args.pretokenized) if args.vocabulary else None


def to_json_number(value: float | None) -> float | str | None:
    """Return `value`, with infinity as a string that Python's `float` and JavaScript's `Number` both parse."""
    if value is None or math.isfinite(value):
        return value
    return "-Infinity" if value < 0 else "Infinity"


def count_ngrams(model: BackoffModel) -> list[int]:
    return list(map(len, model.log_probabilities))


def format_ngram_counts(model: BackoffModel) -> str:
    return ", ".join(f"{count:,} {length}-grams" for length, count in enumerate(count_ngrams(model), 1))
