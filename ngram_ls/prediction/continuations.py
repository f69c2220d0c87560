"""Continuations on request: greedy decoding to the end of the clause, a word at a time, with the list's filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.neural.client import PendingResult
from ngram_ls.neural.context_text import extract_context
from ngram_ls.prediction.completion_state import CompletionCandidate, CompletionState
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.cursor import get_prose_cursor
from ngram_ls.prediction.privacy import find_length_limit
from ngram_ls.prediction.token_sequence import MAX_MATCH_LENGTH
from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.symbol_table import LetterCase, TokenType

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import WordScores

StateFactory = Callable[[Document, Cursor], CompletionState]
ExtensionScorer = Callable[[str, list[str]], PendingResult]
"""As `NeuralClient.score_extensions`."""

MAX_CONTINUATIONS = 3
_MAX_WORD_COUNT = 24
_MAX_INSERTED_WORD_COUNT = 6
"""Before the rest of a sentence, which the models hardly see."""
_MIN_BRANCH_RATIO = 0.1
"""An alternative starts with a word that has this fraction of the best word's probability."""
_CLAUSE_MARKS = ".,;:?!"
_MIN_CLAUSE_LENGTH = 3
"""In words. An earlier comma does not end a continuation."""
_MIN_MARK_PROBABILITY = 0.12
"""Below it, the clause is probably incomplete, however unlikely each single word is."""
_NEUTRAL_LENGTH = 4
"""A mark's probability is weighted by the word count over this, or greedy decoding would stop too soon or never."""
_NEURAL_WEIGHT = 0.8
_MAX_FUNCTION_WORD_LENGTH = 4
_OPENING_CHARACTERS = tuple("([{“‘«-/—–")


@dataclass(frozen=True)
class _Hypothesis:
    text: str
    """To insert at the cursor."""
    word_count: int = 0
    """Of the words that `text` adds or completes."""
    is_at_start: bool = False
    """Whether the next word is the one at the cursor, which may be partly typed."""
    is_finished: bool = False


