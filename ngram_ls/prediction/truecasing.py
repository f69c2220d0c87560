"""Truecasing: the letter case and apostrophe of a suggested word."""

from functools import cached_property

import numpy as np

from ngram_ls.adaptation.surface_forms import apply_apostrophe_style, count_surface_forms
from ngram_ls.arrays import Bools, MergedIds
from ngram_ls.prediction.cache_model import CacheComponent
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.symbol_table import LetterCase, TokenType, get_letter_case

_DOCUMENT_FORM_WEIGHT = 3
_USER_FORM_WEIGHT = 1000
_MIN_USUAL_COUNT = 3
"""From this many uses on, the majority form of a word overrules the word list, as it does in checking."""
_MAX_NAME_LOWER_CASE_RATIO = 0.03
_MIN_COLLOCATION_LIFT = 100
_APOSTROPHE_WINDOW_RADIUS = 20_000
_MIN_ALL_CAPS_LENGTH = 9
"""In characters of consecutive upper-case words that are not acronyms."""


class Truecaser:
    def __init__(self, first_pass: FirstPassModel) -> None:
        self._first_pass = first_pass
        self._context = first_pass.context

    def restore_case(self, word_id: int, word: str, prefix: str) -> str:
        """Return the surface form of `word` for `prefix`. It is capitalized unless `prefix` starts in lower case."""
        prefix = prefix.replace("’", "'")
        counts = self._count_forms(word_id, word)
        if self._context.is_other_language:
            word = self._discount_initial_capitals(word_id, word, counts)
        lower_count = counts.pop(word, 0)
        if prefix[:1].islower():
            is_lower_case_attested = lower_count > _MAX_NAME_LOWER_CASE_RATIO * sum(counts.values())
            if not counts or (prefix.islower() and (is_lower_case_attested or self._is_common_word(word_id, word))):
                return word
        else:
            capitalized = self._capitalize_word(word)
            counts[capitalized] = counts.get(capitalized, 0) + lower_count * (
                1 if self._context.is_sentence_start else 0.2
            )
        forms = sorted(counts, key=counts.__getitem__, reverse=True)
        matching_forms = [form for form in forms if form.startswith(prefix) and counts[form]]
        if prefix.isupper() and sum(map(str.isalpha, prefix)) > 1:
            return matching_forms[0] if matching_forms else word.upper()
        return word.upper() if self.is_all_caps and not prefix.islower() else (matching_forms or forms)[0]

    def restore_apostrophes(self, text: str, document: Document, cursor: Cursor) -> str:
        """Return `text` with the apostrophe of the prefix, else of the text around `cursor`, else of the corpus."""
        if "'" not in text:
            return text
        start = cursor.offset - _APOSTROPHE_WINDOW_RADIUS
        end = cursor.offset + _APOSTROPHE_WINDOW_RADIUS
        samples = cursor.prefix, document.mask_buffer.get_slice(start, end)
        return apply_apostrophe_style(text, self._context.model.corpus, samples)

    def is_name_continuation(self, ids: MergedIds) -> Bools | bool:
        """Return whether each of `ids` collocates with a title-cased previous word, as "states" does with "United"."""
        first_pass = self._first_pass
        context = self._context
        if not context.is_title_cased[0] or context.is_other_language:
            return False
        base_ids = context.vocabulary.to_base_ids(ids)
        min_probabilities = _MIN_COLLOCATION_LIFT * context.base_statistics.unigrams.take(base_ids)
        is_never_lower_case: Bools = first_pass.cache.get_counts(ids)[CacheComponent.BIGRAM_LOWER_CASE] == 0
        return is_never_lower_case & (first_pass.base_probabilities.take(base_ids) > min_probabilities)

    @cached_property
    def is_all_caps(self) -> bool:
        """Whether the preceding words are in upper case, and not because they are acronyms."""
        document = self._context.document
        length = 0
        for index in range(document.cursor_index - 1, max(0, document.cursor_index - _MIN_ALL_CAPS_LENGTH), -1):
            form = document.table.forms[document.sequence.form_ids[index]]
            has_lower_case = document.cases[index] != LetterCase.NONE and not form.isupper()
            if document.types[index] == TokenType.BOUNDARY or has_lower_case:
                break
            length += (len(form) + 1) * (len(form) > 1 and self._is_common_word(document.ids.item(index), form))
        return length >= _MIN_ALL_CAPS_LENGTH

    def _capitalize_word(self, word: str) -> str:
        language = self._context.cursor_language
        return language.lexicon.orthography.capitalize_word(word) if language else word[0].title() + word[1:]

    def _discount_initial_capitals(self, word_id: int, word: str, counts: dict[str, float]) -> str:
        """Count the capitals of `word` as lower case in `counts` if only their position explains them.

        Return `word` in the lower case of its language, which for the Turkish "İ" and "I" is not Python's.
        """
        context = self._context
        language = context.cursor_language
        lexicon = language.lexicon if language and not language.lexicon.is_empty else None
        corpus_count = context.corpus.case_counts[2, context.vocabulary.to_workspace_id(word_id)]
        cache_counts = self._first_pass.cache.get_counts(np.array([word_id]))
        if (
            corpus_count
            or cache_counts[CacheComponent.MID_SENTENCE_CAPITALIZED, 0]
            or word_id in context.document.user_word_ids
        ):
            return word
        for form in [form for form in counts if form[0].isupper() and form[1:] == form[1:].lower()]:
            lower_case_form = lexicon.orthography.to_lower_case(form) if lexicon else word
            if not lexicon or lexicon.contains_form(lower_case_form):
                word = lower_case_form
                counts[word] = counts.get(word, 0) + counts.pop(form)
        return word

    def _is_common_word(self, word_id: int, word: str) -> bool:
        """Return whether `word` is a dictionary word that may be written in lower case."""
        all_flags = self._context.base_statistics.lexicon.flags
        flags = all_flags.item(word_id) if word_id < len(all_flags) else 0
        is_common = flags & (WordFlag.IN_DICTIONARY | WordFlag.PROPER_NOUN) == WordFlag.IN_DICTIONARY
        return is_common and not self._context.is_other_language and word.partition("'")[0] != "i"

    def _count_forms(self, word_id: int, word: str) -> dict[str, float]:
        context = self._context
        document = context.document
        forms = document.table.forms
        document_counts = [
            (forms[document.used_form_ids[index]], float(document.used_form_counts[index]))
            for index in (document.used_word_ids == word_id).nonzero()[0].tolist()
        ]
        counts = [(form, _DOCUMENT_FORM_WEIGHT * count) for form, count in document_counts]
        for form_id in document.user_form_ids[document.user_word_ids == word_id].tolist():
            if self._is_listed_form_preferred(word_id, word, forms[form_id].replace("’", "'"), document_counts):
                counts.append((forms[form_id], _USER_FORM_WEIGHT))
        dictionary_count = 0.01 if context.is_other_language else 1
        return count_surface_forms(context.model, word_id, word, context.corpus.form_counts, counts, dictionary_count)

    def _is_listed_form_preferred(
        self, word_id: int, word: str, listed_form: str, document_counts: list[tuple[str, float]]
    ) -> bool:
        """Return whether neither the workspace's usual form of `word` nor the dictionary's differs from `listed_form`.

        An entry may have its capitals by accident: from the start of a sentence, or from a case-insensitive list.
        """
        context = self._context
        counts = count_surface_forms(context.model, word_id, word, context.corpus.form_counts, document_counts, 0)
        for form, count in counts.items():
            if count >= _MIN_USUAL_COUNT and 2 * count > sum(counts.values()):
                return form == listed_form
        lexicon = context.base_statistics.lexicon
        if not lexicon.has_any_flag(WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY, np.array([word_id]))[0]:
            return True
        if capitalized_form := lexicon.forms[word_id]:
            return capitalized_form == listed_form
        # Nobody lists "PyTorch" by accident, although a dictionary may have it in lower case.
        return get_letter_case(listed_form) in (LetterCase.LOWER, LetterCase.MIXED)
