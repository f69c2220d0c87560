"""The workspace corpus: its tokens, indexes and n-gram model, as one immutable snapshot."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.corpus_metadata import CorpusMetadata
from ngram_ls.adaptation.positional_index import build_positional_index
from ngram_ls.arrays import Array, BaseIds, Bools, CorpusFormIds, Ints, WorkspaceIds, concatenate_ranges, sort_distinct
from ngram_ls.lm import arrayfile
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.kneser_ney import KneserNey
from ngram_ls.lm.strings import StringArray
from ngram_ls.text.passages import MIN_PASSAGE_TOKENS, Sentences
from ngram_ls.text.symbol_table import BOUNDARY, TokenType

MIN_DUPLICATE_SENTENCE_TOKENS = 9
"""Including the boundary. A repeated sentence of this length or more is a duplicate, and is counted once."""
_KIND = "workspace corpus"


@dataclass(frozen=True, eq=False)
class Corpus:
    model: KneserNey
    forms: StringArray
    """The surface forms, sorted by word id."""
    metadata: CorpusMetadata
    """The document `names`, the fingerprint of the `base` model, and the caller's entries."""
    word_of_form: WorkspaceIds
    case_of_form: Ints
    form_occurrences: Ints
    """Unlike the other counts, these include duplicate sentences."""
    form_counts: Ints
    mid_sentence_form_counts: Ints
    """Occurrences directly after a word, where capitalization is informative."""
    form_ids: CorpusFormIds
    """The tokens of all documents, concatenated."""
    token_spans: Ints
    """The packed span of each token in the source of its document."""
    positional_index: Ints
    sentence_boundaries: Ints
    sentence_hashes: Ints
    """The fields of `Sentences` for `form_ids`."""
    is_counted: Bools
    """By sentence. False for duplicates."""
    long_sentence_hashes: Ints
    long_sentences: Ints
    """The counted sentences of at least MIN_DUPLICATE_SENTENCE_TOKENS, sorted by hash."""
    document_starts: Ints
    passage_starts: Ints
    """The index of the first sentence of each, followed by the number of sentences."""
    word_counts: Ints
    passage_frequencies: Ints
    """By workspace id: the number of occurrences, and of passages that contain the word."""
    word_hashes: Ints
    """By workspace id: one byte, for `positional_index`."""
    base_ids: BaseIds
    non_word_ids: WorkspaceIds

    @classmethod
    def from_builder(
        cls, builder: CorpusBuilder, base: BaseModel, metadata: CorpusMetadata | None = None, order: int = 3
    ) -> "Corpus":
        table = builder.table
        names = sorted(builder.forms)
        form_ids = builder.concatenate_documents()
        vocabulary, id_of_form = builder.build_vocabulary(form_ids)
        sentences = Sentences.from_form_ids(form_ids, table)
        lengths = np.diff(sentences.boundaries)
        document_starts = sentences.boundaries.searchsorted(
            np.cumsum([0, *(len(builder.forms[name]) - 1 for name in names)])
        )
        passage_starts = _find_passage_starts(sentences, document_starts)

        is_counted, long_hashes, long_sentences = find_duplicate_sentences(lengths, sentences.hashes)
        counted_form_ids = form_ids[np.append(True, np.repeat(is_counted, lengths))]
        ids = id_of_form.take(counted_form_ids)
        counts = NgramCounts.from_ids(vocabulary, ids, order)
        passage_of_sentence = np.repeat(np.arange(len(passage_starts) - 1), np.diff(passage_starts))
        passage_of_token = np.repeat(passage_of_sentence[is_counted], lengths[is_counted])

        is_word = table.type_of_word.values.take(table.word_of_form.values) == TokenType.WORD
        mid_sentence_counts = np.bincount(
            counted_form_ids[1:][is_word.take(counted_form_ids[:-1])], minlength=len(table.forms)
        )
        form_occurrences = np.bincount(form_ids)
        used_forms = sorted(np.flatnonzero(form_occurrences).tolist(), key=table.forms.__getitem__)
        sorted_forms = np.array(used_forms)[id_of_form[used_forms].argsort(kind="stable")]
        corpus_form_of_form = np.zeros(len(table.forms), np.int32)
        corpus_form_of_form[sorted_forms] = np.arange(len(sorted_forms))
        word_hashes = np.zeros(len(vocabulary), np.uint8)
        word_hashes[id_of_form[sorted_forms]] = table.hash_of_word.values[table.word_of_form.values[sorted_forms]]
        return cls(
            model=KneserNey.from_counts(counts),
            forms=StringArray.from_strings([table.forms[form] for form in sorted_forms.tolist()]),
            metadata={**(metadata or CorpusMetadata()), "names": names, "base": base.fingerprint},
            word_of_form=id_of_form[sorted_forms],
            case_of_form=table.case_of_form.values[sorted_forms],
            form_occurrences=form_occurrences[sorted_forms].astype(np.int32),
            form_counts=np.bincount(counted_form_ids[1:], minlength=len(table.forms))[sorted_forms].astype(np.int32),
            mid_sentence_form_counts=mid_sentence_counts[sorted_forms].astype(np.int32),
            form_ids=corpus_form_of_form.take(form_ids),
            token_spans=builder.concatenate_spans(),
            positional_index=build_positional_index(form_ids, id_of_form, word_hashes),
            sentence_boundaries=sentences.boundaries,
            sentence_hashes=sentences.hashes,
            is_counted=is_counted,
            long_sentence_hashes=long_hashes,
            long_sentences=long_sentences,
            document_starts=document_starts,
            passage_starts=passage_starts,
            word_counts=counts.counts[0],
            passage_frequencies=count_passage_frequencies(ids[1:], passage_of_token, len(vocabulary)),
            word_hashes=word_hashes,
            base_ids=base.model.vocabulary.get_ids(vocabulary.words),
            non_word_ids=vocabulary.find_non_word_ids(),
        )

    @classmethod
    def load(cls, path: Path, *, should_verify: bool = True) -> "Corpus":
        return arrayfile.read_arrays(path, _KIND, cls._from_arrays, should_verify=should_verify)

    def save(self, path: Path) -> None:
        arrayfile.write_arrays(path, _KIND, *self._to_arrays(), is_durable=False)

    def compute_lazy_arrays(self) -> "Corpus":
        """Return this corpus, which may be from `update_corpus`, with all its arrays in memory."""
        arrays, metadata = self._to_arrays()
        return self._from_arrays({name: np.asarray(array) for name, array in arrays.items()}, metadata)

    @classmethod
    def _from_arrays(cls, arrays: arrayfile.Arrays, metadata: dict[str, Any]) -> "Corpus":
        if "files" in metadata:
            signatures = msgspec.json.decode(arrays["signatures"].data)
            metadata["files"] = dict(zip(metadata["files"], signatures, strict=True))
        return cls(
            KneserNey.from_arrays(arrayfile.select_prefix("model", arrays)),
            StringArray.from_arrays(arrayfile.select_prefix("forms", arrays)),
            cast(CorpusMetadata, metadata),
            **arrayfile.select_prefix("corpus", arrays),
        )

    def _to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        metadata = dict(stored.pop("metadata"))
        groups = {"model": stored.pop("model").to_arrays(), "forms": stored.pop("forms").to_arrays(), "corpus": stored}
        arrays = {name: array for group in groups.items() for name, array in arrayfile.add_prefix(*group).items()}
        if "files" in metadata:
            # msgspec is ten times as fast as the header's `json`, but it rejects the names that are not valid Unicode.
            arrays["signatures"] = np.frombuffer(msgspec.json.encode(list(metadata["files"].values())), np.uint8)
            metadata["files"] = list(metadata["files"])
        return arrays, metadata

    def copy_documents(self, names: Collection[str], builder: CorpusBuilder) -> None:
        """Add the documents `names` to `builder`, without reading their files again."""
        table_ids = np.array(builder.table.intern_forms(self.forms.to_list() if names else []), np.int32)
        spans = pairwise(self.sentence_boundaries[self.document_starts].tolist())
        for name, (start, end) in zip(self.names, spans, strict=True):
            if name in names:
                builder.forms[name] = table_ids.take(self.form_ids[start : end + 1])
                builder.spans[name] = self.token_spans[start : end + 1]

    def count_document_tokens(self) -> dict[str, int]:
        """Return the number of tokens of each document, with its first boundary, by name."""
        lengths = np.diff(self.sentence_boundaries[self.document_starts]) + 1
        return dict(zip(self.names, lengths.tolist(), strict=True))

    @property
    def names(self) -> list[str]:
        return self.metadata["names"]

    @cached_property
    def curly_apostrophe_margin(self) -> int:
        """The number of curly apostrophes in `forms` minus the number of straight ones."""
        forms = self.forms.utf8.tobytes()
        return forms.count("’".encode()) - forms.count(b"'")

    def get_sentence_range(self, document_name: str | None) -> range:
        """Return the sentence indices of `document_name`, which are empty if it is not in the corpus."""
        index = bisect_left(self.names, document_name or "")
        is_present = self.names[index : index + 1] == [document_name]
        return range(*self.document_starts[index : index + 2].tolist()) if is_present else range(0)

    def get_form_range(self, workspace_id: int) -> range:
        return range(*self.word_of_form.searchsorted(np.array([workspace_id, workspace_id + 1], np.int32)).tolist())

    def get_word_ids(self, sentences: Ints) -> WorkspaceIds:
        """Return the words of `sentences`, with a boundary before, between and after them."""
        starts = self.sentence_boundaries[sentences]
        form_ids = self.form_ids[concatenate_ranges(starts + 1, self.sentence_boundaries[sentences + 1] - starts)]
        return np.append(np.intp(BOUNDARY), self.word_of_form.take(form_ids))

    def get_passage_indices(self, sentences: Ints) -> Ints:
        return self.passage_starts.searchsorted(sentences, side="right") - 1

    def find_held_out_sentences(self, document_name: str | None, sentence_hashes: Ints) -> Ints:
        """Return the indices of the sentences to subtract before scoring the passage with `sentence_hashes`.

        They are its saved version in `document_name`, and the duplicates of its long sentences.
        """
        sentences = self.get_sentence_range(document_name)
        passages: Ints = np.arange(*self.passage_starts.searchsorted([sentences.start, sentences.stop]))
        if len(passages) > 1:
            unique_hashes, passage_of_hash = self._find_unique_sentences(sentences)
            passages = sort_distinct(passage_of_hash[_find_members(unique_hashes, sentence_hashes)])
        starts = self.passage_starts[passages]
        saved_sentences = concatenate_ranges(starts, self.passage_starts[passages + 1] - starts)
        return self.add_duplicate_sentences(saved_sentences, sentence_hashes)

    def add_duplicate_sentences(self, sentences: Ints, extra_hashes: Ints) -> Ints:
        """Return the counted `sentences`, and the counted duplicate of each of `sentences` and `extra_hashes`."""
        hashes = np.concatenate((self.sentence_hashes[sentences], extra_hashes))
        duplicates = self.long_sentences[_find_members(self.long_sentence_hashes, hashes)]
        return sort_distinct(sentences[self.is_counted[sentences]], duplicates)

    @cached_property
    def _unique_sentences(self) -> dict[range, tuple[Ints, Ints]]:
        return {}

    def _find_unique_sentences(self, sentences: range) -> tuple[Ints, Ints]:
        """Return the hashes that occur once in `sentences`, and the passage that each of them identifies."""
        if sentences not in self._unique_sentences:
            all_hashes = self.sentence_hashes[sentences.start : sentences.stop]
            hashes, indices, counts = np.unique(all_hashes, return_index=True, return_counts=True)
            passages = self.get_passage_indices(indices[counts == 1] + sentences.start)
            self._unique_sentences[sentences] = hashes[counts == 1], passages
        return self._unique_sentences[sentences]


