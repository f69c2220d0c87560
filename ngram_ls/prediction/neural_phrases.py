"""Phrase prediction by the neural model's greedy continuation, calibrated with the n-gram model's phrase."""

import math

from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.neural_rescorer import NeuralRescorer, compute_log_odds
from ngram_ls.prediction.phrases import PhraseToken

_MIN_UNIGRAM_PROBABILITY = 1e-7


def predict_neural_phrase(
    rescorer: NeuralRescorer, context: PredictionContext, surface_form: str, ngram_tokens: list[PhraseToken]
) -> list[PhraseToken]:
    """Return the likeliest tokens after `surface_form`, which are none until the neural model has read it.

    The phrase ends before a word that has no id. A separator's probability is included in that of the next word.
    """
    steps = rescorer.scores.continue_phrase(rescorer.separator, surface_form.replace("’", "'"))
    base = context.base_statistics
    phrase = list[PhraseToken]()
    for step in steps:
        punctuation = step.joiner.strip()
        forms = [punctuation, step.surface_form] if punctuation else [step.surface_form]
        ids = [token_id for form in forms if (token_id := context.document.find_word_id(form.lower())) is not None]
        if len(ids) < len(forms):
            break
        compared_tokens = ngram_tokens[len(phrase) : len(phrase) + len(ids)]
        ngram_probability = (
            math.prod(token.compute_probability() for token in compared_tokens) if compared_tokens else 0
        )
        agrees = [token.word_id for token in compared_tokens] == ids
        if not agrees:
            ngram_tokens = []
        unigram_probability = base.unigrams[base.canonical_ids.take(ids[-1], mode="clip")]
        rarity = -math.log(unigram_probability + _MIN_UNIGRAM_PROBABILITY)
        features = {
            "bias": 1.0,
            "neural_log_odds": float(compute_log_odds(step.probability)),
            "agreeing_ngram_probability": ngram_probability * agrees,
            "disagreeing_ngram_probability": ngram_probability * (not agrees),
            "is_first_word": not phrase,
            "has_punctuation": bool(punctuation),
            # A token that is rare as a word is often the start of a longer word.
            "unscored_end_rarity": 0.0 if step.is_end_scored else rarity,
            "has_unscored_end": not step.is_end_scored,
        }
        if punctuation:
            phrase.append(PhraseToken(ids[0], punctuation, {}, "neural"))
        phrase.append(PhraseToken(ids[-1], step.surface_form, features, "neural"))
    return phrase
