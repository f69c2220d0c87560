"""Ghost text (inline completion): the rest of the word and of the phrase, if their probability is high enough."""

from typing import NamedTuple

import numpy as np
import regex

from ngram_ls.prediction.completion_state import CompletionCandidate, CompletionState
from ngram_ls.prediction.compounds import find_certain_tail
from ngram_ls.prediction.neural_phrases import predict_neural_phrase
from ngram_ls.prediction.phrases import PHRASE_SEPARATORS, PhraseToken, predict_phrase
from ngram_ls.prediction.privacy import is_private_rare_word
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Cursor, Document


class _Thresholds(NamedTuple):
    word_by_level: dict[str, float]
    phrase_ratio: float
    """Of a phrase's joint threshold to its first word's. It is below 1, since a phrase saves more keystrokes."""
    ngram_token: float
    """For each token of a phrase. One wrong token makes the whole phrase wrong, however likely the earlier ones are."""


_NGRAM_THRESHOLDS = _Thresholds({"shy": 0.8, "normal": 0.645, "bold": 0.45}, 2 / 3, 0.45)
_NEURAL_THRESHOLDS = _Thresholds({"shy": 0.85, "normal": 0.715, "bold": 0.5}, 0.6, 0.6)
"""Higher, because far more words have a phrase, and each phrase is a further chance to be wrong."""
_NEURAL_TOKEN_THRESHOLD = 0.75
_FIRST_OFFER_TOKEN_THRESHOLD = 0.4
"""For the second word of a neural phrase, until the writer types past the offer."""
_MAX_LINE_LENGTH = 200
_ONLY_PUNCTUATION_TO_LINE_END = regex.compile(r"""[\s\p{Pe}\p{Pf}.,;:!?…"'*_|]*?(?:[\r\n]|\Z)""")
_WORD_TERMINATOR = regex.compile(r"""[\s\p{Pe}\p{Pf}.,;:!?…"'*_|—–]|\Z""")


def is_ghost_text_allowed(document: Document, cursor: Cursor) -> bool:
    """Return whether `cursor` is at the end of a word, or after a word and a space at the end of a line."""
    offset = cursor.offset
    if cursor.suffix or not _WORD_TERMINATOR.match(document.source_buffer.get_slice(offset, offset + 1)):
        return False
    if cursor.prefix:
        return True
    line = document.source_buffer.get_line_prefix(offset, _MAX_LINE_LENGTH)
    # The mask has no letters for a list marker or a command.
    has_word = any(map(str.isalpha, document.mask_buffer.get_slice(offset - len(line), offset)))
    return has_word and line[-1].isspace() and _is_line_end(document, offset)


def build_ghost_text(state: CompletionState, document: Document, cursor: Cursor, selected: str | None) -> str:
    """Return the text to insert at `cursor`, or "". Unless `selected` is None, only that word is completed."""
    thresholds = _NEURAL_THRESHOLDS if state.neural_rescorer else _NGRAM_THRESHOLDS
    level = state.context.options.ghost_text
    own_word_threshold = _NGRAM_THRESHOLDS.word_by_level[level]
    candidates = [
        candidate
        for candidate in state.iterate_candidates(document, cursor, own_word_threshold)
        if selected is None or selected.partition("-")[0] == candidate.text
    ]
    best = max(candidates, key=lambda candidate: candidate.probability, default=None)
    if not best or not best.text.startswith(cursor.prefix):
        return ""
    if state.neural_rescorer and state.is_invented_name(best.word_id, best.text, state.context.is_sentence_start):
        return ""
    min_probability = own_word_threshold if best.word_id in state.own_word_ids else thresholds.word_by_level[level]
    if best.probability >= min_probability:
        best = best._replace(probability=state.get_shared_probability(best, cursor.prefix))
    if best.probability < min_probability:
        return ""
    prefix_length = len(cursor.prefix)
    first_prefix_length = min(prefix_length, state.first_ghost_prefix_lengths.get(best.word_id, prefix_length))
    phrase = find_certain_tail(state, best.word_id)
    if _is_line_end(document, cursor.offset):
        min_joint_probability = min_probability * thresholds.phrase_ratio
        is_first_offer = prefix_length == first_prefix_length
        phrases = _build_phrases(state, best, min_joint_probability, thresholds.ngram_token, is_first_offer)
        phrase = max(phrase, *phrases, key=len)  # So the neural model never displaces the writer's own phrase.
    text = best.text + state.truecaser.restore_apostrophes(phrase, document, cursor)
    # Accepting one letter saves no keystroke.
    if len(text) <= prefix_length + 1 or not text.startswith(selected or ""):
        return ""
    state.first_ghost_prefix_lengths[best.word_id] = first_prefix_length
    return text[prefix_length:]


