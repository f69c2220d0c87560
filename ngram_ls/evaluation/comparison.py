"""A comparison of smoothing methods and orders, on one vocabulary and one held-out test set."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel, load_default_model
from ngram_ls.arrays import Bools
from ngram_ls.errors import NgramError
from ngram_ls.evaluation.editor import evaluate_editor
from ngram_ls.evaluation.splits import find_shared_sentences, split_documents
from ngram_ls.evaluation.tasks import TaskEvaluator, TaskMetrics, WordSample
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.perplexity import ScoredText
from ngram_ls.lm.smoothing import METHODS, get_method, smooth_counts
from ngram_ls.lm.tuning import tune_constants
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.toolkit.model import choose_vocabulary
from ngram_ls.toolkit.reading import CorpusFiles, Paths, Progress
from ngram_ls.toolkit.text import Text

EDITOR = "editor"
MIN_COUNT = 2
"""Singletons become <unk>, so that every method estimates its probability from data."""
SAMPLE_SIZE = 500


@dataclass(frozen=True)
class EvaluationRow:
    smoothing: str
    order: int | None
    constants: list[float]
    perplexity: float | None
    """None for stupid backoff, which is unnormalized, and for the editor, whose vocabulary differs."""
    impossible_ngram: str | None
    usefulness: TaskMetrics

    @property
    def bits_per_word(self) -> float | None:
        return None if self.perplexity is None else math.log2(self.perplexity)


@dataclass(frozen=True)
class Evaluation:
    rows: list[EvaluationRow]
    split_by: str | None
    """None if the three texts were given."""
    tokens: dict[str, int]
    """The token counts of the training, development and test sets, after leaks are removed."""
    vocabulary_size: int
    oov_rate: float
    leaks: Counter[str]
    """The test sentences that also occur in the training set, and were removed."""
    sampled_words: int
    injected_typo_count: int


def evaluate(
    paths: Paths,
    *,
    development: Paths | None = None,
    test: Paths | None = None,
    smoothings: Sequence[str] = tuple(METHODS),
    orders: Sequence[int] | None = None,
    min_count: int = MIN_COUNT,
    words: Iterable[str] | None = None,
    pretokenized: bool = False,
    sample_size: int = SAMPLE_SIZE,
    seed: int = 0,
    base: BaseModel | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Return a row for each of `smoothings` at each of `orders`, trained on `paths`.

    The default orders are 2 and 3, after one unigram row. The last row is the editor's, unless the text is
    `pretokenized`: the editor uses its own tokenizer.
    """
    methods_by_order = (
        dict.fromkeys(orders, smoothings) if orders else {1: smoothings[:1], 2: smoothings, 3: smoothings}
    )
    if sample_size < 1:
        raise NgramError(f"the sample must hold 1 word or more, not {sample_size}")
    explicit_files = [None if part is None else CorpusFiles.from_paths(part) for part in (development, test)]
    training_files = CorpusFiles.from_paths(paths).exclude_files(explicit_files[0]).exclude_files(explicit_files[1])
    development_documents, test_documents = (
        list(part.read_documents(pretokenized)) if part else None for part in explicit_files
    )
    split = split_documents(
        list(training_files.read_documents(pretokenized)), development_documents, test_documents, seed, pretokenized
    )
    training, tuning, full_test = (
        Text.from_documents(part, pretokenized) for part in (split.training, split.development, split.test)
    )
    is_leak = _find_leaks(full_test, training)
    clean_test = full_test.select_sentences(~is_leak)
    tuning = tuning.select_sentences(~_find_leaks(tuning, training) & ~_find_leaks(tuning, clean_test))
    if len(training.tokens) == 1 or len(clean_test.tokens) == 1:
        raise NgramError("every test sentence is also in the training text" if is_leak.any() else "there is no text")

    vocabulary = choose_vocabulary(training, min_count, words)
    training_ids, tuning_ids, test_ids = (text.get_ids(vocabulary) for text in (training, tuning, clean_test))
    sample = WordSample.from_text(clean_test, sample_size, seed)
    evaluator = TaskEvaluator(sample, test_ids, vocabulary)

    def iterate_rows() -> Iterator[EvaluationRow]:
        for order, names in methods_by_order.items():
            counts = NgramCounts.from_ids(vocabulary, training_ids, order)
            for name in names:
                constants = tune_constants(counts, name, tuning_ids)
                model = smooth_counts(counts, name, constants)
                perplexity = impossible_ngram = None
                if not get_method(name).no_perplexity_reason:
                    scored = ScoredText.from_ids(model, test_ids)
                    perplexity = scored.perplexity
                    impossible_ngram = scored.impossible_ngram
                yield EvaluationRow(
                    name, order, constants, perplexity, impossible_ngram, evaluator.evaluate_model(model)
                )
        if not pretokenized:
            usefulness = evaluate_editor(base or load_default_model(), split.training, split.test, ~is_leak, sample)
            yield EvaluationRow(EDITOR, None, [], None, None, usefulness)

    rows = []
    for row in iterate_rows():
        rows.append(row)
        if progress:
            progress(len(rows), sum(map(len, methods_by_order.values())) + (not pretokenized))
    return Evaluation(
        rows,
        split.unit,
        {"training": len(training_ids) - 1, "development": len(tuning_ids) - 1, "test": len(test_ids) - 1},
        len(vocabulary),
        int(np.count_nonzero(test_ids == UNKNOWN)) / max(1, int(np.count_nonzero(test_ids != BOUNDARY))),
        Counter(" ".join(sentence) for sentence in full_test.select_sentences(is_leak).iterate_sentences()),
        len(sample.words),
        len(sample.typos),
    )


def _find_leaks(text: Text, other: Text) -> Bools:
    """Return whether each sentence of `text` also occurs in `other`."""
    # Words that `text` lacks get id -1, which matches nothing.
    word_ids = {word: word_id for word_id, word in enumerate(text.words)}
    translated_ids = np.array([word_ids.get(word, -1) for word in other.words], np.int32)
    return find_shared_sentences(text.tokens, translated_ids.take(other.tokens))
