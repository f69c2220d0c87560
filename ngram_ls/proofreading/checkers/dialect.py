"""Detects spellings from another dialect than the `english` setting names."""

import math
from collections.abc import Iterator

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, shift_right

DIALECT = ErrorType(
    "spelling", "“{text}” is spelled “{fix}” in the English that the settings ask for.", priority=Priority.MISSPELLING
)


class DialectChecker(DocumentChecker):
    error_types = (DIALECT,)

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Bools]:
        # Names such as Pearl Harbor keep their spelling.
        return features.split_by_passage(
            (features.is_lower_case | shift_right(features.is_boundary)) & languages.is_base_language
        )

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        if document.english == "any":
            return
        base = document.model.base
        tokens = document.tokens
        indices = np.flatnonzero(flags)
        ids = base.get_ids(document.table).take(tokens.words[indices])
        rows = base.dialects.find_rejected_spellings(ids, document.english)
        variants = base.model.vocabulary.get_words(base.lexicon.dialect_variants[ids[rows]])
        for index, word_id, variant in zip(indices[rows].tolist(), ids[rows].tolist(), variants, strict=True):
            if base.lexicon.dialect_variants[word_id] != word_id and tokens.get_word(index) not in document.user_words:
                yield Detection(DIALECT, math.inf, (TokenEdit(index, 1, (variant,)),), index, 1)
