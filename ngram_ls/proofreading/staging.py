"""The state of a check that runs in stages, so that the fast checkers' findings do not wait for the slow ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np

from ngram_ls.adaptation.passage_cache import Passage
from ngram_ls.arrays import Bools, Ints

if TYPE_CHECKING:  # The server imports this module, but no checker.
    from ngram_ls.proofreading.checker import Checker, Detection

_REVISABLE_CODES = frozenset({"grammar", "unlikely-phrase", "wrong-word"})
"""The codes of the findings that a slow checker can add, replace or retract."""
_MAX_NEW_TOKENS = 200
"""Running the slow checkers on this many tokens costs less than running the fast ones on a passage."""


class CheckStage(IntEnum):
    """The work that remains on a document."""

    FAST = 0
    SLOW = 1
    DONE = 2


class ReviewHistory:
    """The sentences of one document that the slow checkers have reviewed, and their last revisable detections.

    It refers to no model and no offset, so it remains valid after edits and training runs.
    """

    def __init__(self) -> None:
        self.is_complete = False
        """Whether the last check had the results of all checkers for all passages."""
        self._sorted_hashes: Ints = np.empty(0, np.uint64)
        self._detections: dict[int, dict[int, Detection]] = {}
        """By sentence hash, and then by token index within the sentence."""

    def select_checkers(self, passage: Passage, checkers: list[Checker[Any]]) -> list[Checker[Any]]:
        """Return the `checkers` to wait for in `passage`: the slow ones too if it has few unreviewed sentences."""
        new_lengths = np.diff(passage.sentences.boundaries)[~self._find_reviewed_sentences(passage)]
        # Before the first review, a slow checker may have a model to load.
        is_cheap = len(self._sorted_hashes) > 0 and new_lengths.sum() <= _MAX_NEW_TOKENS
        return [checker for checker in checkers if is_cheap or not checker.is_slow]

    def restore_detections(self, passage: Passage, detections: list[Detection]) -> list[Detection]:
        """Return the fast checkers' `detections` in `passage`, with the last reviewed ones for the revisable ones."""
        restored = [detection for detection in detections if detection.error_type.code not in _REVISABLE_CODES]
        sentences = passage.sentences
        for start, sentence_hash in zip(sentences.boundaries[:-1].tolist(), sentences.hashes.tolist(), strict=True):
            for index, detection in self._detections.get(sentence_hash, {}).items():
                restored.append(detection.shift_indices(start + index - detection.token_index))
        return restored

    def record_check(
        self, passages: Sequence[Passage], detections: Sequence[list[Detection]], is_reviewed: Sequence[bool]
    ) -> None:
        """Replace the history with the reported `detections` of each of `passages`, and whether it `is_reviewed`."""
        hashes: list[Ints] = [np.empty(0, np.uint64)]
        by_sentence: dict[int, dict[int, Detection]] = defaultdict(dict)
        for passage, reported, is_passage_reviewed in zip(passages, detections, is_reviewed, strict=True):
            sentences = passage.sentences
            hashes.append(
                sentences.hashes if is_passage_reviewed else sentences.hashes[self._find_reviewed_sentences(passage)]
            )
            revisable = [detection for detection in reported if detection.error_type.code in _REVISABLE_CODES]
            indices = (
                sentences.boundaries.searchsorted([detection.token_index for detection in revisable], side="right") - 1
            )
            for detection, index in zip(revisable, indices.tolist(), strict=True):
                token_index = detection.token_index - sentences.boundaries.item(index)
                by_sentence[sentences.hashes.item(index)][token_index] = detection
        self._sorted_hashes = np.sort(np.concatenate(hashes))
        self._detections = by_sentence
        self.is_complete = all(is_reviewed)

    def _find_reviewed_sentences(self, passage: Passage) -> Bools:
        hashes = passage.sentences.hashes
        return self._sorted_hashes.searchsorted(hashes, side="right") > self._sorted_hashes.searchsorted(hashes)
