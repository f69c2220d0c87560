"""Generates corrections from a Hunspell dictionary and the writer's words, and ranks them in context."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.languages.profiles import load_profiles
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary import SpellingCandidate
from ngram_ls.spelling.error_model import get_channel_cost
from ngram_ls.spelling.hunspell import HunspellDictionary, find_word_operations
from ngram_ls.spelling.typo_detection import share_stem
from ngram_ls.text.chunks import normalize_word

_MAX_NEAR_SEARCHES = 120
_MAX_DISTANT_SEARCHES = 6
"""Distinct words per passage. A count, unlike a timeout, gives the same findings on every machine."""
_UNSEEN_WORD_PROBABILITY = 3e-7
_FUNCTION_WORD_PROBABILITY = 3e-3
_PASSAGE_WEIGHT = 0.3
_PSEUDO_TOKEN_COUNT = 200
_LISTED_WORD_LOG_WEIGHT = 1.5
_LETTER_LOG_WEIGHT = -0.5
_CONTEXT_WEIGHT = 0.7
_BEAM_WIDTH = 9.0
_MIN_TERM_COUNT = 2


class RankedCorrection(NamedTuple):
    form: str
    channel_cost: float
    use_count: int
    """In the passage and the rest of the workspace."""
    is_attested: bool
    """Whether the writer has used `form` or the dictionary lists it, rather than only generating it by a rule."""
    is_inflected_term: bool
    """Whether `form` is a term of the writer's that differs from the observed word only in its ending."""


