"""The training examples for the fusion MLP and for the calibration of phrases, and their fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ngram_ls.prediction.completion_state import CompletionState
from ngram_ls.prediction.neural_phrases import predict_neural_phrase
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN
from scripts.fit_neural.simulation import OPTIONS, TypedWord
from scripts.fit_prediction.interpolation import fit_softmax_gate
from scripts.fit_prediction.mlp import Examples, build_example, fit_mlp, stack_examples

_LIST_SIZE = 44
_LAYER_SIZES = 24, 12
_L2_PENALTY = 3e-4
_NO_TREE_PROBABILITY = 0.2
"""The share of examples with only the first token's scores, as when a request arrives before the later passes."""


@dataclass
class TrainingSet:
    keystrokes: list[Examples] = field(default_factory=list)
    phrase_features: list[dict[str, float]] = field(default_factory=list)
    phrase_labels: list[bool] = field(default_factory=list)

    def add_words(self, words: Iterable[TypedWord], rng: np.random.Generator) -> None:
        for word in words:
            # Prefix lengths must not depend on the suggestions, or the probabilities are not calibrated.
            for length in [
                length for length in range(len(word.form) + 1) if rng.random() < (3 / max(3, length + 1)) ** 2
            ]:
                scores = replace(word.scores, nodes={}) if rng.random() < _NO_TREE_PROBABILITY else word.scores
                state = _get_state(word, *word.type_prefix(length, scores))
                if state and state.neural_rescorer:
                    nbest = state.build_ngram_nbest_list(word.form[:length])
                    if 0 < len(nbest.words) <= _LIST_SIZE:
                        fusion_input = state.neural_rescorer.extract_features(nbest)
                        self.keystrokes.append(build_example(*fusion_input, word.form, _LIST_SIZE))
            self._add_phrase(word)

    def _add_phrase(self, word: TypedWord) -> None:
        state = _get_state(word, *word.type_prefix(0, word.scores))
        if (
            state
            and state.neural_rescorer
            and (word_id := state.context.document.find_word_id(normalize_word(word.form)))
        ):
            tokens = Document.parse(word.remaining_text, PLAIN).tokens
            is_correct = True
            phrase = predict_neural_phrase(state.neural_rescorer, state.context, word_id, word.form)
            for index, token in enumerate(phrase or [], 2):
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
