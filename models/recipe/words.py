"""Selects the vocabulary, and each word's dictionary status, dialect and surface form."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from models.recipe.blocked_words import FILLERS
from models.recipe.corpus import Corpus
from models.recipe.dialects import pair_us_spellings
from models.recipe.dictionaries import Dictionaries
from ngram_ls.lm.vocabulary import Vocabulary
from ngram_ls.text.chunks import CODE, NUMBER, normalize_word, tokenize_chunk
from ngram_ls.text.symbol_table import TokenType, get_token_type

NON_WORD_TOKENS = (NUMBER, CODE, *".,;:!?…—-/“”()[]{}%&$£€#*@§_")
_STANDARD = ("english", "american", "british", "british_z")
_VARIANTS = ("variant_1", "british_variant_1")
_UNCOMMON_VARIANTS = ("variant_2", "variant_3")
# American spellings that SCOWL files as common to both, since the British use them in some other sense.
_ALSO_BRITISH = re.compile(r"(?:check|curb|draft|honorable|license|(?:micro)?meter|practice|program|savior|tire)s?")
_CONTRACTION = re.compile(r"(?:it|s?he|that|t?here|what|who|where|when|why|how|let)'s")
_DICTIONARY_SIZE = 60
_EXTENDED_SIZE = 70
_MAX_SIZE = 80
_SIZE_FOR_SHORT_WORDS = {2: 40, 3: 55}
_MIN_NEW_WORD_SOURCES = 4
_MIN_SHORT_WORD_SOURCES = 9
_MIN_SHORT_TERM_SOURCES = 2
_COMMON_PROBABILITY = 1e-6
_FUNCTION_WORD_PROBABILITY = 1.5e-3
# A word keeps its lower-case form unless a capitalized one has this many times its weight.
_CAPITALS_MARGIN = 4


@dataclass(frozen=True)
class WordLists:
    dictionary_words: set[str]
    extended_words: set[str]
    us_only: set[str]
    us_spellings: dict[str, str]
    """The US spelling under which each British-only word is counted."""
    dialect_variants: dict[str, str]
    forms: dict[str, str]
    proper_nouns: set[str]
    scowl_sizes: dict[str, int]
    """The size of the smallest SCOWL list that contains each word."""

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_words([*self.dictionary_words, *self.extended_words, *NON_WORD_TOKENS])

    @cached_property
    def is_word(self) -> np.ndarray:
        return np.array([get_token_type(word) == TokenType.WORD for word in self.vocabulary.words])

    def get_canonical_ids(self, words: list[str]) -> np.ndarray:
        return self.vocabulary.get_ids([self.us_spellings.get(word, word) for word in words])


def choose_words(dictionaries: Dictionaries, corpus: Corpus, spoken: dict[str, float]) -> WordLists:
    """Return the word lists. `spoken` has the speech model's unigram probabilities, and counts as one source."""
    sources = defaultdict(int, corpus.count_sources())
    for word in spoken:
        sources[word] += 1
    accepted, extended = _select_words(dictionaries, sources, spoken)

    def get_scowl_words(*categories: str) -> set[str]:
        return _normalize_forms(dictionaries.get_scowl_forms(_EXTENDED_SIZE, *categories)) & (accepted | extended)

    # Case-sensitive, so that the name Grey does not make "grey" a US spelling.
    shared = dictionaries.get_scowl_forms(_DICTIONARY_SIZE, "english")
    us = get_scowl_words("american") - shared
    gb = get_scowl_words("british", "british_z") - shared
    pairs = pair_us_spellings(gb - us, us | set(filter(_ALSO_BRITISH.fullmatch, shared)))
    # "cancelled" has a US variant but is also accepted in the US, as "organize" is in Britain.
    accepted_in_us = get_scowl_words("variant_1")
    accepted_in_gb = gb | get_scowl_words("british_variant_1")
    american = {british: word for british, word in pairs.items() if british not in accepted_in_us}
    us_only = set(pairs.values()) - shared - accepted_in_gb
    # "colorize" maps to "colourise", which sorts before "colourize".
    dialect_variants = {word: british for british, word in reversed(pairs.items()) if word not in shared} | pairs
    forms, names = _choose_surface_forms(accepted | extended, dictionaries, corpus.compute_form_weights())
    obscure = _find_obscure_short_words(accepted, dictionaries)
    names |= {word for word in obscure if forms[word] != word}
    accepted = accepted - (obscure - names)
    extended = extended | (obscure - names)
    sizes = {
        word: size
        for size in (70, 60, 50, 40, 35)
        for word in map(normalize_word, dictionaries.get_scowl_forms(size, *_STANDARD))
    }
    return WordLists(accepted, extended, us_only, american, dialect_variants, forms, names, sizes)


def _normalize_forms(forms: set[str]) -> set[str]:
    return set(map(normalize_word, forms))


