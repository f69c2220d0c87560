"""The tokenized written corpus and its word statistics."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from models.recipe.packages import PackageCache
from models.recipe.prose import read_paragraphs
from ngram_ls.text.chunks import OPEN_QUOTE
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.symbol_table import BOUNDARY, SymbolTable
from ngram_ls.text.tokens import tokenize_to_form_ids

_MAX_SHORT_SENTENCE_TOKENS = 7


@dataclass(frozen=True)
class Corpus:
    table: SymbolTable
    texts: dict[tuple[str, str], np.ndarray]
    """The form ids of each source, by package and genre."""

    @classmethod
    def from_cache(cls, cache: PackageCache) -> "Corpus":
        paragraphs_by_source = defaultdict(list)
        for package in cache.packages.values():
            for part in package.prose:
                paths = cache.find_files(package.name, part["files"], part.get("exclude", ""))
                paragraphs_by_source[package.name, part["genre"]] += read_paragraphs(paths, part["reader"])
        return cls.from_masks({source: BREAK.join(texts) for source, texts in paragraphs_by_source.items()})

    @classmethod
    def from_masks(cls, masks: dict[tuple[str, str], str]) -> "Corpus":
        table = SymbolTable()
        seen = set()
        return cls(
            table,
            {
                source: _remove_duplicate_sentences(tokenize_to_form_ids(mask, table), seen)
                for source, mask in masks.items()
            },
        )

    def group_by_genre(self, id_of_word: np.ndarray) -> dict[str, np.ndarray]:
        """Return each genre's text as one array, with the table's words mapped through `id_of_word`."""
        id_of_form = id_of_word[self.table.word_of_form.values]
        parts = defaultdict(lambda: [np.array([BOUNDARY], np.int32)])
        for (_, genre), forms in self.texts.items():
            parts[genre].append(id_of_form[forms[1:]])
        return {genre: np.concatenate(texts) for genre, texts in parts.items()}

    def count_sources(self) -> dict[str, int]:
        """Return the number of sources that use each word."""
        word_of_form = self.table.word_of_form.values
        used = np.concatenate([np.unique(word_of_form[forms]) for forms in self.texts.values()])
        return dict(zip(self.table.words, np.bincount(used, minlength=len(self.table.words)).tolist(), strict=True))

    def compute_form_weights(self) -> dict[str, float]:
        """Return each form's mid-sentence weight. Every source divides a weight of up to 1 among a word's forms."""
        word_of_form = self.table.word_of_form.values
        sentence_starters = [BOUNDARY, *(self.table.form_ids.get(token, BOUNDARY) for token in (OPEN_QUOTE, ":"))]
        weights = np.zeros(len(word_of_form))
        for forms in self.texts.values():
            counts = np.bincount(forms[1:][~np.isin(forms[:-1], sentence_starters)], minlength=len(weights))
            weights += counts / (np.bincount(word_of_form, counts)[word_of_form] + 1)
        merged: dict[str, float] = defaultdict(float)
        for form, weight in zip(self.table.forms, weights.tolist(), strict=True):
            merged[form.replace("’", "'")] += weight
        return dict(merged)


def _remove_duplicate_sentences(forms: np.ndarray, seen: set[bytes]) -> np.ndarray:
    """Return `forms` without the long sentences in `seen`, which is updated. Manuals repeat much boilerplate."""
    kept = [forms[:1]]
    for sentence in np.split(forms[1:], np.flatnonzero(forms[1:-1] == BOUNDARY) + 1):
        if len(sentence) <= _MAX_SHORT_SENTENCE_TOKENS or sentence.tobytes() not in seen:
            seen.add(sentence.tobytes())
            kept.append(sentence)
    return np.concatenate(kept)
