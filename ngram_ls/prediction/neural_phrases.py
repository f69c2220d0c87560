"""Phrase prediction by the neural model's greedy continuation, calibrated with the n-gram model's phrase."""

import math

from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.neural_rescorer import NeuralRescorer
from ngram_ls.prediction.phrases import PhraseToken, predict_phrase


def predict_neural_phrase(
    rescorer: NeuralRescorer, context: PredictionContext, word_id: int, surface_form: str
) -> list[PhraseToken] | None:
    """Return the likeliest tokens after `surface_form`, or None if the neural model has not read that word yet.

    The phrase ends before a word that has no id. A separator's probability is included in that of the next word.
    """
    steps = rescorer.scores.continue_phrase(rescorer.separator, surface_form.replace("’", "'"))
    if not steps:
        return None if steps is None else []
    ngram_tokens = predict_phrase(context, word_id)
    phrase = list[PhraseToken]()
    for step in steps:
        punctuation = step.joiner.strip()
        forms = [punctuation, step.surface_form] if punctuation else [step.surface_form]
        ids = [token_id for form in forms if (token_id := context.document.find_word_id(form.lower())) is not None]
        if len(ids) < len(forms):
            break
        compared_tokens = ngram_tokens[len(phrase) : len(phrase) + len(ids)]
        ngram_probability = math.prod(token.compute_probability() for token in compared_tokens) * bool(compared_tokens)
        agrees = [token.word_id for token in compared_tokens] == ids
        if not agrees:
            ngram_tokens = []
        features = {
            "bias": 1.0,
            "neural_log_odds": math.log((step.probability + 1e-3) / (1 - min(step.probability, 1) + 1e-3)),
            "agreeing_ngram_probability": ngram_probability * agrees,
            "disagreeing_ngram_probability": ngram_probability * (not agrees),
            "is_first_word": not phrase,
            "has_punctuation": bool(punctuation),
        }
        if punctuation:
            phrase.append(PhraseToken(ids[0], punctuation, {}, "neural"))
        phrase.append(PhraseToken(ids[-1], step.surface_form, features, "neural"))
    return phrase
