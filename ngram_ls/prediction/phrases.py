"""Phrase prediction: greedy continuation of a word along its other occurrences in the document and the corpus."""

import math
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.privacy import find_ngram_matches, get_shared_length
from ngram_ls.prediction.weights import load_weight_array
from ngram_ls.text.chunks import normalize_word

PHRASE_SEPARATORS = {",": ", ", "-": "-", ".": ". "}
"""The punctuation allowed in a phrase, with its spacing. A period inside a sentence ends an abbreviation."""
_MAX_PHRASE_LENGTH = 10
_LOOKAHEAD_DISTANCES = np.arange(1, _MAX_PHRASE_LENGTH + 1)[:, None]
_MIN_AGREEMENT = 0.45
_WEIGHT_PER_MATCHED_TOKEN = 3.0
_MAX_WEIGHTED_LENGTH = 5
OPEN_DOCUMENT_WEIGHT = 4
"""Of a match in the open document, relative to one in the corpus."""


class PhraseToken(NamedTuple):
    word_id: int
    form: str
    features: dict[str, float]
    """Empty if the next token's probability includes this one's."""
    weights_file_stem: str = "prediction"

    def compute_probability(self) -> float:
        """Return P(this token is correct | the phrase's earlier tokens are), by logistic regression on `features`."""
        if not self.features:
            return 1.0
        weights = load_weight_array("phrase", tuple(self.features), file_stem=self.weights_file_stem)
        logit = list(self.features.values()) @ weights
        return float(1 / (1 + np.exp(-logit)))


def predict_phrase(context: PredictionContext, word_id: int) -> list[PhraseToken]:
    """Return the likeliest tokens after `word_id`.

    Each is the weighted majority among the matches of the history. Only the matches that agree with it are kept, and
    they count only as far back as the phrase is shared, in the sense of `privacy`.
    """
    document = context.document
    corpus = context.corpus
    history = np.append(document.history[1:], [word_id])
    positions, lengths, is_in_document, documents = find_ngram_matches(context, history)
    document_successors = document.sequence.get_ids(positions[is_in_document] + _LOOKAHEAD_DISTANCES)
    corpus_successors = corpus.sequence.get_ids(positions[~is_in_document] + _LOOKAHEAD_DISTANCES)
    successors = np.hstack((document_successors, corpus_successors))
    matches = np.arange(len(lengths))
    phrase: list[PhraseToken] = []
    while len(matches) and len(phrase) < _MAX_PHRASE_LENGTH:
        ids, id_indices = np.unique(successors[len(phrase)].take(matches), return_inverse=True)
        best_index = np.bincount(id_indices, _weigh_matches(lengths, is_in_document).take(matches)).argmax()
        agreeing = matches[id_indices == best_index]
        if not (shared_length := get_shared_length(lengths[agreeing], documents[agreeing])):
            break
        lengths[agreeing] = np.minimum(lengths[agreeing], shared_length)
        weights = _weigh_matches(lengths, is_in_document)
        agreement = float(weights.take(agreeing).sum() / weights.take(matches).sum())
        best_match = int(agreeing[weights.take(agreeing).argmax()])
        position = positions[best_match] + len(phrase) + 1
        if is_in_document[best_match]:
            form = document.table.forms[document.sequence.form_ids[position]]
        else:
            form = context.model.corpus.forms[corpus.sequence.form_ids[position]]
        if agreement < _MIN_AGREEMENT or not (form[0].isalpha() or form in PHRASE_SEPARATORS):
            break
        match_length = int(lengths[best_match]) + len(phrase)
        features = {
            "bias": 1.0,
            "agreement": agreement,
            "agreeing_count": math.log1p(len(agreeing)),
            "disagreeing_count": math.log1p(len(matches) - len(agreeing)),
            "agreeing_document_count": math.log1p(is_in_document.take(agreeing).sum()),
            "match_length": math.log1p(match_length),
            "phrase_length": math.log1p(len(phrase)),
            "is_bigram_match": match_length == 1,
            "unanimous_count": math.log(len(agreeing)) * (agreement == 1),
            "is_capitalized": form != normalize_word(form),
            "is_separator": form in PHRASE_SEPARATORS,
        }
        phrase.append(PhraseToken(int(ids[best_index]), form, features))
        matches = agreeing
    if phrase:
        ids = np.array([document.history[-1], word_id, *(token.word_id for token in phrase)])
        is_known = context.mixture.contains_ids(ids[2:])
        for name, scores in zip(("base", "workspace"), context.mixture.score_components(ids, 2), strict=True):
            for token, probability in zip(phrase, (scores.probability * is_known).tolist(), strict=True):
                token.features[f"{name}_probability"] = probability
                token.features[f"{name}_log_probability"] = math.log(probability + 1e-3)
    return phrase


def _weigh_matches(lengths: Ints, is_in_document: Bools) -> Floats:
    weights: Floats = _WEIGHT_PER_MATCHED_TOKEN ** np.minimum(lengths, _MAX_WEIGHTED_LENGTH)
    return np.where(is_in_document, OPEN_DOCUMENT_WEIGHT * weights, weights)
