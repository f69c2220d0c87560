"""Weighs the capitals of a word list's entry against those of the dictionary and the workspace.

An entry may have its capitals by accident: from the start of a sentence, or from a case-insensitive list.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.symbol_table import LetterCase, get_letter_case

_MIN_USUAL_COUNT = 3
"""With fewer uses, the form that is being judged would be the usual one by itself."""


class CapitalUsage(NamedTuple):
    form: str
    """As it is written in the document."""
    dictionary_form: str | None
    workspace_form: str | None
    """The form of more than half of the workspace's uses."""
    is_common_word: bool

    @classmethod
    def from_counts(cls, form: str, base: BaseModel, form_counts: Counter[str]) -> "CapitalUsage":
        word = normalize_word(form)
        ids = base.model.vocabulary.get_ids([word, base.language.toggle_plural(word)])
        capitalized_forms = [base.lexicon.forms[word_id] for word_id in ids.tolist()]
        is_known = base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY, ids)
        is_lower_case_word = is_known[0] or (is_known[1] and not capitalized_forms[1])
        dictionary_form = capitalized_forms[0] or (word if is_lower_case_word else None)
        usual_form, usual_count = max(form_counts.items(), key=lambda entry: entry[1], default=(None, 0))
        is_usual = usual_count >= _MIN_USUAL_COUNT and 2 * usual_count > form_counts.total()
        is_common_word = dictionary_form == word and base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)[0]
        return cls(form, dictionary_form, usual_form if is_usual else None, bool(is_common_word))

    def is_overruled_by(self, listed_forms: Sequence[str]) -> bool:
        """Return whether `form` is reported as a variant of `listed_forms`, none of which it equals."""
        has_dictionary_capitals = bool(self.dictionary_form and not self.dictionary_form.islower())
        if self._is_confirmed(listed_forms):
            return not (has_dictionary_capitals and self.form == self.dictionary_form)
        if self.workspace_form or has_dictionary_capitals:
            return False
        # Nobody lists "PyTorch" by accident, although a dictionary may have it in lower case.
        return _has_mixed_case(listed_forms[0]) or not (self.dictionary_form or _has_mixed_case(self.form))

    def is_certainly_overruled_by(self, listed_forms: Sequence[str]) -> bool:
        """Return whether `form`, which is overruled, may become the only one of `listed_forms` without review."""
        if len(listed_forms) > 1 or self.is_common_word or self.workspace_form not in (None, *listed_forms):
            return False
        return self._is_confirmed(listed_forms) or (_has_mixed_case(listed_forms[0]) and not _has_mixed_case(self.form))

    def _is_confirmed(self, listed_forms: Sequence[str]) -> bool:
        return self.dictionary_form in listed_forms or self.workspace_form in listed_forms


def _has_mixed_case(form: str) -> bool:
    return get_letter_case(form) == LetterCase.MIXED
