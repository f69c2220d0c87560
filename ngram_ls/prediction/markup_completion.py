"""Offers the writer's markup terms and the names of notes: among the words, and inside a term that is being typed."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.markup_vocabulary import get_declared_names
from ngram_ls.prediction.completion_state import CompletionState
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.cursor import get_prose_cursor
from ngram_ls.prediction.options import Suggestion, SuggestOptions
from ngram_ls.prediction.term_model import TermIndex, TermModel
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.markup_terms import MAX_TERM_LENGTH, compile_term_pattern, find_unfinished_term
from ngram_ls.text.tokens import Tokens

ContextFactory = Callable[[Tokens, int, str | None, SuggestOptions], PredictionContext]

_NAME_PROBABILITY = 2e-6
"""The prior of a note's name in running text: that of an entry in the word list."""
_MAX_NAME_COUNT = 10
"""The length of a completion list."""
_MIN_LISTED_PROBABILITY = 0.01
"""Among words. Inside a term, every match is listed."""
_OMITTED_DELIMITER_PROBABILITY = 0.2
"""A writer who intends a term usually starts with its backslash or backtick, not with its letters."""
_NEW_TERM_PROBABILITY = 0.1
"""That of a term that has never been seen, before any letter is typed."""
_NEW_TERM_DECAY = 0.25
"""That probability falls by this factor with each letter of its prefix."""
_GHOST_THRESHOLDS = {"off": math.inf, "shy": 0.85, "normal": 0.7, "bold": 0.5}
"""A little above those for words, since a wrong term is longer to undo."""
_COMPARED_LENGTH = 50_000
"""In characters: more than the tokens that a `TermModel` reads."""
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")


@dataclass(frozen=True)
class TypedTerm:
    """A term with the cursor inside it or at its end."""

    options: SuggestOptions
    start: int
    prefix: str
    suffix: str
    """The rest of the term after the cursor, with any closing delimiter."""
    probabilities: Mapping[str, float]
    """Of the known terms that match `prefix`."""
    shared_terms: frozenset[str]
    """Those that are not private to one other document."""

    def list_suggestions(self) -> list[Suggestion]:
        current_text = self.prefix + self.suffix
        suggestions = [
            Suggestion(term, self.start, self.start + len(current_text), probability, not term.startswith(self.prefix))
            for term, probability in self.probabilities.items()
            if term not in (self.prefix, current_text)
        ]
        return sorted(suggestions, key=lambda suggestion: -suggestion.probability)[: self.options.limit]

    def build_ghost_text(self, selected: str | None) -> str:
        """Return the rest of the term, or "". Unless `selected` is None, only that term is completed."""
        if self.suffix or not any(map(str.isalpha, self.prefix)):
            return ""
        for term, probability in self.probabilities.items():
            is_extension = term.startswith(self.prefix) and len(term) > len(self.prefix) + 1
            is_likely = probability >= _GHOST_THRESHOLDS[self.options.ghost_text]
            if is_extension and is_likely and term in self.shared_terms and selected in (None, term):
                return term[len(self.prefix) :]
        return ""

    def get_end_probability(self) -> float:
        """Return the probability that no known term extends `prefix`."""
        other_probabilities = (probability for term, probability in self.probabilities.items() if term != self.prefix)
        return 1 - sum(other_probabilities)


