"""Keeps the slow models' stored output for unchanged files across training runs."""

from pathlib import Path

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.workspace.cache import Cache
from ngram_ls.workspace.result_files import (
    SENTENCES_SUFFIX,
    SentenceEntry,
    compute_file_version,
    read_entries,
    write_entries,
)


class SentenceStore:
    """Passes the sentence entries of `cache` on from one generation to the next."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self.outdated_entries: dict[str, SentenceEntry] = {}
        """Those that the last training run deleted from the cache, for the check of an edited file."""

    def store_corpus(self, corpus: Corpus) -> Path | None:
        """Store `corpus` with the entries of its unchanged files, and return the generation."""
        entries = read_entries(self._cache.find_current_generation(), SENTENCES_SUFFIX, SentenceEntry)
        outdated_names = [name for name in entries if entries[name].file_version != compute_file_version(corpus, name)]
        self.outdated_entries = {name: entries.pop(name) for name in outdated_names}
        if generation := self._cache.store_corpus(corpus):
            write_entries(generation, SENTENCES_SUFFIX, entries)
        return generation
