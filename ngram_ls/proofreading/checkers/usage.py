"""Detects the errors that the English usage rules describe: "an advice", "depends of", "sneak peak"."""

from functools import cache

import numpy as np

from ngram_ls.languages.english.usage_rules import UsageRule, expand_replacement, load_usage_rules
from ngram_ls.languages.token_patterns import TokenPattern
from ngram_ls.proofreading.checker import Detection, ErrorType, PassageChecker, TokenEdit, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.findings import Code
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures

_CODES: tuple[Code, ...] = ("grammar", "punctuation", "repeated-word", "wrong-word")
_LOG_ODDS = 5.0
"""Above the threshold at every sensitivity."""
_CONTEXT_LENGTH = 2
"""In tokens on each side of an edit: all that a trigram model reads."""


class UsageChecker(PassageChecker):
    error_types = tuple(ErrorType(code, "") for code in _CODES)
    """One for each code. The messages are those of the rules."""

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[list[Detection]]:
        rules = load_usage_rules()
        detections = []
        for start, index in rules.matcher.find_matches(features.tokens):
            pattern = rules.patterns[index]
            token_index = start + pattern.wrong_positions.start
            if languages.is_base_language[token_index] and (
                detection := _build_detection(features, token_index, pattern, rules.rules[index])
            ):
                detections.append(detection)
        return split_detections(detections, features)


def _build_detection(features: TokenFeatures, index: int, pattern: TokenPattern, rule: UsageRule) -> Detection | None:
    """Return the detection for a match whose wrong tokens start at `index`, unless the context speaks against it."""
    get_word = features.tokens.get_word
    count = len(pattern.wrong_positions)
    wrong_words = [get_word(index + offset) for offset in range(count)]
    is_in_compound = not {"-", "/"}.isdisjoint((get_word(index - 1), get_word(index + count)))
    if is_in_compound and "-" not in pattern.elements:
        return None
    has_capitals = features.is_capitalized_mid_sentence[index : index + count].any()
    if has_capitals and features.is_probable_proper_noun[index : index + count].any() and "i" not in wrong_words:
        return None
    replacements = [expand_replacement(replacement, wrong_words) for replacement in pattern.replacements]
    edits = tuple(TokenEdit(index, count, words) for words in replacements if words not in (None, tuple(wrong_words)))
    if not edits or (rule.min_log_ratio is not None and _score_edit(features, edits[0]) < rule.min_log_ratio):
        return None
    # An insertion is marked on the tokens around it.
    span_start = index if count else index - 1
    span_length = count or 2
    if rule.yields_to_usage and _is_in_workspace(features, span_start, span_length):
        return None
    # Of two rules that overlap, the one with more wrong tokens wins.
    return Detection(_get_error_type(rule), _LOG_ODDS + count, edits, span_start, span_length)


@cache
def _get_error_type(rule: UsageRule) -> ErrorType:
    [code] = (code for code in _CODES if code == rule.code)
    return ErrorType(code, rule.message, priority=Priority.USAGE_RULE, margin=1)


def _score_edit(features: TokenFeatures, edit: TokenEdit) -> float:
    """Return the base model's log-likelihood ratio for `edit`."""
    model = features.base.model
    start = edit.token_index
    end = start + edit.removed_count
    before = features.base_ids.take(range(start - _CONTEXT_LENGTH, start), mode="clip")
    after = features.base_ids.take(range(end, end + _CONTEXT_LENGTH), mode="clip")
    original, edited = (
        np.log(model.score_tokens(np.concatenate((before, ids, after)), _CONTEXT_LENGTH).probability).sum()
        for ids in (features.base_ids[start:end], model.vocabulary.get_ids(edit.words))
    )
    return float(edited - original)


def _is_in_workspace(features: TokenFeatures, index: int, count: int) -> bool:
    """Return whether the held-out workspace has each bigram of the `count` tokens at `index`: for one, the next."""
    matched_orders = features.scores.workspace.matched_order[index : index + max(1, count - 1)]
    return bool((matched_orders > 1).all())
