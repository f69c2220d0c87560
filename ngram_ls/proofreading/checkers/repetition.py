"""Marks a distinctive word that was used within the last few sentences. It runs only if a setting asks for it."""

from collections.abc import Iterator

from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker, detect_replacement
from ngram_ls.revision.draft import Draft
from ngram_ls.revision.repeated_words import compute_style_weights, find_echo_clusters

ECHO = ErrorType("repetition", "“{text}” was already used just before this.")


class RepetitionChecker(DocumentChecker):
    error_types = (ECHO,)

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        draft = Draft(document.model.base, [document.source_document])
        for positions in find_echo_clusters(draft, compute_style_weights(draft)):
            for position in positions[1:].tolist():
                if flags[position]:
                    yield detect_replacement(ECHO, position, 1, "")
