"""Detects every word that is in no dictionary or word list, if the `strict` setting is on."""

from collections.abc import Iterator

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker, detect_replacement
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.specialist_words import is_specialist_word
from ngram_ls.text.tokens import Tokens

UNLISTED_WORD = ErrorType(
    "spelling", "“{text}” is not in the dictionary or your word lists.", priority=Priority.UNLISTED_WORD
)


class StrictChecker(DocumentChecker):
    error_types = (UNLISTED_WORD,)

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Bools]:
        """Return whether each token is a word that the dictionary of its sentence lacks."""
        return features.split_by_passage(features.is_word & ~languages.is_in_dictionary)

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        if not document.options.strict:
            return
        base = document.model.base
        tokens = document.tokens
        indices = np.flatnonzero(flags).tolist()
        words = [base.language.strip_possessive(tokens.get_word(index)) for index in indices]
        for index, word, is_correct in zip(indices, words, base.dictionary.contains_words(words), strict=True):
            forms = (word, tokens.get_word(index), base.language.toggle_plural(word), _get_compound(tokens, index))
            is_correct = is_correct or is_specialist_word(base.dictionary, word)
            if not is_correct and len(word) > 1 and "." not in word and document.user_words.keys().isdisjoint(forms):
                yield detect_replacement(UNLISTED_WORD, index, 1, "")


def _get_compound(tokens: Tokens, index: int) -> str:
    """Return the hyphenated compound that contains the token at `index`."""
    first = last = index
    while tokens.get_word(first - 1) == "-" and first > 2:
        first -= 2
    while tokens.get_word(last + 1) == "-" and last + 3 < len(tokens):
        last += 2
    return "".join(map(tokens.get_word, range(first, last + 1)))
