"""The facade over one workspace: the Python API, which the server and the commands call too."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from ngram_ls.analysis import explanations, perplexity
from ngram_ls.analysis.perplexity import Fluency
from ngram_ls.engine.completion import CompletionMixin
from ngram_ls.engine.core import AnyPath, validate_offset
from ngram_ls.engine.proofreading import ProofreadingMixin
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.workspace.word_lists import (
    BLOCKED_WORDS_FILE,
    USER_WORDS_FILE,
    validate_word,
)

if TYPE_CHECKING:
    from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary


class Engine(CompletionMixin, ProofreadingMixin):
    """Reads no document until `learn`, and answers from the cache until then. It is not thread-safe."""

    def surprisal(self, document: Document) -> perplexity.Surprisal:
        return perplexity.compute_surprisal(self._get_snapshot().passage_cache, document)

    def perplexity(self, document: Document, start: int | None = None, end: int | None = None) -> Fluency:
        return (
            self.surprisal(document)
            .select_span(validate_offset(document, start or 0), validate_offset(document, end))
            .to_fluency()
        )

    def explain_word(self, document: Document, offset: int) -> explanations.WordExplanation | None:
        """Return the probability, alternatives and counts of the word at `offset`, or None if there is no word."""
        return explanations.explain_word(self._get_snapshot().passage_cache, document, offset)

    def explain_fluency(self, document: Document, fluency: Fluency) -> str:
        """Return a paragraph that compares `fluency` with the workspace's documents other than `document`."""
        references = self._get_snapshot().perplexity_sample.get_perplexities(document.name) if fluency.words else []
        return explanations.explain_fluency(fluency, references)

    def prepare_fluency_references(self, document: Document, time_limit: float) -> bool:
        """Do the slow part of `explain_fluency` for about `time_limit` seconds, and return whether all is done."""
        deadline = time.monotonic() + time_limit
        sample = self._get_snapshot().perplexity_sample
        return all(time.monotonic() < deadline for _ in sample.iterate_perplexities(document.name))

    def is_word_known(self, word: str) -> bool:
        """Return whether `word` is in the dictionary or in a word list, ignoring case."""
        word = normalize_word(word)
        model = self.adapted_model
        is_in_dictionary = bool(
            model.base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, model.vocabulary.get_ids([word]))[0]
        )
        return is_in_dictionary or word in map(normalize_word, self._configuration.user_words)

    def add_word(self, word: str, personal: bool = False) -> None:
        self._configuration.update_list(USER_WORDS_FILE, personal, [validate_word(word)])

    def never_suggest(self, word: str) -> None:
        """Block `word` from completion. It goes to the personal list, as it may be unsuitable to commit."""
        self._configuration.update_list(BLOCKED_WORDS_FILE, self._configuration.personal, [validate_word(word)])

    def import_words(self, path: AnyPath, personal: bool = False) -> "ImportedVocabulary":
        """Add another checker's list at `path` to the word list and `[terms]`, and return what it contained."""
        from ngram_ls.workspace.importers import read_vocabulary

        vocabulary = read_vocabulary(Path(path))
        self._configuration.import_vocabulary(vocabulary, personal)
        return vocabulary

    def word_list(self, personal: bool = False) -> Path:
        """Return the path of the workspace's or the `personal` word list, which is created if it is missing."""
        return self._configuration.update_list(USER_WORDS_FILE, personal)
