"""Completion lists, and the registration of all completion methods."""

from itertools import accumulate
from typing import Any

from lsprotocol.types import CompletionItemKind, CompletionTriggerKind

from ngram_ls.analysis.explanations import format_probability
from ngram_ls.neural.status import get_neural_status
from ngram_ls.prediction import Suggestion
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.features.inline_completion import get_inline_completions, is_completion_enabled
from ngram_ls.server.features.prefetch import schedule_prefetch
from ngram_ls.server.params import Params, PositionParams, UriParams
from ngram_ls.server.positions import Range
from ngram_ls.server.session import Session

_WORD_INTERNAL_PUNCTUATION = ("'", "’", "-")
_ENTER_ACCEPTING_CLIENTS = ("Neovim", "Sublime Text", "Zed")
"""Prefixes of `clientInfo.name`. In these clients, Enter commonly accepts the first item without a selection."""
_FILTER_TEXT_DISPLAYING_CLIENTS = ("Sublime Text",)
_DEDICATED_DELIMITERS = ("\\", "[[", "#", "@")
_MAX_WORD_END_PROBABILITY = 0.02
_MIN_BEST_PROBABILITY = 0.05
_MIN_SHOWN_PROBABILITY = 0.001


class _CompletionContext(Params):
    trigger_kind: int = CompletionTriggerKind.Invoked
    enter_accepts: bool | None = None
    """A protocol extension, which overrides `_ENTER_ACCEPTING_CLIENTS`."""
    has_markup_server: bool = False
    """A protocol extension: another server completes this document's macros, links and tags once they are opened."""


class _CompletionParams(PositionParams):
    context: _CompletionContext | None = None


class _NeuralModelParams(Params):
    text_document: UriParams | None = None


def _get_completions(session: Session, params: _CompletionParams) -> dict[str, Any]:
    buffer = session.get_buffer(params.text_document.uri)
    offset = buffer.get_offset(params.position)
    source = buffer.lines.text
    context = params.context or _CompletionContext()
    client_name = session.client.name
    is_invoked = context.trigger_kind == CompletionTriggerKind.Invoked
    suggestions = []
    # A list that opens automatically outside a word, as after a bullet "-", would capture Enter and Tab.
    if is_completion_enabled(buffer) and (is_invoked or _ends_in_word(source.get_slice(offset - 2, offset))):
        suggestions = buffer.workspace.engine.complete(buffer.get_completion_document(), offset)
        schedule_prefetch(session, buffer)  # Again, or after a slow list it would delay the request for ghost text.
    if context.has_markup_server:
        suggestions = [
            suggestion
            for suggestion in suggestions
            if not source.get_slice(suggestion.start, offset).startswith(_DEDICATED_DELIMITERS)
        ]
    enter_accepts = context.enter_accepts
    if enter_accepts is None:
        enter_accepts = client_name.startswith(_ENTER_ACCEPTING_CLIENTS)
    if enter_accepts and is_completion_enabled(buffer) and _may_end_line(buffer, offset, suggestions):
        return {"isIncomplete": True, "items": [], "isSuppressed": True}
    suggestions = session.offer_history.rerank_suggestions(buffer.uri, offset, suggestions)
    prefixes = {start: source.get_slice(start, offset) for start in {suggestion.start for suggestion in suggestions}}
    ranges = buffer.lines.get_ranges([(suggestion.start, suggestion.end) for suggestion in suggestions])
    items = [
        _build_item(suggestion, rank, range, prefixes[suggestion.start])
        for rank, (suggestion, range) in enumerate(zip(suggestions, ranges, strict=True))
    ]
    _add_percentages(items, [suggestion.probability for suggestion in suggestions])
    if client_name.startswith(_FILTER_TEXT_DISPLAYING_CLIENTS):
        items = [item | {"filterText": item["label"]} for item in items]
    return {"isIncomplete": True, "items": items}


def _may_end_line(buffer: Buffer, offset: int, suggestions: list[Suggestion]) -> bool:
    """Return whether Enter at `offset` could mean a line break, and must not accept one of `suggestions`."""
    previous_character = buffer.lines.text.get_slice(offset - 1, offset)
    if not previous_character.strip():
        return False  # Only an explicit request has suggestions after whitespace.
    # If no suggestion is probable, the word is probably out of vocabulary, and may be complete.
    is_improbable = all(suggestion.probability < _MIN_BEST_PROBABILITY for suggestion in suggestions)
    if suggestions and (is_improbable or not _ends_in_word(previous_character)):
        return True
    document = buffer.get_completion_document()
    return buffer.workspace.engine.get_word_end_probability(document, offset) >= _MAX_WORD_END_PROBABILITY


def _build_item(suggestion: Suggestion, rank: int, range: Range, prefix: str) -> dict[str, Any]:
    word = suggestion.text
    return {
        "label": word,
        "kind": CompletionItemKind.Text,
        "sortText": f"{rank:03}",
        # Clients drop items that do not match `prefix` and promote exact matches. So all match, and none exactly.
        "filterText": prefix + (word if suggestion.is_correction else f"{word[len(prefix) :]}~"),
        "textEdit": {"range": range, "newText": word},
    }


def _add_percentages(items: list[dict[str, Any]], probabilities: list[float]) -> None:
    """Label `items` with `probabilities`, except those that are ranked below a less likely item."""
    for item, probability, lowest_probability in zip(items, probabilities, accumulate(probabilities, min), strict=True):
        if probability == lowest_probability:
            item["detail"] = format_probability(probability) if probability >= _MIN_SHOWN_PROBABILITY else "<0.1%"
            item["labelDetails"] = {"description": item["detail"]}


def _get_neural_model_status(session: Session, params: _NeuralModelParams) -> dict[str, Any]:
    engine = session.get_workspace(params.text_document.uri if params.text_document else None).engine
    status = get_neural_status(session.neural_client, engine.settings.neural)
    return {
        "state": status.state,
        "description": status.description,
        "downloadBytes": status.missing_bytes,
        "usedLastTime": engine.used_neural_scores,
    }


def _ends_in_word(text: str) -> bool:
    last_character = text[-2:-1] if text.endswith(_WORD_INTERNAL_PUNCTUATION) else text[-1:]
    # A combining mark continues an identifier as it does a word.
    return last_character not in ("", "_") and f"a{last_character}".isidentifier()


CAPABILITIES = {
    "completionProvider": {"triggerCharacters": _WORD_INTERNAL_PUNCTUATION},
    "inlineCompletionProvider": True,
}
HANDLERS = {
    "textDocument/completion": _get_completions,
    "textDocument/inlineCompletion": get_inline_completions,
    "ngram/neuralModel": _get_neural_model_status,
}
