"""Generates the corrections of non-words, and ranks them in context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.proofreading.classifier import Features, compute_log_odds
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.token_features import FUNCTION_WORD_LOG_FREQUENCY, TokenFeatures
from ngram_ls.spelling.dictionary import SpellingCandidate
from ngram_ls.spelling.error_model import EditOperations, find_edit_operations, get_channel_cost
from ngram_ls.spelling.lexicon import WordFlag

_MAX_NEAREST_WORDS = 4
"""Of the writer's terms, for each non-word. Each costs an n-gram query."""
_MIN_PART_LOG_FREQUENCY = np.log(1e-6)
"""Of each word of a split. Most strings split into rarer ones by chance."""
_MIN_SHORT_PART_LOG_FREQUENCY = np.log(3e-4)
"""The same for a word of one or two letters."""


class Correction(NamedTuple):
    row: int
    """The index of the non-word among those of its batch of passages."""
    words: tuple[str, ...]
    edit_operations: EditOperations


class ScoredCorrection(NamedTuple):
    words: tuple[str, ...]
    channel_cost: float
    log_odds: float
    """That the writer intended `words`, against the observed word."""
    id: int = UNKNOWN
    """The merged id of the most frequent of `words`."""
    workspace_count: int = 0


@dataclass(frozen=True, eq=False)
class CorrectionBatch:
    corrections: list[Correction]
    ids: Ints
    token_indices: Ints
    features: Features

    @classmethod
    def from_corrections(
        cls,
        features: TokenFeatures,
        scorer: EditScorer,
        token_indices: Ints,
        words: list[str],
        corrections: list[Correction],
    ) -> "CorrectionBatch":
        """Return `corrections` with their features. Their rows index `token_indices` and the non-words, `words`."""
        corrections = sorted(corrections, key=lambda correction: len(correction.words))
        batches = []
        for size in (1, 2):
            group = [correction for correction in corrections if len(correction.words) == size]
            inserted_ids = features.model.vocabulary.get_ids([word for member in group for word in member.words])
            batches.append(
                EditBatch(token_indices[[member.row for member in group]], 1, inserted_ids.reshape(-1, size))
            )
        base = features.base
        rows = [correction.row for correction in corrections]
        split_ids = [max(pair, key=base.log_frequencies.item) for pair in batches[1].inserted_ids]
        ids = np.append(batches[0].inserted_ids, split_ids).astype(np.intp)
        indices = token_indices[rows]
        character_scores = base.character_model.score_words(words)[rows]
        ratios = np.concatenate(
            [edited_features["log_likelihood_ratio"] for edited_features in scorer.extract_edited_features(batches)]
        )
        class_ratios = np.concatenate([scorer.score_class_ratios(edits) for edits in batches])
        correction_features: Features = {
            "log_likelihood_ratio": ratios - character_scores * features.is_unknown[indices],
            "class_log_likelihood_ratio": class_ratios - character_scores * (features.base_ids[indices] == UNKNOWN),
            "intended_passage_count": np.log1p(features.count_in_passage(ids, indices))
            * (np.arange(len(ids)) < len(batches[0])),
            "lacks_capital": base.lexicon.has_any_flag(WordFlag.PROPER_NOUN, ids) & features.is_lower_case[indices],
            "channel_cost": np.array([get_channel_cost(correction.edit_operations) for correction in corrections]),
        }
        return cls(corrections, ids, indices, correction_features)

    def rank_corrections(self, features: TokenFeatures, row_count: int) -> list[list[ScoredCorrection]]:
        """Return the corrections of each of `row_count` non-words, best first."""
        log_odds = compute_log_odds("correction", self.features)
        workspace_counts = features.get_word_counts(self.ids, self.token_indices)
        columns = self.features["channel_cost"], log_odds, self.ids, workspace_counts
        values = list(zip(*(column.tolist() for column in columns), strict=True))
        ranked: list[list[ScoredCorrection]] = [[] for _ in range(row_count)]
        for index in np.argsort(-log_odds, kind="stable").tolist():
            row, words, _ = self.corrections[index]
            ranked[row].append(ScoredCorrection(words, *values[index]))
        return ranked


