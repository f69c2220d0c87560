"""The entry point of prediction, and the owner of its caches."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from rapidfuzz.distance import Postfix, Prefix

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.neural.context_text import extract_context
from ngram_ls.prediction.completion_state import CompletionState
from ngram_ls.prediction.compounds import add_compounds
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.continuations import ContinuationSearch, ExtensionScorer
from ngram_ls.prediction.corpus_statistics import CorpusStatistics, HeldOutCorpus
from ngram_ls.prediction.cursor import get_prose_cursor
from ngram_ls.prediction.dictionary_words import merge_dictionary_words
from ngram_ls.prediction.ghost_text import build_ghost_text, is_ghost_text_allowed
from ngram_ls.prediction.markup_completion import MarkupCompleter
from ngram_ls.prediction.mlp_rescorer import MlpRescorer
from ngram_ls.prediction.nbest import RescorerFactory
from ngram_ls.prediction.options import Suggestion, SuggestOptions
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.text_buffer import TextBuffer
from ngram_ls.text.tokens import Tokens

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import WordScores

NeuralScorer = Callable[[str, str, Mapping[str, float] | None], "WordScores | None"]
"""As `NeuralClient.score_word`."""
RESCORER_FACTORIES: Sequence[RescorerFactory] = (MlpRescorer,)
"""The registry of rescorers, in the order in which they are applied."""
_MAX_HELD_OUT_CORPORA = 4
_MIN_WORD_END_PROBABILITY = 0.01
"""From this probability that a word is complete, the next word's state is prefetched."""
_PUNCTUATION_BEFORE_SPACE = tuple(".,;:!?)”")


