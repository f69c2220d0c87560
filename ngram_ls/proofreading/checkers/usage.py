"""Detects the errors that the English usage rules describe: "an advice", "depends of", "sneak peak"."""

from functools import cache

from ngram_ls.languages.english.usage_rules import UsageRule, expand_replacement, load_usage_rules
from ngram_ls.languages.token_patterns import TokenPattern
from ngram_ls.proofreading.checker import Detection, ErrorType, PassageChecker, TokenEdit, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.findings import Code
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import IDIOM, Priority
from ngram_ls.proofreading.token_features import TokenFeatures

_CODES: tuple[Code, ...] = ("grammar", "punctuation", "repeated-word", "wrong-word")
_LOG_ODDS = 5.0
"""Above the threshold at every sensitivity."""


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
    if not pattern.replacements:
        return Detection(IDIOM, 0.0, (), index, count)
    wrong_words = [get_word(index + offset) for offset in range(count)]
    is_in_compound = not {"-", "/"}.isdisjoint((get_word(index - 1), get_word(index + count)))
    if is_in_compound and "-" not in pattern.elements:
        return None
    has_capitals = features.is_capitalized_mid_sentence[index : index + count].any()
    if has_capitals and features.is_probable_proper_noun[index : index + count].any() and "i" not in wrong_words:
        return None
    replacements = [expand_replacement(replacement, wrong_words) for replacement in pattern.replacements]
    edits = tuple(TokenEdit(index, count, words) for words in replacements if words not in (None, tuple(wrong_words)))
    if not edits:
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


def _is_in_workspace(features: TokenFeatures, index: int, count: int) -> bool:
    """Return whether the held-out workspace has each bigram of the `count` tokens at `index`: for one, the next."""
    matched_orders = features.scores.workspace.matched_order[index : index + max(1, count - 1)]
    return bool((matched_orders > 1).all())
