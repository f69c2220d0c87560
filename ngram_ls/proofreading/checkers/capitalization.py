"""Detects a missing capital in a name, in "I" or at the start of a sentence, and two initial capitals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.surface_forms import count_surface_forms
from ngram_ls.arrays import Bools
from ngram_ls.languages.english import capitalization as rules
from ngram_ls.languages.english.foreign_phrases import FOREIGN_BIGRAMS
from ngram_ls.proofreading.checker import CheckedDocument, Checker, Detection, ErrorType, TokenEdit, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, shift_left, shift_right
from ngram_ls.spelling.supplement import SupplementFlag, load_supplement
from ngram_ls.text.chunks import CLOSE_QUOTE, NUMBER, OPEN_QUOTE, normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import HIDDEN_MARKUP
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase

PROPER_NOUN = ErrorType("capitalization", "“{fix}” is written with a capital.", priority=Priority.CAPITALIZATION)
PRONOUN = replace(PROPER_NOUN, message="The pronoun “I” is written with a capital.")
SENTENCE_START = replace(PROPER_NOUN, message="This sentence starts in lower case.")
PARAGRAPH_START = replace(PROPER_NOUN, message="This paragraph starts in lower case.")
TWO_CAPITALS = replace(PROPER_NOUN, message="“{text}” starts with two capitals.")

_LOG_ODDS = 3.0
"""Above the threshold at every sensitivity."""
_TWO_CAPITALS = re.compile(r"[A-Z]{2}[a-z]+(?:['’][a-z]+)?|[A-Z]{2}['’](?:ll|re|ve|d)")
_INFLECTED_ACRONYM = re.compile(r"[A-Z]{2}(?:s|es|ed|ing|er)")
_FREQUENT_LOG_FREQUENCY = np.log(2e-4)
"""Only so frequent a word is likelier than the inflected acronym that it resembles: "YEs", but not "IDs"."""
_COMMON_LOG_FREQUENCY = np.log(2e-6)
"""A rarer word in unusual letter case may be a name or a command."""
_MIN_SENTENCE_WORDS = 2
"""Anything shorter is a label."""
_YEAR_LENGTH = 4
"""In digits."""
_MIN_DELIBERATE_COUNT = 3
"""This many uses of a form are the writer's choice."""
_MAX_WORKSPACE_LOWER_CASE_SHARE = 0.5
"""Of its sentences. Beyond it, lower case is the writer's style."""
_MAX_GAP_LENGTH = 200
"""In characters: how far back a heading is sought."""
_MAX_QUOTATION_TOKENS = 400
"""How far back an opening quotation mark is sought."""
_PARAGRAPH_GAP = re.compile(r"""[ \t]*(?:(?:\r\n?|\n)[ \t]*)*[\r\n]|""")
_HEADING_LINE = re.compile(r"(?:^|[\r\n])(?:#+|=+|\*+) [^\r\n]*\Z")


class _PassageResult(NamedTuple):
    detections: list[Detection]
    lower_case_start_count: int
    capitalized_start_count: int
    """Of the sentences that start with one of SENTENCE_OPENERS."""
    token_count: int
    """Without the closing boundary."""


