"""The code, message, threshold and family of each tag."""

from dataclasses import replace
from functools import lru_cache

from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.sentence_cache import ModelSpec
from ngram_ls.grammar.tags import Action, Tag, changes_number
from ngram_ls.proofreading.checker import ErrorType
from ngram_ls.proofreading.checkers.grammar_messages import MESSAGES
from ngram_ls.proofreading.error_rates import ErrorFamily
from ngram_ls.proofreading.ranking import Priority

_ARTICLES = frozenset(("a", "an", "the"))
_PREPOSITIONS = frozenset(("to", "of", "in", "for", "with", "on", "at", "by", "from", "about", "as", "into", "than"))
_CONJUNCTIONS = frozenset(("and", "but", "or", "so", "yet"))
_THRESHOLDS = {
    ErrorFamily.COMMA: 0.0,
    ErrorFamily.ARTICLE: 0.0,
    ErrorFamily.INFLECTION: 0.7,
    ErrorFamily.MARK: 0.7,
    ErrorFamily.PREPOSITION: 1.0,
    ErrorFamily.WORD: 1.5,
}
"""Above 0 where the training errors are less varied than people's, which makes a tagger overconfident."""
_WORD_MARGIN = 2
"""Edits this near are often two corrections of one error, as in "did not received"."""
_NEEDLESS_CAPITAL = ErrorType(
    "capitalization", "“{text}” needs no capital here.", -1.0, priority=Priority.TAGGED_WORD, family=ErrorFamily.WORD
)
"""Its threshold is below 0, since the training essays have fewer such capitals than people's."""
_MAX_CACHED_TAGS = 1 << 9


@lru_cache(_MAX_CACHED_TAGS)
def describe_tag(tag: Tag, word: str, model: ModelSpec) -> ErrorType:
    """Return the type of the error that `model` corrects by `tag`, on `word` or in the gap before it."""
    if tag.action == Action.LOWER_CASE:
        return replace(_NEEDLESS_CAPITAL, tagger=model)
    family, message = _classify_tag(tag, word)
    is_mark = family in (ErrorFamily.COMMA, ErrorFamily.MARK)
    offset = 0 if family == ErrorFamily.COMMA else model.tagger_traits.threshold_offset
    return ErrorType(
        "punctuation" if is_mark else "grammar",
        message,
        _THRESHOLDS[family] + offset,
        priority=Priority.TAGGED_MARK if is_mark else Priority.TAGGED_WORD,
        margin=0 if is_mark else _WORD_MARGIN,
        changes_number=changes_number(tag, word),
        family=family,
        tagger=model,
    )


def get_tag_family(tag: Tag, word: str) -> ErrorFamily:
    return _classify_tag(tag, word)[0]


def _classify_tag(tag: Tag, word: str) -> tuple[ErrorFamily, str]:
    """Return the family and the message of `tag`."""
    return _describe_mark_tag(tag, word) or _describe_word_tag(tag, word)


def _describe_mark_tag(tag: Tag, word: str) -> tuple[ErrorFamily, str] | None:
    match tag.action, tag.text:
        case Action.INSERT, "," if word in _CONJUNCTIONS:
            return ErrorFamily.COMMA, "A comma goes before “{next}” where it starts a new clause."
        case Action.INSERT, ",":
            return ErrorFamily.COMMA, "A comma is missing after “{text}”."
        case Action.INSERT, "-":
            return ErrorFamily.MARK, "“{text}” takes a hyphen here."
        case Action.INSERT, ":":
            return ErrorFamily.MARK, "A colon is missing after “{text}”."
        case Action.INSERT, "." | ";":
            return ErrorFamily.MARK, "Two sentences run together: end the first after “{text}”."
        case Action.REPLACE, "." | ";" if word == ",":
            return ErrorFamily.MARK, "A comma cannot join two sentences: use a full stop or a semicolon."
        case Action.REPLACE, "?":
            return ErrorFamily.MARK, "A question ends with a question mark."
        case Action.REPLACE, _ if not word[0].isalpha():
            return ErrorFamily.MARK, "The usual mark here is “{fix}”, not “{text}”."
        case Action.DELETE, _ if not word[0].isalpha():
            return ErrorFamily.MARK, "No “{text}” belongs before “{next}”."
    return None


def _describe_word_tag(tag: Tag, word: str) -> tuple[ErrorFamily, str]:
    if tag.edit_type is not None:
        is_word_choice = tag.edit_type in (EditType.CONFUSION, EditType.TYPO, EditType.WORD_FORM)
        return ErrorFamily.WORD if is_word_choice else ErrorFamily.INFLECTION, MESSAGES[tag.edit_type]
    match tag.action:
        case Action.CHANGE_SUFFIX:
            return ErrorFamily.INFLECTION, "The possessive is written “{fix}”."
        case Action.JOIN:
            return ErrorFamily.WORD, MESSAGES[EditType.JOIN]
        case Action.INSERT:
            return _get_function_word_family(tag.text), MESSAGES[EditType.MISSING_WORD]
        case Action.DELETE:
            return _get_function_word_family(word), MESSAGES[EditType.EXTRA_WORD]
    if changes_number(tag, word):
        return ErrorFamily.INFLECTION, MESSAGES[EditType.AGREEMENT]
    return _get_function_word_family(tag.text), MESSAGES[EditType.PREPOSITION]


def _get_function_word_family(word: str) -> ErrorFamily:
    if word in _ARTICLES:
        return ErrorFamily.ARTICLE
    return ErrorFamily.PREPOSITION if word in _PREPOSITIONS else ErrorFamily.WORD