def _is_one_word(word: str) -> bool:
    return get_token_type(word) == TokenType.WORD and [token.form for token in tokenize_chunk(word)] == [word]


def _strip_accents(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


def _find_obscure_short_words(words: set[str], dictionaries: Dictionaries) -> set[str]:
    """Return the short `words`, such as "ou" and "th", that in lower case are usually typos."""
    obscure = set()
    for length, size in _SIZE_FOR_SHORT_WORDS.items():
        everyday = dictionaries.get_scowl_forms(size, *_STANDARD) | dictionaries.modern_words
        obscure |= {word for word in words if len(word) == length} - everyday
    return obscure


def _generate_run_ons(words: set[str], spoken: dict[str, float]) -> set[str]:
    """Return the results of dropping an apostrophe, or the space between two function words: "im", "upto"."""
    function_words = [word for word in words if spoken.get(word, 0) >= _FUNCTION_WORD_PROBABILITY and len(word) > 1]
    contractions = [word for word in words if "'" in word and not word.endswith("'s")]
    return {word.replace("'", "") for word in contractions} | set(map("".join, product(function_words, repeat=2)))


def _select_words(
    dictionaries: Dictionaries, sources: defaultdict[str, int], spoken: dict[str, float]
) -> tuple[set[str], set[str]]:
    """Return the words of the dictionary and those of the extended dictionary."""
    standard = _normalize_forms(dictionaries.get_scowl_forms(_DICTIONARY_SIZE, *_STANDARD))
    terms = _normalize_forms(dictionaries.software_terms)
    companies = {word for word in _normalize_forms(dictionaries.companies) if len(word) > 3}
    larger = dictionaries.get_scowl_forms(_EXTENDED_SIZE, *_STANDARD)
    largest = dictionaries.get_scowl_forms(_MAX_SIZE, *_STANDARD, *_VARIANTS, *_UNCOMMON_VARIANTS)
    larger |= {form for form in largest if sources[normalize_word(form)]}

    accepted = standard | _normalize_forms(dictionaries.modern_words) | {word for word in companies if sources[word]}
    # A typo often matches a short term, so short terms need evidence of use.
    accepted |= {word for word in terms if len(word) > 4 or sources[word] >= _MIN_SHORT_TERM_SOURCES}
    widespread = {
        word
        for word, count in sources.items()
        if count >= (_MIN_NEW_WORD_SOURCES if len(word) > 3 else _MIN_SHORT_WORD_SOURCES) and word.isascii()
    }
    accepted |= widespread - _normalize_forms(dictionaries.get_scowl_forms(_EXTENDED_SIZE, *_UNCOMMON_VARIANTS))
    accepted |= {_strip_accents(word) for word in standard if not word.isascii()} & spoken.keys()
    misspellings = dictionaries.misspellings | (_generate_run_ons(standard, spoken) - standard)
    accepted -= misspellings | FILLERS

    # Handel and Ned are names, though in lower case they are typos.
    names = _normalize_forms({form for form in larger if form.istitle() and len(form) > 2}) & standard
    extended = ((_normalize_forms(larger) | terms | companies) - misspellings | names | FILLERS) - accepted

    def is_included(word: str) -> bool:
        if word.endswith("'s") and not _CONTRACTION.fullmatch(word):
            is_common = sources[word] >= _MIN_NEW_WORD_SOURCES or spoken.get(word, 0) >= _COMMON_PROBABILITY
            return is_common and word[:-2] in accepted
        return _is_one_word(word)

    return set(filter(is_included, accepted)), set(filter(is_included, extended))


def _choose_surface_forms(
    words: set[str], dictionaries: Dictionaries, form_weights: dict[str, float]
) -> tuple[dict, set[str]]:
    """Return the preferred form of each of `words`, and those that are never in lower case."""
    choices: dict[str, list[str]] = {}
    # The first of these sources that contains a word determines its possible forms.
    for forms in (
        dictionaries.get_scowl_forms(_DICTIONARY_SIZE, *_STANDARD, *_VARIANTS) | dictionaries.modern_words,
        {form for form, weight in form_weights.items() if weight >= 1},
        dictionaries.get_scowl_forms(_MAX_SIZE, *_STANDARD, *_VARIANTS)
        | dictionaries.software_terms
        | dictionaries.companies,
        form_weights,
    ):
        forms_by_word = defaultdict(list)
        for form in sorted(forms):
            forms_by_word[normalize_word(form)].append(form)
        choices = forms_by_word | choices

    def get_rank(form: str) -> tuple[float, bool]:
        weight = form_weights.get(form, 0)
        return (_CAPITALS_MARGIN * (weight + 0.5) if form.islower() else weight), form.istitle()

    preferred = {word: max(choices.get(word, [word]), key=get_rank) for word in words}
    lower_case = dictionaries.software_terms | {form for form, weight in form_weights.items() if weight >= 1}
    return preferred, {word for word in words if word not in choices.get(word, [word]) and word not in lower_case}
