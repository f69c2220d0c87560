"""The training objective. It needs no corrupted text: every alternative is scored in the context of the clean one."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.recipe.grammar.export import EXTRA_WORD_EXPONENT, EXTRA_WORD_RATE, MISSING_WORD_RATE
from models.recipe.grammar.network import GAP_SAMPLING_RATE, ClozeNetwork

_EXACT_WORD_COUNT = 300
_SAMPLED_WORD_COUNT = 200
_CONFUSIONS_PER_WORD = 8
_SWAP_SAMPLING_RATE = 0.3
_CHANNEL_LOG_SCALE = 1.0
_LOSS_WEIGHTS = (1.0, 10.0, 10.0, 3.0, 0.5)
_EXCLUDED_LOGIT = -1e4


def _pad_rows(row_indices: np.ndarray, row_count: int, *columns: np.ndarray) -> list[Tensor]:
    """Return each of `columns` as a matrix of the first _CONFUSIONS_PER_WORD values of each row, padded with zeros."""
    ranks = np.arange(len(row_indices)) - np.searchsorted(row_indices, row_indices)
    is_kept = ranks < _CONFUSIONS_PER_WORD
    matrices = []
    for values in columns:
        matrix = np.zeros((row_count, _CONFUSIONS_PER_WORD), np.int64 if values.dtype.kind == "i" else np.float32)
        matrix[row_indices[is_kept], ranks[is_kept]] = values[is_kept]
        matrices.append(torch.from_numpy(matrix))
    return matrices


class Objective:
    def __init__(self, network: ClozeNetwork, tables: dict[str, np.ndarray]) -> None:
        self._network = network
        self._log_frequencies = torch.tensor(tables["log_frequencies"])
        word_count = len(self._log_frequencies)
        # The sampled softmax scores the most frequent words exactly, and corrects the others by their log Q.
        has_own_row = (network.embedding_rows > 0) & torch.tensor(tables["canonical_ids"] == np.arange(word_count))
        word_ids = has_own_row.nonzero()[:, 0]
        word_ids = word_ids[self._log_frequencies[word_ids].argsort(descending=True)]
        self._exact_ids = word_ids[:_EXACT_WORD_COUNT]
        self._tail_ids = word_ids[_EXACT_WORD_COUNT:]
        self._tail_probabilities = (0.7 * self._log_frequencies[self._tail_ids]).softmax(0)
        log_counts = (_SAMPLED_WORD_COUNT * self._tail_probabilities).log()
        self._logit_biases = self._log_frequencies - log_counts.min()
        self._logit_biases[word_ids] = self._log_frequencies[word_ids] - functional.pad(
            log_counts, (_EXACT_WORD_COUNT, 0)
        )
        self._exact_columns = torch.full((word_count,), -1)
        self._exact_columns[self._exact_ids] = torch.arange(_EXACT_WORD_COUNT)

        # A correct word must not be replaced by its candidates, and must replace the words that are written for it.
        observed_ids = np.arange(word_count).repeat(np.diff(tables["candidate_starts"]))
        intended_ids = tables["candidate_ids"]
        rates = tables["candidate_rates"]
        priors = tables["candidate_log_priors"].astype(np.float32) + _CHANNEL_LOG_SCALE
        order = np.lexsort((-rates, intended_ids))
        scaled_rates = rates * np.exp(_CHANNEL_LOG_SCALE)
        kept = _pad_rows(observed_ids, word_count, intended_ids, priors, np.ones_like(rates))
        restored = _pad_rows(intended_ids[order], word_count, observed_ids[order], -priors[order], scaled_rates[order])
        self._other_ids, self._other_biases, self._other_weights = (
            torch.cat(pair, 1) for pair in zip(kept, restored, strict=True)
        )

        self._function_ids = torch.tensor(tables["function_word_ids"]).long()
        self._function_columns = torch.full((word_count,), -1)
        self._function_columns[self._function_ids] = torch.arange(len(self._function_ids))
        extra_word_shares = (EXTRA_WORD_EXPONENT * self._log_frequencies[self._function_ids]).softmax(0)
        self._extra_log_rates = (EXTRA_WORD_RATE * extra_word_shares).log() + _CHANNEL_LOG_SCALE

        self._compounds = torch.tensor(tables["compounds"]).long()
        self._pair_keys = self._compounds[:, 1] * word_count + self._compounds[:, 2]
        self._compound_rows = torch.full((word_count,), -1)
        self._compound_rows[self._compounds[:, 0]] = torch.arange(len(self._compounds))

    def compute_losses(self, ids: Tensor, cases: Tensor) -> Tensor:
        """Return the weighted cloze, confusion, function word, compound and swap losses per token.

        `ids` and `cases` have the shape (position, sentence), with a boundary at both ends of each sentence.
        """
        network = self._network
        stride = ids.shape[1]
        targets = ids[1:-1].flatten()
        # Flat index `i` is the token before `targets[i]`, and `i + n * stride` is `n` tokens further on.
        pair_keys = targets * len(self._compound_rows) + ids[2:].flatten()
        pair_rows = torch.searchsorted(self._pair_keys, pair_keys).clamp(max=len(self._pair_keys) - 1)
        pair_indices = (self._pair_keys[pair_rows] == pair_keys).nonzero()[:, 0]
        whole_indices = (self._compound_rows[targets] >= 0).nonzero()[:, 0]
        compound_rows = torch.cat((pair_rows[pair_indices], self._compound_rows[targets[whole_indices]]))
        gap_indices = torch.randperm(len(targets) + stride)
        swap_indices = (torch.rand(len(targets) - stride) < _SWAP_SAMPLING_RATE).nonzero()[:, 0]
        target_indices, columns = self._other_weights[targets].nonzero(as_tuple=True)
        confusions = targets[target_indices], columns
        sampled_ids = self._tail_ids[torch.multinomial(self._tail_probabilities, _SAMPLED_WORD_COUNT, True)]
        softmax_ids = torch.cat((self._exact_ids, sampled_ids))

        part_ids = self._compounds[compound_rows].flatten()
        id_groups = ids.flatten(), softmax_ids, self._other_ids[confusions], self._function_ids, part_ids
        distinct_ids, inverse = torch.cat(id_groups).unique(return_inverse=True)
        vectors = network.get_word_vectors(distinct_ids).index_select(0, inverse)
        token_vectors, softmax_vectors, other_vectors, function_vectors, part_vectors = vectors.split(
            [*map(len, id_groups)]
        )
        inputs, forward_states, backward_states = network.encode_tokens(token_vectors.view(*ids.shape, -1), cases)

        def get_surroundings(*slots: tuple[Tensor, int]) -> Tensor:
            """Each of `slots` has flat indices, and the number of tokens that its slots span."""
            before = torch.cat([indices for indices, _ in slots])
            after = torch.cat([indices + (length + 1) * stride for indices, length in slots])
            return torch.cat((forward_states.index_select(0, before), backward_states.index_select(0, after)), 1)

        slots = (torch.arange(len(targets)), 1), (gap_indices, 0), (pair_indices, 2), (whole_indices, 1)
        contexts, empty_logits = network.predict_slots(get_surroundings(*slots))
        cloze_count = len(targets) + round(GAP_SAMPLING_RATE * len(gap_indices))
        contexts, compound_contexts = contexts.split([len(targets) + len(gap_indices), len(compound_rows)])
        target_scores = (contexts[: len(targets)] * token_vectors[stride:-stride]).sum(1)
        logits = torch.addmm(self._logit_biases[softmax_ids], contexts[:cloze_count], softmax_vectors.T)
        cloze_loss = self._compute_cloze_loss(logits, empty_logits[:cloze_count], targets, target_scores)

        function_logits = torch.addmm(self._log_frequencies[self._function_ids], contexts, function_vectors.T)
        function_loss = self._compute_function_word_loss(function_logits - empty_logits[: len(contexts), None], targets)

        ratios = (contexts.index_select(0, target_indices) * other_vectors).sum(1) - target_scores[target_indices]
        confusion_loss = self._other_weights[confusions] @ functional.softplus(ratios + self._other_biases[confusions])

        compound_vectors = network.compound_projection(part_vectors.view(-1, 3 * part_vectors.shape[1]))
        whole_logits = (compound_contexts * compound_vectors).sum(1) + network.compound_biases[compound_rows]
        is_whole = (torch.arange(len(compound_rows)) >= len(pair_indices)).float()
        compound_loss = functional.binary_cross_entropy_with_logits(whole_logits, is_whole, reduction="sum")

        swapped_inputs = (inputs.index_select(0, swap_indices + offset) for offset in (stride, 2 * stride))
        swap_loss = functional.softplus(
            network.score_swaps(get_surroundings((swap_indices, 2)), *swapped_inputs)
        ).mean()
        losses = (
            cloze_loss,
            *(loss / len(targets) for loss in (confusion_loss, function_loss, compound_loss)),
            swap_loss,
        )
        return torch.stack(losses) * torch.tensor(_LOSS_WEIGHTS)

    def _compute_function_word_loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Return the logistic loss of reporting a missing or an extra word, at the channel's error rates.

        `logits` has a row for each of `targets`, then for each gap, and a column for each function word. The text
        without a word has a gap with that word's context, and a gap's context is that of an extra word inserted there.
        """
        word_ratios, gap_ratios = (logits + math.log(GAP_SAMPLING_RATE)).tensor_split([len(targets)])
        rows = (self._function_columns[targets] >= 0).nonzero()[:, 0]
        columns = self._function_columns[targets[rows]]
        missing_log_rate = math.log(MISSING_WORD_RATE) + _CHANNEL_LOG_SCALE
        word_ratios = word_ratios[rows, columns]
        softplus = functional.softplus
        return (
            softplus(gap_ratios + missing_log_rate).sum()
            + math.exp(missing_log_rate) * softplus(-word_ratios - missing_log_rate).sum()
            + softplus(self._extra_log_rates[columns] - word_ratios).sum()
            + (softplus(gap_ratios - self._extra_log_rates) @ self._extra_log_rates.exp()).sum()
        )

    def _compute_cloze_loss(self, logits: Tensor, empty_logits: Tensor, targets: Tensor, scores: Tensor) -> Tensor:
        """The first rows of `logits` are the slots of `targets`, whose dot products are `scores`; the rest are gaps."""
        gap_count = len(logits) - len(targets)
        columns = self._exact_columns[targets]
        target_logits = torch.where(columns >= 0, _EXCLUDED_LOGIT, scores + self._logit_biases[targets])
        target_logits = functional.pad(target_logits, (0, gap_count), value=_EXCLUDED_LOGIT)
        labels = functional.pad(
            torch.where(columns >= 0, columns, logits.shape[1]), (0, gap_count), value=logits.shape[1] + 1
        )
        return functional.cross_entropy(torch.cat((logits, target_logits[:, None], empty_logits[:, None]), 1), labels)
