"""Detects a rare variant of a frequent or listed name: "Northcott" for "Northcote", "Github" for "GitHub"."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker, is_common_word
from ngram_ls.proofreading.checkers.variant_counts import VariantCounter, VariantCounts
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, mark_neighbors
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.symbol_table import LetterCase, get_letter_case

MISSPELLED_NAME = ErrorType("spelling", "", priority=Priority.UNLISTED_WORD)
WRONG_CAPITALS = ErrorType("capitalization", "", priority=Priority.CAPITALIZATION)
_MIN_NAME_COUNT = 6
"""For each use of the variant. A name with fewer uses is left to the spelling classifier."""
_MAX_VARIANT_COUNT = 2
"""A spelling with more uses is another name."""
_MIN_CAPITALS_RATIO = 20
"""Of the uses with the usual capitals to those with others. Below it, they get a `consistency` hint at most."""
_MIN_LENGTH = 4
"""Shorter names are mostly initials and abbreviations."""
_MIN_DISTINCT_LENGTH = 6
"""Shorter names are one letter apart by chance (Maren, Marek), so they must also sound alike."""
_RARE_LOG_FREQUENCY = -15.0
"""A more frequent name of the base model may well be another person or place, unless it sounds the same."""
_DERIVATION = re.compile(r"(?:[aeiouy]?)(?:s|es|n|an|ian|ese|ic|ish|ite|ist|ism|d|ed|r|er|y|ie)")
"""What makes a family, an adjective or a nickname of a name."""


class NameChecker(DocumentChecker):
    error_types = (MISSPELLED_NAME, WRONG_CAPITALS)

    def __init__(self, counter: VariantCounter) -> None:
        self._counter = counter
        self._corpus_names: list[str] | None = None
        self._similar_corpus_names: dict[str, list[str]] = {}

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Bools]:
        """Return whether each token is capitalized, and neither a common word nor part of another well-known name."""
        is_name = features.is_word & features.has_capitals & (features.tokens.cases != LetterCase.UPPER.value)
        is_name &= ~is_common_word(features.base.lexicon, features.base_ids) & languages.is_base_language
        is_full_name = features.is_in_dictionary & mark_neighbors(is_name & features.is_in_dictionary)
        return features.split_by_passage(is_name & ~is_full_name & (features.lengths >= _MIN_LENGTH))

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        indices = np.flatnonzero(flags)
        if not len(indices):
            return
        form_ids = document.tokens.forms[indices]
        distinct_ids, use_counts = np.unique(form_ids, return_counts=True)
        forms = [document.table.forms[form_id] for form_id in distinct_ids.tolist()]
        stems = [form[:-2] if normalize_word(form).endswith("'s") else form for form in forms]
        document_counts = Counter[str]()
        for stem, count in zip(stems, use_counts.tolist(), strict=True):
            document_counts[stem] += count
        corrections = self._find_corrections(document_counts, document)
        for form_id, form, stem in zip(distinct_ids.tolist(), forms, stems, strict=True):
            if stem in corrections:
                error_type, name = corrections[stem]
                for index in indices[form_ids == form_id].tolist():
                    edit = TokenEdit(index, 1, (name + form[len(stem) :],), is_verbatim=True)
                    yield Detection(error_type, math.inf, (edit,), index, 1)

    def _find_corrections(
        self, document_counts: Counter[str], document: CheckedDocument
    ) -> dict[str, tuple[ErrorType, str]]:
        """Return the error type and the usual name for each of the forms in `document_counts` that is a variant."""
        counts = self._counter.get_counts(document)
        listed_forms = document.options.user_words
        forms = [form for form in document_counts if form not in listed_forms]
        corrections = {form: correction for form in forms if (correction := _correct_capitals(form, counts))}
        rare_forms = [form for form in forms if document_counts[form] <= _MAX_VARIANT_COUNT]
        rare_forms = [form for form in rare_forms if normalize_word(form) not in document.user_words]
        names = [form for form, count in document_counts.items() if count >= _MIN_NAME_COUNT]
        names += [form for form in sorted(listed_forms) if form[:1].isupper() and not form.isupper()]
        self._index_corpus_names(rare_forms, document.model)
        for form, similar_names in zip(rare_forms, _find_similar_names(rare_forms, names), strict=True):
            for name in self._similar_corpus_names[form] + similar_names:
                if error_type := _compare_names(form, name, counts, document):
                    corrections.setdefault(form, (error_type, name))
        return corrections

    def _index_corpus_names(self, forms: list[str], model: AdaptedModel) -> None:
        if self._corpus_names is None:
            self._corpus_names = _list_corpus_names(model)
        new_forms = [form for form in forms if form not in self._similar_corpus_names]
        self._similar_corpus_names |= zip(new_forms, _find_similar_names(new_forms, self._corpus_names), strict=True)


def _list_corpus_names(model: AdaptedModel) -> list[str]:
    """Return the frequent capitalized forms of the corpus that are no common words, the most frequent first."""
    corpus = model.corpus
    is_capitalized = np.isin(corpus.case_of_form, (LetterCase.CAPITAL.value, LetterCase.MIXED.value))
    form_ids = np.flatnonzero(is_capitalized & (corpus.form_counts >= _MIN_NAME_COUNT))
    word_ids = model.vocabulary.workspace_to_merged.take(corpus.word_of_form.take(form_ids))
    form_ids = form_ids[~is_common_word(model.base.lexicon, word_ids)]
    return [
        corpus.forms[form_id] for form_id in form_ids[np.argsort(-corpus.form_counts[form_ids], kind="stable")].tolist()
    ]


def _find_similar_names(forms: list[str], names: list[str]) -> list[list[str]]:
    """Return, for each of `forms`, those of `names` that are one edit from it, letter case aside."""
    similar_names: list[list[str]] = [[] for _ in forms]
    distances = process.cdist(forms, names, scorer=OSA.distance, processor=str.lower, score_cutoff=1, dtype=np.uint8)
    for row, column in np.argwhere(distances == 1).tolist():
        similar_names[row].append(names[column])
    return similar_names


def _correct_capitals(form: str, counts: VariantCounts) -> tuple[ErrorType, str] | None:
    form_counts = counts.count_forms(normalize_word(form))
    if len(form_counts) < 2:
        return None
    name, count = form_counts.most_common(1)[0]
    if get_letter_case(name) != LetterCase.MIXED or count < _MIN_CAPITALS_RATIO * max(1, form_counts[form]):
        return None
    return replace(WRONG_CAPITALS, message=f"The workspace has “{{fix}}” {count:,} times, with these capitals."), name


def _compare_names(form: str, name: str, counts: VariantCounts, document: CheckedDocument) -> ErrorType | None:
    """Return the type of the error if `form` is a misspelling of `name`, which is one edit from it."""
    word = normalize_word(form)
    name_word = normalize_word(name)
    count = sum(counts.count_forms(word + ending).total() for ending in ("", "'s"))
    name_count = counts.count_forms(name_word)[name]
    is_listed = name in document.options.user_words
    if count > _MAX_VARIANT_COUNT or not (is_listed or name_count >= _MIN_NAME_COUNT * count**2):
        return None
    if not _is_plausible_misspelling(document.model.base, word, name_word):
        return None
    reason = "which is in your word list" if is_listed else f"which the workspace has {name_count:,} times"
    return replace(MISSPELLED_NAME, message=f"“{{text}}” looks like a misspelling of “{{fix}}”, {reason}.")


def _is_plausible_misspelling(base: BaseModel, word: str, name: str) -> bool:
    """Return whether `word` is rather an error for `name` than a word that derives from it or a name of its own."""
    shorter, longer = sorted((word, name), key=len)
    is_derived = longer.startswith(shorter) and _DERIVATION.fullmatch(longer, len(shorter))
    if is_derived or not name.isalpha():
        return False
    word_id, name_id = base.model.vocabulary.get_ids([word, name]).tolist()
    is_in_dictionary = bool(base.lexicon.flags.item(word_id) & WordFlag.IN_DICTIONARY)
    word_key, name_key = base.language.encode_phonetic([word, name])
    is_long = len(shorter) >= _MIN_DISTINCT_LENGTH
    if is_in_dictionary and base.log_frequencies[word_id] > _RARE_LOG_FREQUENCY:
        sounds = base.lexicon.pronunciation_ids
        is_homophone = sounds[word_id] == sounds[name_id] != 0
        return bool(is_homophone or (is_long and word_key == name_key and word[-2:] == name[-2:]))
    return word_key == name_key or (is_long and word[0] == name[0])