def score_without_context(unigram_ratios: Floats, channel_costs: Floats) -> Floats:
    """Return the log-odds of corrections of which only the log-likelihood `unigram_ratios` and costs are known."""
    features: Features = dict.fromkeys(("log_likelihood_ratio", "class_log_likelihood_ratio"), unigram_ratios)
    features |= dict.fromkeys(("intended_passage_count", "lacks_capital"), np.zeros(len(channel_costs)))
    return compute_log_odds("correction", features | {"channel_cost": channel_costs})


def find_nearest_words(words: Sequence[str], targets: Sequence[str]) -> list[list[SpellingCandidate]]:
    """Return, for each of `words`, the few `targets` at the least edit distance. Ties go to the earlier target."""
    nearest: list[list[SpellingCandidate]] = [[] for _ in words]
    if words and targets:
        distances = process.cdist(words, targets, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)
        rows, columns = np.nonzero(distances <= np.array([1 + (len(word) > 4) for word in words], np.uint8)[:, None])
        order = np.argsort(distances[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            word = words[row]
            target = targets[column]
            if len(nearest[row]) < _MAX_NEAREST_WORDS and word != target:
                nearest[row].append(SpellingCandidate(target, find_edit_operations(word, target)))
    return nearest


def list_workspace_terms(model: AdaptedModel, include_dictionary_words: bool = False) -> list[str]:
    """Return the words that the workspace of `model` has more than once, most frequent first."""
    counts = model.full_model.word_counts
    vocabulary = model.vocabulary
    is_in_dictionary = model.base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, vocabulary.workspace_to_merged)
    ids = np.flatnonzero((counts > 1) & (~is_in_dictionary | include_dictionary_words))
    words = vocabulary.workspace.get_words(ids[np.argsort(-counts[ids], kind="stable")])
    return [word for word in words if len(word) > 2 - include_dictionary_words and word[0].isalpha()]


def generate_corrections(
    features: TokenFeatures, token_indices: Ints, words: list[str], is_base_language: Bools, workspace_terms: list[str]
) -> list[Correction]:
    """Return corrections of the `words` at `token_indices`: `workspace_terms`, and if `is_base_language` any word."""
    distinct_words = list(dict.fromkeys(words))
    nearest_terms = dict(zip(distinct_words, find_nearest_words(distinct_words, workspace_terms), strict=True))
    pairs = [(row, candidate.word) for row, word in enumerate(words) for candidate in nearest_terms[word]]
    term_ids = features.model.vocabulary.get_ids([term for _, term in pairs])
    counts = features.get_word_counts(term_ids, token_indices[[row for row, _ in pairs]])
    held_out_counts = dict(zip(pairs, counts.tolist(), strict=True))
    corrections = []
    for row, word in enumerate(words):
        candidates = [candidate for candidate in nearest_terms[word] if held_out_counts[row, candidate.word] > 1]
        candidates += features.base.dictionary.suggest_corrections(word) if is_base_language[row] else ()
        corrections += [Correction(row, (intended_word,), operations) for intended_word, operations in candidates]
        if is_base_language[row]:
            corrections += [Correction(row, *split) for split in _find_splits(features.base, word)]
    return corrections


def _find_splits(base: BaseModel, word: str) -> Iterator[tuple[tuple[str, ...], EditOperations]]:
    """Yield each pair of frequent words whose concatenation is `word`, with the edit operation."""
    vocabulary = base.model.vocabulary
    for offset in range(1, len(word)):
        if word[offset:] in vocabulary and word[:offset] in vocabulary:
            parts = {part: base.dictionary.get_log_frequency(part) for part in (word[:offset], word[offset:])}
            if all(
                log_frequency > (_MIN_PART_LOG_FREQUENCY if len(part) > 2 else _MIN_SHORT_PART_LOG_FREQUENCY)
                for part, log_frequency in parts.items()
            ):
                has_function_word = max(parts.values()) > FUNCTION_WORD_LOG_FREQUENCY
                operation = "space_deletion_at_function_word" if has_function_word else "space_deletion"
                yield (word[:offset], word[offset:]), (operation,)
