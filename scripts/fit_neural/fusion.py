"""The training examples for the fusion MLP and for the calibration of phrases, and their fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngram_ls.prediction.completion_state import CompletionState
from ngram_ls.prediction.neural_phrases import predict_neural_phrase
from ngram_ls.prediction.phrases import predict_phrase
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN
from scripts.fit_neural.simulation import OPTIONS, TypedWord
from scripts.fit_prediction.interpolation import fit_softmax_gate
from scripts.fit_prediction.mlp import Examples, build_example, fit_mlp, sample_prefix_lengths, stack_examples

_LIST_SIZE = 44
"""N-best lists are padded to this size, and longer ones are skipped."""
_LAYER_SIZES = 24, 12
"""Smaller than the n-gram rescorer's, since neural scores make examples costly."""
_L2_PENALTY = 3e-4
"""Higher than the n-gram rescorer's, since there are fewer examples."""
_LATE_PASS_PROBABILITY = 0.5
"""The share of examples that lack the passes of their own keystroke, as a list does."""


@dataclass
class TrainingSet:
    keystrokes: list[Examples] = field(default_factory=list)
    phrase_features: list[dict[str, float]] = field(default_factory=list)
    phrase_labels: list[bool] = field(default_factory=list)

    def add_words(self, words: Iterable[TypedWord], rng: np.random.Generator) -> None:
        for word in words:
            form = word.sample.form
            for length in sample_prefix_lengths(form, rng):
                keystroke_count = length + (rng.random() >= _LATE_PASS_PROBABILITY)
                state = _get_state(word, *word.type_prefix(length, keystroke_count))
                if state and state.neural_rescorer:
                    nbest = state.build_ngram_nbest_list(form[:length])
                    if 0 < len(nbest.words) <= _LIST_SIZE:
                        fusion_input = state.neural_rescorer.extract_features(nbest)
                        self.keystrokes.append(build_example(*fusion_input, form, _LIST_SIZE))
            if word.sample.nodes_by_prefix_length:
                self._add_phrase(word)

    def _add_phrase(self, word: TypedWord) -> None:
        form = word.sample.form
        state = _get_state(word, *word.type_prefix(0, len(form)))
        word_id = state and state.context.document.find_word_id(normalize_word(form))
        if not (state and state.neural_rescorer and word_id):
            return
        tokens = Document.parse(word.remaining_text, PLAIN).tokens
        ngram_tokens = predict_phrase(state.context, word_id)
        is_correct = True
        for index, token in enumerate(
            predict_neural_phrase(state.neural_rescorer, state.context, form, ngram_tokens), 2
        ):
            is_correct &= index < len(tokens) and token.form == tokens.get_form(index).replace("’", "'")
            if token.features:
                self.phrase_features.append(token.features)
                self.phrase_labels.append(is_correct)
                if not is_correct:
                    break


def fit_weights(training_sets: Sequence[TrainingSet]) -> dict[str, Any]:
    """Return the sections of neural.json for prediction. There is none for phrases if the model predicted none."""
    keystrokes = [row for training_set in training_sets for row in training_set.keystrokes]
    features = [row for training_set in training_sets for row in training_set.phrase_features]
    labels = [label for training_set in training_sets for label in training_set.phrase_labels]
    sections = fit_mlp(stack_examples(keystrokes), _LAYER_SIZES, _L2_PENALTY)
    if features:
        gate = fit_softmax_gate(features, np.eye(2)[np.array(labels, np.intp)])
        sections["phrase"] = {name: logits[1] - logits[0] for name, logits in gate.items()}
    return sections


def _get_state(word: TypedWord, document: Document, offset: int) -> CompletionState | None:
    cursor = document.get_cursor(offset)
    return cursor and word.predictor.get_state(document, cursor, OPTIONS)