class MarkupCompleter:
    def __init__(self, model: AdaptedModel) -> None:
        self._model = model
        self._indices: dict[str, TermIndex] = {}
        self._term_models = WeakKeyDictionary[CompletionState, tuple[object, TermModel]]()

    def merge_suggestions(
        self, state: CompletionState, document: Document, cursor: Cursor, suggestions: list[Suggestion]
    ) -> list[Suggestion]:
        """Return `suggestions`, which are words, with the terms and names that compete with them at `cursor`."""
        shares = self._get_shares(state, document, cursor)
        if not shares:
            return suggestions
        listed_texts = {cursor.prefix, *(suggestion.text for suggestion in suggestions)}
        additions = [
            Suggestion(text, cursor.start, cursor.end, share, not text.startswith(cursor.prefix))
            for text, share in shares.items()
            if text not in listed_texts
        ]
        word_share = 1 - sum(addition.probability for addition in additions)
        merged = [replace(suggestion, probability=suggestion.probability * word_share) for suggestion in suggestions]
        # The words keep their order, which is not by probability alone.
        for addition in sorted(additions, key=lambda addition: addition.probability):
            ranks = (rank for rank, other in enumerate(merged) if other.probability <= addition.probability)
            merged.insert(next(ranks, len(merged)), addition)
        return merged[: state.context.options.limit]

    def adjust_ghost_text(self, state: CompletionState, document: Document, cursor: Cursor, text: str) -> str:
        """Return the ghost text for a word, `text`, unless a term is too likely for it, or is likely enough itself."""
        shares = self._get_shares(state, document, cursor)
        threshold = _GHOST_THRESHOLDS[state.context.options.ghost_text]
        if cursor.prefix:
            rival_share = sum(share for term, share in shares.items() if not term.startswith(cursor.prefix))
            return text if rival_share < 1 - threshold else ""
        return next((term for term, share in shares.items() if share >= threshold), text)

    def read_term(
        self, document: Document, offset: int, options: SuggestOptions, create_context: ContextFactory
    ) -> TypedTerm | None:
        """Return the term that is being typed at `offset`, or None if there is none or no known term matches it."""
        source = document.source_buffer
        before = source.get_line_prefix(offset, MAX_TERM_LENGTH)
        lengths = find_unfinished_term(before, source.get_slice(offset, offset + MAX_TERM_LENGTH), document.format.name)
        if not lengths:
            return None
        prefix = before[-lengths[0] :]
        suffix = source.get_slice(offset, offset + lengths[1])
        start = offset - len(prefix)
        # The term takes the position of a word, so it must not be in code, maths or a comment.
        document = document.apply_edit(start, offset + len(suffix), "")
        cursor = get_prose_cursor(document, start)
        if not cursor or cursor.prefix:
            return None
        context = create_context(cursor.tokens, cursor.index, document.name, options)
        model = TermModel(self._get_index(document), context, document, cursor)
        weights = _remove_blocked(model.get_probabilities(normalize_word(prefix)), options)
        letter_count = sum(map(str.isalpha, prefix.rpartition("{")[2]))
        shared_terms = frozenset(filter(model.is_shared, weights))
        total = sum(weights.values()) + _NEW_TERM_PROBABILITY * _NEW_TERM_DECAY**letter_count
        probabilities = {
            term: weight / total for term, weight in weights.items() if letter_count or term in shared_terms
        }
        return TypedTerm(options, start, prefix, suffix, probabilities, shared_terms) if probabilities else None

    def _get_shares(self, state: CompletionState, document: Document, cursor: Cursor) -> dict[str, float]:
        """Return the probability of each term and name, given that the next token matches `cursor.prefix`."""
        source = document.source_buffer
        has_markup = source.get_slice(cursor.start, cursor.end) != cursor.prefix + cursor.suffix
        if has_markup or not compile_term_pattern(document.format.name):
            return {}
        prefix = normalize_word(cursor.prefix)
        word_probability = state.first_pass.get_prefix_probability(prefix)
        code_probability = state.first_pass.probabilities.item(self._get_index(document).code_id)
        if prefix:
            code_probability *= _OMITTED_DELIMITER_PROBABILITY
        weights = {}
        if code_probability >= _MIN_LISTED_PROBABILITY * word_probability:  # Or else no term can be listed.
            model = self._get_term_model(state, document, cursor)
            weights = {term: code_probability * share for term, share in model.get_probabilities(prefix).items()}
        if cursor.prefix[:1].isupper():
            weights |= dict.fromkeys(self._find_names(cursor.prefix), _NAME_PROBABILITY)
        if not weights:
            return {}
        total = sum(weights.values()) + word_probability
        min_weight = _MIN_LISTED_PROBABILITY * total
        shares = {text: weight / total for text, weight in weights.items() if weight >= min_weight}
        shares = {text: share for text, share in shares.items() if prefix or model.is_shared(text)}
        return _remove_blocked(shares, state.context.options)

    def _get_term_model(self, state: CompletionState, document: Document, cursor: Cursor) -> TermModel:
        """Return the model for `cursor`, which is reused for as long as only the word there changes."""
        source = document.source_buffer
        # The state does not change with the text of a term, so that text is compared too.
        before = source.get_slice(cursor.start - _COMPARED_LENGTH, cursor.start)
        key = before, source.get_slice(cursor.end, cursor.end + _COMPARED_LENGTH)
        if state not in self._term_models or self._term_models[state][0] != key:
            self._term_models[state] = key, TermModel(self._get_index(document), state.context, document, cursor)
        return self._term_models[state][1]

    def _get_index(self, document: Document) -> TermIndex:
        format_name = document.format.name
        if format_name not in self._indices:
            self._indices[format_name] = TermIndex(self._model, format_name)
        return self._indices[format_name]

    def _find_names(self, prefix: str) -> list[str]:
        start = bisect_left(self._proper_names, prefix)
        return [name for name in self._proper_names[start : start + _MAX_NAME_COUNT] if name.startswith(prefix)]

    @cached_property
    def _proper_names(self) -> list[str]:
        return get_declared_names(self._model.corpus).proper_names


def _remove_blocked(probabilities: dict[str, float], options: SuggestOptions) -> dict[str, float]:
    """Return `probabilities` without the texts that are in `options.blocked_words`, or that contain one of them."""
    blocked_words = set(map(normalize_word, options.blocked_words)) if probabilities else set()
    return {
        text: probability
        for text, probability in probabilities.items()
        if blocked_words.isdisjoint(map(normalize_word, (text, *_WORD.findall(text))))
    }