class CapitalizationChecker(Checker[_PassageResult]):
    error_types = (PROPER_NOUN, PRONOUN, SENTENCE_START, PARAGRAPH_START, TWO_CAPITALS)

    def __init__(self) -> None:
        self._is_workspace_lower_case: bool | None = None

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[_PassageResult]:
        tokens = features.tokens
        is_eligible = features.is_in_dictionary & features.is_word & languages.is_base_language
        follows_boundary = shift_right(features.is_boundary)
        follows_terminator = shift_right(_find_terminators(features))
        is_start = is_eligible & (follows_boundary | follows_terminator)
        is_opener = is_start.copy()
        is_opener[is_start] = [
            tokens.table.words[word_id] in rules.SENTENCE_OPENERS for word_id in tokens.words[is_start].tolist()
        ]
        lower_case_counts, capitalized_counts = (
            features.sum_by_passage(is_opener & flags).astype(int).tolist()
            for flags in (features.is_lower_case, ~features.is_lower_case)
        )
        is_lower_case = is_eligible & features.is_lower_case
        detections = [
            *_find_proper_nouns(features, is_lower_case),
            *_find_two_word_names(features, features.is_word & languages.is_base_language),
            *_find_pronouns(features, is_lower_case),
            *_find_two_capitals(features, is_eligible),
            *_find_sentence_starts(features, is_lower_case & is_start & ~features.is_in_compound),
        ]
        token_counts = [len(passage.ids) - 1 for passage in features.passages]
        by_passage = split_detections(detections, features)
        return list(map(_PassageResult, by_passage, lower_case_counts, capitalized_counts, token_counts))

    def detect_errors(self, results: Sequence[_PassageResult], document: CheckedDocument) -> list[list[Detection]]:
        selected: list[list[Detection]] = [[] for _ in results]
        tokens = document.tokens
        start = 0
        located = []
        for result, passage_detections in zip(results, selected, strict=True):
            located += [
                (passage_detections, start + detection.token_index, detection) for detection in result.detections
            ]
            start += result.token_count
        if not located:
            return selected
        is_lower_case_style = self._is_lower_case_style(results, document.model)
        form_counts = Counter((detection.error_type, tokens.get_form(index)) for _, index, detection in located)
        for passage_detections, index, detection in located:
            error_type = detection.error_type
            form = tokens.get_form(index)
            if form in document.options.user_words or _is_habitual_form(
                document, detection, form, form_counts[error_type, form]
            ):
                continue
            if error_type is TWO_CAPITALS or (
                not is_lower_case_style and _is_capital_expected(document.source_document, index, error_type)
            ):
                passage_detections.append(detection)
        return selected

    def _is_lower_case_style(self, results: Sequence[_PassageResult], model: AdaptedModel) -> bool:
        """Return whether most sentences start in lower case: in the document, or else in the workspace."""
        lower_case_count = sum(result.lower_case_start_count for result in results)
        capitalized_count = sum(result.capitalized_start_count for result in results)
        if (
            lower_case_count > 2 * capitalized_count
            and sum(len(result.detections) for result in results) + lower_case_count > 2 + capitalized_count
        ):
            return True
        if self._is_workspace_lower_case is None:
            self._is_workspace_lower_case = _is_workspace_lower_case(model)
        return self._is_workspace_lower_case and lower_case_count >= capitalized_count


def _find_terminators(features: TokenFeatures) -> Bools:
    return features.match_word(".") | features.match_word("?") | features.match_word("!")


def _detect_form(error_type: ErrorType, index: int, form: str) -> Detection:
    return Detection(error_type, _LOG_ODDS, (TokenEdit(index, 1, (form,), is_verbatim=True),), index, 1)


def _find_proper_nouns(features: TokenFeatures, is_lower_case: Bools) -> Iterator[Detection]:
    base = features.base
    tokens = features.tokens
    indices = np.flatnonzero(is_lower_case & (features.lengths > 3))
    for index in indices[base.dictionary.is_always_capitalized[features.base_ids[indices]]].tolist():
        # Beside code or a separator, it is part of an identifier, a path or a label.
        neighbors = tokens.get_word(index - 1), tokens.get_word(index + 1)
        word = tokens.get_word(index)
        bigrams = (neighbors[0], word), (word, neighbors[1])
        if not all(
            phrase_set.isdisjoint(bigrams)
            for phrase_set in (rules.GENERIC_PHRASES, rules.TWO_WORD_NAMES, FOREIGN_BIGRAMS)
        ):
            continue
        if {"/", "<code>"}.isdisjoint(neighbors) and neighbors != ("“", "”") and not _is_in_slug(features, index):
            yield _detect_form(PROPER_NOUN, index, tokens.get_form(index).capitalize())


def _find_two_word_names(features: TokenFeatures, is_eligible: Bools) -> Iterator[Detection]:
    word_ids = features.tokens.table.word_ids
    for first, second in rules.TWO_WORD_NAMES:
        if first in word_ids and second in word_ids:
            is_start = is_eligible & features.match_word(first) & shift_left(features.match_word(second))
            for index in np.flatnonzero(
                is_start & (features.is_lower_case | shift_left(features.is_lower_case))
            ).tolist():
                edit = TokenEdit(index, 2, (f"{first} {second}".title(),), is_verbatim=True)
                yield Detection(PROPER_NOUN, _LOG_ODDS, (edit,), index, 2)


def _is_in_slug(features: TokenFeatures, index: int) -> bool:
    """Return whether the token at `index` is in a hyphenated name, other than the "london-based" kind."""
    tokens = features.tokens
    return bool(features.is_in_compound[index]) and not (
        tokens.get_word(index + 1) == "-" and tokens.get_word(index + 2).endswith(("ed", "ing"))
    )


