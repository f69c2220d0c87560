"""Language model scores for candidate edits of a batch of passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngram_ls.adaptation.held_out_batch import MixtureScores
from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.proofreading.classifier import Features
from ngram_ls.proofreading.token_features import EPSILON, TokenFeatures, count_occurrences


@dataclass(frozen=True, eq=False)
class EditBatch:
    """Edits of one shape: at each of `token_indices`, a row of `inserted_ids` replaces `removed_count` tokens."""

    token_indices: Ints
    removed_count: int
    inserted_ids: Ints

    def __len__(self) -> int:
        return len(self.token_indices)

    def __getitem__(self, rows: Bools | Ints) -> "EditBatch":
        return EditBatch(self.token_indices[rows], self.removed_count, self.inserted_ids[rows])


class EditScorer:
    """The public methods are in order of cost. An edit's window is its tokens and the next one.

    A token's PMI (pointwise mutual information) is log P(word | context) - log P(word).
    """

    def __init__(self, features: TokenFeatures) -> None:
        self._features = features
        mixture = features.model.mixture
        self._context_length = max(2, mixture.base.trie.order - 1, mixture.workspace.trie.order - 1)
        self._class_model = features.base.lexicon.class_model
        self._log_emissions = features.base.dictionary.log_emissions
        padding = np.full(2, BOUNDARY)
        padded_ids = np.concatenate((padding, features.base_ids, padding))
        self._padded_classes = classes = self._class_model.word_classes.take(padded_ids).astype(np.intp)
        self._class_sums = _compute_prefix_sums(
            self._class_model.score_trigrams(classes[:-2], classes[1:-1], classes[2:])
        )
        self._emission_sums = _compute_prefix_sums(self._log_emissions.take(features.base_ids))
        bigrams = self._encode_bigrams(features.passage_indices[1:], features.ids[:-1], features.ids[1:])
        is_text = (features.ids[:-1] != BOUNDARY) | (features.ids[1:] != BOUNDARY)
        self._sorted_bigrams = np.sort(bigrams[is_text])
        scores = _get_token_scores(features.scores, features.log_frequencies[1:])
        scores["bigram_count"] = np.log(np.maximum(count_occurrences(self._sorted_bigrams, bigrams), 1))
        self._pmis = np.concatenate(([0], scores.pop("pmi")))
        self._prefix_sums = {
            name: _compute_prefix_sums(np.concatenate(([0], values * is_text))) for name, values in scores.items()
        }

    def score_class_ratios(self, edits: EditBatch) -> Floats:
        """Return the class model's log-likelihood ratio for each of `edits`, whose arrays may broadcast."""
        starts = edits.token_indices
        ends = edits.token_indices + edits.removed_count
        classes = self._padded_classes
        columns = list(np.moveaxis(self._features.model.vocabulary.to_base_ids(edits.inserted_ids), -1, 0))
        inserted_classes = [self._class_model.word_classes[column] for column in columns]
        window: list[Array] = [classes[starts], classes[starts + 1], *inserted_classes]
        window += [classes[ends + 2], classes[ends + 3]]
        edited = sum(map(self._class_model.score_trigrams, window, window[1:], window[2:]))
        original = self._class_sums[ends + 2] - self._class_sums[starts]
        original = original + self._emission_sums[ends] - self._emission_sums[starts]
        ratios: Floats = edited + sum(map(self._log_emissions.take, columns)) - original
        return ratios

    def extract_original_features(self, edits: EditBatch) -> Features:
        """Return how probable the window of each of `edits` is before the edit."""
        starts = edits.token_indices
        window_length = edits.removed_count + 1
        affected_length = edits.removed_count + self._context_length
        pmis = self._pmis.take(starts + np.arange(window_length)[:, None], mode="clip")
        return {
            "bias": np.ones(len(edits)),
            "original_min_pmi": pmis.min(axis=0),
            "original_max_pmi": pmis.max(axis=0),
            "original_base_order": self._sum_scores("base_order", starts, affected_length),
            "original_workspace_order": self._sum_scores("workspace_order", starts, affected_length),
            "original_bigram_count": self._sum_scores("bigram_count", starts, window_length),
        }

    def extract_edited_features(self, batches: Sequence[EditBatch]) -> list[Features]:
        """Return how probable each window of each of `batches` is after its edit, with one n-gram query for all."""
        ids = self._features.ids
        context_length = self._context_length
        ends = np.cumsum([len(edits) for edits in batches]).tolist()
        slices = [slice(end - len(edits), end) for edits, end in zip(batches, ends, strict=True)]
        rows = np.full((ends[-1], 2 * context_length + max(edits.inserted_ids.shape[1] for edits in batches)), BOUNDARY)
        for edits, batch_rows in zip(batches, slices, strict=True):
            starts = edits.token_indices[:, None]
            inserted_end = context_length + edits.inserted_ids.shape[1]
            right_context = ids.take(starts + edits.removed_count + np.arange(context_length), mode="clip")
            rows[batch_rows, :context_length] = ids.take(starts + np.arange(-context_length, 0), mode="clip")
            rows[batch_rows, context_length:inserted_end] = edits.inserted_ids
            rows[batch_rows, inserted_end : inserted_end + context_length] = right_context
        words = rows[:, context_length:]
        previous_words = rows[:, context_length - 1 : -1]
        indices = np.concatenate([edits.token_indices for edits in batches])
        scores = _get_token_scores(
            self._features.score_rows(rows, indices, context_length),
            self._features.get_log_frequencies(words, indices[:, None]),
        )
        is_padding = (words == BOUNDARY) & (previous_words == BOUNDARY)
        scores = {name: values * ~is_padding for name, values in scores.items()}
        window_columns = np.s_[:, : 1 - context_length]
        passage_indices = self._features.passage_indices[indices, None]
        bigrams = self._encode_bigrams(passage_indices, previous_words[window_columns], words[window_columns])
        log_bigram_counts = np.log1p(count_occurrences(self._sorted_bigrams, bigrams))
        features: list[Features] = []
        for edits, batch_rows in zip(batches, slices, strict=True):
            width = edits.inserted_ids.shape[1]
            window = np.s_[batch_rows, : width + 1]
            affected = np.s_[batch_rows, : width + context_length]
            original = self._sum_scores("log_probability", edits.token_indices, edits.removed_count + context_length)
            features.append(
                {
                    "log_likelihood_ratio": scores["log_probability"][affected].sum(axis=1) - original,
                    "edited_min_pmi": scores["pmi"][window].min(axis=1),
                    "edited_base_order": scores["base_order"][affected].sum(axis=1),
                    "edited_workspace_order": scores["workspace_order"][affected].sum(axis=1),
                    "edited_bigram_count": log_bigram_counts[window].sum(axis=1),
                }
            )
        return features

    def _encode_bigrams(self, passage_indices: Ints, first_ids: Ints, second_ids: Ints) -> Ints:
        id_count = len(self._features.model.vocabulary) + len(self._features.tokens.table.words)
        keys: Ints = (passage_indices * id_count + first_ids) * id_count + second_ids
        return keys

    def _sum_scores(self, name: str, starts: Ints, length: int) -> Floats:
        return self._prefix_sums[name].take(starts + length, mode="clip") - self._prefix_sums[name].take(starts)


def _get_token_scores(scores: MixtureScores, log_frequencies: Floats) -> dict[str, Floats]:
    log_probabilities = np.log(scores.interpolated.probability + EPSILON)
    return {
        "log_probability": log_probabilities,
        "pmi": log_probabilities - log_frequencies,
        "base_order": scores.base.matched_order - 1.0,
        "workspace_order": scores.workspace.matched_order - 1.0,
    }


def _compute_prefix_sums(values: Floats) -> Floats:
    return np.concatenate(([0], values.cumsum(dtype=np.float64)))
