"""The engine's completions, ghost text and continuations."""

from typing import TYPE_CHECKING

from ngram_ls.engine.documents import validate_offset
from ngram_ls.engine.host import ModelHost
from ngram_ls.neural.client import NeuralClient, PendingResult
from ngram_ls.text.document import Document
from ngram_ls.workspace.configuration import Configuration

if TYPE_CHECKING:
    from ngram_ls.prediction import Predictor, Suggestion, SuggestOptions
    from ngram_ls.prediction.continuations import ContinuationSearch

_TERM_CONTEXT_LENGTH = 200


class Completer:
    def __init__(self, configuration: Configuration, host: ModelHost, neural_client: NeuralClient) -> None:
        self._configuration = configuration
        self._host = host
        self._neural_client = neural_client

    def complete_word(self, document: Document, offset: int | None = None, limit: int = 10) -> list["Suggestion"]:
        """Return up to `limit` completions at `offset` (default: the end of `document`), best first."""
        offset = validate_offset(document, offset)
        options = self._get_suggest_options(limit)
        suggestions = self._get_predictor().complete(document, offset, options)
        if not self._configuration.terms.replacements:
            return suggestions
        return [
            suggestion
            for suggestion in suggestions
            if self._find_term(document, suggestion.start, suggestion.text) is None
        ]

    def warm_up(self) -> None:
        """Run the lazy initialization that would otherwise delay the first completion."""
        if self._configuration.settings.neural and self._configuration.settings.suggest:
            self._neural_client.start_worker()
        self._get_predictor().warm_up()

    def prefetch_completions(self, document: Document, offset: int) -> None:
        """Do the work for the keystrokes that are likely at `offset`, and start the neural model's passes for them."""
        self._get_predictor().prefetch_states(document, offset, self._get_suggest_options())

    def prefetch_letters(self, document: Document, offset: int) -> None:
        """Do the work for the letters that are likely at `offset`, with the neural scores that have arrived."""
        self._get_predictor().prefetch_letters(document, offset, self._get_suggest_options())

    @property
    def used_neural_scores(self) -> bool:
        """Whether the last prediction had the neural model's scores."""
        return self._get_predictor().used_neural_scores

    def get_ghost_text(self, document: Document, offset: int | None = None, selected: str | None = None) -> str:
        """Return the text to insert at `offset`, or "" if no prediction is confident."""
        offset = validate_offset(document, offset)
        options = self._get_suggest_options()
        return self._trim_at_term(
            document, offset, self._get_predictor().get_ghost_text(document, offset, options, selected)
        )

    def get_pending_passes(self) -> PendingResult | None:
        """Return the future of the neural model's passes for the last prediction, if they are running."""
        future = self._neural_client.last_prediction
        return future if future and not future.done() and self._neural_client.get_state() == "running" else None

    def create_continuation_search(self, document: Document, offset: int) -> "ContinuationSearch":
        predictor = self._get_predictor()
        client = self._neural_client
        uses_neural_model = predictor.neural_scorer and client.start_worker() and client.get_state() == "running"
        score_extensions = client.score_extensions if uses_neural_model else None
        return predictor.create_continuation_search(document, offset, self._get_suggest_options(), score_extensions)

    def format_continuations(self, document: Document, offset: int, texts: list[str]) -> list[str]:
        """Return the distinct sources to insert at `offset` for `texts`, each up to its first term to avoid."""
        sources = (self._trim_at_term(document, offset, document.escape_text(text, offset) or "") for text in texts)
        return [source for source in dict.fromkeys(sources) if source.strip()]

    def get_word_end_probability(self, document: Document, offset: int | None = None) -> float:
        """Return the probability that the word before `offset` is complete."""
        return self._get_predictor().get_word_end_probability(
            document, validate_offset(document, offset), self._get_suggest_options()
        )

    def _get_predictor(self) -> "Predictor":
        client = self._neural_client
        predictor = self._host.get_snapshot().predictor
        predictor.neural_scorer = (
            client.score_word if self._configuration.settings.neural and client.is_available() else None
        )
        predictor.waits_for_scores = client.is_blocking
        return predictor

    def _trim_at_term(self, document: Document, offset: int, text: str) -> str:
        term_offset = self._find_term(document, offset, text)
        return text if term_offset is None else text[:term_offset].rstrip(" -")

    def _find_term(self, document: Document, offset: int, text: str) -> int | None:
        """Return the index in `text`, inserted at `offset`, of the first word that completes one of `[terms]`."""
        if not (terms := self._configuration.terms).replacements:
            return None
        return terms.find_first_term(
            document.source_buffer.get_slice(max(0, offset - _TERM_CONTEXT_LENGTH), offset), text
        )

    def _get_suggest_options(self, limit: int = 10) -> "SuggestOptions":
        from ngram_ls.prediction import SuggestOptions

        settings = self._configuration.settings
        lists = self._configuration
        return SuggestOptions(
            settings.english,
            lists.user_words,
            lists.blocked_words,
            settings.ghost_text,
            limit,
            settings.language,
            settings.dictionaries,
        )
