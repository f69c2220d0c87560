"""Detects errors of punctuation mechanics: spacing, doubled and unpaired marks, questions, speech tags, ordinals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import CheckedDocument, Checker, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.punctuation import ambiguous_pairs, pairs, sentences, spacing
from ngram_ls.proofreading.punctuation.excerpt import Excerpt, Violation
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.declarations import LATEX_FORMATS
from ngram_ls.text.symbol_table import BOUNDARY, TokenType
from ngram_ls.text.tokens import Tokens

MECHANICS = ErrorType("punctuation", "", priority=Priority.PUNCTUATION)
_RULES = (
    spacing.find_missing_spaces,
    spacing.find_extra_spaces,
    spacing.find_doubled_marks,
    spacing.find_wrong_ordinals,
    pairs.find_unpaired_parentheses,
    pairs.find_unclosed_quotations,
    pairs.find_straight_latex_quotes,
    ambiguous_pairs.find_unclosed_brackets,
    ambiguous_pairs.find_unclosed_single_quotations,
    sentences.find_unmarked_questions,
    sentences.find_speech_tag_errors,
)
_LOG_ODDS = 8.0
"""Above the threshold at every sensitivity."""
_COMMON_LOG_FREQUENCY = -14.0
"""Rarer strings of the base vocabulary are often identifiers."""
_MAX_CACHED_WORDS = 1 << 12
"""Only words beside a questionable mark are looked up, so a small cache suffices."""


@dataclass
class _PassageState:
    """A passage keeps its identity when only its spacing changes, so its detections are cached by its text."""

    is_base_language: Bools
    excerpt: Excerpt | None = None
    passage_offset: int = 0
    """Where the passage starts in `excerpt`."""
    detections: list[Detection] = field(default_factory=list)


class PunctuationChecker(Checker[_PassageState]):
    error_types = (MECHANICS,)

    def __init__(self, base: BaseModel) -> None:
        @lru_cache(_MAX_CACHED_WORDS)
        def is_common_word(form: str) -> bool:
            word = normalize_word(form)
            is_in_dictionary = base.dictionary.contains_words([word])[0] and (len(word) > 1 or word in "ai")
            return bool(is_in_dictionary and base.dictionary.get_log_frequency(word) > _COMMON_LOG_FREQUENCY)

        self._is_common_word = is_common_word

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[_PassageState]:
        return list(map(_PassageState, features.split_by_passage(languages.is_base_language)))

    def detect_errors(self, results: Sequence[_PassageState], document: CheckedDocument) -> list[list[Detection]]:
        source_document = document.source_document
        if source_document.format.is_source_code:  # Comments mix prose with code that has no markup.
            return [[] for _ in results]
        source = source_document.source
        mask = source_document.mask
        is_latex = source_document.format.name in LATEX_FORMATS and "\\MakeOuterQuote" not in source
        first_index = 0
        for state in results:
            tokens = document.tokens[first_index : first_index + len(state.is_base_language)]
            first_index += len(tokens) - 1
            start = max(0, tokens.starts.item(0) - pairs.MAX_PAIR_DISTANCE)
            end = tokens.ends.item(-1) + pairs.MAX_PAIR_DISTANCE
            excerpt = Excerpt(source[start:end], mask[start:end], is_latex, self._is_common_word)
            if (excerpt, tokens.starts.item(0) - start) != (state.excerpt, state.passage_offset):
                state.excerpt = excerpt
                state.passage_offset = tokens.starts.item(0) - start
                state.detections = list(_find_detections(excerpt, start, tokens, state.is_base_language))
        return [state.detections for state in results]


def _find_detections(excerpt: Excerpt, offset: int, tokens: Tokens, is_base_language: Bools) -> Iterator[Detection]:
    """Yield the violations in `excerpt`, which starts at `offset`, that are in the prose of the passage of `tokens`."""
    if not is_base_language.any():
        return
    for violation in (violation for rule in _RULES for violation in rule(excerpt)):
        mark_index = _find_token(tokens, offset + violation.mark_offset)
        is_in_passage = mark_index > 0 and offset + violation.mark_offset < tokens.ends[mark_index]
        if is_in_passage and is_base_language[mark_index] and tokens.types[mark_index] != TokenType.CODE:
            yield _build_detection(violation, offset, tokens, mark_index)


def _build_detection(violation: Violation, offset: int, tokens: Tokens, mark_index: int) -> Detection:
    first_index = _find_token(tokens, offset + violation.start) or mark_index
    last_index = _find_token(tokens, offset + violation.end - 1)
    shift = offset - tokens.starts.item(first_index)
    edits = tuple(
        TokenEdit(first_index, 0, (), relative_fix=replace(fix, start=fix.start + shift, end=fix.end + shift))
        for fix in violation.fixes
    )
    error_type = replace(MECHANICS, message=violation.message, margin=violation.margin)
    return Detection(error_type, _LOG_ODDS, edits, first_index, last_index - first_index + 1)


def _find_token(tokens: Tokens, offset: int) -> int:
    """Return the index of the last token, other than a boundary, that starts at or before `offset`, or else 0."""
    index = max(0, tokens.find_first_token(offset + 1) - 1)
    return index - 1 if index and tokens.forms[index] == BOUNDARY else index