class CorrectionSearch:
    """Serves one passage. `workspace_words` are those that the workspace has more than once."""

    def __init__(self, features: TokenFeatures, workspace_words: list[str]) -> None:
        self._features = features
        tokens = features.tokens
        (passage,) = features.passages
        self._held_out_model = passage.held_out_model
        self._passage_counts = Counter(map(tokens.table.words.__getitem__, tokens.words[features.is_word].tolist()))
        self._known_words = list(dict.fromkeys([*workspace_words, *self._passage_counts]))
        self._searched_forms: set[str] = set()
        self._distantly_searched_forms: set[str] = set()
        self._own_candidates: dict[tuple[HunspellDictionary, str], list[SpellingCandidate]] = {}

    def count_uses(self, word: str) -> int:
        ids = self._features.model.vocabulary.get_ids([word])
        return self._passage_counts[word] + int(self._held_out_model.get_word_counts(ids)[0])

    def is_term(self, word: str) -> bool:
        """Return whether the writer has used `word` repeatedly, or it is an English word of some length."""
        is_english = len(word) > 3 and bool(self._features.base.dictionary.contains_words([word])[0])
        return is_english or self.count_uses(word) >= _MIN_TERM_COUNT

    def is_lower_case_in_workspace(self, index: int) -> bool:
        """Return whether other passages often have the word at `index` in lower case."""
        model = self._features.model
        word_id = int(self._features.ids[index])
        form_ids = model.corpus.get_form_range(model.vocabulary.to_workspace_id(word_id))
        count = sum(model.corpus.form_counts.item(id) for id in form_ids if model.corpus.forms[id].islower())
        return bool(count > _MIN_TERM_COUNT)

    def rank_corrections(
        self, dictionary: HunspellDictionary, index: int, searches_dictionary: bool
    ) -> list[RankedCorrection]:
        """Return the corrections one edit from the token at `index`, best first."""
        form = self._features.tokens.get_form(index)
        if (dictionary, form) not in self._own_candidates:
            self._own_candidates[dictionary, form] = list(self._find_own_candidates(dictionary, form))
        candidates = self._own_candidates[dictionary, form]
        if searches_dictionary and _reserve_search(self._searched_forms, form, _MAX_NEAR_SEARCHES):
            candidates = [*candidates, *dictionary.suggest_corrections(form), *_find_splits(dictionary, form)]
        return self._rank_candidates(dictionary, index, candidates)

    def rank_distant_corrections(self, dictionary: HunspellDictionary, index: int) -> list[RankedCorrection]:
        """Return Hunspell's own suggestions for the token at `index`, best first."""
        form = self._features.tokens.get_form(index)
        if not _reserve_search(self._distantly_searched_forms, form, _MAX_DISTANT_SEARCHES):
            return []
        return self._rank_candidates(dictionary, index, dictionary.suggest_distant_corrections(form))

    def _find_own_candidates(self, dictionary: HunspellDictionary, form: str) -> Iterator[SpellingCandidate]:
        word = normalize_word(form)
        min_term_count = max(_MIN_TERM_COUNT, 2 * self.count_uses(word))
        for other, distance, _ in process.extract(
            word, self._known_words, scorer=OSA.distance, score_cutoff=1, limit=None
        ):
            if distance:
                other_forms = [other.capitalize()] if form[0].isupper() else [other, other.capitalize()]
                valid_forms = list(filter(dictionary.contains_word, other_forms))
                if valid_forms or self.count_uses(other) >= min_term_count:
                    yield SpellingCandidate((valid_forms or other_forms)[0], find_word_operations(word, other))

    def _rank_candidates(
        self, dictionary: HunspellDictionary, index: int, candidates: Sequence[SpellingCandidate]
    ) -> list[RankedCorrection]:
        """Return `candidates` for the token at `index`, ranked by the error model and the workspace's trigram."""
        if not candidates:
            return []
        features = self._features
        mixture = self._held_out_model.mixture
        operations_by_form = dict(candidates)
        forms = list(operations_by_form)
        costs = list(map(get_channel_cost, operations_by_form.values()))
        words = list(map(normalize_word, forms))
        ids = features.model.vocabulary.get_ids(words)
        windows = np.tile(features.ids.take(index + np.arange(-2, 3), mode="clip"), (len(ids), 1))
        windows[:, 2] = ids
        in_context = mixture.score_components(windows, 2)[1].probability
        workspace_counts = self._held_out_model.get_word_counts(ids)
        passage_counts = np.array([self._passage_counts[word] for word in words])
        function_words = _get_function_words(dictionary)
        probabilities = in_context[:, 0] * (workspace_counts > 0)
        # A dictionary has no frequencies, but short and listed words are commoner than the forms that its rules make.
        is_listed = list(map(dictionary.files.contains_stem, words))
        log_weights = _LISTED_WORD_LOG_WEIGHT * np.array(is_listed) + _LETTER_LOG_WEIGHT * np.array(
            list(map(len, words))
        )
        probabilities += _UNSEEN_WORD_PROBABILITY * np.exp(log_weights - log_weights.max())
        probabilities += _PASSAGE_WEIGHT * passage_counts / (len(features.ids) + _PSEUDO_TOKEN_COUNT)
        probabilities += (
            _FUNCTION_WORD_PROBABILITY * np.array([word in function_words for word in words]) * (workspace_counts == 0)
        )
        scores = np.log(probabilities) + np.log(in_context[:, 1:] + _UNSEEN_WORD_PROBABILITY).sum(axis=1)
        scores = _CONTEXT_WEIGHT * scores - costs
        word = features.tokens.get_word(index)
        counts = (workspace_counts + passage_counts).tolist()
        return [
            RankedCorrection(
                forms[row],
                costs[row],
                counts[row],
                counts[row] > 0 or is_listed[row] or " " in words[row],
                share_stem(word, words[row]) and " " not in words[row] and not dictionary.contains_word(forms[row]),
            )
            for row in np.argsort(-scores, kind="stable").tolist()
            if scores[row] > scores.max() - _BEAM_WIDTH
        ]


def _reserve_search(searched_forms: set[str], form: str, limit: int) -> bool:
    """Add `form` to `searched_forms` unless they number `limit`, and return whether it is among them."""
    if len(searched_forms) < limit:
        searched_forms.add(form)
    return form in searched_forms


def _get_function_words(dictionary: HunspellDictionary) -> frozenset[str]:
    profile = load_profiles().get(dictionary.language)
    return profile.function_words if profile else frozenset()


def _find_splits(dictionary: HunspellDictionary, form: str) -> Iterator[SpellingCandidate]:
    """Yield the splits of `form` into a function word and another word of `dictionary`."""
    function_words = _get_function_words(dictionary)
    for offset in range(2, len(form) - 1):
        parts = form[:offset], form[offset:]
        if any(part.lower() in function_words for part in parts) and all(map(dictionary.contains_word, parts)):
            yield SpellingCandidate(" ".join(parts), ("space_deletion",))
