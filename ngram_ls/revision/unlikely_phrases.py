"""A document's least probable phrases, each with what the model expected there."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ngram_ls.arrays import Bools, Floats
from ngram_ls.revision.draft import COMMON_FREQUENCY, Draft
from ngram_ls.revision.entries import Entry, Section
from ngram_ls.revision.fillers import FillerPredictor
from ngram_ls.revision.patterns import Pattern
from ngram_ls.revision.repeated_words import compute_style_weights
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word

MAX_PHRASES = 20
"""It is a reading list with no threshold, so its length is what one would read."""
_WORDS_PER_PHRASE = 30
"""A short document gets a shorter list, which would otherwise quote all of it."""
_MAX_CANDIDATES = 10 * MAX_PHRASES
"""Each costs a search for the expected word."""
_RARITY_DISCOUNT = 0.6
"""The share of the words' own rarity that is forgiven. With 0 the list has rare words, and with 1 plain syntax."""
_STYLE_BONUS_BITS = 3
_NOUN_PENALTY_BITS = 3
"""A surprising noun is usually the subject of the sentence, while a surprising adverb is a choice of wording."""
_RARE_NOUN_FREQUENCY = 3e-6
"""A rarer noun, such as "trackball", names a thing and has no likelier synonym."""
_CONTEXT_LENGTH = 2
"""In tokens, on each side of the unexpected word: those of the trigrams that contain it."""


def find_unlikely_phrases(
    draft: Draft, bits: Floats, finding_spans: Iterable[tuple[int, int]], predictor: FillerPredictor
) -> Section:
    """Return the least probable phrases of the one document of `draft`, outside `finding_spans`.

    `bits` has the surprisal of each of its tokens after the first.
    """
    excess_bits = np.concatenate(([0], bits, [0])) + _RARITY_DISCOUNT * np.log2(draft.frequencies[draft.words])
    style_weights = compute_style_weights(draft)
    excess_bits += (_STYLE_BONUS_BITS * style_weights - _NOUN_PENALTY_BITS * draft.is_noun)[draft.words]
    scores = excess_bits + np.roll(excess_bits, -1)
    is_usable = _find_usable_tokens(draft, style_weights, finding_spans)
    candidates = np.flatnonzero(is_usable & np.roll(is_usable, 1) & np.roll(is_usable, -1))
    max_count = min(MAX_PHRASES, 1 + draft.word_count // _WORDS_PER_PHRASE)
    is_listed = np.zeros(len(draft.words), np.bool_)
    entries: dict[str, Entry] = {}
    for position in candidates[(-scores[candidates]).argsort(kind="stable")][:_MAX_CANDIDATES].tolist():
        start, end = _find_phrase_span(is_usable, position)
        if len(entries) == max_count or is_listed[start:end].any():
            continue
        pattern = draft.get_pattern(start, end - start)
        text = pattern.format_text()
        expected = _predict_phrase(predictor, pattern, position - start)
        if expected and normalize_word(expected) != normalize_word(text):
            is_listed[start:end] = True
            entry = Entry(text, 1, [draft.locate_span(start, end - start)], f"expected “{expected}”", expected)
            entries.setdefault(text.lower(), entry)
    return Section("unlikely", list(entries.values()))


def _find_usable_tokens(draft: Draft, style_weights: Floats, finding_spans: Iterable[tuple[int, int]]) -> Bools:
    """Return whether each token is an ordinary word of an English sentence: no name, term, finding or compound."""
    is_term = draft.is_key & (style_weights == 0) & (draft.is_noun | (draft.frequencies < COMMON_FREQUENCY))
    is_term |= draft.is_noun & (draft.frequencies < _RARE_NOUN_FREQUENCY)
    # The base model has no contexts for a British spelling, so each one is improbable.
    is_british = draft.base.lexicon.has_any_flag(WordFlag.GB_ONLY, draft.base_ids)
    is_usable = draft.is_word & draft.is_in_prose & draft.is_in_english & ~draft.is_in_compound
    is_usable &= ~(is_term | is_british | draft.is_name | draft.is_jargon)[draft.words]
    is_usable &= ~(draft.has_capital & np.roll(draft.is_word, 1)) | draft.is_listed({"i"})[draft.words]
    tokens = draft.streams[0].document.tokens
    for start, end in finding_spans:
        is_usable[max(0, tokens.find_first_token(start + 1) - 1) : tokens.find_first_token(end)] = False
    return is_usable


def _find_phrase_span(is_usable: Bools, position: int) -> tuple[int, int]:
    """Return the range of the usable tokens around `position`, up to _CONTEXT_LENGTH on each side."""
    before = is_usable[max(0, position - _CONTEXT_LENGTH) : position][::-1]
    after = is_usable[position + 1 : position + 1 + _CONTEXT_LENGTH]
    return position - int(before.cumprod().sum()), position + 1 + int(after.cumprod().sum())


def _predict_phrase(predictor: FillerPredictor, pattern: Pattern, index: int) -> str | None:
    """Return the likeliest phrase that differs from `pattern` at most in the token at `index`."""
    tokens = list(pattern.tokens)
    tokens[index] = replace(tokens[index], word=None)
    predictions = predictor.predict_phrases(Pattern(tuple(tokens)), pattern.tokens[index].word)
    return predictions[0].text if predictions else None
