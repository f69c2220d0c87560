"""The steps of the recipe, from the source packages to the model files."""

import logging
import re
from functools import cached_property
from pathlib import Path

import numpy as np

from models.recipe.corpus import Corpus
from models.recipe.dictionaries import Dictionaries
from models.recipe.lexicon import build_lexicon, build_word_classes, compute_class_costs
from models.recipe.mixture import GenreMixture, SpeechMixture, build_speech_table, flatten_mixture
from models.recipe.packages import PackageCache
from models.recipe.prose import read_text
from models.recipe.prune import prune_table
from models.recipe.sphinx import read_sphinx
from models.recipe.table import BackoffTable
from models.recipe.words import WordLists, choose_words
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.spelling.confusion_sets import write_candidate_index

MAX_BYTES = 27_000_000
_HEADER_BYTES = 4096
_GB_UNIGRAM_RATIO = 0.5
# A word's unnormalized prior probability, by the size of the smallest SCOWL list that contains it.
_PRIOR_BY_SIZE = {35: 8.0, 40: 4.0, 50: 2.0, 60: 1.0}
_EXTENDED_PRIOR = 0.15
# The field of a Debian copyright file that gives the download URL, which is not part of the notice.
_DOWNLOAD_ADDRESSES = re.compile(r"^Source:.*\n(?: .*\n)*", re.M)

log = logging.getLogger(__name__)


class ModelBuilder:
    def __init__(self, cache: PackageCache) -> None:
        log.info("reading the sources")
        self.dictionaries = Dictionaries.from_cache(cache)
        self.corpus = Corpus.from_cache(cache)
        sphinx = read_sphinx(*cache.find_files("pocketsphinx", "*/en-us.lm.bin"))
        spoken, _, probabilities, _ = sphinx
        log.info("choosing the words")
        self.words = choose_words(self.dictionaries, self.corpus, dict(zip(spoken, probabilities[0], strict=True)))
        self.speech = build_speech_table(self.words, *sphinx)
        self.texts = self.corpus.group_by_genre(self.words.get_canonical_ids(self.corpus.table.words))

    @cached_property
    def genres(self) -> GenreMixture:
        log.info("counting %s", ", ".join(f"{genre} ({len(ids):,} tokens)" for genre, ids in self.texts.items()))
        return GenreMixture(self.words.vocabulary, self.texts, _compute_word_prior(self.words))

    @cached_property
    def mixture(self) -> SpeechMixture:
        return SpeechMixture(self.words, flatten_mixture(self.genres), self.speech)

    def write_files(self, directory: Path) -> None:
        unpruned = _add_gb_unigrams(flatten_mixture(self.mixture), self.words)
        log.info("clustering")
        classes = build_word_classes(self.words, unpruned)
        lexicon = build_lexicon(
            self.words, self.dictionaries, classes, compute_class_costs(classes, [*self.texts.values()])
        )
        arrays = [*lexicon.to_arrays().values(), *self.words.vocabulary.to_arrays().values()]
        unigram_bytes = 4 * len(self.words.vocabulary)
        log.info("pruning %s n-grams", " + ".join(f"{len(ngrams):,}" for ngrams in unpruned.ngrams))
        pruned = prune_table(
            unpruned, MAX_BYTES - _HEADER_BYTES - unigram_bytes - sum(array.nbytes for array in arrays)
        )
        logs = [[np.log10(level) for level in levels] for levels in (pruned.probabilities, pruned.backoffs)]
        model = BackoffModel.from_ngrams(self.words.vocabulary, pruned.ngrams, *logs).quantize_weights()
        write_candidate_index(BaseModel(model, lexicon).dictionary, directory / "english.candidates")
        model.save(directory / "english.model", mode=0o644)
        lexicon.save(directory / "english.lexicon")
        log.info("wrote %s n-grams", " + ".join(f"{len(ngrams):,}" for ngrams in pruned.ngrams))


def _compute_word_prior(words: WordLists) -> np.ndarray:
    weights = np.array(
        [
            _EXTENDED_PRIOR if word in words.extended_words else _PRIOR_BY_SIZE.get(words.scowl_sizes.get(word), 1.0)
            for word in words.vocabulary.words
        ]
    )
    return weights / weights.sum()


def _add_gb_unigrams(table: BackoffTable, words: WordLists) -> BackoffTable:
    """Return `table` with a unigram for each British spelling, derived from the US spelling it was counted under."""
    canonical_ids = words.get_canonical_ids(words.vocabulary.words)
    unigrams = table.probabilities[0][canonical_ids] * np.where(
        canonical_ids == np.arange(len(canonical_ids)), 1, _GB_UNIGRAM_RATIO
    )
    return BackoffTable.from_probabilities(table.ngrams, [unigrams / unigrams.sum(), *table.probabilities[1:]])


def write_notices(cache: PackageCache, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for package in cache.packages.values():
        if notices := [
            read_text(path) for pattern in package.notices for path in cache.find_files(package.name, pattern)
        ]:
            notice = _DOWNLOAD_ADDRESSES.sub("", "\n".join(notices))
            (directory / f"{package.slug}.txt").write_text(notice, "utf-8", newline="\n")
