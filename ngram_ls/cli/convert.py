"""`ngram-ls convert`: converts between native model files and ARPA."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import add_json_option, escape_control_characters, print_json
from ngram_ls.cli.modelling import count_ngrams, format_ngram_counts
from ngram_ls.cli.outputs import add_force_option, validate_output_path
from ngram_ls.toolkit.model import LanguageModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a model file, or ARPA")
    parser.add_argument("target", type=Path, metavar="TARGET", help="X.arpa or X.arpa.gz for ARPA, else X.model")
    parser.add_argument(
        "--lower-case", action="store_true", help='merge "The" with "the" once, and not each time the model is used'
    )
    add_force_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    target = validate_output_path(args.target, "model", [args.source], args.force)
    language_model = LanguageModel.load(args.source, pretokenized=not args.lower_case)
    language_model.save(target)
    if args.json:
        print_json({"model": str(args.target), "ngrams": count_ngrams(language_model.model)})
    else:
        print(f"{escape_control_characters(str(args.target))}: {format_ngram_counts(language_model.model)}")
    return 0