class ContinuationSearch:
    """Alternate `begin_step` and `finish_step` until `is_finished`. Each step only appends to the continuations."""

    def __init__(
        self, document: Document, offset: int, create_state: StateFactory, score_extensions: ExtensionScorer | None
    ) -> None:
        self._offset = offset
        self._create_state = create_state
        self._score_extensions = score_extensions
        previous_text = document.source_buffer.get_slice(max(0, offset - 2), offset)
        self._leading_space = " " if _needs_space(previous_text) else ""
        self._trailing_space = " " if document.source_buffer.get_slice(offset, offset + 1).isalnum() else ""
        is_inside_word = self._trailing_space and previous_text[-1:].isalnum()
        self._document = document.apply_edit(offset, offset, self._trailing_space)
        self._hypotheses = [_Hypothesis(self._leading_space, is_at_start=True)]
        self._positions: dict[int, tuple[Document, Cursor, CompletionState]] = {}
        """For the next word of each unfinished hypothesis, by its index."""
        cursor = None if is_inside_word else self._find_position(self._hypotheses[0])[1]
        if not cursor:
            self._hypotheses.clear()
        self._context = extract_context(cursor.mask_buffer, cursor.start) if cursor else ""
        self._prefix = cursor.prefix if cursor else ""

    @property
    def is_finished(self) -> bool:
        return all(hypothesis.is_finished for hypothesis in self._hypotheses)

    def get_texts(self) -> list[str]:
        """Return the continuations so far, likeliest first, as prose that is not yet escaped."""
        texts = (hypothesis.text + self._trailing_space for hypothesis in self._hypotheses if hypothesis.word_count)
        return list(dict.fromkeys(texts))

    def begin_step(self, uses_neural_model: bool = True) -> PendingResult | None:
        """Return the future of the neural scores for `finish_step`, if there will be any."""
        indices = [index for index, hypothesis in enumerate(self._hypotheses) if not hypothesis.is_finished]
        future = None
        if self._score_extensions and uses_neural_model:
            texts = [self._get_neural_text(self._hypotheses[index]) for index in indices]
            future = self._score_extensions(self._context.removesuffix(" "), texts)
        self._positions.clear()
        for index in indices:  # This overlaps with the neural model's pass.
            document, cursor = self._find_position(self._hypotheses[index])
            if cursor:
                self._positions[index] = document, cursor, self._create_state(document, cursor)
            else:
                self._hypotheses[index] = replace(self._hypotheses[index], is_finished=True)
        if any(state.context.is_other_language for _, _, state in self._positions.values()):
            self._score_extensions = None
        return future if self._score_extensions and len(self._positions) == len(indices) else None

    def finish_step(self, scores: "Sequence[WordScores] | None") -> None:
        """Add a word or a mark to each unfinished continuation. Without `scores`, the n-gram model decides alone."""
        for row, (index, (document, cursor, state)) in enumerate(self._positions.items()):
            hypothesis = self._hypotheses[index]
            separator = self._get_first_separator() if hypothesis.is_at_start else " "
            state.set_neural_scores(scores[row] if scores else None, separator)
            best, *alternatives = _extend_hypothesis(hypothesis, state, document, cursor)
            self._hypotheses[index] = best
            self._hypotheses += alternatives[: MAX_CONTINUATIONS - len(self._hypotheses)]

    def _find_position(self, hypothesis: _Hypothesis) -> tuple[Document, Cursor | None]:
        text = hypothesis.text if hypothesis.is_at_start else f"{hypothesis.text} "
        document = self._document.apply_edit(self._offset, self._offset, text)
        return document, get_prose_cursor(document, self._offset + len(text))

    def _get_first_separator(self) -> str:
        return " " if self._context.endswith(" ") else ""

    def _get_neural_text(self, hypothesis: _Hypothesis) -> str:
        text = self._get_first_separator() + self._prefix + hypothesis.text.removeprefix(self._leading_space)
        return "" if hypothesis.is_at_start else text.replace("’", "'")


def _needs_space(previous_text: str) -> bool:
    """Return whether a new word needs a space after the two characters `previous_text`."""
    last_character = previous_text[-1:]
    if last_character in ("'", "’"):  # After a letter, it is probably an apostrophe.
        return last_character == "’" and not previous_text[0].isalpha()
    if last_character in ('"', "*", "_"):  # These open after a space, and close otherwise.
        return bool(previous_text[:-1].strip(f" \t\r\n({last_character}"))
    return bool(last_character.strip()) and not last_character.isalpha() and last_character not in _OPENING_CHARACTERS


def _extend_hypothesis(
    hypothesis: _Hypothesis, state: CompletionState, document: Document, cursor: Cursor
) -> list[_Hypothesis]:
    """Return `hypothesis` extended by the best token, and then by the words that are good alternatives."""
    state, candidates = _find_shared_candidates(state, document, cursor)
    if not hypothesis.is_at_start and hypothesis.text[-1:] != ",":
        mark, mark_probability = _find_likeliest_mark(state)
        word_probability = candidates[0].probability * (1 - mark_probability) if candidates else 0
        is_useful = mark_probability >= _MIN_MARK_PROBABILITY and (hypothesis.word_count or mark == ",")
        mark_weight = max(1, hypothesis.word_count) / _NEUTRAL_LENGTH
        if is_useful and mark_weight * mark_probability >= word_probability:
            return [_append_mark(hypothesis, mark, state)]
    if not candidates:  # An unknown word at the cursor is taken as complete.
        return [replace(hypothesis, is_at_start=False, is_finished=not cursor.prefix)]
    min_probability = _MIN_BRANCH_RATIO * candidates[0].probability
    return [
        _append_word(hypothesis, candidate, state, cursor.prefix)
        for candidate in candidates
        if candidate.probability >= min_probability
    ]


