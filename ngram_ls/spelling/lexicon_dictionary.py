"""The `Dictionary` of the base model's own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.languages.language import Language
from ngram_ls.lm.character_model import CharacterModel
from ngram_ls.lm.vocabulary import UNKNOWN, Vocabulary
from ngram_ls.spelling.candidate_index import CandidateIndex
from ngram_ls.spelling.dictionary import Dictionary, SpellingCandidate
from ngram_ls.spelling.error_model import find_edit_operations, get_channel_cost, strip_accents
from ngram_ls.spelling.lexicon import Lexicon, WordFlag
from ngram_ls.spelling.supplement import SupplementFlag, load_supplement
from ngram_ls.text.chunks import normalize_word

_MAX_COMPARED_WORDS = 120
"""The most frequent words with similar letters that are compared exactly."""
_MAX_PHONETIC_MATCHES = 16
"""The most frequent words with the same phonetic key that are compared exactly."""
_MAX_CANDIDATES = 10
"""Each costs an alignment and an n-gram query."""
_BEAM_WIDTH = 7.0
"""In nats: how much less likely than the best candidate another may be."""
_APPROXIMATE_EDIT_COST = 4.0
"""In nats: a typical channel cost, for ranking before the alignment."""
_PHONETIC_BASE_DISTANCE = 1.2
"""In edits, for a word that sounds the same: it ranks just after the words at one edit."""


@dataclass(frozen=True, eq=False)
class LexiconDictionary(Dictionary):
    vocabulary: Vocabulary
    lexicon: Lexicon
    log_frequencies: Floats
    character_model: CharacterModel
    fingerprint: int
    language: Language

    @cached_property
    def candidate_index(self) -> CandidateIndex:
        """The bundled index, or for another base model a new one without confusion sets."""
        path = get_bundled_path("models") / "english.candidates"
        return CandidateIndex.load(path, self.fingerprint) or self.build_candidate_index()

    @cached_property
    def log_emissions(self) -> Floats:
        """ln P(word | its class), by id."""
        return self.lexicon.class_model.score_emissions(self.log_frequencies)

    @cached_property
    def is_always_capitalized(self) -> Bools:
        """By id."""
        flags = np.zeros(len(self.vocabulary), np.bool_)
        names = load_supplement().list_words(SupplementFlag.ALWAYS_CAPITALIZED)
        flags[self.vocabulary.get_ids([*names, *(f"{name}'s" for name in names)])] = True
        flags[UNKNOWN] = False
        return flags

    def build_candidate_index(self) -> CandidateIndex:
        words = self.vocabulary.words
        is_candidate = self.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, np.arange(len(words)))
        is_candidate &= [word[0].isalpha() for word in words]
        return CandidateIndex.from_words(words, self.language.encode_phonetic(words), is_candidate)

    def get_log_frequency(self, word: str) -> float:
        return float(self.log_frequencies.item(self.vocabulary.get_id(word)))

    def contains_words(self, surface_forms: Sequence[str]) -> Bools:
        """Letter case and accents are ignored."""
        ids = self.vocabulary.get_ids([strip_accents(normalize_word(form)) for form in surface_forms])
        return self.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)

    def suggest_corrections(self, word: str) -> Sequence[SpellingCandidate]:
        return search_candidates(self, word)


@lru_cache(1 << 9)
def search_candidates(dictionary: LexiconDictionary, word: str) -> tuple[SpellingCandidate, ...]:
    index = dictionary.candidate_index
    log_frequencies = dictionary.log_frequencies
    vocabulary = dictionary.vocabulary
    max_distance = 1 + (len(word) >= 4) + (len(word) >= 8)
    ids, min_distances = index.find_by_edit_distance(word, max_distance)
    ids = _select_top(ids, log_frequencies.take(ids) - _APPROXIMATE_EDIT_COST * min_distances, _MAX_COMPARED_WORDS)
    words = vocabulary.get_words(ids)
    matches = process.extract(word, words, scorer=OSA.distance, score_cutoff=max_distance, limit=None)
    distances: dict[int, float] = {ids.item(row): distance for _, distance, row in matches}

    [encoding] = dictionary.language.encode_phonetic([word])
    ids = index.find_by_phonetic_key(encoding)
    ids = _select_top(ids, log_frequencies.take(ids), _MAX_PHONETIC_MATCHES)
    encodings = dictionary.language.encode_phonetic(vocabulary.get_words(ids))
    phonetic_distances = {
        word_id: OSA.distance(encoding, other) for word_id, other in zip(ids.tolist(), encodings, strict=True)
    }
    distances |= {
        word_id: min(distances.get(word_id, np.inf), _PHONETIC_BASE_DISTANCE + distance / 2)
        for word_id, distance in phonetic_distances.items()
    }
    distances.pop(vocabulary.get_id(word), None)

    beam = sorted(
        (_APPROXIMATE_EDIT_COST * count - log_frequencies.item(word_id), word_id)
        for word_id, count in distances.items()
    )
    candidates = {
        word_id: SpellingCandidate(
            other := vocabulary.get_word(word_id), find_edit_operations(word, other, phonetic_distances.get(word_id))
        )
        for cost, word_id in beam[:_MAX_CANDIDATES]
        if cost < beam[0][0] + _BEAM_WIDTH
    }
    ranked_ids = sorted(
        candidates, key=lambda word_id: get_channel_cost(candidates[word_id][1]) - log_frequencies.item(word_id)
    )
    return tuple(map(candidates.__getitem__, ranked_ids))


def _select_top(ids: Ints, scores: Floats, count: int) -> Ints:
    return ids if len(ids) <= count else ids[np.argpartition(scores, -count)[-count:]]
