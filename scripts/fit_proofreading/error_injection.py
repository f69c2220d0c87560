"""Injects synthetic errors into correct prose, for the error types and genres that have too few real ones."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.languages.english.word_lists import FUNCTION_WORDS
from ngram_ls.spelling.error_model import find_edit_operations, get_channel_cost
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType
from scripts.fit_proofreading.samples import LabelledError

Injector = Callable[[random.Random, str, str], tuple[str, str, str] | None]
"""Given a word and the next, returns the text to replace, its replacement, and the expected correction."""
_MIN_TOKEN_GAP = 8
"""Keeps an injected error out of the next one's context."""
_PHONETIC_RESPELLINGS = [
    *[("ph", "f"), ("ough", "uff"), ("igh(t?)", r"i\1e"), ("ck", "k"), ("c(?=[ei])", "s"), ("c(?=[aou])", "k")],
    *[("[ts]ion", "shun"), ("ture", "cher"), ("qu", "kw"), ("x", "ks"), ("wh", "w"), ("kn", "n"), ("d?ge", "j")],
    *[("ea", "ee"), ("ee", "ea"), ("ie", "e"), ("ai", "ay"), ("ou", "ow"), ("oo", "u"), ("[eiu]r", "ur"), ("au", "or")],
    *[(r"(\w)\1", r"\1"), ("ed$", "d"), ("le$", "el"), ("e$", ""), ("y$", "ey"), ("s$", "z"), ("'", "")],
]
_JOIN_PROBABILITY = 0.04
"""The share of misspellings that omit the space before the next word."""
_SHIFTED_SPACE_PROBABILITY = 0.2
"""The share of split words in which an existing space moves by one letter."""


def misspell_word(rng: random.Random, word: str, next_word: str) -> tuple[str, str, str] | None:
    if rng.random() > (len(word) - 2) / 8:
        return None
    candidates = []
    for _ in range(40):
        index = rng.randrange(len(word))
        letter = rng.choice(word[1:] + next_word[1:] + word[-1])
        prefix = word[:index]
        suffix = word[index:]
        candidates += [
            prefix + suffix[1:],
            prefix + letter + suffix,
            prefix + letter + suffix[1:],
            prefix + suffix[1::-1] + suffix[2:],
        ]
    candidates = [
        typo for typo in candidates if typo.lower() != word.lower() and typo[0].isupper() == word[0].isupper()
    ]
    typo = rng.choices(
        candidates,
        [math.exp(-get_channel_cost(find_edit_operations(typo.lower(), word.lower()))) for typo in candidates],
    )[0]
    if rng.random() < _JOIN_PROBABILITY and next_word.islower():
        return f"{word} {next_word}", word + next_word, f"{word} {next_word}"
    return None if typo.lower() in load_default_model().model.vocabulary else (word, typo, word)


def spell_phonetically(rng: random.Random, word: str, _next_word: str) -> tuple[str, str, str] | None:
    typo = word
    for pattern, spelling in rng.sample(_PHONETIC_RESPELLINGS, len(_PHONETIC_RESPELLINGS) // 3):
        typo = re.sub(pattern, spelling, typo, count=1)
    return None if typo.lower() in load_default_model().model.vocabulary or typo == word else (word, typo, word)


def misspell_term(rng: random.Random, word: str, next_word: str) -> tuple[str, str, str] | None:
    return None if word.lower() in load_default_model().model.vocabulary else misspell_word(rng, word, next_word)


def confuse_word(rng: random.Random, word: str, _next_word: str) -> tuple[str, str, str] | None:
    costs = _invert_confusion_sets().get(word, {})
    odds = [math.exp(-min(cost, 6)) for cost in costs.values()]
    return (word, rng.choices(list(costs), odds)[0], word) if rng.random() < 4 * sum(odds) else None


def split_word(rng: random.Random, word: str, next_word: str) -> tuple[str, str, str] | None:
    if len(word) < 4 or not next_word.islower():
        return None
    if rng.random() < _SHIFTED_SPACE_PROBABILITY:
        joined = word + next_word
        offset = len(word) + rng.choice((-1, 1))
        return f"{word} {next_word}", f"{joined[:offset]} {joined[offset:]}".strip(), f"{word} {next_word}"
    offset = rng.randrange(1, len(word))
    return word, f"{word[:offset]} {word[offset:]}", word


def swap_words(_rng: random.Random, word: str, next_word: str) -> tuple[str, str, str] | None:
    joined = f"{word} {next_word}"
    return (joined, f"{next_word} {word}", joined) if joined.islower() and word != next_word else None


def delete_word(_rng: random.Random, word: str, _next_word: str) -> tuple[str, str, str] | None:
    return (f"{word} ", "", word) if word in FUNCTION_WORDS else None


def insert_word(rng: random.Random, word: str, _next_word: str) -> tuple[str, str, str] | None:
    extra = rng.choice(FUNCTION_WORDS)
    return ("", f"{extra} ", "") if word.islower() and extra != word else None


def inject_errors(
    document: Document, rates: dict[Injector, float], rng: random.Random
) -> tuple[Document, list[LabelledError]]:
    """Return `document` with each injector of `rates` tried on that rate of the words, and the injected errors."""
    tokens = document.tokens
    source = document.source
    text = ""
    copied_length = 0
    last_index = -_MIN_TOKEN_GAP
    errors = []
    for index in range(1, len(tokens) - 1):
        word = tokens.get_form(index)
        next_word = tokens.get_form(index + 1)
        start = int(tokens.starts[index])
        is_eligible = (tokens.types[index : index + 2] == TokenType.WORD).all() and source.startswith(
            f"{word} {next_word}", start
        )
        injector = next((injector for injector, rate in rates.items() if rng.random() < rate), None)
        if (
            is_eligible
            and injector
            and index - last_index > _MIN_TOKEN_GAP
            and (edit := injector(rng, word, next_word))
        ):
            old, new, correction = edit
            text += source[copied_length:start]
            errors.append(LabelledError(len(text), len(text) + len(new.rstrip()), correction))
            text = text + new
            copied_length = start + len(old)
            last_index = index
    return Document.parse(text + source[copied_length:], document.format), errors


@cache
def _invert_confusion_sets() -> dict[str, dict[str, float]]:
    """Return, for each intended word, the words that may be observed instead and their channel costs."""
    words = load_default_model().model.vocabulary.words
    observed_words: dict[str, dict[str, float]] = defaultdict(dict)
    for observed_id, intended_id, cost in zip(
        *load_default_model().dictionary.candidate_index.get_confusion_sets(np.arange(len(words))), strict=True
    ):
        observed_words[words[intended_id]][words[observed_id]] = cost
    return observed_words
