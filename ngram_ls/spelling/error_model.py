"""The noisy channel's error model: the edit operations that turn an intended word into an observed one."""

import json
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

from rapidfuzz.distance import OSA, Prefix

from ngram_ls.bundled import get_bundled_path
from ngram_ls.languages.english.phonetics import ADJACENT_KEYS, SIMILAR_CONSONANTS, VOWELS

EditOperations = tuple[str, ...]
"""Keys of `models/error_model.json`."""

_MAX_ALIGNED_DISTANCE = 3
"""The number of alignments grows exponentially with the distance."""
_MAX_ALIGNMENTS = 3
"""Of these, the cheapest is taken."""
_OTHER_VOWELS = frozenset("aeiouyäöüåøæéèê" + "аеёиоуыэюяіє" + "αεηιουω")


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


@cache
def load_operation_costs() -> dict[str, float]:
    costs: dict[str, float] = json.loads((get_bundled_path("models") / "error_model.json").read_bytes())
    return costs


@lru_cache(1 << 9)
def get_channel_cost(operations: EditOperations) -> float:
    """Return -ln P(`operations`), in nats."""
    return float(sum(map(load_operation_costs().__getitem__, operations)))


@lru_cache(1 << 9)
def find_edit_operations(
    observed_word: str, intended_word: str, phonetic_distance: int | None = None
) -> EditOperations:
    """Return the lowest-cost edit operations found that turn `intended_word` into `observed_word`.

    `phonetic_distance` is the edit distance of their phonetic encodings; None disables phonetic operations.
    """
    distance = OSA.distance(observed_word, intended_word)
    alignments = (
        list(islice(_enumerate_alignments(observed_word, intended_word, distance), _MAX_ALIGNMENTS))
        if distance <= _MAX_ALIGNED_DISTANCE
        else [("other_substitution",) * distance]
    )
    if phonetic_distance is not None:
        phonetic = ("phonetic", *["phonetic_letter_edit"] * distance, *["phonetic_vowel_edit"] * phonetic_distance)
        alignments = [phonetic, *((*alignment, "same_phonetic_key") for alignment in alignments)]
    best = min(alignments, key=get_channel_cost)
    changes_first_letter = observed_word[0] != intended_word[0] and best[0] not in ("transposition", "phonetic")
    return (*best, "first_letter") if changes_first_letter else best


def enumerate_single_edits(word: str, alphabet: str) -> Iterator[str]:
    """Yield each deletion, transposition, insertion and substitution in `word`, with repeats and `word` itself."""
    for index in range(len(word) + 1):
        head = word[:index]
        tail = word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in alphabet:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _enumerate_alignments(observed_word: str, intended_word: str, distance: int) -> Iterator[EditOperations]:
    """Yield each sequence of `distance` operations between the words, by undoing their first difference in each way."""
    if not distance:
        yield ()
        return
    index = Prefix.similarity(observed_word, intended_word)
    prefix = intended_word[:index]
    suffix = observed_word[index + 1 :]
    observed = observed_word[index : index + 1]
    intended = intended_word[index : index + 1]
    corrections = []
    if intended:
        corrections.append((_classify_deletion(intended, prefix[-1:]), prefix + intended + observed + suffix))
    if observed:
        corrections.append((_classify_insertion(observed, prefix[-1:], suffix[:1]), prefix + suffix))
    if intended and observed:
        corrections.append((_classify_substitution(observed, intended), prefix + intended + suffix))
        if suffix[:1] == intended:
            corrections.append(("transposition", prefix + intended + observed + suffix[1:]))
    for operation, corrected_word in corrections:
        if OSA.distance(corrected_word, intended_word) < distance:
            for remainder in _enumerate_alignments(corrected_word, intended_word, distance - 1):
                yield operation, *remainder


def _classify_deletion(letter: str, previous_letter: str) -> str:
    if letter in "' ":
        return "apostrophe_deletion" if letter == "'" else "space_deletion"
    if letter == previous_letter:
        return "undoubling"
    return "vowel_deletion" if letter in VOWELS else "consonant_deletion"


def _classify_insertion(letter: str, previous_letter: str, next_letter: str) -> str:
    if letter == "'":
        return "apostrophe_insertion"
    if letter == previous_letter:
        return "doubling"
    if letter in VOWELS:
        return "vowel_insertion"
    is_adjacent = {letter, previous_letter} in ADJACENT_KEYS or {letter, next_letter} in ADJACENT_KEYS
    return "adjacent_key_insertion" if is_adjacent else "other_insertion"


def _classify_substitution(observed_letter: str, intended_letter: str) -> str:
    pair = frozenset((observed_letter, intended_letter))
    if pair <= VOWELS or pair <= _OTHER_VOWELS or strip_accents(observed_letter) == strip_accents(intended_letter):
        return "vowel_substitution"
    if pair in SIMILAR_CONSONANTS:
        return "similar_consonant_substitution"
    return "adjacent_key_substitution" if pair in ADJACENT_KEYS else "other_substitution"
