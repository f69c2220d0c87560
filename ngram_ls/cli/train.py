"""`ngram-ls train`: a model file from documents."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import add_json_option, escape_control_characters, print_json, print_warning, show_progress
from ngram_ls.cli.modelling import add_corpus_arguments, count_ngrams, format_ngram_counts, read_vocabulary
from ngram_ls.cli.outputs import COUNTS_HEADER, add_force_option, validate_output_path
from ngram_ls.errors import NgramError
from ngram_ls.lm import arrayfile
from ngram_ls.lm.files import validate_format
from ngram_ls.lm.smoothing import DEFAULT_METHOD, METHODS
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.toolkit.model import LanguageModel, validate_constants
from ngram_ls.toolkit.reading import CorpusFiles
from ngram_ls.toolkit.text import Text

_READING_PERCENT = 70
"""The part of the progress bar that reading the files takes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="X.arpa or X.arpa.gz for ARPA, else X.model"
    )
    parser.add_argument("--order", type=int, choices=range(1, MAX_ORDER + 1), default=3, help="default: %(default)s")
    parser.add_argument(
        "--smoothing",
        choices=METHODS,
        default=DEFAULT_METHOD,
        metavar="NAME",
        help="%(choices)s (default: %(default)s)",
    )
    add_corpus_arguments(parser, min_count=1)
    parser.add_argument(
        "--constants", type=_parse_numbers, metavar="X[,X...]", help="k, m or the lambdas, instead of tuning"
    )
    parser.add_argument("--counts", type=Path, metavar="FILE", help="also list each n-gram's count and effective count")
    add_force_option(parser)
    add_json_option(parser)


def _parse_numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected numbers between commas, not {text!r}") from None


def run(args: argparse.Namespace) -> int:
    validate_format(args.output, args.smoothing)
    validate_constants(args.smoothing, args.order, args.constants)
    development = CorpusFiles.from_paths(args.dev, print_warning) if args.dev else None
    files = CorpusFiles.from_paths(args.paths, print_warning).exclude_files(development)
    inputs = [*files.paths, *(development.paths if development else ()), args.vocabulary]
    output = validate_output_path(args.output, "model", inputs, args.force)
    counts = args.counts and validate_output_path(args.counts, "counts file", inputs, args.force)
    if output == counts:
        raise NgramError("the model and the counts need a file each")
    words = read_vocabulary(args)
    with show_progress("Training", "%") as report_progress:
        text = Text.read(
            files,
            args.pretokenized,
            lambda completed, total: report_progress(_READING_PERCENT * completed // total, 100),
        )
        if len(text.tokens) == 1:
            raise NgramError(f"there is no text to train on in {', '.join(args.paths)}")
        language_model = LanguageModel.train(
            text,
            args.order,
            args.smoothing,
            min_count=args.min_count,
            words=words,
            development=Text.read(development, args.pretokenized) if development else None,
            constants=args.constants,
        )
        report_progress(90, 100)
        language_model.save(output)
        if counts:
            _write_counts(language_model, counts)
    model = language_model.model
    tokens = len(text.tokens) - 1
    if args.json:
        sizes = {"order": args.order, "tokens": tokens, "ngrams": count_ngrams(model)}
        print_json({"model": str(args.output), **model.metadata, **sizes})
    else:
        name = METHODS[args.smoothing].constant_name
        constants = f" ({name} = {', '.join(f'{value:.3g}' for value in model.metadata[name])})" if name else ""
        print(
            f"{escape_control_characters(str(args.output))}: {args.smoothing}{constants} on {tokens:,} tokens:",
            format_ngram_counts(model),
        )
    return 0


def _write_counts(language_model: LanguageModel, path: Path) -> None:
    with arrayfile.write_atomically(path) as file:
        file.write(COUNTS_HEADER)
        rows = language_model.effective_counts()
        file.writelines(f"{ngram}\t{count}\t{effective:.6g}\n".encode() for ngram, count, effective in rows)
