"""Detects the terms of the `[terms]` setting, and words that are not capitalized as in the word list."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.proofreading.capital_usage import CapitalUsage
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker, detect_replacement, is_common_word
from ngram_ls.proofreading.checkers.variant_counts import VariantCounter
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.fixes import get_visible_text
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.terms import TermTable, normalize_term
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.tokens import tokenize_mask

REPLACED_TERM = ErrorType("terminology", "Use “{fix}” instead of “{text}”.", priority=Priority.TERM)
BANNED_TERM = ErrorType("terminology", "“{text}” is a banned term.", priority=Priority.TERM)
WRONG_CAPITALS = ErrorType(
    "terminology", "“{text}” is written “{fix}” in the word list.", priority=Priority.LISTED_CAPITALS
)
_POSSESSIVE = "'s"


class TerminologyChecker(DocumentChecker):
    error_types = (REPLACED_TERM, BANNED_TERM, WRONG_CAPITALS)

    def __init__(self, counter: VariantCounter) -> None:
        self._counter = counter

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Bools]:
        """Return whether each token may differ in capitals from a listed name, as in "go" or "github-actions"."""
        is_common = is_common_word(features.base.lexicon, features.base_ids) & ~features.is_probable_proper_noun
        return features.split_by_passage(is_common | (features.is_in_compound & features.is_lower_case))

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        if document.options.terms.replacements:
            yield from _find_terms(document)
        if document.options.user_words:
            yield from self._find_wrong_capitals(flags, document)
            yield from _find_wrong_phrase_capitals(flags, document)

    def _find_wrong_capitals(self, is_exempt: Bools, document: CheckedDocument) -> Iterator[Detection]:
        forms_by_word = _index_capitalized_words(document.options.user_words)
        indices = _find_words(document, list(document.table.word_ids.keys() & forms_by_word.keys()))
        for index in indices[~is_exempt[indices]].tolist():
            stem, ending = _split_possessive(document.tokens.get_form(index))
            form = stem.replace("’", "'")
            listed_forms = forms_by_word[document.tokens.get_word(index)]
            if form.isupper() or form in listed_forms:
                continue
            counts = self._counter.get_counts(document)
            usage = CapitalUsage.from_counts(form, document.model.base, counts.count_forms(normalize_word(form)))
            if usage.is_overruled_by(listed_forms) and not (ending and usage.is_common_word):
                is_certain = usage.is_certainly_overruled_by(listed_forms)
                yield detect_replacement(WRONG_CAPITALS, index, 1, listed_forms[0] + ending, is_certain)


def _find_terms(document: CheckedDocument) -> Iterator[Detection]:
    terms = document.options.terms
    for index, token_count, text in _find_phrases(document, terms):
        stem, ending = _split_possessive(text)
        if (replacement := terms.find_replacement(text)) is None and ending:
            replacement = (replacement := terms.find_replacement(stem)) and replacement + ending
        if replacement == "":
            yield detect_replacement(BANNED_TERM, index, token_count, "")
        elif replacement and not _is_inside_replacement(
            document, document.tokens.starts.item(index), text, replacement
        ):
            is_respelling = _keep_letters(text) == _keep_letters(replacement)
            yield detect_replacement(REPLACED_TERM, index, token_count, replacement, is_respelling)


def _find_phrases(document: CheckedDocument, terms: TermTable) -> Iterator[tuple[int, int, str]]:
    """Yield the token index, token count and text of each sequence with the tokens of one of `terms`.

    All numbers are one token, as are all identifiers, so the caller must compare the text.
    """
    tokens = document.tokens
    word_ids = document.table.word_ids
    patterns = [pattern for pattern in _tokenize_terms(terms) if all(word in word_ids for word in pattern)]
    first_indices = _find_words(document, [pattern[0] for pattern in patterns])
    for pattern in patterns:
        indices = first_indices
        for distance, word in enumerate(pattern):
            indices = indices[tokens.words.take(indices + distance, mode="clip") == word_ids[word]]
        for index in indices.tolist():
            start = tokens.starts.item(index)
            end = tokens.ends.item(index + len(pattern) - 1)
            yield index, len(pattern), get_visible_text(document.source_document, start, end)


def _find_wrong_phrase_capitals(is_exempt: Bools, document: CheckedDocument) -> Iterator[Detection]:
    """Yield the variants of the listed names that are no single word, such as "Node.js", "Wi-Fi" and "OAuth2"."""
    names = _index_capitalized_phrases(document.options.user_words)
    for index, token_count, text in _find_phrases(document, names) if names.replacements else ():
        stem, ending = _split_possessive(normalize_term(text))
        name = names.replacements.get(stem.lower(), stem)
        is_ordinary = stem.islower() and token_count > 1 and is_exempt[index : index + token_count].any()
        if name != stem and not (stem.isupper() or is_ordinary or stem in document.options.user_words):
            is_certain = 0 < sum(map(str.isupper, stem)) < sum(map(str.isupper, name))
            yield detect_replacement(WRONG_CAPITALS, index, token_count, name + ending, is_certain)


@lru_cache(8)
def _index_capitalized_phrases(user_words: frozenset[str]) -> TermTable:
    forms = (form for form in sorted(user_words) if not form.replace("'", "").isalpha())
    return TermTable({form.lower(): form for form in forms if form.lower() not in user_words})


def _is_inside_replacement(document: CheckedDocument, start: int, text: str, replacement: str) -> bool:
    """Return whether `text`, at the offset `start`, is already part of its `replacement`: "code" in "source code"."""
    if len(replacement) == len(text) or (offset := replacement.lower().find(text.lower())) < 0:
        return False
    context = document.source_document.mask[max(0, start - offset) : start - offset + len(replacement)]
    return context.lower() == replacement.lower()


def _find_words(document: CheckedDocument, words: list[str]) -> Ints:
    """Return the indices of the tokens of `document` that are one of `words`, which must be in its symbol table."""
    is_searched = np.zeros(len(document.table.words), np.bool_)
    is_searched[[document.table.word_ids[word] for word in words]] = True
    return np.flatnonzero(is_searched.take(document.tokens.words))


@lru_cache(8)
def _tokenize_terms(terms: TermTable) -> list[tuple[str, ...]]:
    """Return the distinct word sequences of `terms` and of their possessives."""
    patterns = set()
    for term in terms.replacements:
        tokens = tokenize_mask(PLAIN.mask_source(term))
        if words := [tokens.get_word(index) for index in range(1, len(tokens) - 1)]:
            patterns |= {tuple(words), (*words[:-1], words[-1] + _POSSESSIVE)}
    return sorted(patterns)


@lru_cache(8)
def _index_capitalized_words(user_words: frozenset[str]) -> dict[str, list[str]]:
    """Return the forms in `user_words` of each word, and of its possessive, that is not listed in lower case too."""
    forms_by_word = defaultdict(list)
    for form in sorted(user_words):
        forms_by_word[normalize_word(_split_possessive(form)[0])].append(_split_possessive(form)[0].replace("’", "'"))
    return {
        word + ending: list(dict.fromkeys(forms))
        for word, forms in forms_by_word.items()
        if word not in forms
        for ending in ("", _POSSESSIVE)
    }


def _split_possessive(text: str) -> tuple[str, str]:
    """Return `text` without its possessive ending, and that ending."""
    return (text[:-2], text[-2:]) if len(text) > 2 and normalize_word(text[-2:]) == _POSSESSIVE else (text, "")


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
