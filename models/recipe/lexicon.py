"""Builds the lexicon: each word's flags, surface form, dialect variant, pronunciation and class."""

import re

import numpy as np

from models.recipe.blocked_words import is_blocked_word
from models.recipe.classes import classify_rare_words, cluster_words, estimate_class_trigrams
from models.recipe.dictionaries import Dictionaries
from models.recipe.prune import compute_marginals
from models.recipe.table import BackoffTable
from models.recipe.words import WordLists
from ngram_ls.lm.class_model import CLASS_COST_UNIT, ClassModel
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.spelling.lexicon import Lexicon, WordFlag

CLASS_COUNT = 150
_SINGLETON_CLASS_COUNT = 70
_CLUSTERED_WORD_COUNT = 12000
_PSEUDO_TOKEN_COUNT = 1e7
_VOWEL_SPELLING = re.compile(r"(?!eu|ewe|onc?e(?!r)|uni(?![nmd])|u[bfkrstv][aeiou])[aeiouéà]|hono|hones|hour|heir")


def starts_with_vowel_sound(form: str, pronunciation: str | None) -> bool:
    # CMUdict is case-insensitive, and pronounces "US" as "us".
    if form.isupper() and len(form) <= 3:
        return form[0] in "AEFHILMNORSX"
    if pronunciation:
        return pronunciation[0] in "AEIOU"
    if len(form) <= 5 and (form.isupper() or not re.search("[aeiouy]", form.lower())):
        is_spelled_out = not re.match("S?[^AEIOU]?[LR]?[AEIOU][^AEIOU]", form)
        return is_spelled_out and form[0].upper() in "AEFHILMNORSX"
    return bool(_VOWEL_SPELLING.match(form.lower()))


def build_word_classes(words: WordLists, model: BackoffTable) -> np.ndarray:
    word_marginals, bigram_marginals = compute_marginals(model)
    by_frequency = np.argsort(-word_marginals, kind="stable")
    ranks = by_frequency.argsort()[model.ngrams[1]]
    is_common = (ranks < _CLUSTERED_WORD_COUNT).all(1)
    classes = np.full(len(word_marginals), -1)
    classes[by_frequency[:_CLUSTERED_WORD_COUNT]] = cluster_words(
        ranks[is_common],
        bigram_marginals[is_common] * _PSEUDO_TOKEN_COUNT,
        _CLUSTERED_WORD_COUNT,
        _SINGLETON_CLASS_COUNT,
        CLASS_COUNT,
    )
    forms = [words.forms.get(word, word) for word in words.vocabulary.words]
    return classify_rare_words(classes, forms, model.ngrams[1])[words.get_canonical_ids(words.vocabulary.words)]


def compute_class_costs(classes: np.ndarray, texts: list[np.ndarray]) -> np.ndarray:
    counts = np.zeros((CLASS_COUNT,) * 3)
    max_length = max(map(len, texts))
    for text in texts:
        cells = np.ravel_multi_index((classes[text[:-2]], classes[text[1:-1]], classes[text[2:]]), counts.shape)
        # Upweight small genres, so that the manuals do not dominate.
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape) * (max_length / len(text)) ** 0.5
    # A sentence's first word does not depend on how the last one ended.
    counts[:, classes[BOUNDARY]] = counts[:, classes[BOUNDARY]].sum(0)
    return np.rint(-np.log(estimate_class_trigrams(counts)) / CLASS_COST_UNIT).clip(0, 255).astype(np.uint8)


def build_lexicon(words: WordLists, dictionaries: Dictionaries, classes: np.ndarray, costs: np.ndarray) -> Lexicon:
    spellings = words.vocabulary.words
    forms = [words.forms.get(word, word) for word in spellings]
    cmudict = dictionaries.pronunciations
    pronunciations = [cmudict.get(words.us_spellings.get(word, word), cmudict.get(word)) for word in spellings]
    pronunciation_ids = {
        pronunciation: index for index, pronunciation in enumerate(dict.fromkeys([None, *pronunciations]))
    }
    words_by_flag = {
        WordFlag.IN_DICTIONARY: words.dictionary_words,
        WordFlag.IN_EXTENDED_DICTIONARY: words.extended_words,
        WordFlag.US_ONLY: words.us_only,
        WordFlag.GB_ONLY: words.us_spellings,
        WordFlag.PROPER_NOUN: words.proper_nouns,
        WordFlag.BLOCKED: {word for word in spellings if is_blocked_word(word, dictionaries.profanity_ratings)},
        WordFlag.VOWEL_SOUND: {
            word
            for word, form, pronunciation in zip(spellings, forms, pronunciations, strict=True)
            if word in words.forms and starts_with_vowel_sound(form, pronunciation)
        },
    }
    flags = np.zeros(len(spellings), np.uint8)
    for flag, flagged_words in words_by_flag.items():
        flags[words.vocabulary.get_ids(list(flagged_words))] |= flag.value
    return Lexicon(
        flags,
        StringArray.from_strings(["" if form == word else form for word, form in zip(spellings, forms, strict=True)]),
        words.vocabulary.get_ids([words.dialect_variants.get(word, word) for word in spellings]),
        np.array([pronunciation_ids[pronunciation] for pronunciation in pronunciations], np.int32),
        ClassModel(classes.astype(np.uint8), costs),
    )