def find_duplicate_sentences(lengths: Ints, hashes: Ints) -> tuple[Bools, Ints, Ints]:
    """Return `is_counted`, `long_sentence_hashes` and `long_sentences` for sentences with `lengths` and `hashes`."""
    is_counted = lengths < MIN_DUPLICATE_SENTENCE_TOKENS
    long_sentences = np.flatnonzero(~is_counted)
    # `np.unique` would need a stable sort, which takes three times as long.
    long_sentences = long_sentences[hashes[long_sentences].argsort()]
    hashes = hashes[long_sentences]
    run_starts = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
    first_copies = np.minimum.reduceat(long_sentences, run_starts)
    is_counted[first_copies] = True
    return is_counted, hashes[run_starts], first_copies


def count_passage_frequencies(ids: WorkspaceIds, passages: Ints, word_count: int) -> Ints:
    """Return, for each of `word_count` words, the number of distinct `passages` in which `ids` contains it."""
    return np.bincount(sort_distinct(passages * word_count + ids) % word_count, minlength=word_count).astype(np.int32)


def _find_members(sorted_hashes: Ints, hashes: Ints) -> Ints:
    """Return the indices in `sorted_hashes`, which are distinct, of those of `hashes` that it contains."""
    starts = sorted_hashes.searchsorted(hashes)
    return starts[sorted_hashes.searchsorted(hashes, side="right") > starts]


def _find_passage_starts(sentences: Sentences, document_starts: Ints) -> Ints:
    starts = [document_starts]
    for index in np.flatnonzero(np.diff(sentences.boundaries[document_starts]) >= 2 * MIN_PASSAGE_TOKENS).tolist():
        first, last = document_starts[index : index + 2].tolist()
        starts.append(np.add(sentences.get_slice(first, last).find_passage_starts(), first))
    return sort_distinct(*starts)