def _is_line_end(document: Document, offset: int) -> bool:
    return bool(
        _ONLY_PUNCTUATION_TO_LINE_END.match(document.source_buffer.get_slice(offset, offset + _MAX_LINE_LENGTH))
    )


def _build_phrases(
    state: CompletionState,
    candidate: CompletionCandidate,
    min_probability: float,
    ngram_token_threshold: float,
    is_first_offer: bool,
) -> tuple[str, str]:
    """Return the neural model's phrase and the n-gram model's."""
    ngram_tokens = predict_phrase(state.context, candidate.word_id)
    neural_tokens = _predict_neural_tokens(state, candidate, ngram_tokens)
    second_word_threshold = _FIRST_OFFER_TOKEN_THRESHOLD if is_first_offer else _NEURAL_TOKEN_THRESHOLD
    return (
        _build_phrase(
            state, candidate, neural_tokens, min_probability, (second_word_threshold, _NEURAL_TOKEN_THRESHOLD)
        ),
        _build_phrase(state, candidate, ngram_tokens, min_probability, (ngram_token_threshold, ngram_token_threshold)),
    )


def _predict_neural_tokens(
    state: CompletionState, candidate: CompletionCandidate, ngram_tokens: list[PhraseToken]
) -> list[PhraseToken]:
    """Return the neural model's phrase, up to its first invented name, private word or word of another dialect."""
    context = state.context
    rescorer = state.neural_rescorer
    # A wrong phrase after one of the writer's own words would spoil an offer that the n-gram model alone gets right.
    if candidate.word_id in state.own_word_ids:
        return []
    if not rescorer or not (tokens := predict_neural_phrase(rescorer, context, candidate.text, ngram_tokens)):
        return []
    ids = np.array([token.word_id for token in tokens], np.intp)
    mismatches = context.base_statistics.dialects.find_dialect_mismatches(ids, context.dialect).tolist()
    for index, token in enumerate(tokens):
        is_invented_name = state.is_invented_name(token.word_id, token.form, False)
        if index in mismatches or is_invented_name or is_private_rare_word(context, token.word_id):
            return tokens[:index]
    return tokens


def _build_phrase(
    state: CompletionState,
    candidate: CompletionCandidate,
    tokens: list[PhraseToken],
    min_probability: float,
    token_thresholds: tuple[float, float],
) -> str:
    """Return the longest start of `tokens` whose joint probability with `candidate` is at least `min_probability`.

    `token_thresholds` are for the first added word, and for each later token.
    """
    document = state.context.document
    phrase = ""
    separator = " "
    joint_probability = candidate.probability
    for token in tokens:
        probability = token.compute_probability()
        joint_probability *= probability
        min_token_probability = token_thresholds[bool(phrase)]
        is_next_token = token.word_id == document.ids[document.cursor_index + 1]
        if joint_probability < min_probability or probability < min_token_probability or is_next_token:
            break
        if token.form in PHRASE_SEPARATORS and separator == " ":
            separator = PHRASE_SEPARATORS[token.form]
        elif token.form not in PHRASE_SEPARATORS and state.filter.is_word_allowed(
            token.word_id, normalize_word(token.form)
        ):
            phrase = phrase + separator + token.form.replace("’", "'")
            separator = " "
        else:
            break
    return phrase.upper() if state.truecaser.is_all_caps else phrase
