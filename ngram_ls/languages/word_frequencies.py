"""The bundled unigram models of languages other than English. `models/recipe/frequencies.py` builds them.

A file is XZ-compressed UTF-8. Its first line has one character for each form, which encodes the form's probability.
Each other line is a surface form. They are in the order of their lower-case words, so a prefix is a range.

A few typos can make any language a candidate for identification. So a second file, which is mapped and not parsed,
has the probability of each word by its hash.
"""

import lzma
import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.languages.orthography import Orthography
from ngram_ls.languages.profiles import get_function_words
from ngram_ls.lm import arrayfile

UNLISTED_WORD_PROBABILITY = 1e-7
"""That of a correct word that a model lacks: about a fifth of that of its rarest word."""
_FUNCTION_WORD_PROBABILITY = 5e-3
_UNKNOWN_FREQUENCY_PROBABILITY = 3e-6
"""That of any other word, in a language without a model."""
_LOANWORD_RATE = 0.01
"""The share of English words in text of another language."""
_STEPS_PER_NAT = 4
_FIRST_CODE = ord("!")
"""The character of probability 1."""
_MAX_CHARACTER = chr(0x10FFFF)
_FIRST_BATCH_SIZE = 32
"""How many completions are sorted before the rest, which are seldom read."""
_MIN_NEW_LANGUAGE_LOG_ODDS = 8.0
"""By word frequencies, of a language against those of the text around it, in nats."""
_MIN_WORD_LOG_ODDS = 2.0
"""Likewise for one word. A word that both languages use often, or that neither lists, has less."""
_MIN_NEW_LANGUAGE_WORDS = 2
_HASHES_SUFFIX = ".hashes"
_HASHES_KIND = "table of word frequencies"


class WordFrequencies:
    """`forms`, `words` and `probabilities` share one index. A word has a form for each of its common letter cases."""

    def __init__(self, text: str, orthography: Orthography) -> None:
        codes, _, lines = text.partition("\n")
        self.forms = lines.split()
        self.words = orthography.to_lower_case(lines).split()
        self.probabilities = _decode_probabilities(codes)

    def find_indices(self, word: str) -> range:
        """Return the indices of the forms of the lower-case `word`."""
        return range(bisect_left(self.words, word), bisect_left(self.words, word + "\0"))

    def find_prefix_slice(self, prefix: str) -> slice:
        """Return the indices of the forms whose word starts with the lower-case `prefix`."""
        return slice(bisect_left(self.words, prefix), bisect_left(self.words, prefix + _MAX_CHARACTER))

    def get_probability(self, word: str) -> float:
        """Return the probability of the lower-case `word` in any letter case, or 0 if it is not listed."""
        return sum(map(self.probabilities.item, self.find_indices(word)))

    def iterate_completions(self, prefix: str, capital_weight: float) -> Iterator[tuple[str, float]]:
        """Yield the forms whose word starts with `prefix`, with their probabilities, most probable first.

        The probability of a form with a capital letter is multiplied by `capital_weight`, and of any other by the rest.
        """
        matches = self.find_prefix_slice(prefix)
        scores = self.probabilities[matches] * np.where(self._has_capital[matches], capital_weight, 1 - capital_weight)
        threshold = (
            np.partition(scores, -_FIRST_BATCH_SIZE)[-_FIRST_BATCH_SIZE] if len(scores) > _FIRST_BATCH_SIZE else 0
        )
        for compare in (np.greater, np.less_equal):
            indices = np.flatnonzero(compare(scores, threshold))
            for index in indices[np.argsort(-scores[indices], kind="stable")].tolist():
                yield self.forms[matches.start + index], scores.item(index)

    @cached_property
    def _has_capital(self) -> Bools:
        return np.fromiter(map(str.__ne__, self.forms, self.words), np.bool_, len(self.forms))


@cache
def load_frequencies(language: str) -> WordFrequencies:
    """Return the model of `language`, an ISO 639 code. It is empty if none is bundled."""
    path = _get_model_path(language)
    return WordFrequencies(lzma.decompress(path.read_bytes()).decode() if path.exists() else "", Orthography(language))


@cache
def _load_hashed_probabilities(language: str) -> tuple[Ints, Floats] | None:
    """Return the sorted hashes of the words of `language` and their probabilities, or None if no model is bundled."""
    path = _get_model_path(language).with_suffix(_HASHES_SUFFIX)
    if not path.exists():
        return None
    return arrayfile.read_arrays(path, _HASHES_KIND, lambda arrays, _: (arrays["hashes"], arrays["probabilities"]))


def _get_model_path(language: str) -> Path:
    return get_bundled_path("models") / "frequencies" / f"{language}.xz"


def _hash_words(words: Sequence[str]) -> Ints:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32, len(words))


def _decode_probabilities(codes: str) -> Floats:
    probabilities: Floats = np.exp((np.frombuffer(codes.encode(), np.uint8) - _FIRST_CODE) / -_STEPS_PER_NAT)
    return probabilities


def estimate_probabilities(words: Sequence[str], english_probabilities: Floats, languages: Sequence[str]) -> Floats:
    """Return P(word | language) for the normalized `words`: a row for English, and then one for each of `languages`.

    `english_probabilities` is 0 for a word that is not English. No result is 0.
    """
    rows = [english_probabilities]
    word_hashes = _hash_words(words)
    for language in languages:
        if table := _load_hashed_probabilities(language):
            hashes, probabilities = table
            indices = hashes.searchsorted(word_hashes).clip(max=len(hashes) - 1)
            row = np.where(hashes[indices] == word_hashes, probabilities[indices], 0).astype(np.float64)
            row += UNLISTED_WORD_PROBABILITY * (english_probabilities == 0)
        else:
            function_words = get_function_words(language)
            row = _FUNCTION_WORD_PROBABILITY * np.array([word in function_words for word in words])
            row += _UNKNOWN_FREQUENCY_PROBABILITY * (english_probabilities == 0)
        rows.append(row + _LOANWORD_RATE * english_probabilities)
    return np.array(rows) + UNLISTED_WORD_PROBABILITY


def write_frequencies(path: Path, probabilities: Mapping[str, float], orthography: Orthography) -> None:
    """Write the `probabilities` of surface forms to `path`, and those of the hashed words beside it."""
    forms = sorted(probabilities, key=lambda form: (orthography.to_lower_case(form), form))
    codes = "".join(chr(_FIRST_CODE + round(-_STEPS_PER_NAT * math.log(probabilities[form]))) for form in forms)
    path.write_bytes(lzma.compress("\n".join([codes, *forms]).encode()))
    hashes, indices = np.unique(_hash_words(list(map(orthography.to_lower_case, forms))), return_inverse=True)
    arrays = {"hashes": hashes, "probabilities": np.bincount(indices, _decode_probabilities(codes)).astype(np.float32)}
    arrayfile.write_arrays(path.with_suffix(_HASHES_SUFFIX), _HASHES_KIND, arrays, mode=0o644)


def is_new_language_evident(word_log_odds: Floats) -> bool:
    """Return whether words with `word_log_odds` for a language justify loading its dictionary.

    Typos can pass for function words, and a dictionary takes tens of megabytes.
    """
    has_enough_words = np.count_nonzero(word_log_odds > _MIN_WORD_LOG_ODDS) >= _MIN_NEW_LANGUAGE_WORDS
    return bool(has_enough_words and word_log_odds.sum() >= _MIN_NEW_LANGUAGE_LOG_ODDS)
