"""Adds the words of a Hunspell dictionary to the completions of text in another language."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.completion_state import CompletionCandidate, CompletionState
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.spelling.dictionary_completion import iterate_dictionary_words
from ngram_ls.text.chunks import normalize_word

_MIN_OOV_RATE = 0.25


class DictionaryWords:
    def __init__(self) -> None:
        self._catalog = DictionaryCatalog()

    def merge_candidates(
        self, state: CompletionState, candidates: Iterator[CompletionCandidate], prefix: str
    ) -> Iterator[CompletionCandidate]:
        """Yield `candidates`. In another language, its dictionary's words come before those that only English has."""
        context = state.context
        options = state.context.options
        if (catalog := DictionaryCatalog(options.dictionary_paths, options.language)) != self._catalog:
            self._catalog = catalog
        if not (catalog.is_pinned or context.is_other_language or context.dictionary_oov_rate > _MIN_OOV_RATE):
            yield from candidates
            return
        blocked_words = set(map(normalize_word, options.blocked_words))
        words = iterate_dictionary_words(self._catalog, prefix, context.document.get_words(context.recent_word_ids))
        words = (word for word in words if normalize_word(word) not in blocked_words)
        deferred: list[CompletionCandidate] = []
        first_word = next(words, None)
        for candidate in candidates:
            is_attested = state.filter.is_in_document_or_word_list(candidate.word_id)
            is_attested |= bool(context.corpus.model.get_word_counts(np.array([candidate.word_id]))[0])
            if first_word and (candidate.is_correction or not is_attested):
                deferred.append(candidate)
            else:
                yield candidate
        if first_word:
            yield from (CompletionCandidate(UNKNOWN, word, 0.0, False) for word in chain([first_word], words))
        yield from deferred
