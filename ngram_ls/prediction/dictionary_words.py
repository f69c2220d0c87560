"""Completion in a language other than English: the writer's own words, interpolated with the language's unigrams."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ngram_ls.languages.orthography import can_follow_elision
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.completion_state import ONE_LETTER_PENALTY, CompletionCandidate, CompletionState
from ngram_ls.prediction.cursor_language import CursorLanguage
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Cursor, Document

_OTHER_CASE_WEIGHT = 0.03
"""For a form whose capital, or lack of one, differs from the prefix's."""
_ELISION_PROBABILITY = 0.03
"""That a word which can follow an elided article does follow a given one."""
_ELIDED_FORM_COUNT = 3
"""How many of the writer's words are taken from after each elided article."""
_MAX_LISTED_FORMS = 60
"""Each may cost a look-up, which bounds the time of a keystroke."""


def merge_dictionary_words(
    state: CompletionState, document: Document, cursor: Cursor, candidates: Iterator[CompletionCandidate]
) -> Iterator[CompletionCandidate]:
    """Return `candidates`, merged with the words of the language at `cursor` if that is not English."""
    language = state.context.cursor_language
    if not language or language.lexicon.is_empty:
        return candidates
    return _LanguageCompletion(state, language, document, cursor).iterate_candidates(candidates)


