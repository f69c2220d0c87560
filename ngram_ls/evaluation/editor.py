"""The evaluation tasks for the editor's completion and proofreading, adapted to the training set only."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.arrays import Bools
from ngram_ls.evaluation.tasks import TaskMetrics, WordSample
from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.formats.masking import mask_spans
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.tokens import tokenize_mask

_MASKED = replace(PLAIN, mask_source=str)
"""The format of text that is a mask already."""


@dataclass(frozen=True)
class _TestDocument:
    """A test document's mask, and the character span of each sampled word by token index."""

    mask: str
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)


def evaluate_editor(
    base: BaseModel, training: list[str], test: list[str], is_kept: Bools, sample: WordSample
) -> TaskMetrics:
    """Return the editor's metrics on `sample`, which was drawn from the sentences of `test` where `is_kept`."""
    builder = CorpusBuilder()
    for document_index, mask in enumerate(training):
        builder.add_document(str(document_index), mask)
    adapted_model = AdaptedModel(base, Corpus.from_builder(builder, base))
    documents = _build_test_documents(test, is_kept, sample)
    predictor = Predictor(adapted_model)
    return TaskMetrics.from_attempts(
        (
            attempt
            for document in documents
            for attempt in _TypingSimulator(predictor, document).iterate_attempts(sample)
        ),
        [is_correct for document in documents for is_correct in _evaluate_corrections(adapted_model, document, sample)],
    )


def _build_test_documents(test: list[str], is_kept: Bools, sample: WordSample) -> list[_TestDocument]:
    joined_mask = BREAK.join(test)
    tokens = tokenize_mask(joined_mask)
    boundaries = np.flatnonzero(tokens.forms == BOUNDARY)
    leaks = zip(
        tokens.ends[boundaries[:-1][~is_kept]].tolist(), tokens.ends[boundaries[1:][~is_kept]].tolist(), strict=True
    )
    joined_mask = mask_spans(joined_mask, ((start, end, BREAK) for start, end in leaks))
    kept_tokens = np.flatnonzero(np.append(True, np.repeat(is_kept, np.diff(boundaries))))
    document_starts = np.cumsum([0, *(len(mask) + len(BREAK) for mask in test)])
    documents: dict[int, _TestDocument] = {}
    for token_index in sample.words:
        start = int(tokens.starts[kept_tokens[token_index]])
        end = int(tokens.ends[kept_tokens[token_index]])
        document_index = int(document_starts.searchsorted(start, side="right")) - 1
        document_start = int(document_starts[document_index])
        if document_index not in documents:
            documents[document_index] = _TestDocument(
                joined_mask[document_start : document_start + len(test[document_index])]
            )
        documents[document_index].spans[token_index] = start - document_start, end - document_start
    return list(documents.values())


class _TypingSimulator:
    """Types each sampled word by character and pastes the text between, so nothing follows the cursor."""

    def __init__(self, predictor: Predictor, document: _TestDocument) -> None:
        self._predictor = predictor
        self._test_document = document
        self._document = Document.parse("", _MASKED)

    def iterate_attempts(self, sample: WordSample) -> Iterator[tuple[str, Callable[[int], bool]]]:
        for token_index, (start, _) in self._test_document.spans.items():
            yield sample.words[token_index], partial(self._is_top_suggestion, sample.words[token_index], start)

    def _is_top_suggestion(self, word: str, start: int, prefix_length: int) -> bool:
        previous_end = len(self._document.source)
        offset = start + prefix_length
        self._document = self._document.apply_edit(
            previous_end, previous_end, self._test_document.mask[previous_end:offset]
        )
        suggestions = self._predictor.complete(self._document, offset, SuggestOptions())
        return bool(suggestions) and normalize_word(suggestions[0].text) == word


def _evaluate_corrections(adapted_model: AdaptedModel, document: _TestDocument, sample: WordSample) -> list[bool]:
    """Return, for each typo injected into `document`, whether it is detected and its first fix restores the word."""
    source = ""
    injected = []
    previous_end = 0
    for token_index, (start, end) in document.spans.items():
        if typo := sample.typos.get(token_index):
            source += document.mask[previous_end : start + 1] + typo[1:]
            injected.append((len(source) - len(typo), len(source), sample.words[token_index]))
            previous_end = end
    if not injected:
        return []
    source += document.mask[previous_end:]
    options = CheckOptions(disabled_codes=frozenset({"unlikely-phrase"}))
    findings = Proofreader(PassageCache(adapted_model)).check_document(Document.parse(source, _MASKED), options)
    fixes = [finding.fixes[0] for finding in findings if finding.fixes]
    return [
        any(
            normalize_word(source[start : fix.start] + fix.text + source[fix.end : end]) == word
            for fix in fixes
            if start <= fix.start and fix.end <= end
        )
        for start, end, word in injected
    ]
