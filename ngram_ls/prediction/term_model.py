"""The probability of each markup term, given that the next token is CODE: a class-based language model.

The corpus frequency is interpolated with the recent uses in the document, and then with the uses after the same one
and two words. Each step is Dirichlet smoothing: (count + prior_weight * previous) / (total + prior_weight).
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.markup_vocabulary import get_declared_names
from ngram_ls.adaptation.positional_index import sample_word_positions
from ngram_ls.arrays import Bools
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.text.chunks import CODE, normalize_word
from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.markup_terms import find_code_tokens, get_term_key, read_terms

_MAX_CORPUS_TERMS = 5000
"""It bounds the time to index a snapshot, which a keystroke waits for."""
_MAX_CACHED_TERMS = 2 * _MAX_CORPUS_TERMS
"""The next snapshot has nearly the same terms."""
_MAX_SAMPLED_USES = 100_000
"""Sampling can only make a shared term look private."""
_MAX_PREFIX_MATCHES = 30
"""Three completion lists, since context reorders them."""
_WINDOW_RADIUS = 3500
"""In tokens. It covers the saved text that is held out of the corpus."""
_MAX_DOCUMENT_USES = 150
"""It bounds the time at the start of a word."""
_RECENCY_EXPONENT = 1.0
"""The nth nearest use in the document has the weight n to the minus this."""
_RECENCY_PRIOR_WEIGHT = 2.0
"""This and the other weights minimize the cross-entropy of terms in a book and in a manual."""
_CONTEXT_PRIOR_WEIGHT = 4.0
"""For each distinct term that follows the context."""
_CORPUS_MATCH_WEIGHT = 0.15
"""Of a use in the same context in another document, against one in this document."""
_UNSEEN_TERM_COUNT = 10
"""Added to the corpus total, so that a small corpus does not make its few terms certain."""
_UNUSED_LINK_COUNT = 0.3
"""Added to the count of the link to each note, so that a note is offered before any document links to it."""
_MAX_CHARACTER = chr(0x10FFFF)


class _KeyIndex:
    """The ranks of terms, by the prefixes of their keys."""

    def __init__(self, keys_by_rank: Sequence[Sequence[str]]) -> None:
        keys = list(chain.from_iterable(keys_by_rank))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys = list(map(keys.__getitem__, order))
        key_counts = np.fromiter(map(len, keys_by_rank), np.intp)
        self._ranks = np.arange(len(key_counts)).repeat(key_counts)[order]

    def find_ranks(self, prefix: str) -> list[int]:
        """Return the lowest _MAX_PREFIX_MATCHES ranks that have a key with `prefix`."""
        start = bisect_left(self._keys, prefix)
        end = bisect_left(self._keys, prefix + _MAX_CHARACTER, start)
        return sorted(set(self._ranks[start:end].tolist()))[:_MAX_PREFIX_MATCHES]


class TermIndex:
    """The corpus's most frequent terms in the syntax of one format, and the links to its notes, by prefix.

    The first keystroke after each save waits for the constructor.
    """

    def __init__(self, model: AdaptedModel, format_name: str) -> None:
        self._corpus = corpus = model.corpus
        self._format_name = format_name
        self.code_id = model.vocabulary.get_ids([CODE]).item()
        self.form_range = corpus.get_form_range(model.vocabulary.to_workspace_id(self.code_id))
        self._declared_names = get_declared_names(corpus)
        counts = corpus.form_counts[self.form_range.start : self.form_range.stop]
        form_ids = self.form_range.start + np.argsort(-counts, kind="stable")[:_MAX_CORPUS_TERMS]
        terms = [form.removeprefix(CODE) for form in corpus.forms.get_strings(form_ids)]
        keys = list(map(self.list_keys, terms))
        self.form_ids = dict(compress(zip(terms, form_ids.tolist(), strict=True), keys))
        """Most frequent first."""
        self.terms_by_form_id = {form_id: term for term, form_id in self.form_ids.items()}
        self._used_terms = list(self.form_ids)
        self._used_term_index = _KeyIndex(list(filter(None, keys)))
        note_names = self._declared_names.note_names if self.list_keys("[[note]]") else ()
        self.note_links = {f"[[{name}]]" for name in note_names}

    def list_keys(self, term: str) -> tuple[str, ...]:
        """Return the lower-case texts whose prefixes select `term`, or none if it is not a term of this format."""
        keys, macro_name = _parse_term(term, self._format_name)
        word = macro_name and self._declared_names.macro_words.get(macro_name)
        return (*keys, normalize_word(word)) if word else keys

    def find_terms(self, normalized_prefix: str) -> list[str]:
        """Return the most frequent terms that have a key with `normalized_prefix`."""
        if not normalized_prefix:
            terms = self._used_terms[:_MAX_PREFIX_MATCHES]
        else:
            terms = [self._used_terms[rank] for rank in self._used_term_index.find_ranks(normalized_prefix)]
        # An unused link is found only by its brackets, since this writer may not use wiki links at all.
        if len(terms) < _MAX_PREFIX_MATCHES and not normalized_prefix:
            terms += self._unused_links[:_MAX_PREFIX_MATCHES]
        elif len(terms) < _MAX_PREFIX_MATCHES and normalized_prefix.startswith("["):
            terms += [self._unused_links[rank] for rank in self._unused_link_index.find_ranks(normalized_prefix)]
        return terms[:_MAX_PREFIX_MATCHES]

    @cached_property
    def _unused_links(self) -> list[str]:
        return sorted(self.note_links.difference(self.form_ids))

    @cached_property
    def _unused_link_index(self) -> _KeyIndex:
        links = self._unused_links
        return _KeyIndex([[normalize_word(link)] if get_term_key(link, self._format_name) else [] for link in links])

    def is_in_several_documents(self, term: str) -> bool:
        return term in self.form_ids and bool(
            self._is_in_several_documents[self.form_ids[term] - self.form_range.start]
        )

    @cached_property
    def _is_in_several_documents(self) -> Bools:
        """For each form in `form_range`."""
        corpus = self._corpus
        workspace_id = corpus.word_of_form.item(self.form_range.start)
        positions = sample_word_positions(corpus.positional_index, workspace_id, _MAX_SAMPLED_USES)
        forms = corpus.form_ids.take(positions) - self.form_range.start
        documents = corpus.sentence_boundaries[corpus.document_starts].searchsorted(positions)
        any_documents = np.zeros(len(self.form_range), documents.dtype)
        any_documents[forms] = documents
        return np.bincount(forms[documents != any_documents.take(forms)], minlength=len(self.form_range)) > 0


class TermModel:
    """For one position of a document. In the counts, "" stands for every CODE token that is not a term."""

    def __init__(self, index: TermIndex, context: PredictionContext, document: Document, cursor: Cursor) -> None:
        self._index = index
        self._form_counts = context.corpus.form_counts
        self._recent_counts = defaultdict[str, float](float)
        # The uses after the same word, and after the same two words.
        context_counts = (defaultdict[str, float](float), defaultdict[str, float](float))
        for rank, (term, match_length) in enumerate(_find_document_uses(document, cursor), 1):
            self._recent_counts[term] += rank**-_RECENCY_EXPONENT
            for counts in context_counts[:match_length]:
                counts[term] += 1
        positions, lengths = context.corpus.find_matches(np.append(context.document.history[1:], [index.code_id]))
        for context_length, counts in enumerate(context_counts, 1):
            form_ids = context.model.corpus.form_ids.take(positions[lengths > context_length])
            for form_id, count in Counter(form_ids.tolist()).items():
                counts[index.terms_by_form_id.get(form_id, "")] += count * _CORPUS_MATCH_WEIGHT
        self._document_keys = [(key, term) for term in self._recent_counts if term for key in index.list_keys(term)]

        # As in Witten-Bell smoothing, a context that many terms follow, such as "the", gets little weight.
        levels = [(counts, _CONTEXT_PRIOR_WEIGHT * max(1, len(counts))) for counts in reversed(context_counts)]
        self._local_probabilities = defaultdict[str, float](float)
        """The part of each term's probability that does not come from its corpus frequency."""
        weight = 1.0
        for counts, prior_weight in (*levels, (self._recent_counts, _RECENCY_PRIOR_WEIGHT)):
            weight /= sum(counts.values()) + prior_weight
            for term, level_count in counts.items():
                self._local_probabilities[term] += weight * level_count
            weight *= prior_weight
        context_terms = sorted(filter(None, context_counts[0]), key=self._local_probabilities.__getitem__, reverse=True)
        self._context_terms = context_terms[:_MAX_PREFIX_MATCHES]
        corpus_count = int(self._form_counts[index.form_range.start : index.form_range.stop].sum())
        self._corpus_weight = weight / (_UNSEEN_TERM_COUNT + corpus_count + _UNUSED_LINK_COUNT * len(index.note_links))

    def get_probabilities(self, normalized_prefix: str) -> dict[str, float]:
        """Return the probability of the likeliest terms that have a key with `normalized_prefix`."""
        terms = self._index.find_terms(normalized_prefix)
        terms += [term for key, term in self._document_keys if key.startswith(normalized_prefix)]
        if not normalized_prefix:
            terms += self._context_terms
        return {term: probability for term in terms if (probability := self._get_probability(term))}

    def is_shared(self, term: str) -> bool:
        """Return whether `term` is in the open document near the cursor, or in two others."""
        return term in self._recent_counts or self._index.is_in_several_documents(term)

    def _get_probability(self, term: str) -> float:
        index = self._index
        count: float = self._form_counts.item(index.form_ids[term]) if term in index.form_ids else 0
        if term in index.note_links:
            count += _UNUSED_LINK_COUNT
        return count * self._corpus_weight + self._local_probabilities.get(term, 0)