def _find_shared_candidates(
    state: CompletionState, document: Document, cursor: Cursor
) -> tuple[CompletionState, list[CompletionCandidate]]:
    """Return a state whose best candidate owes nothing to private n-grams, and its best candidates that do not."""
    context = state.context
    candidates: list[CompletionCandidate] = []
    for candidate in sorted(state.iterate_candidates(document, cursor), key=lambda row: -row.probability):
        is_allowed = candidate.text.startswith(cursor.prefix) and (
            cursor.prefix or not _is_repetition(context, candidate)
        )
        if not is_allowed or state.is_invented_name(candidate.word_id, candidate.text, context.is_sentence_start):
            continue
        length_limit = find_length_limit(context, context.document.history, candidate.word_id)
        if length_limit is None or length_limit >= (context.max_ngram_length or MAX_MATCH_LENGTH):
            candidates.append(candidate)
        elif not candidates:
            return _find_shared_candidates(state.limit_ngram_length(length_limit), document, cursor)
        if len(candidates) == MAX_CONTINUATIONS:
            break
    return state, candidates


def _is_repetition(context: PredictionContext, candidate: CompletionCandidate) -> bool:
    """Return whether `candidate` repeats a bigram or a long word of its sentence, as the cache models tend to."""
    document = context.document
    recent_ids = document.ids[max(0, document.cursor_index - _MAX_WORD_COUNT) : document.cursor_index].tolist()
    reversed_sentence = list(takewhile(lambda word_id: word_id != BOUNDARY, reversed(recent_ids)))
    if len(candidate.text) > _MAX_FUNCTION_WORD_LENGTH:
        return candidate.word_id in reversed_sentence
    return (candidate.word_id, recent_ids[-1]) in pairwise(reversed_sentence)


def _find_likeliest_mark(state: CompletionState) -> tuple[str, float]:
    """Return the likeliest of _CLAUSE_MARKS, and the probability that any of them is next."""
    ids = state.context.vocabulary.base.get_ids(list(_CLAUSE_MARKS))
    probabilities = state.first_pass.probabilities.take(ids)
    if rescorer := state.neural_rescorer:
        neural_probabilities = [_NEURAL_WEIGHT * rescorer.scores.get_mark_probability(mark) for mark in _CLAUSE_MARKS]
        probabilities = (1 - _NEURAL_WEIGHT) * probabilities + neural_probabilities
    return _CLAUSE_MARKS[probabilities.argmax()], float(probabilities.sum())


def _append_mark(hypothesis: _Hypothesis, mark: str, state: CompletionState) -> _Hypothesis:
    """Return `hypothesis` with `mark`, unless the text after the cursor has a mark or continues the sentence."""
    document = state.context.document
    next_index = document.cursor_index + 1
    is_sentence_continued = document.cases[next_index] == LetterCase.LOWER and mark != ","
    if is_sentence_continued or document.types[next_index] == TokenType.PUNCTUATION:
        return replace(hypothesis, is_finished=True)
    is_finished = mark != "," or hypothesis.word_count >= _MIN_CLAUSE_LENGTH
    return replace(hypothesis, text=hypothesis.text + mark, is_finished=is_finished)


def _append_word(
    hypothesis: _Hypothesis, candidate: CompletionCandidate, state: CompletionState, prefix: str
) -> _Hypothesis:
    """Return `hypothesis` with `candidate`, or finished if the text after the cursor starts with that word."""
    document = state.context.document
    if hypothesis.word_count and candidate.word_id == document.ids[document.cursor_index + 1]:
        return replace(hypothesis, is_finished=True)
    added_text = candidate.text[len(prefix) :] if hypothesis.is_at_start else f" {candidate.text}"
    word_count = hypothesis.word_count + bool(added_text)
    is_sentence_continued = document.cases[document.cursor_index + 1] == LetterCase.LOWER
    max_word_count = _MAX_INSERTED_WORD_COUNT if is_sentence_continued else _MAX_WORD_COUNT
    return _Hypothesis(hypothesis.text + added_text, word_count, is_finished=word_count >= max_word_count)