def _find_pronouns(features: TokenFeatures, is_lower_case: Bools) -> Iterator[Detection]:
    tokens = features.tokens
    word_ids = [tokens.table.word_ids.get(word, -1) for word in rules.FIRST_PERSON_FORMS]
    is_candidate = is_lower_case & (features.lengths <= 4) & ~features.is_in_compound
    for index in np.flatnonzero(is_candidate & np.isin(tokens.words, word_ids)).tolist():
        if features.lengths[index] > 1 or _is_pronoun(features, index):
            yield _detect_form(PRONOUN, index, tokens.get_form(index).capitalize())


def _is_pronoun(features: TokenFeatures, index: int) -> bool:
    """Return whether the "i" at `index` is the pronoun, and no variable, numeral or typo for another word."""
    tokens = features.tokens
    previous_word = tokens.get_word(index - 1)
    next_word = tokens.get_word(index + 1)
    if previous_word in rules.WORDS_BEFORE_VARIABLE:
        return False
    if previous_word in rules.INVERTED_AUXILIARIES and next_word in ("be", "have"):
        return True
    if previous_word == "and" and (
        tokens.get_word(index - 2) in ("you", "he", "she")
        or (index > 2 and tokens.get_word(index - 3) == "my")
        or (features.has_capitals[index - 2] and features.lengths[index - 2] > 1)
    ):
        return True
    if next_word in rules.WORDS_AFTER_VARIABLE or not features.is_word[index + 1] or features.lengths[index + 1] < 2:
        return False
    scores = features.base.model.score_tokens(features.base_ids[index : index + 2])
    return bool(scores.matched_order[0] > 1 or next_word.endswith("ed"))


def _find_two_capitals(features: TokenFeatures, is_eligible: Bools) -> Iterator[Detection]:
    base = features.base
    for index in np.flatnonzero(is_eligible & (features.tokens.cases == LetterCase.MIXED.value)).tolist():
        form = features.tokens.get_form(index)
        word_id = features.base_ids.item(index)
        min_log_frequency = _FREQUENT_LOG_FREQUENCY if _INFLECTED_ACRONYM.fullmatch(form) else _COMMON_LOG_FREQUENCY
        is_common = base.log_frequencies[word_id] > min_log_frequency and base.lexicon.forms[word_id] in (
            "",
            form.capitalize(),
        )
        if is_common and _TWO_CAPITALS.fullmatch(form):
            yield _detect_form(TWO_CAPITALS, index, form.capitalize())


def _find_sentence_starts(features: TokenFeatures, is_candidate: Bools) -> Iterator[Detection]:
    tokens = features.tokens
    for index in np.flatnonzero(is_candidate & shift_left(features.is_word | features.match_word(","))).tolist():
        form = tokens.get_form(index)
        word = tokens.get_word(index)
        is_opener = word in rules.SENTENCE_OPENERS
        is_common = features.base.log_frequencies[features.base_ids[index]] > _COMMON_LOG_FREQUENCY
        if word in rules.FIRST_PERSON_FORMS or not (
            is_opener or (is_common and len(word) > 1 and not _is_command(word))
        ):
            continue
        if tokens.forms[index - 1] == BOUNDARY:
            if is_opener and _is_terminated(features, index):
                yield _detect_form(PARAGRAPH_START, index, form.capitalize())
        elif _ends_sentence(features, index - 1) and (
            is_opener or word in rules.INVERTED_AUXILIARIES or tokens.get_word(index - 1) == "."
        ):
            yield _detect_form(SENTENCE_START, index, form.capitalize())


def _is_command(word: str) -> bool:
    return load_supplement().has_any_flag(SupplementFlag.SOFTWARE_NAME, word)


def _is_terminated(features: TokenFeatures, index: int) -> bool:
    """Return whether the sentence that starts at `index` has several words and ends in a terminator."""
    end = int(features.sentence_indices.searchsorted(features.sentence_indices[index], side="right"))
    return end - index > _MIN_SENTENCE_WORDS + 1 and features.tokens.get_word(end - 1) in ".?!"


