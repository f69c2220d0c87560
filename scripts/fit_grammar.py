"""Fit the grammar checker's classifier: python -m scripts.fit_grammar --typos SET... --writers WRITER...

A set holds corpus/, docs/ and errors.jsonl; a writer holds corpus/. See docs/grammar.md.
"""

import argparse
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, cycle, starmap
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.proofreading.checker import TokenEdit
from ngram_ls.proofreading.checkers.grammar_features import build_candidates
from ngram_ls.proofreading.classifier import select_rows
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS
from scripts.fit_prediction.__main__ import format_weights
from scripts.fit_proofreading.error_injection import delete_word, inject_errors, insert_word, swap_words
from scripts.fit_proofreading.mlp import fit_mlp
from scripts.fit_proofreading.regression import TrainingSet
from scripts.fit_proofreading.samples import LabelledError, Sample, read_documents, read_typo_set, train_model

_RECIPE_DIRECTORY = get_bundled_path("models") / "recipe" / "grammar"
_PAGE_LINE_COUNT = 20
"""The recipe's lines that are joined into one sample document."""
_PAGE_WEIGHT = 3.0
"""Of the correct text of those documents."""
_PAGE_ERROR_WEIGHT = 0.18
"""Of their errors, which are far denser than in real text."""
_SENTENCE_FILES = (
    ("sentences.tsv", 6.0, 0.15),
    ("correct_sentences.txt", 3.0, 0.0),
    ("errors/fluent_writers.txt", 1.0, 0.1),
)
"""With the weights of correct and of wrong sentences. Their ratio sets the prior odds of an error in a short note."""
_LABELLED_FRACTION = 0.9
"""The share of the errors that have a label. The rest would otherwise count as correct text."""
_WRITER_WEIGHT = 0.3
"""Of the writers' unchanged documents, which are much longer than the other samples."""
_INJECTED_ERROR_WEIGHT = 0.014
"""Low, since injected errors are plentiful and less realistic than the others."""
_MAX_WRITER_TOKENS = 200_000
"""For each writer, so that none dominates the fit."""
_MAX_INJECTED_TOKENS = 80_000
"""The prefix of a writer's tokens into which errors are also injected."""
_ERROR_MARKER = re.compile(r"\{(.*?)\|(.*?)\}")
_MAX_CONFUSION_RATE = 0.1
"""So that a word is still mostly written correctly."""


@cache
def invert_channel() -> dict[str, dict[str, float]]:
    """Return, for each intended word or pair of words, what may be written instead and its approximate rate."""
    tables = load_grammar_model().tables
    base = load_default_model()
    words = [tables.get_word(word_id) for word_id in range(len(tables.embedding_rows))]
    log_frequencies = base.log_frequencies[base.model.vocabulary.get_ids(words)].clip(max=-3).tolist()
    observed_ids = np.arange(len(words)).repeat(np.diff(tables.candidate_starts)).tolist()
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    rows = zip(observed_ids, tables.candidate_ids.tolist(), tables.candidate_log_priors.tolist(), strict=True)
    for observed_id, intended_id, log_prior in rows:
        if words[observed_id] in base.model.vocabulary:
            log_rate = log_prior + log_frequencies[observed_id] - log_frequencies[intended_id]
            rates[words[intended_id]][words[observed_id]] = min(_MAX_CONFUSION_RATE, math.exp(log_rate))
    compound_rates = np.exp(tables.compound_log_rates).tolist()
    for (whole, left, right), (split_rate, join_rate) in zip(tables.compounds.tolist(), compound_rates, strict=True):
        rates[words[whole]][f"{words[left]} {words[right]}"] = split_rate
        rates[f"{words[left]} {words[right]}"][words[whole]] = 3 * join_rate
    return rates


def replace_word(rng: random.Random, word: str, next_word: str) -> tuple[str, str, str] | None:
    for intended in (f"{word} {next_word}", word):
        rates = invert_channel().get(intended.lower(), {})
        if rng.random() < sum(rates.values()):
            observed = rng.choices(list(rates), list(rates.values()))[0]
            return intended, observed if word.islower() else observed.capitalize(), intended
    return None


ERROR_RATES = {swap_words: 0.01, delete_word: 0.04, insert_word: 0.015, replace_word: 0.8}


def generate_writer_samples(writers: list[Path]) -> Iterator[Sample]:
    """Yield earlier documents of `writers` as they are, and with injected errors; half in an empty workspace."""
    rng = random.Random(0)
    for writer in writers:
        documents = list(read_documents(writer / "corpus"))
        token_count = 0
        rng.shuffle(documents)
        for document, model in zip(documents, cycle((train_model(writer / "corpus"), train_model())), strict=False):
            yield Sample(model, document, [], _WRITER_WEIGHT)
            if token_count < _MAX_INJECTED_TOKENS:
                noisy_document, errors = inject_errors(document, ERROR_RATES, rng)
                noisy_document = replace(noisy_document, name=document.name)
                yield Sample(model, noisy_document, errors, _INJECTED_ERROR_WEIGHT, error_weight=_INJECTED_ERROR_WEIGHT)
            if (token_count := token_count + len(document.tokens)) > _MAX_WRITER_TOKENS:
                break


