"""`ngram-ls generate`: sentences sampled from a model."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import (
    add_json_option,
    add_model_option,
    add_workspace_options,
    escape_control_characters,
    print_json,
)
from ngram_ls.cli.inputs import create_trained_engine, select_workspace_root
from ngram_ls.cli.modelling import add_pretokenized_option
from ngram_ls.errors import NgramError
from ngram_ls.lm.sampling import SamplingOptions
from ngram_ls.toolkit.generation import GenerationModel, generate_sentences
from ngram_ls.toolkit.model import LanguageModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="?", default="", metavar="PROMPT", help="words for each sentence to continue")
    parser.add_argument("-n", "--count", type=int, default=5, metavar="N", help="how many (default: %(default)s)")
    parser.add_argument("--top-k", type=int, metavar="K", help="sample from the K likeliest words only")
    parser.add_argument(
        "--top-p", type=float, default=1.0, metavar="P", help="sample from the fewest words whose probabilities reach P"
    )
    parser.add_argument(
        "--temperature",
        type=float,
        default=1.0,
        metavar="T",
        help="below 1 sharpens, above 1 flattens, and 0 is greedy",
    )
    parser.add_argument("--seed", type=int, help="the same seed gives the same sentences")
    add_workspace_options(parser)
    add_model_option(parser)
    add_pretokenized_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    sampling = SamplingOptions(args.top_k, args.top_p, args.temperature)
    if args.model:
        generation_model = GenerationModel.from_model(
            LanguageModel.load(args.model, args.pretokenized).model, args.pretokenized
        )
    elif args.pretokenized:
        raise NgramError("--pretokenized needs --model")
    else:
        engine = create_trained_engine(args, select_workspace_root(args, Path()))[0]
        generation_model = GenerationModel.from_workspace(engine.adapted_model, engine.blocked_words)
    sentences = generate_sentences(generation_model, args.prompt, args.count, sampling, args.seed)
    if args.json:
        print_json(list(sentences))
    else:
        for sentence in sentences:
            print(escape_control_characters(" ".join(sentence.splitlines())))
    return 0
