"""The base of checkers that search all tokens of a document at once."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.proofreading.checker import CheckedDocument, Checker, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.lexicon import Lexicon, WordFlag

_LOG_ODDS = 100.0
"""Above every threshold."""


class DocumentChecker(Checker[Bools]):
    """`analyze_passages` returns one flag per token, and `find_detections` gets the flags of the whole document."""

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Bools]:
        """Return whether each token is a word in the base language."""
        return features.split_by_passage(features.is_word & languages.is_base_language)

    @abstractmethod
    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterable[Detection]:
        """Return the detections in `document`, with indices into `document.tokens`."""

    def detect_errors(self, results: Sequence[Bools], document: CheckedDocument) -> list[list[Detection]]:
        # Adjacent passages share one boundary token.
        starts = [0, *accumulate(len(flags) - 1 for flags in results)]
        detections: list[list[Detection]] = [[] for _ in results]
        flags = np.concatenate([results[0], *(flags[1:] for flags in results[1:])])
        for detection in self.find_detections(flags, document):
            passage_index = bisect_left(starts, detection.token_index) - 1
            if detection.token_index + detection.token_count <= starts[passage_index + 1]:
                detections[passage_index].append(detection.shift_indices(-starts[passage_index]))
        return detections


def is_common_word(lexicon: Lexicon, ids: Ints) -> Bools:
    """Return whether each of `ids` is a dictionary word that is usually in lower case."""
    is_in_dictionary = lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)
    return is_in_dictionary & ~lexicon.has_capitalized_form(ids * is_in_dictionary)


def detect_replacement(
    error_type: ErrorType, token_index: int, token_count: int, replacement: str, is_certain: bool = False
) -> Detection:
    """Return a detection above every threshold, whose fix writes `replacement` verbatim. "" gives no fix."""
    edits = (TokenEdit(token_index, token_count, (replacement,), is_verbatim=True),) if replacement else ()
    error_type = replace(error_type, is_certain=True) if is_certain else error_type
    # Of two overlapping detections, the longer one has the higher log-odds.
    return Detection(error_type, _LOG_ODDS + token_count, edits, token_index, token_count)