def generate_marked_samples(text: str, model: AdaptedModel, weight: float, error_weight: float) -> Iterator[Sample]:
    """Yield `text` with the right side of each `{wrong|right}`, and then with the wrong side."""
    yield Sample(model, Document.parse(_ERROR_MARKER.sub(r"\2", text), FORMATS["markdown"]), [], weight)
    errors = []
    removed_length = 0
    for match in _ERROR_MARKER.finditer(text):
        start = match.start() - removed_length
        errors.append(LabelledError(start, start + len(match[1]), match[2]))
        removed_length += len(match[0]) - len(match[1])
    if errors:
        yield Sample(
            model,
            Document.parse(_ERROR_MARKER.sub(r"\1", text), FORMATS["markdown"]),
            errors,
            error_weight,
            error_weight,
        )


def generate_sentence_samples(file_name: str, weight: float, error_weight: float) -> Iterator[Sample]:
    """Yield each model-labelled sentence of the recipe's `file_name` as a document of an empty workspace."""
    for line in (_RECIPE_DIRECTORY / file_name).read_text("utf-8").splitlines():
        yield from generate_marked_samples(line.rpartition("\t")[2], train_model(), weight, error_weight)


def generate_page_samples(writers: list[Path]) -> Iterator[Sample]:
    """Yield the model-labelled sentences in errors/ as pages, half in an empty workspace and half in a writer's."""
    lines = [
        line for path in sorted(_RECIPE_DIRECTORY.glob("errors/*.txt")) for line in path.read_text("utf-8").splitlines()
    ]
    models = cycle(model for writer in writers for model in (train_model(writer / "corpus"), train_model()))
    for start, model in zip(range(0, len(lines), _PAGE_LINE_COUNT), models, strict=False):
        text = "\n\n".join(lines[start : start + _PAGE_LINE_COUNT])
        yield from generate_marked_samples(text, model, _PAGE_WEIGHT, _PAGE_ERROR_WEIGHT)


def list_corrections(sample: Sample) -> set[TokenEdit]:
    """Return the shortest edit that corrects each error of `sample`."""
    corrections = set()
    for index, (removed_count, words) in sample.get_corrections().items():
        observed = [sample.document.tokens.get_word(index + offset) for offset in range(removed_count)]
        prefix_length = Prefix.similarity(observed, words)
        suffix_length = Postfix.similarity(observed[prefix_length:], words[prefix_length:])
        removed_count -= prefix_length + suffix_length
        corrections.add(
            TokenEdit(index + prefix_length, removed_count, words[prefix_length : len(words) - suffix_length])
        )
    return corrections


def add_examples(sample: Sample, training_set: TrainingSet) -> None:
    """Add the candidates of `sample`: at a token that one corrects with its `error_weight`, else with its `weight`."""
    corrections = list_corrections(sample)
    # Next to an error, a candidate is no negative example.
    error_indices = np.array([edit.token_index for edit in corrections], np.intp)
    excluded_indices = (error_indices[:, None] + np.arange(-2, 4)).ravel()
    for start, features in sample.extract_passages():
        model = load_grammar_model()
        edits = model.find_edits(features.tokens, SentenceLanguages(features).is_base_language)
        candidates = build_candidates(edits, model.tables, features, EditScorer(features))
        if not candidates:
            continue
        groups = candidates.edits["token_index"] + start
        labels = np.isin(groups, error_indices)
        for row in np.flatnonzero(labels):
            labels[row] = candidates.get_token_edit(row)._replace(token_index=groups[row]) in corrections
        is_error = np.isin(groups, groups[labels])
        is_excluded = np.isin(groups, excluded_indices)
        weights = np.where(is_error, sample.error_weight, sample.weight * ~is_excluded)
        rows = np.flatnonzero(weights)
        training_set.add_rows(select_rows(candidates.features, rows), groups[rows], labels[rows], weights[rows])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--typos", nargs="+", type=Path, required=True)
    parser.add_argument("--writers", nargs="+", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=get_bundled_path("models") / "grammar" / "classifier.json")
    options = parser.parse_args(arguments)
    typo_samples = (
        Sample(sample.model, sample.document, sample.errors, sample.weight, sample.weight)
        for directory in options.typos
        for sample in read_typo_set(directory)
    )
    training_set = TrainingSet()
    for sample in chain(
        typo_samples,
        generate_writer_samples(options.writers),
        generate_page_samples(options.writers),
        *starmap(generate_sentence_samples, _SENTENCE_FILES),
    ):
        add_examples(sample, training_set)
    options.output.write_text(format_weights(fit_mlp(training_set, _LABELLED_FRACTION)), encoding="utf-8")


if __name__ == "__main__":
    main()
