"""Fit the proofreader's weights: python -m scripts.fit_proofreading --typos SET... --writers WRITER...

A set holds corpus/, docs/ and errors.jsonl; a writer holds corpus/ and new/. See docs/development/proofreading.md.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.adaptation.weights import load_weights
from ngram_ls.bundled import get_bundled_path
from ngram_ls.proofreading.checkers.corrections import CorrectionBatch, generate_corrections, list_workspace_terms
from ngram_ls.proofreading.checkers.noisy_channel import NoisyChannelChecker
from ngram_ls.proofreading.checkers.non_word import NonWordChecker, NonWordClassifier
from ngram_ls.proofreading.checkers.registry import CheckerRegistry
from ngram_ls.proofreading.classifier import select_rows
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.spelling import error_model, lexicon_dictionary
from ngram_ls.spelling.confusion_sets import write_candidate_index
from scripts.fit_proofreading import error_injection
from scripts.fit_proofreading.regression import TrainingSet
from scripts.fit_proofreading.samples import Sample, read_documents, read_typo_set, train_model

# In nats, estimated from the number of ways in which each operation can occur.
PRIOR_COSTS = {
    "transposition": 3.0,
    "apostrophe_deletion": 1.5,
    "space_deletion": 4.5,
    "space_deletion_at_function_word": 2.0,
    "undoubling": 1.5,
    "vowel_deletion": 3.0,
    "consonant_deletion": 3.2,
    "apostrophe_insertion": 3.0,
    "doubling": 3.2,
    "vowel_insertion": 5.0,
    "adjacent_key_insertion": 5.2,
    "other_insertion": 6.3,
    "vowel_substitution": 4.5,
    "similar_consonant_substitution": 4.8,
    "adjacent_key_substitution": 5.2,
    "other_substitution": 7.3,
    "first_letter": 1.5,
    "same_phonetic_key": -0.7,
    "phonetic": 2.3,
    "phonetic_letter_edit": 0.6,
    "phonetic_vowel_edit": 1.4,
}
WORD_ERROR_RATES = {
    error_injection.misspell_term: 0.1,
    error_injection.misspell_word: 0.025,
    error_injection.spell_phonetically: 0.02,
    error_injection.confuse_word: 0.03,
    error_injection.split_word: 0.01,
}
PHRASE_ERROR_RATES = {
    error_injection.swap_words: 0.015,
    error_injection.delete_word: 0.06,
    error_injection.insert_word: 0.012,
}
LABELLED_FRACTION = 0.7
"""The share of real errors that their authors ever fixed. The rest would otherwise count as correct text."""
PHONETIC_DRAFT_BIAS = 2.5
"""In nats. Drafts have more errors such as "loose" for "lose" than the published training text."""
ARTICLE_WEIGHTS = {"is_wrong_article": 8.0, "corrects_article": 3.5}
"""Not fitted: the next word's onset decides that there is an error, and the models only choose the fix."""
_ERROR_MODEL_PENALTY = 3.0
"""L2. High, so that an operation with few real typos stays near its prior cost."""
_CLASSIFIER_PENALTY = 0.3
"""L2. Low, since most features have no prior."""
_WORD_ERROR_WEIGHT = 0.15
"""Of an injected word error, which is more plentiful and less realistic than a real typo."""
_PHRASE_ERROR_WEIGHT = 0.1
"""The same for an injected phrase error."""
_FULL_WORKSPACE_WEIGHT = 0.7
"""Of a document in its workspace, which is the usual case."""
_EMPTY_WORKSPACE_WEIGHT = 0.3
"""Of the same document in a new user's empty workspace."""


def fit_error_model(samples: list[Sample]) -> tuple[dict[str, float], dict[str, float]]:
    """Return the cost of each edit operation, and the weights that rank the corrections of a non-word."""
    training_set = TrainingSet()
    for sample in samples:
        expected = sample.get_corrections()
        terms = list_workspace_terms(sample.model)
        for start, features in sample.extract_passages():
            indices = np.array([index - start for index in expected if 0 < index - start < len(features.ids)], np.intp)
            indices = indices[features.is_word[indices] & ~features.is_in_dictionary[indices]]
            words = [features.tokens.get_word(index) for index in indices]
            corrections = generate_corrections(features, indices, words, [features.base.dictionary] * len(words), terms)
            batch = CorrectionBatch.from_corrections(features, EditScorer(features), indices, words, corrections)
            groups = indices[[correction.row for correction in batch.corrections]] + start
            labels = np.array([expected[indices[row] + start][1] == fix for row, fix, _ in batch.corrections], bool)
            columns = {name: values for name, values in batch.features.items() if name != "channel_cost"}
            for name in PRIOR_COSTS:
                columns[name] = np.array([-correction.edit_operations.count(name) for correction in batch.corrections])
            rows = np.isin(groups, groups[labels])
            training_set.add_rows(
                select_rows(columns, rows), groups[rows], labels[rows], np.full(rows.sum(), sample.weight)
            )
    priors = {"log_likelihood_ratio": 0.8, "class_log_likelihood_ratio": 0.2, "lacks_capital": -3, **PRIOR_COSTS}
    weights = training_set.fit_weights(priors, _ERROR_MODEL_PENALTY)
    return {name: weights.pop(name) for name in PRIOR_COSTS}, weights | {"channel_cost": -1.0}