def _ends_sentence(features: TokenFeatures, index: int) -> bool:
    """Return whether the terminator at `index` directly follows a whole word, which is no abbreviation."""
    tokens = features.tokens
    word = features.tokens.get_word(index - 1)
    if index < _MIN_SENTENCE_WORDS:
        return False
    is_word = features.is_in_dictionary[index - 1] and len(word) > 1 and word.replace("'", "").isalpha()
    is_word = is_word or (features.has_capitals[index - 1] and len(word) > 4 and word.isalpha())
    if word == NUMBER:  # A year, and no ordinal or item number.
        return bool(features.lengths[index - 1] == _YEAR_LENGTH and features.is_word[index - 2])
    if tokens.get_word(index) != ".":  # "Yahoo! is", or a macro's name.
        is_word = is_word and features.is_lower_case[index - 1] and word not in rules.INTERJECTIONS
        return bool(is_word) and not _is_in_quotation(features, index)
    return bool(is_word) and word not in rules.ABBREVIATIONS


def _is_in_quotation(features: TokenFeatures, index: int) -> bool:
    """Return whether the last quotation mark before `index` is an opening one. Speech may go on after "!" or "?"."""
    passage_start = features.passage_slices[features.passage_indices[index]].start
    previous_indices = range(index - 1, max(passage_start, index - _MAX_QUOTATION_TOKENS), -1)
    words = map(features.tokens.get_word, previous_indices)
    return next((word for word in words if word in (OPEN_QUOTE, CLOSE_QUOTE)), "") == OPEN_QUOTE


def _is_habitual_form(document: CheckedDocument, detection: Detection, form: str, count: int) -> bool:
    """Return whether the writer prefers `form`, which has `count` detections of this type, to its correction."""
    if detection.error_type in (SENTENCE_START, PARAGRAPH_START):
        return count > 1 and form not in rules.SENTENCE_OPENERS
    model = document.model
    correction = detection.edits[0].words[0]
    word = normalize_word(form)
    workspace_counts = count_surface_forms(
        model, int(model.vocabulary.get_ids([word])[0]), word, model.corpus.form_counts, (), 0
    )
    total = max(count, workspace_counts.get(form.replace("’", "'"), 0))
    corrected_total = workspace_counts.get(correction.replace("’", "'"), 0) + int(
        np.count_nonzero(document.tokens.forms == document.table.form_ids.get(correction, -1))
    )
    return total >= _MIN_DELIBERATE_COUNT and (total > corrected_total or detection.error_type is TWO_CAPITALS)


def _is_capital_expected(document: Document, index: int, error_type: ErrorType) -> bool:
    """Return whether the format and the markup around the token at `index` call for sentence case."""
    tokens = document.tokens
    source = document.source
    start = int(tokens.starts[index])
    if document.format.is_source_code:
        return False
    if document.format.name == "gitcommit" and not re.search(r"[\r\n]", source[:start].lstrip()):
        return False
    if error_type is SENTENCE_START:
        gap = source[tokens.ends[index - 1] : start]
        is_attached = (
            HIDDEN_MARKUP * (tokens.starts[index - 1] - tokens.ends[index - 2])
            == document.mask[tokens.ends[index - 2] : tokens.starts[index - 1]]
        )
        return gap.isspace() and is_attached and _starts_with_capital(document, index - 1)
    if error_type is not PARAGRAPH_START:
        return True
    # A list item, a cell, or the rest of a sentence after a formula or a code block has markup before it.
    previous_end = int(tokens.ends[index - 1])
    if not _PARAGRAPH_GAP.fullmatch(source, previous_end, start):
        return False
    follows_heading = _HEADING_LINE.search(source[max(0, previous_end - _MAX_GAP_LENGTH) : previous_end])
    return index == 1 or tokens.get_word(index - 2) in ".?!" or bool(follows_heading)


def _starts_with_capital(document: Document, index: int) -> bool:
    """Return whether the sentence with the token at `index` is in sentence case, or is no list item."""
    tokens = document.tokens
    while tokens.forms[index - 1] != BOUNDARY:
        index -= 1
    start = int(tokens.starts[index])
    return tokens.cases[index] != LetterCase.LOWER or not document.source[start - 1 : start].strip("\r\n")


def _is_workspace_lower_case(model: AdaptedModel) -> bool:
    """Return whether most of the workspace's sentences that start with a common opener start in lower case."""
    corpus = model.corpus
    vocabulary = model.corpus.model.vocabulary
    start_forms = corpus.form_ids.take(corpus.sentence_boundaries[:-1] + 1)
    is_opener = np.isin(corpus.word_of_form.take(start_forms), vocabulary.get_ids(sorted(rules.SENTENCE_OPENERS)))
    is_lower_case = corpus.case_of_form.take(start_forms[is_opener]) == LetterCase.LOWER.value
    return bool(is_lower_case.any() and is_lower_case.mean() > _MAX_WORKSPACE_LOWER_CASE_SHARE)
