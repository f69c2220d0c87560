"""Counts of surface forms, hyphenated compounds and dialect spellings in a workspace, with one document as edited."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.word_positions import sample_ngram_positions
from ngram_ls.arrays import Floats, Ints
from ngram_ls.lm.trie import pack_keys
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.proofreading.checker import CheckedDocument
from ngram_ls.proofreading.token_features import count_occurrences

MIN_PREFERRED_COUNT = 4
"""Against one use of the other variant. It grows with the square of those uses, since repeated use is a choice."""
_CATEGORY_COUNT = 5
"""Of `Dialects.get_categories`."""
_MAX_CACHED_QUERIES = 1 << 15
_MAX_BIGRAM_COUNT = 2000
"""A more frequent bigram is undercounted."""
Compounds = dict[str, Counter[str]]
"""The counts of hyphenated compounds ("e-mail") by their closed spelling ("email")."""


def count_compounds(word_ids: Ints, hyphen_id: int, get_word: Callable[[int], str]) -> Compounds:
    """Return the pairs of words in `word_ids` that `hyphen_id` joins."""
    indices = np.flatnonzero(word_ids == hyphen_id)
    compounds: Compounds = {}
    for pair, count in Counter(
        zip(word_ids[indices - 1].tolist(), word_ids[indices + 1].tolist(), strict=True)
    ).items():
        first, second = map(get_word, pair)
        if first.isalpha() and second.isalpha():
            compounds.setdefault(first + second, Counter())[f"{first}-{second}"] = count
    return compounds


def list_frequent_pairs(compounds: Compounds) -> list[list[str]]:
    """Return the two words of each of `compounds` that is frequent enough to be a preference."""
    counts = (item for counter in compounds.values() for item in counter.items())
    return [compound.split("-") for compound, count in counts if count >= MIN_PREFERRED_COUNT]


class CorpusCounts:
    """The counts of the corpus tokens in `token_range`."""

    def __init__(self, model: AdaptedModel, token_range: slice) -> None:
        self.token_range = token_range
        corpus = model.corpus
        vocabulary = model.corpus.model.vocabulary
        form_ids = corpus.form_ids[token_range]
        word_ids = corpus.word_of_form.take(form_ids)
        used_ids, counts = np.unique(form_ids, return_counts=True)
        self.form_counts = dict(zip(used_ids.tolist(), counts.tolist(), strict=True))
        merged_ids = model.vocabulary.workspace_to_merged.take(corpus.word_of_form.take(used_ids))
        self.category_counts = np.bincount(model.base.dialects.get_categories(merged_ids), counts, _CATEGORY_COUNT)
        hyphen_id = vocabulary.get_id("-")
        self.compounds = count_compounds(word_ids, hyphen_id, vocabulary.get_word)
        self.frequent_pairs = list_frequent_pairs(self.compounds)


class CorpusVariants:
    """The counts of one corpus snapshot, kept between checks."""

    def __init__(self, model: AdaptedModel) -> None:
        self._model = model
        self.total_counts = CorpusCounts(model, slice(None))
        self._last_document: tuple[str | None, CorpusCounts] | None = None
        # A cached method would make a reference cycle, which keeps an outdated corpus mapped.
        self.get_forms = lru_cache(_MAX_CACHED_QUERIES)(partial(_list_forms, model.corpus))
        self._get_bigram_positions = lru_cache(_MAX_CACHED_QUERIES)(partial(_find_bigram_positions, model.corpus))

    def get_document_counts(self, name: str | None) -> CorpusCounts:
        """Return the counts of the saved version of the document `name`."""
        if not self._last_document or self._last_document[0] != name:
            sentences = self._model.corpus.get_sentence_range(name)
            start, end = self._model.corpus.sentence_boundaries[[sentences.start, sentences.stop]].tolist()
            self._last_document = name, CorpusCounts(self._model, slice(start, end + 1))
        return self._last_document[1]

    def count_bigram(self, first: str, second: str, excluded_range: slice) -> int:
        """Return how often the corpus has the words `first` and `second` in a row, outside `excluded_range`."""
        positions = self._get_bigram_positions(first, second)
        return int(np.count_nonzero((positions < excluded_range.start) | (positions >= excluded_range.stop)))


def _find_bigram_positions(corpus: Corpus, first: str, second: str) -> Ints:
    ids = corpus.model.vocabulary.get_ids([first, second])
    positions = sample_ngram_positions(corpus, ids.tolist(), _MAX_BIGRAM_COUNT)
    is_match = corpus.word_of_form.take(corpus.form_ids.take(positions - 1)) == ids[0]
    return positions.compress(is_match & (ids != UNKNOWN).all())


def _list_forms(corpus: Corpus, word: str) -> list[tuple[int, str]]:
    """Return the corpus form id and the text of each surface form of `word`."""
    form_ids = corpus.get_form_range(corpus.model.vocabulary.get_id(word))
    return [(form_id, corpus.forms[form_id]) for form_id in form_ids]


class VariantCounts:
    """The counts of `corpus`, with the saved version of `document` replaced by its current text."""

    def __init__(self, corpus: CorpusVariants, document: CheckedDocument) -> None:
        model = document.model
        table = document.table
        self._corpus = corpus
        self._table = table
        self._words = document.tokens.words
        self._total = corpus.total_counts
        self._saved = corpus.get_document_counts(document.source_document.name)
        word_of_form = table.word_of_form.values
        hyphen_id = table.word_ids.get("-", -1)
        self.document_form_counts = np.bincount(document.tokens.forms, minlength=len(table.forms))
        self.document_compounds = count_compounds(document.tokens.words, hyphen_id, table.words.__getitem__)
        self.categories = model.base.dialects.get_categories(model.get_ids(table))
        """The dialect category of each word of the document's symbol table."""
        added = np.bincount(self.categories.take(word_of_form), self.document_form_counts, _CATEGORY_COUNT)
        self.document_category_counts = added
        self.category_counts: Floats = self._total.category_counts - self._saved.category_counts + added
        form_ids = np.flatnonzero(self.document_form_counts)
        self._sorted_forms = form_ids[word_of_form.take(form_ids).argsort(kind="stable")]
        self._sorted_words: list[int] = word_of_form.take(self._sorted_forms).tolist()

    def count_forms(self, word: str) -> Counter[str]:
        """Return the count of each surface form of `word`."""
        counts: Counter[str] = Counter()
        for form_id, form in self._corpus.get_forms(word):
            counts[form] = self._total.form_counts.get(form_id, 0) - self._saved.form_counts.get(form_id, 0)
        if (word_id := self._table.word_ids.get(word)) is not None:
            rows = slice(bisect_left(self._sorted_words, word_id), bisect_right(self._sorted_words, word_id))
            for form_id in self._sorted_forms[rows].tolist():
                counts[self._table.forms[form_id]] += self.document_form_counts.item(form_id)
        return counts

    def count_bigram(self, first: str, second: str) -> int:
        """Return the count of the word `first` directly followed by `second`."""
        first_id, second_id = (self._table.word_ids.get(word, -1) for word in (first, second))
        document_count = np.count_nonzero(self._words[1:][self._words[:-1] == first_id] == second_id)
        return self._corpus.count_bigram(first, second, self._saved.token_range) + int(document_count)

    def find_open_compounds(self) -> Ints:
        """Return the index of each pair of tokens whose words the corpus or the document often joins with a hyphen."""
        word_ids = self._table.word_ids
        pairs = self._total.frequent_pairs + list_frequent_pairs(self.document_compounds)
        id_pairs = [
            (word_ids[first], word_ids[second]) for first, second in pairs if {first, second} <= word_ids.keys()
        ]
        if not id_pairs:
            return np.empty(0, np.intp)
        first_ids, second_ids = np.array(id_pairs, np.int64).T
        is_first = np.zeros(len(self._table.words), np.bool_)
        is_first[first_ids] = True
        indices = np.flatnonzero(is_first.take(self._words[:-1]))
        keys = pack_keys(self._words[indices], self._words[indices + 1])
        return indices[count_occurrences(np.sort(pack_keys(first_ids, second_ids)), keys) > 0]

    def count_hyphenations(self, closed_word: str) -> Counter[str]:
        """Return the count of each hyphenated spelling of `closed_word`."""
        total, saved, current = (
            compounds.get(closed_word) or Counter()
            for compounds in (self._total.compounds, self._saved.compounds, self.document_compounds)
        )
        return total - saved + current

    def find_hyphenated_words(self) -> set[str]:
        """Return the closed spellings of the document's compounds, and its words that the corpus hyphenates."""
        words = map(self._table.words.__getitem__, self._sorted_words)
        return self.document_compounds.keys() | filter(self._total.compounds.__contains__, words)


class VariantCounter:
    """Lets the checkers of one adapted model share the counts of its corpus, and those of each check."""

    def __init__(self) -> None:
        self._corpus: CorpusVariants | None = None
        self._counts: WeakKeyDictionary[CheckedDocument, VariantCounts] = WeakKeyDictionary()

    def get_counts(self, document: CheckedDocument) -> VariantCounts:
        if document not in self._counts:
            self._corpus = self._corpus or CorpusVariants(document.model)
            self._counts[document] = VariantCounts(self._corpus, document)
        return self._counts[document]
