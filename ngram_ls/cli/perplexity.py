"""`ngram-ls perplexity`: how predictable documents are, to the workspace or to one model by itself."""

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.cli.common import (
    EXIT_ERROR,
    add_json_option,
    escape_control_characters,
    print_json,
    print_warning,
    show_progress,
)
from ngram_ls.cli.inputs import STDIN, InputDocuments, add_path_arguments, read_stdin
from ngram_ls.cli.modelling import add_pretokenized_option, to_json_number
from ngram_ls.errors import NgramError
from ngram_ls.lm.perplexity import compute_perplexity
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.text.formats import PLAIN, detect_format
from ngram_ls.toolkit.model import LanguageModel
from ngram_ls.toolkit.reading import CorpusFiles
from ngram_ls.toolkit.text import Text


@dataclass
class _Totals:
    log_probability: float = 0.0
    tokens: int = 0
    words: int = 0
    unknown_words: int = 0
    log_probability_of_known: float | None = None
    """Only set with `--model`."""
    impossible_ngram: str | None = None

    def add_totals(self, other: "_Totals") -> None:
        self.log_probability += other.log_probability
        self.tokens += other.tokens
        self.words += other.words
        self.unknown_words += other.unknown_words
        if other.log_probability_of_known is not None:
            self.log_probability_of_known = (self.log_probability_of_known or 0) + other.log_probability_of_known
        self.impossible_ngram = self.impossible_ngram or other.impossible_ngram

    def to_json(self) -> dict[str, Any]:
        metrics = {
            "perplexity": to_json_number(compute_perplexity(self.log_probability, self.tokens)),
            "tokens": self.tokens,
            "oovRate": self.unknown_words / max(1, self.words),
        }
        if self.log_probability_of_known is not None:
            known_perplexity = compute_perplexity(self.log_probability_of_known, self.tokens - self.unknown_words)
            metrics |= {"perplexityOfKnown": to_json_number(known_perplexity), "impossibleNgram": self.impossible_ngram}
        return metrics


_ScoredFile = tuple[str, _Totals, Iterator[dict[str, Any]]]
"""A file's name, its totals, and a lazy iterator over its sentences."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_path_arguments(parser)
    add_pretokenized_option(parser)
    parser.add_argument("--sentences", action="store_true", help="give each sentence's log10 probability")
    parser.add_argument("--words", action="store_true", help="give each word's surprisal, and the order that matched")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.pretokenized and not args.model:
        raise NgramError("--pretokenized needs --model")
    inputs = InputDocuments(args, "Scoring")
    total = _Totals()
    files = []
    for name, totals, sentences in _score_with_model(args) if args.model else _score_with_workspace(inputs, args.words):
        total.add_totals(totals)
        files.append({"file": name, **totals.to_json()})
        if args.sentences or args.words:
            files[-1]["sentences"] = list(sentences)
    if args.json:
        print_json({**total.to_json(), "files": files})
    else:
        for file in files:
            _print_file_scores(file)
        if len(files) > 1:
            _print_file_scores({"file": "total", **total.to_json()})
    return EXIT_ERROR if inputs.has_failed else 0


def _score_with_workspace(inputs: InputDocuments, with_words: bool) -> Iterator[_ScoredFile]:
    for name, engine, document in inputs:
        surprisal = engine.surprisal(document)
        tokens = surprisal.tokens
        fluency = surprisal.to_fluency()
        log_probabilities = surprisal.bits * -math.log10(2)
        totals = _Totals(
            float(log_probabilities[: fluency.tokens].sum()), fluency.tokens, fluency.words, fluency.unknown_words
        )
        token_scores = _TokenScores(
            tokens.table.forms, tokens.forms, log_probabilities, surprisal.matched, surprisal.is_unknown
        )
        yield name, totals, token_scores.iterate_sentences(with_words, (document.source, tokens.starts, tokens.ends))


def _score_with_model(args: argparse.Namespace) -> Iterator[_ScoredFile]:
    model = LanguageModel.load(args.model, args.pretokenized)
    for name, text in _read_texts(args):
        scored = model.score(text)
        log_probabilities = scored.log_probabilities
        is_unknown = scored.ids == UNKNOWN
        counts = scored.tokens, scored.words, scored.unknown_words
        totals = _Totals(scored.log_probability, *counts, scored.log_probability_of_known, scored.impossible_ngram)
        yield (
            name,
            totals,
            _TokenScores(text.words, text.tokens[1:], log_probabilities, scored.matched, is_unknown).iterate_sentences(
                args.words
            ),
        )


def _read_texts(args: argparse.Namespace) -> Iterator[tuple[str, Text]]:
    if STDIN in args.paths:
        source = read_stdin()
        format = detect_format(args.stdin_name) or PLAIN
        text = Text.of(source, True) if args.pretokenized else Text.from_documents([format.mask_source(source)], False)
        yield str(args.stdin_name or STDIN), text
    if paths := [Path(path) for path in args.paths if path != STDIN]:
        files = CorpusFiles.from_paths(paths, print_warning)
        with show_progress("Scoring", "bytes") as report_progress:
            for path, chunks in zip(files.paths, files.read_chunks(args.pretokenized, report_progress), strict=True):
                yield str(path), Text.from_documents(chunks, args.pretokenized)


@dataclass(frozen=True, eq=False)
class _TokenScores:
    surface_forms: list[str]
    tokens: Ints
    log_probabilities: Floats
    matched: Ints
    is_unknown: Bools

    def iterate_sentences(
        self, with_words: bool, source_spans: tuple[str, Ints, Ints] | None = None
    ) -> Iterator[dict[str, Any]]:
        """Yield the scores of each sentence. `source_spans` is the source text and each token's start and end."""
        words = [self.surface_forms[token] for token in self.tokens.tolist()]
        log_probabilities = self.log_probabilities.tolist()
        for first, end in pairwise([0, *(np.flatnonzero(self.tokens == BOUNDARY) + 1).tolist()]):
            displayed_words = (
                source_spans[0][source_spans[1][first] : source_spans[2][end - 1]].split()
                if source_spans
                else words[first : end - 1]
            )
            sentence: dict[str, Any] = {
                "text": " ".join(displayed_words),
                "log10Probability": to_json_number(sum(log_probabilities[first:end])),
            }
            if with_words:
                sentence["words"] = [
                    {
                        "word": words[index],
                        "bits": to_json_number(0 - log_probabilities[index] * math.log2(10)),
                        "order": int(self.matched[index]),
                        "unknown": bool(self.is_unknown[index]),
                    }
                    for index in range(first, end)
                ]
            yield sentence


def _print_file_scores(file: dict[str, Any]) -> None:
    for sentence in file.get("sentences", ()):
        print(f"{float(sentence['log10Probability']):9.2f}  {escape_control_characters(sentence['text'])}")
        for word in sentence.get("words", ()):
            matched = "unknown" if word["unknown"] else f"{word['order']}-gram"
            print(f"{float(word['bits']):15.2f} bits  {matched:8} {escape_control_characters(word['word'])}")
    if file["perplexity"] is None:
        print(f"{escape_control_characters(file['file'])}: no prose")
        return
    metrics = f"{float(file['perplexity']):.1f}, {file['tokens']:,} tokens, {file['oovRate']:.1%} of words unknown"
    if ngram := file.get("impossibleNgram"):
        metrics += f'; the model gives probability 0 to "{ngram}"'
    print(escape_control_characters(f"{file['file']}: perplexity {metrics}"))
