"""A stand-alone n-gram model, as used by `train`, `perplexity --model` and `generate --model`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.errors import NgramError
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.case_folding import fold_case
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.files import read_model, save_model
from ngram_ls.lm.perplexity import ScoredText
from ngram_ls.lm.sampling import SamplingOptions
from ngram_ls.lm.scorer import HashScorer
from ngram_ls.lm.smoothing import DEFAULT_METHOD, METHODS, get_method, smooth_counts
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.trie import ABSENT
from ngram_ls.lm.tuning import tune_constants
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED, START, Vocabulary
from ngram_ls.text.chunks import normalize_word
from ngram_ls.toolkit.generation import GenerationModel, generate_sentences
from ngram_ls.toolkit.reading import read_pretokenized_lines, strip_sentence_markers
from ngram_ls.toolkit.text import Text

_NGRAMS_PER_SENTENCE = 50
"""Scoring one sentence with hash tables saves the time that it takes to insert this many n-grams."""
_EXPECTED_BATCH_COUNT = 20
"""A caller that scores one list of sentences is assumed to score this many."""
_HELD_OUT_RUN_LENGTH = 100


@dataclass(frozen=True, eq=False)
class LanguageModel:
    model: BackoffModel
    pretokenized: bool
    counts: NgramCounts | None = None
    """None for a loaded model: files store only probabilities."""

    @classmethod
    def train(
        cls,
        text: Text,
        order: int = 3,
        smoothing: str = DEFAULT_METHOD,
        *,
        min_count: int = 1,
        words: Iterable[str] | None = None,
        development: Text | None = None,
        constants: Sequence[float] | None = None,
    ) -> "LanguageModel":
        """Return a model of `text`. `words` fixes the vocabulary; otherwise it is the words seen `min_count` times.

        If `constants` is None, they are tuned on `development`, or on a held-out tenth of `text`.
        """
        method = get_method(smoothing)
        if words is None:
            vocabulary, ids = text.build_vocabulary(min_count)
        else:
            vocabulary = choose_vocabulary(text, min_count, words)
            ids = vocabulary.get_ids(text.words)
        validate_constants(smoothing, order, constants)
        if method.constant_name and constants is None and development is None:
            is_held_out = _select_held_out_sentences(len(text.sentence_boundaries) - 1)
            training_text = text.select_sentences(~is_held_out)
            tuning_vocabulary = choose_vocabulary(training_text, min_count, None) if words is None else vocabulary
            constants = tune_constants(
                NgramCounts.from_ids(tuning_vocabulary, training_text.get_ids(tuning_vocabulary), order),
                smoothing,
                text.select_sentences(is_held_out).get_ids(tuning_vocabulary),
            )
        counts = NgramCounts.from_ids(vocabulary, ids[text.tokens], order)
        if constants is None and development is not None:
            constants = tune_constants(counts, smoothing, development.get_ids(vocabulary))
        model = smooth_counts(counts, smoothing, constants or ())
        if text.preferred_forms is not None:
            forms = np.full(len(vocabulary), "", object)
            forms[ids] = text.preferred_forms
            forms[: len(RESERVED)] = ""
            model = replace(model, forms=StringArray.from_strings(forms.tolist()))
        return cls(model, text.is_pretokenized, counts)

    @classmethod
    def load(cls, path: Path | str, pretokenized: bool = False) -> "LanguageModel":
        """Return the native or ARPA model at `path`, case-folded unless `pretokenized`."""
        model = read_model(Path(path), _load_default_vocabulary)
        return cls(model if pretokenized else fold_case(model, normalize_word), pretokenized)

    def save(self, path: Path | str) -> None:
        """Write the model to `path`: as ARPA if it ends in .arpa or .arpa.gz, otherwise in the native format."""
        save_model(self.model, Path(path))

    def probability(self, word: str, context: str = "") -> float:
        """Return P(`word` | `context`), or stupid backoff's score. `context` is space-separated, and may have <s>."""
        ids = self._get_ids([*context.split(), word])
        return float(self.model.score_tokens(ids, len(ids) - 1).probability[0])

    def count(self, ngram: str) -> int:
        """Return the count of the space-separated `ngram` in the training text."""
        counts = self._get_counts()
        ids = self._get_ids(ngram.split())
        if len(ids) > counts.trie.order:
            raise NgramError(f"a model of order {counts.trie.order} does not count {len(ids)} words")
        if not len(ids):
            return int(counts.counts[0].sum())
        node = counts.trie.find_nodes(ids[None])[0]
        return 0 if node == ABSENT else int(counts.counts[len(ids) - 1][node])

    def effective_count(self, ngram: str) -> float:
        """Return the reconstituted count P(w|h) c(h) of the space-separated `ngram`."""
        context, _, word = " ".join(ngram.split()).rpartition(" ")
        return self.probability(word, context) * self.count(context)

    def effective_counts(self) -> Iterator[tuple[str, int, float]]:
        """Yield each full-order or sentence-initial training n-gram with its count and its effective count."""
        counts = self._get_counts()
        trie = self.model.trie
        words = np.array(self.model.vocabulary.words, object)
        for level in range(min(2, trie.order), trie.order + 1):
            nodes = slice(trie.count_nodes(level) if level == trie.order else trie.count_sentence_initial_nodes(level))
            ngram_counts = counts.counts[level - 1][nodes]
            contexts = trie.get_parents(level, nodes)
            effective = self.model.to_probabilities(self.model.log_probabilities[level - 1][nodes])
            effective *= np.bincount(contexts, ngram_counts).take(contexts)
            ngrams = words.take(trie.get_ngrams(level, nodes))
            ngrams[: trie.count_sentence_initial_nodes(level), 0] = START
            yield from zip(map(" ".join, ngrams), ngram_counts.tolist(), effective.tolist(), strict=True)

    def score(self, text: Text | str | Sequence[str]) -> ScoredText:
        """Return the scores of `text`. A list holds sentences if the model is pretokenized, otherwise paragraphs."""
        smoothing = str(self.model.metadata.get("smoothing"))
        if smoothing in METHODS and (reason := METHODS[smoothing].no_perplexity_reason):
            raise NgramError(f"{smoothing} has no perplexity: {reason}")
        if isinstance(text, str):
            text = "".join(read_pretokenized_lines(text, "line ")).split("\n")[:-1] if self.pretokenized else [text]
        if not isinstance(text, Text):
            if self.pretokenized and self._should_use_hash_tables(len(text) * _EXPECTED_BATCH_COUNT):
                ids = self._scorer.get_ids(text)
                if np.count_nonzero(ids == BOUNDARY) == len(text) + 1:
                    return ScoredText(self.model, ids[1:], *self._scorer.score_tokens_log(ids))
            text = self._parse_texts(text)
        ids = text.get_ids(self.model.vocabulary)
        if self._should_use_hash_tables(len(text.sentence_boundaries)):
            return ScoredText(self.model, ids[1:], *self._scorer.score_tokens_log(ids))
        return ScoredText.from_ids(self.model, ids)

    def generate(
        self,
        prompt: str = "",
        count: int = 1,
        *,
        top_k: int | None = None,
        top_p: float = 1.0,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> list[str]:
        """Return `count` sampled sentences that continue `prompt`."""
        generation_model = GenerationModel.from_model(self.model, self.pretokenized)
        return list(
            generate_sentences(generation_model, prompt, count, SamplingOptions(top_k, top_p, temperature), seed)
        )

    @cached_property
    def _scorer(self) -> HashScorer:
        return HashScorer(self.model)

    def _should_use_hash_tables(self, sentence_count: int) -> bool:
        ngram_count = sum(map(len, self.model.log_probabilities))
        return "_scorer" in vars(self) or sentence_count * _NGRAMS_PER_SENTENCE >= ngram_count

    def _parse_texts(self, texts: Sequence[str]) -> Text:
        if not self.pretokenized:
            return Text.of("\n\n".join(texts))
        lines = "".join(sentence.replace("\n", " ") + "\n" for sentence in texts)
        return Text.from_documents([strip_sentence_markers(lines, "sentence ")], pretokenized=True)

    def _get_ids(self, words: list[str]) -> Ints:
        ids = self.model.vocabulary.get_ids(words if self.pretokenized else list(map(normalize_word, words)))
        return np.where([word == START for word in words], BOUNDARY, ids)

    def _get_counts(self) -> NgramCounts:
        if self.counts is None:
            raise NgramError("a model file keeps no counts: train the model again to read them")
        return self.counts


def _load_default_vocabulary() -> Vocabulary:
    from ngram_ls.adaptation.base_model import load_default_model

    return load_default_model().model.vocabulary


def choose_vocabulary(text: Text, min_count: int, words: Iterable[str] | None) -> Vocabulary:
    if words is None:
        return text.build_vocabulary(min_count)[0]
    return Vocabulary.from_words(set(words if text.is_pretokenized else map(normalize_word, words)) - {START})


def _select_held_out_sentences(sentence_count: int) -> Bools:
    """Return a mask of a tenth of `sentence_count` sentences, in runs, because adjacent sentences are correlated."""
    run_length = min(_HELD_OUT_RUN_LENGTH, max(1, sentence_count // 10))
    is_held_out: Bools = np.arange(sentence_count) // run_length % 10 == 9
    return is_held_out


def validate_constants(smoothing: str, order: int, constants: Sequence[float] | None) -> None:
    if constants is None:
        return
    name = METHODS[smoothing].constant_name
    if not name:
        raise NgramError(f"{smoothing} has no constant to set")
    if name == "lambdas":
        if len(constants) != order or not all(0 < weight < 1 for weight in constants):
            raise NgramError(f"{smoothing} needs {order} weights between 0 and 1, one per order, unigrams first")
    elif len(constants) != 1 or not 0 < constants[0] < math.inf:
        raise NgramError(f"{smoothing} needs one {name} above 0")