class Predictor:
    """Predicts words with one `AdaptedModel` snapshot. Not thread-safe."""

    def __init__(self, model: AdaptedModel, rescorer_factories: Sequence[RescorerFactory] = RESCORER_FACTORIES) -> None:
        self.model = model
        self._rescorer_factories = rescorer_factories
        self.neural_scorer: NeuralScorer | None = None
        self.waits_for_scores = True
        """Whether `neural_scorer` blocks. If not, a list leaves the passes for its own prefix to `prefetch_states`."""
        self._held_out_corpora: dict[range, HeldOutCorpus] = {}
        self._markup = MarkupCompleter(model)
        self._state: CompletionState | None = None
        self._next_state: CompletionState | None = None
        """For the word after the one of `_state`, if that is complete."""

    @property
    def used_neural_scores(self) -> bool:
        return bool(self._state and self._state.neural_rescorer)

    def complete(self, document: Document, offset: int, options: SuggestOptions) -> list[Suggestion]:
        """Return up to `options.limit` suggestions for the word at `offset`, best first, or none outside prose."""
        if term := self._markup.read_term(document, offset, options, self.create_context):
            return term.list_suggestions()
        cursor = get_prose_cursor(document, offset) if options.limit > 0 else None
        if not cursor:
            return []
        state = self.get_state(document, cursor, options, starts_passes=self.waits_for_scores)
        return self._markup.merge_suggestions(state, document, cursor, self._list_words(state, document, cursor))

    def get_ghost_text(
        self, document: Document, offset: int, options: SuggestOptions, selected: str | None = None
    ) -> str:
        """Return the text to insert at `offset`, or "". It extends `selected`, the item selected in an open list."""
        if term := self._markup.read_term(document, offset, options, self.create_context):
            return term.build_ghost_text(selected)
        cursor = None if options.ghost_text == "off" else get_prose_cursor(document, offset)
        if not cursor or not is_ghost_text_allowed(document, cursor):
            return ""
        state = self.get_state(document, cursor, options)
        text = document.escape_text(build_ghost_text(state, document, cursor, selected), offset) or ""
        return text if selected else self._markup.adjust_ghost_text(state, document, cursor, text)

    def create_continuation_search(
        self, document: Document, offset: int, options: SuggestOptions, score_extensions: ExtensionScorer | None = None
    ) -> ContinuationSearch:
        create_state = partial(self._create_state, options=options)
        return ContinuationSearch(document, offset, create_state, score_extensions)

    def get_word_end_probability(self, document: Document, offset: int, options: SuggestOptions) -> float:
        """Return the probability that the word before `offset` is complete, or 0 outside prose."""
        if term := self._markup.read_term(document, offset, options, self.create_context):
            return term.get_end_probability()
        cursor = get_prose_cursor(document, offset)
        if not cursor:
            return 0.0
        state = self.get_state(document, cursor, options, starts_passes=self.waits_for_scores)
        return state.get_word_end_probability(cursor.prefix)

    def prefetch_states(self, document: Document, offset: int, options: SuggestOptions) -> None:
        """Do the work for the word at `offset`, and for the next word if a space is likely to be typed there."""
        follows_punctuation = _follows_punctuation(document, offset)
        if not follows_punctuation:
            if not (cursor := get_prose_cursor(document, offset)):
                return
            state = self.get_state(document, cursor, options)
            if state.get_word_end_probability(cursor.prefix) < _MIN_WORD_END_PROBABILITY:
                return
        document = document.apply_edit(offset, offset, " ")
        if not (cursor := get_prose_cursor(document, offset + 1)):
            return
        if follows_punctuation:
            state = self.get_state(document, cursor, options)
        else:  # The neural model's passes for the current word must go on.
            self._next_state = None
            state = self._next_state = self._create_state(document, cursor, options)
        self._markup.merge_suggestions(state, document, cursor, self._list_words(state, document, cursor))

    def prefetch_letters(self, document: Document, offset: int, options: SuggestOptions) -> None:
        """Do the work for the letters that are likely at `offset`. It is lost if more neural scores arrive."""
        if not _follows_punctuation(document, offset) and (cursor := get_prose_cursor(document, offset)):
            self.get_state(document, cursor, options, starts_passes=False).prefetch_rankings(cursor.prefix)

    def warm_up(self) -> None:
        """Run the lazy initialization that would otherwise delay the first keystroke."""
        document = Document.parse("We saw Zorvane and Zor", PLAIN)
        scorer = self.neural_scorer
        self.neural_scorer = None
        self.complete(document, len(document.source), SuggestOptions())
        self.neural_scorer = scorer

    def create_context(
        self, tokens: Tokens, token_index: int, document_name: str | None, options: SuggestOptions
    ) -> PredictionContext:
        """Return the context for predicting `tokens[token_index]`, with the saved text around it held out."""
        sentences = self._statistics.find_held_out_sentences(document_name, token_index)
        if sentences not in self._held_out_corpora:
            if len(self._held_out_corpora) >= _MAX_HELD_OUT_CORPORA:
                self._held_out_corpora.clear()
            self._held_out_corpora[sentences] = HeldOutCorpus(self._statistics, sentences)
        return PredictionContext(self._held_out_corpora[sentences], tokens, token_index, document_name, options)

    def _list_words(self, state: CompletionState, document: Document, cursor: Cursor) -> list[Suggestion]:
        source = document.source_buffer
        current_word = cursor.prefix + cursor.suffix
        has_markup = source.get_slice(cursor.start, cursor.end) != current_word
        candidates = state.iterate_candidates(document, cursor)
        if cursor.prefix or state.context.follows_hyphen:
            candidates = add_compounds(state, candidates)
        suggestions: dict[str, Suggestion] = {}
        for candidate in merge_dictionary_words(state, document, cursor, candidates):
            if candidate.text in (cursor.prefix, current_word):
                continue
            edit = (
                _trim_edit(candidate.text, source, cursor) if has_markup else (candidate.text, cursor.start, cursor.end)
            )
            if not edit:
                continue
            replacement, start, end = edit
            if text := document.escape_text(replacement, start):
                suggestions.setdefault(
                    text, Suggestion(text, start, end, candidate.probability, candidate.is_correction)
                )
            if len(suggestions) == state.context.options.limit:
                break
        return list(suggestions.values())

    @cached_property
    def _statistics(self) -> CorpusStatistics:
        return CorpusStatistics(self.model)

    def _create_state(self, document: Document, cursor: Cursor, options: SuggestOptions) -> CompletionState:
        context = self.create_context(cursor.tokens, cursor.index, document.name, options)
        return CompletionState(context, self._rescorer_factories)

    def get_state(
        self, document: Document, cursor: Cursor, options: SuggestOptions, starts_passes: bool = True
    ) -> CompletionState:
        """Return the state for the word at `cursor`, with the neural scores that are available now.

        Without `starts_passes`, the neural model reads a new context, but not the likely words with `cursor.prefix`.
        """
        arguments = cursor.tokens, cursor.index, document.name, options
        if not (self._state and self._state.context.is_valid_for(*arguments)):
            self._state, self._next_state = self._next_state, None
            if not (self._state and self._state.context.is_valid_for(*arguments)):
                self._state = None  # So that the new state reuses the memory of its vocabulary-sized arrays.
                self._state = self._create_state(document, cursor, options)
        state = self._state
        if not self.neural_scorer or state.context.is_other_language:  # The neural model knows only English.
            state.set_neural_scores(None, "")
            return state
        context = extract_context(cursor.mask_buffer, cursor.start)
        separator = " " if context.endswith(" ") else ""
        prefix = cursor.prefix.replace("’", "'")
        state.set_neural_scores(self.neural_scorer(context, prefix, None), separator)
        if starts_passes:
            likely_forms = state.get_likely_forms(cursor.prefix)
            state.set_neural_scores(self.neural_scorer(context, prefix, likely_forms), separator)
        return state


def _follows_punctuation(document: Document, offset: int) -> bool:
    return document.mask_buffer.get_slice(offset - 1, offset).endswith(_PUNCTUATION_BEFORE_SPACE)


def _trim_edit(text: str, source: TextBuffer, cursor: Cursor) -> tuple[str, int, int] | None:
    """Return the replacement, start and end that make `text` of a word with markup, such as `**Lig**ht`.

    Only the run of letters at `cursor` is replaced. The result is None if `text` does not match the other letters.
    """
    left_length = Postfix.similarity(source.get_slice(cursor.start, cursor.offset), cursor.prefix)
    right_length = Prefix.similarity(source.get_slice(cursor.offset, cursor.end), cursor.suffix)
    head = cursor.prefix[: len(cursor.prefix) - left_length]
    tail = cursor.suffix[right_length:]
    word = normalize_word(text)
    if len(head + tail) >= len(text) or not (
        word.startswith(normalize_word(head)) and word.endswith(normalize_word(tail))
    ):
        return None
    return text[len(head) : len(text) - len(tail)], cursor.offset - left_length, cursor.offset + right_length