@lru_cache(_MAX_CACHED_TERMS)
def _parse_term(term: str, format_name: str) -> tuple[tuple[str, ...], str]:
    """Return the keys of `term` that depend on no corpus, and its name if it is a macro, or else ""."""
    key = get_term_key(term, format_name)
    if key is None:
        return (), ""
    return tuple(normalize_word(text) for text in (term, key) if text), key if term.startswith(f"\\{key}") else ""


def _find_document_uses(document: Document, cursor: Cursor) -> Iterator[tuple[str, int]]:
    """Yield the CODE tokens near `cursor`, nearest first: each one's term, and how many words before it match."""
    cursor_index = document.tokens.find_first_token(cursor.start)
    first_index = max(0, cursor_index - _WINDOW_RADIUS)
    tokens = document.tokens[first_index : cursor_index + _WINDOW_RADIUS]
    indices, is_beside_word = find_code_tokens(tokens.types)
    nearest = np.abs(indices + first_index - cursor_index).argsort(kind="stable")[:_MAX_DOCUMENT_USES]
    if not len(nearest):
        return
    indices = indices.take(nearest)
    last_words = cursor.tokens[max(0, cursor.index - 2) : cursor.index].words
    is_bigram_match = tokens.words.take(indices - 1, mode="clip") == last_words[-1]
    is_trigram_match = is_bigram_match & (tokens.words.take(indices - 2, mode="clip") == last_words[0])
    match_lengths = is_bigram_match.astype(np.intp) + is_trigram_match
    start = max(0, tokens.starts.item(indices.min()) - 1)
    end = tokens.ends.item(indices.max()) + 1
    source = document.source_buffer.get_slice(start, end)
    mask = document.mask_buffer.get_slice(start, end)
    starts = (tokens.starts.take(indices) - start).tolist()
    terms = read_terms(source, mask, document.format.name, starts, is_beside_word.take(nearest).tolist())
    yield from zip(terms, match_lengths.tolist(), strict=True)
