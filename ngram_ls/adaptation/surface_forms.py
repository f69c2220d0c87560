"""The choice of a word's surface form and apostrophe, shared by completion, proofreading and generation."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.arrays import Ints
from ngram_ls.spelling.dialects import Dialect
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.symbol_table import LetterCase
from ngram_ls.text.tokens import Tokens

_LISTED_FORM_COUNT = 2.5
"""A word list's capitals outweigh two uses of another form, but not the workspace's usual form."""


def count_surface_forms(
    model: AdaptedModel,
    word_id: int,
    word: str,
    corpus_form_counts: Ints,
    document_counts: Iterable[tuple[str, float]] = (),
    dictionary_count: float = 0.01,
) -> dict[str, float]:
    """Return the nonzero count of each surface form of `word`, with straight apostrophes, in alphabetical order.

    It is the sum of `corpus_form_counts`, `document_counts`, and `dictionary_count` for the base model's form.
    """
    corpus = model.corpus
    counts = defaultdict[str, float](float)
    form_ids = corpus.get_form_range(model.vocabulary.to_workspace_id(word_id))
    entries = [*document_counts, *((corpus.forms[form_id], float(corpus_form_counts[form_id])) for form_id in form_ids)]
    if word_id < len(model.vocabulary.base):
        entries.append((model.base.lexicon.forms[word_id] or word, dictionary_count))
    for form, count in sorted(entries):
        if count:
            counts[form.replace("’", "'")] += count
    return counts


def choose_surface_form(
    model: AdaptedModel, word: str, corpus_form_counts: Ints, document_counts: Iterable[tuple[str, float]] = ()
) -> str:
    """Return the most frequent form of `word` by `count_surface_forms`, or `word` if it has none."""
    word_id = int(model.vocabulary.get_ids([word])[0])
    counts = count_surface_forms(model, word_id, word, corpus_form_counts, document_counts)
    return max(counts, key=counts.__getitem__, default=word)


def apply_apostrophe_style(text: str, corpus: Corpus, samples: Iterable[str] = ()) -> str:
    """Return `text` with the majority apostrophe of the first of `samples` that has a majority, or else of `corpus`."""
    if "'" not in text:
        return text
    margins = (sample.count("’") - sample.count("'") for sample in samples)
    return text.replace("'", "’") if next(filter(None, margins), corpus.curly_apostrophe_margin) > 0 else text


class DocumentStatistics:
    """The word counts of one document, and the preferred surface forms that follow from them."""

    def __init__(
        self, model: AdaptedModel, tokens: Tokens, english: str = "any", user_words: frozenset[str] = frozenset()
    ) -> None:
        self.model = model
        self.tokens = tokens
        self.english = english
        self.table = tokens.table
        self.user_words = {normalize_word(form): form for form in sorted(user_words)}
        self._user_forms = user_words
        self._preferred_forms: dict[str, str] = {}
        word_of_form = self.table.word_of_form.values
        word_count = len(self.table.words)
        self._form_counts = np.bincount(tokens.forms, minlength=len(word_of_form))
        is_lower_case = self.table.case_of_form.values <= LetterCase.LOWER.value
        # The extra last entry is 0, for words that are not in the table.
        self._word_counts = np.bincount(word_of_form, self._form_counts, word_count + 1)
        self._lower_case_counts = np.bincount(word_of_form, self._form_counts * is_lower_case, word_count + 1)

    @cached_property
    def used_word_ids(self) -> Ints:
        """The ids of the document's words. Its table can have others: deleted ones, or those of other documents."""
        return np.flatnonzero(self._word_counts)

    def count_words(self, words: list[str], in_lower_case: bool = False) -> Ints:
        """Return the count of each of `words` in the document, including its possessive."""
        counts = self._lower_case_counts if in_lower_case else self._word_counts
        get_id = self.table.word_ids.get
        totals: Ints = (
            counts[[get_id(word, -1) for word in words]] + counts[[get_id(f"{word}'s", -1) for word in words]]
        )
        return totals

    def get_preferred_form(self, word: str) -> str:
        """Return the mid-sentence form of `word`, in the document's dialect and apostrophe style."""
        if word not in self._preferred_forms:
            stem = word.removesuffix("'s")
            listed_forms = self._listed_forms.get(stem, [])
            form = _find_dictionary_form(self.model.base, stem, self._dialect)
            if not form or (listed_forms and (form.islower() or normalize_word(form) != stem)):
                counts = self._count_forms(stem) + [(listed, _LISTED_FORM_COUNT) for listed in listed_forms]
                form = choose_surface_form(self.model, stem, self.model.corpus.form_counts, counts)
            self._preferred_forms[word] = apply_apostrophe_style(
                form + word[len(stem) :], self.model.corpus, [self._all_forms]
            )
        return self._preferred_forms[word]

    def _count_forms(self, word: str) -> list[tuple[str, float]]:
        form_ids = np.flatnonzero(
            self.table.word_of_form.values[: len(self._form_counts)] == self.table.word_ids.get(word, -1)
        )
        return [(self.table.forms[form_id], float(self._form_counts[form_id])) for form_id in form_ids.tolist()]

    @cached_property
    def _listed_forms(self) -> dict[str, list[str]]:
        """The forms of each listed word: those with capitals, if it has any."""
        forms_by_word: dict[str, list[str]] = {}
        for form in self._user_forms:
            forms_by_word.setdefault(normalize_word(form), []).append(form)
        return {word: [form for form in forms if form != word] or forms for word, forms in forms_by_word.items()}

    @cached_property
    def _dialect(self) -> Dialect:
        model = self.model
        dialects = self.model.base.dialects
        counts = self._word_counts[:-1]
        document = dialects.count_dialect_evidence(model.get_ids(self.table)[: len(counts)], counts)
        return dialects.choose_dialect(document, model.dialect_evidence, self.english)

    @cached_property
    def _all_forms(self) -> str:
        return "".join(map(self.table.forms.__getitem__, np.flatnonzero(self._form_counts).tolist()))


@lru_cache(1 << 10)
def _find_dictionary_form(base: BaseModel, word: str, dialect: Dialect) -> str | None:
    lexicon = base.lexicon
    ids = base.model.vocabulary.get_ids([word])
    if not lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)[0]:
        return None
    is_mismatch = len(base.dialects.find_dialect_mismatches(ids, dialect))
    word_id = (lexicon.dialect_variants[ids] if is_mismatch else ids).item()
    return lexicon.forms[word_id] or base.model.vocabulary.get_word(word_id)