class _LanguageCompletion:
    """Serves one prefix. Until they are yielded, probabilities are joint: not conditioned on the prefix."""

    def __init__(self, state: CompletionState, language: CursorLanguage, document: Document, cursor: Cursor) -> None:
        self._state = state
        self._lexicon = language.lexicon
        self._orthography = language.lexicon.orthography
        self._english_probability = language.english_probability
        self._document = document
        self._cursor = cursor
        self._prefix = cursor.prefix.replace("’", "'")
        self._article, self._rest = self._orthography.split_elision(self._prefix)
        self._row_count = state.context.options.limit + 1  # One may be the prefix itself.

    def iterate_candidates(self, own_candidates: Iterator[CompletionCandidate]) -> Iterator[CompletionCandidate]:
        listed_words = self._iterate_listed_words()
        candidate_by_text: dict[str, CompletionCandidate] = {}
        for candidate in chain(
            self._select_own_words(own_candidates, self._prefix),
            self._iterate_own_elisions(),
            islice(listed_words, 2 * self._row_count),
        ):
            text = candidate.text.replace("’", "'")
            existing = candidate_by_text.get(text, candidate._replace(text=text, probability=0.0))
            candidate_by_text[text] = existing._replace(probability=existing.probability + candidate.probability)
        listed_probability = sum(candidate.probability for candidate in candidate_by_text.values())
        total = max(self._get_prefix_probability(self._prefix), listed_probability)
        unlisted_words = (
            self._create_candidate(form, 0.0) for form in self._lexicon.iterate_unlisted_forms(self._rest)
        )
        ranked = sorted(candidate_by_text.values(), key=self._get_sort_key)
        for candidate in filter(self._is_allowed, chain(ranked, listed_words, unlisted_words)):
            text = self._state.truecaser.restore_apostrophes(candidate.text, self._document, self._cursor)
            yield candidate._replace(text=text, probability=candidate.probability / (total or 1))

    def _select_own_words(
        self, candidates: Iterator[CompletionCandidate], prefix: str
    ) -> Iterator[CompletionCandidate]:
        """Yield the `candidates` for `prefix` that the writer has used, and others if the text may be English."""
        prefix_probability = self._get_prefix_probability(prefix)
        for candidate in islice(candidates, 2 * self._row_count):
            is_own = self._count_uses(candidate.word_id) or self._is_user_word(candidate.word_id)
            weight = 1.0 if is_own else self._english_probability
            if weight:
                yield candidate._replace(probability=candidate.probability * prefix_probability * weight)

    def _iterate_own_elisions(self) -> Iterator[CompletionCandidate]:
        """Yield the writer's words that were used with another elided article than the prefix's, or without one."""
        state = self._state
        if self._article:
            candidates = state.iterate_candidates(self._document, replace(self._cursor, prefix=self._rest))
            for candidate in self._select_own_words(candidates, self._rest):
                if can_follow_elision(candidate.text) and "'" not in candidate.text.replace("’", "'"):
                    form = candidate.text if self._rest else self._get_mid_sentence_form(candidate)
                    probability = candidate.probability * _ELISION_PROBABILITY
                    yield candidate._replace(text=self._article + form, probability=probability)
        for article in self._orthography.elided_words if can_follow_elision(self._rest) else ():
            if article != self._article.lower():
                ids = state.first_pass.find_top_words(normalize_word(article + self._rest), _ELIDED_FORM_COUNT)
                for word_id, word in zip(ids.tolist(), state.context.document.get_words(ids), strict=True):
                    if self._count_uses(word_id) and state.filter.is_word_allowed(word_id, word):
                        form = state.truecaser.restore_case(word_id, word, article + self._rest)[len(article) :]
                        probability = state.first_pass.probabilities.item(word_id)
                        probability *= _ELISION_PROBABILITY if self._article else 1
                        yield self._create_candidate(form, probability)._replace(word_id=word_id)

    def _get_mid_sentence_form(self, candidate: CompletionCandidate) -> str:
        word = normalize_word(candidate.text)
        return self._state.truecaser.restore_case(candidate.word_id, word, word[0])

    def _iterate_listed_words(self) -> Iterator[CompletionCandidate]:
        """Yield the words with a frequency, most probable first. They are not yet checked with the dictionary."""
        context = self._state.context
        if not self._rest or (self._rest[0].isupper() and context.is_sentence_start and not self._article):
            capital_weight = 0.5  # The prefix says nothing of the word's own letter case.
        else:
            capital_weight = 1 - _OTHER_CASE_WEIGHT if self._rest[0].isupper() else _OTHER_CASE_WEIGHT
        weight = self._compute_unigram_weight() / max(capital_weight, 1 - capital_weight)
        weight *= _ELISION_PROBABILITY if self._article else 1
        completions = self._lexicon.frequencies.iterate_completions(
            self._orthography.to_lower_case(self._rest), capital_weight
        )
        if self._article:
            completions = (row for row in completions if can_follow_elision(row[0]) and "'" not in row[0])
        for form, probability in islice(completions, _MAX_LISTED_FORMS):
            yield self._create_candidate(form, weight * probability)

    def _create_candidate(self, form: str, probability: float) -> CompletionCandidate:
        """Return the candidate for `form` after any elided article, in the letter case that the prefix calls for."""
        text = self._article + self._orthography.match_case(form, self._rest)
        if not self._prefix and self._state.context.is_sentence_start:
            text = self._orthography.capitalize_word(text)
        return CompletionCandidate(UNKNOWN, text, probability, False)

    def _is_allowed(self, candidate: CompletionCandidate) -> bool:
        word = self._orthography.to_lower_case(candidate.text)
        if not (candidate.is_correction or word.startswith(self._orthography.to_lower_case(self._prefix))):
            return False
        if candidate.word_id == UNKNOWN:
            has_added_capital = self._rest[:1].islower() and candidate.text[len(self._article)].isupper()
            if has_added_capital and not self._orthography.capitalizes_nouns and self._lexicon.contains_form(word):
                return False
            blocked_words = map(self._orthography.to_lower_case, self._state.context.options.blocked_words)
            is_blocked = not {word, word[len(self._article) :]}.isdisjoint(blocked_words)
            return not is_blocked and self._lexicon.is_suggestible(candidate.text)
        stem = candidate.text[len(self._article) :]
        if self._article and self._lexicon.contains_form(stem):  # The writer's word may take no article.
            return self._lexicon.contains_form(candidate.text)
        is_single_use = self._count_uses(candidate.word_id) == 1 and not self._is_user_word(candidate.word_id)
        if is_single_use and candidate.text.islower() and not self._is_english_word(candidate.word_id):
            return not self._lexicon.is_likely_typo(candidate.text)
        return True

    def _get_sort_key(self, candidate: CompletionCandidate) -> tuple[float, str]:
        lacks_one_letter = self._prefix and len(candidate.text) == len(self._prefix) + 1
        return -candidate.probability * (ONE_LETTER_PENALTY if lacks_one_letter else 1), candidate.text

    def _compute_unigram_weight(self) -> float:
        """Return this language's share of the first pass's probability of words that the writer has not used."""
        context = self._state.context
        is_used = context.document.word_counts > 0
        is_used[context.vocabulary.workspace_to_merged] = True
        is_used[UNKNOWN] = False
        novel_word_probability = 1 - float(self._state.first_pass.probabilities[is_used].sum())
        return (1 - self._english_probability) * novel_word_probability

    def _get_prefix_probability(self, prefix: str) -> float:
        return self._state.first_pass.get_prefix_probability(normalize_word(prefix)) if prefix else 1.0

    def _count_uses(self, word_id: int) -> int:
        context = self._state.context
        corpus_count = context.corpus.model.get_word_counts(np.array([word_id])).item()
        return int(max(context.document.word_counts.item(word_id), corpus_count))

    def _is_user_word(self, word_id: int) -> bool:
        return word_id in self._state.context.document.user_word_ids

    def _is_english_word(self, word_id: int) -> bool:
        lexicon = self._state.context.base_statistics.lexicon
        return bool(lexicon.has_any_flag(WordFlag.IN_DICTIONARY, np.array([word_id]))[0])