def add_examples(sample: Sample, training_sets: dict[str, TrainingSet], has_phrase_errors: bool) -> None:
    """Add the candidates of `sample` to `training_sets`: the phrase checker's if `has_phrase_errors`, else the rest."""
    expected = sample.get_corrections()
    non_word_checker = NonWordChecker()
    non_words = {}
    registry = CheckerRegistry(sample.model.base)
    registered_checkers = registry.fallback_checkers if has_phrase_errors else registry.fast_checkers
    checkers = [checker for checker in registered_checkers if isinstance(checker, NoisyChannelChecker)]
    error_indices = np.array(list(expected), np.intp)
    # Next to an error of another type, a candidate is no negative example.
    excluded_indices = (error_indices[:, None] + np.arange(-2, 3)).ravel()
    for start, features in sample.extract_passages():
        languages = SentenceLanguages(features)
        scorer = EditScorer(features)
        for batch in (
            candidate
            for checker in checkers
            for candidate in checker.generate_candidates(features, scorer, languages.is_base_language)
        ):
            groups = batch.edits.token_indices + start
            edits = batch.edits
            labels = np.isin(groups, error_indices)
            for row in np.flatnonzero(labels):
                words = tuple(map(features.passages[0].get_word, edits.inserted_ids[row].tolist()))
                labels[row] = expected[groups[row]] == (edits.removed_count, words)
            is_error = np.isin(groups, groups[labels])
            rows = (is_error | ~np.isin(groups, excluded_indices)) & (batch.features.get("is_wrong_article", 0) == 0)
            targets = groups[rows], labels[rows], sample.weight * np.where(is_error, sample.error_weight, 1.0)[rows]
            columns = select_rows(batch.features, rows) | scorer.extract_original_features(edits[rows])
            training_sets[f"{batch.classifier_name}_first_stage"].add_rows(columns, *targets)
            training_sets[batch.classifier_name].add_rows(
                columns | scorer.extract_edited_features([edits[rows]])[0], *targets
            )
        if not has_phrase_errors:
            [non_words[start]] = non_word_checker.analyze_passages(features, scorer, languages)
    if non_words:
        classifier = NonWordClassifier([*non_words.values()], DocumentStatistics(sample.model, sample.document.tokens))
        groups = np.concatenate([start + tokens.token_indices for start, tokens in non_words.items()])
        labels = np.isin(groups, [index for index, (removed_count, _) in expected.items() if removed_count == 1])
        rows = ~classifier.is_forced_correct & ~classifier.is_forced_error
        rows &= labels | ~np.isin(groups, excluded_indices)
        weights = sample.weight * np.where(labels, sample.error_weight, 1.0)
        training_sets["non_word"].add_rows(
            select_rows(classifier.features, rows), groups[rows], labels[rows], weights[rows]
        )


def generate_samples(
    writers: list[Path], rates: dict[error_injection.Injector, float], error_weight: float
) -> Iterator[Sample]:
    """Yield each new document of `writers` with errors injected at `rates`, in its workspace and in an empty one."""
    rng = random.Random(0)
    for writer in writers:
        for document in read_documents(writer / "new"):
            weighted_models = (
                (train_model(writer / "corpus"), _FULL_WORKSPACE_WEIGHT),
                (train_model(), _EMPTY_WORKSPACE_WEIGHT),
            )
            for model, weight in weighted_models:
                yield Sample(model, *error_injection.inject_errors(document, rates, rng), weight, error_weight)


def write_weights(path: Path, weights: object) -> None:
    path.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--typos", nargs="+", type=Path, required=True)
    parser.add_argument("--writers", nargs="+", type=Path, required=True)
    parser.add_argument("--output-directory", type=Path, default=get_bundled_path("models"))
    parser.add_argument(
        "--keep-index", action="store_true", help="do not rebuild the confusion sets in english.candidates"
    )
    args = parser.parse_args()
    real_samples = [sample for directory in args.typos for sample in read_typo_set(directory)]
    costs, correction_weights = fit_error_model(real_samples)
    write_weights(args.output_directory / "error_model.json", costs)

    # The features of the remaining classifiers depend on these weights.
    error_model.load_operation_costs().update(costs)
    load_weights("proofreading")["correction"] = correction_weights
    for cached in (
        error_model.get_channel_cost,
        error_model.find_edit_operations,
        lexicon_dictionary.search_candidates,
    ):
        cached.cache_clear()
    if not args.keep_index:
        dictionary = load_default_model().dictionary
        vars(dictionary)["candidate_index"] = write_candidate_index(
            dictionary, args.output_directory / "english.candidates"
        )

    training_sets: dict[str, TrainingSet] = defaultdict(TrainingSet)
    for sample in [*real_samples, *generate_samples(args.writers, WORD_ERROR_RATES, _WORD_ERROR_WEIGHT)]:
        add_examples(sample, training_sets, has_phrase_errors=False)
    for sample in generate_samples(args.writers, PHRASE_ERROR_RATES, _PHRASE_ERROR_WEIGHT):
        add_examples(sample, training_sets, has_phrase_errors=True)
    weights = {
        name: rows.fit_weights(ARTICLE_WEIGHTS, _CLASSIFIER_PENALTY, LABELLED_FRACTION)
        for name, rows in training_sets.items()
    }
    weights["real_word"]["is_phonetic"] = round(weights["real_word"]["is_phonetic"] + PHONETIC_DRAFT_BIAS, 3)
    write_weights(args.output_directory / "proofreading.json", {"correction": correction_weights} | weights)


if __name__ == "__main__":
    main()
