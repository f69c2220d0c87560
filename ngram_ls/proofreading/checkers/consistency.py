"""Detects the variant of a word that the workspace rarely uses: its dialect, hyphenation, capitals or marks."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.languages.english.inflections import Tag, load_inflections
from ngram_ls.proofreading.checker import CheckedDocument, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.document_checker import DocumentChecker, detect_replacement, is_common_word
from ngram_ls.proofreading.checkers.variant_counts import MIN_PREFERRED_COUNT, VariantCounter, VariantCounts
from ngram_ls.proofreading.punctuation.quote_shapes import find_rare_quote_shapes
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, get_letter_case

INCONSISTENT = ErrorType("consistency", "", priority=Priority.CONSISTENCY)
_MAX_COUNT_FACTOR = 4
"""The required ratio grows with the uses of the rarer variant, up to this many."""
_MIN_DIALECT_COUNT = 8
"""The least uses of the prevailing dialect, over all its words."""
_MIN_DIALECT_RATIO = 8
"""The least ratio of those uses to the other dialect's."""
_MAX_ACCIDENTAL_COUNT = 2
"""More spellings of a dialect may be the document's own choice."""
_MIN_WORD_LENGTH = 4
"""Shorter dialect pairs, such as "ax" and "axe", are often symbols or names."""
_TITLES = ("Mr", "Mrs", "Ms", "Dr")
_HEAD_TAGS = (Tag.USUAL_NOUN | Tag.USUAL_PLURAL).value
"""Of the word that a compound modifies."""
_CATEGORY_NAMES = ("", "American", "British", "-ize", "-ise")
_OPPOSITE_CATEGORIES = (0, 2, 1, 4, 3)


class ConsistencyChecker(DocumentChecker):
    error_types = (INCONSISTENT,)

    def __init__(self, counter: VariantCounter) -> None:
        self._counter = counter

    def find_detections(self, flags: Bools, document: CheckedDocument) -> Iterator[Detection]:
        """Yield only the first use of each variant, since its message counts the others."""
        counts = self._counter.get_counts(document)
        reported_variants = set()
        yield from _find_quote_variants(document)
        for find_variants in (
            _find_dialect_variants,
            _find_hyphenation_variants,
            _find_open_compounds,
            _find_case_variants,
            _find_title_variants,
        ):
            for detection in find_variants(counts, document):
                variant = detection.error_type.message, document.tokens.get_word(detection.token_index)
                if flags[detection.token_index] and variant not in reported_variants:
                    reported_variants.add(variant)
                    yield detection


def _find_dialect_variants(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    """Yield the spellings of the rarer dialect: only the first, if that dialect is the document's own."""
    categories = counts.categories.take(document.tokens.words)
    seen_categories = set()
    for detection in sorted(_find_dialect_spellings(counts, document), key=lambda detection: detection.token_index):
        category = categories.item(detection.token_index)
        count, opposite_count = counts.document_category_counts[[category, _OPPOSITE_CATEGORIES[category]]]
        if category not in seen_categories or count <= max(opposite_count, _MAX_ACCIDENTAL_COUNT):
            yield detection
        seen_categories.add(category)


def _find_dialect_spellings(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    base = document.model.base
    table = document.table
    tokens = document.tokens
    for word_id in document.used_word_ids[counts.categories.take(document.used_word_ids) > 0].tolist():
        word = table.words[word_id]
        category = counts.categories.item(word_id)
        # The setting decides instead, except that British English has both -ise and -ize.
        is_configured = document.english in ("us", "ca", "au") or (document.english == "gb" and category <= 2)
        if is_configured or len(word) < _MIN_WORD_LENGTH or word in document.user_words:
            continue
        variant = base.model.vocabulary.get_word(base.lexicon.dialect_variants.item(base.model.vocabulary.get_id(word)))
        count = counts.count_forms(word).total()
        variant_count = counts.count_forms(variant).total()
        opposite = _OPPOSITE_CATEGORIES[category]
        total, opposite_total = counts.category_counts[[category, opposite]].astype(int).tolist()
        if _is_preferred(variant_count, count):
            message = _describe_counts(variant, variant_count, word, count)
        elif (
            opposite_total >= max(_MIN_DIALECT_COUNT, _MIN_DIALECT_RATIO * total)
            and not _is_preferred(count, variant_count)
            and (category <= 2 or "z" in word + variant)
        ):
            message = f"The workspace has {opposite_total:,} {_CATEGORY_NAMES[opposite]} spellings, as in “{{fix}}”, "
            message += f"and {total:,} {_CATEGORY_NAMES[category]}, as in “{{text}}”."
        else:
            continue
        for index in np.flatnonzero(tokens.words == word_id).tolist():
            # Names such as Pearl Harbor keep their spelling.
            if tokens.cases[index] == LetterCase.LOWER or tokens.forms[index - 1] == BOUNDARY:
                yield _detect_variant(message, index, 1, _copy_letter_case(tokens.get_form(index), variant))


def _find_hyphenation_variants(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    tokens = document.tokens
    word_ids = document.table.word_ids
    for closed_word in sorted(counts.find_hyphenated_words() - document.model.base.language.hyphen_minimal_pairs):
        closed_forms = counts.count_forms(closed_word)
        if not (closed_count := closed_forms.total()):
            continue
        closed_form = max(sorted(closed_forms), key=closed_forms.__getitem__)
        for compound, count in counts.count_hyphenations(closed_word).items():
            first, second = compound.split("-")
            if _is_preferred_hyphenation(count, closed_count) and closed_word not in document.user_words:
                message = _describe_counts(compound, count, closed_word, closed_count)
                for index in _find_sequence(document, [word_ids.get(closed_word, -1)]).tolist():
                    if tokens.cases[index] != LetterCase.MIXED:
                        yield _detect_variant(message, index, 1, _copy_letter_case(tokens.get_form(index), compound))
            elif _is_preferred_hyphenation(closed_count, count) and compound not in document.user_words:
                message = _describe_counts(closed_form, closed_count, compound, count)
                for index in _find_sequence(
                    document, [word_ids.get(word, -1) for word in (first, "-", second)]
                ).tolist():
                    is_name = get_letter_case(closed_form) > LetterCase.CAPITAL
                    replacement = closed_form if is_name else _copy_letter_case(tokens.get_form(index), closed_word)
                    yield _detect_variant(message, index, 3, replacement)


def _find_open_compounds(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    """Yield the pairs of words before a noun that the workspace prefers to hyphenate."""
    tokens = document.tokens
    language = document.model.base.language
    get_tags = load_inflections().get_tags
    for index in counts.find_open_compounds().tolist():
        previous_word, first, second, next_word = map(tokens.get_word, range(index - 1, index + 3))
        is_verb_phrase = second in language.particles and previous_word not in language.indefinite_articles
        if is_verb_phrase or previous_word == "-" or not get_tags(next_word) & _HEAD_TAGS:
            continue
        compound = f"{first}-{second}"
        hyphenated_count = counts.count_hyphenations(first + second)[compound]
        open_count = counts.count_bigram(first, second)
        if _is_preferred_hyphenation(hyphenated_count, open_count):
            message = _describe_counts(compound, hyphenated_count, f"{first} {second}", open_count)
            yield _detect_variant(message, index, 2, f"{tokens.get_form(index)}-{tokens.get_form(index + 1)}")


def _find_title_variants(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    """Yield each "Mr" in a workspace that prefers "Mr.", and the reverse."""
    tokens = document.tokens
    for title in (title for title in _TITLES if title in document.table.form_ids):
        indices = np.flatnonzero(tokens.forms == document.table.form_ids[title])
        if not len(indices):  # The table has the forms of other documents too.
            continue
        dotted_count = counts.count_bigram(title.lower(), ".")
        plain_count = counts.count_forms(title.lower())[title] - dotted_count
        has_dot = tokens.words[indices + 1] == document.table.word_ids.get(".", -1)
        precedes_name = tokens.cases.take(indices + 1 + has_dot, mode="clip") > LetterCase.LOWER.value
        if _is_preferred(dotted_count, max(1, plain_count)):
            message = _describe_counts(f"{title}.", dotted_count, title, max(1, plain_count))
            for index in indices[precedes_name & ~has_dot].tolist():
                yield _detect_variant(message, index, 1, f"{title}.")
        elif _is_preferred(plain_count, dotted_count):
            message = _describe_counts(title, plain_count, f"{title}.", dotted_count)
            for index in indices[precedes_name & has_dot].tolist():
                yield _detect_variant(message, index, 2, title)


def _find_quote_variants(document: CheckedDocument) -> Iterator[Detection]:
    """Yield the first quotation and the first apostrophe whose shape is rare in `document`."""
    for variant in find_rare_quote_shapes(document.source_document, _is_preferred):
        edit = TokenEdit(variant.token_index, 0, (), relative_fix=variant.relative_fix)
        yield Detection(replace(INCONSISTENT, message=variant.message), math.inf, (edit,), variant.token_index, 1)


def _find_case_variants(counts: VariantCounts, document: CheckedDocument) -> Iterator[Detection]:
    """Yield the detections of words whose preferred form has capitals after its first letter."""
    table = document.table
    form_ids = np.flatnonzero(counts.document_form_counts)
    ids = document.model.get_ids(table).take(table.word_of_form.values.take(form_ids))
    cases = table.case_of_form.values.take(form_ids)
    is_candidate = ~is_common_word(document.model.base.lexicon, ids)
    is_candidate &= (cases != LetterCase.NONE.value) & (cases != LetterCase.UPPER.value)
    for form_id in form_ids[is_candidate].tolist():
        form = table.forms[form_id]
        word = table.words[table.word_of_form.values.item(form_id)]
        if (
            not word.isalpha()
            or form in document.options.user_words
            or len(form_counts := counts.count_forms(word)) < 2
        ):
            continue
        preferred_form, count = form_counts.most_common(1)[0]
        preferred_case = get_letter_case(preferred_form)
        # In lower case, an acronym is usually a file extension or a command.
        is_variant = preferred_case == LetterCase.MIXED or (preferred_case == LetterCase.UPPER and not form.islower())
        if is_variant and _is_preferred(count, form_counts[form]):
            message = _describe_counts(preferred_form, count, form, form_counts[form])
            for index in _find_sequence(document, [table.word_ids[word]]).tolist():
                if document.tokens.forms[index] == form_id:
                    yield _detect_variant(message, index, 1, preferred_form)


def _find_sequence(document: CheckedDocument, word_ids: list[int]) -> Ints:
    """Return the token indices at which `word_ids` occur in `document`, outside any longer compound or path."""
    words = document.tokens.words
    indices = np.flatnonzero(words == word_ids[0])
    for distance, word_id in enumerate(word_ids):
        indices = indices[words.take(indices + distance, mode="clip") == word_id]
    for joiner in "-/":
        joiner_id = document.table.word_ids.get(joiner, -1)
        indices = indices[(words[indices - 1] != joiner_id) & (words[indices + len(word_ids)] != joiner_id)]
    return indices


def _is_preferred(count: int, other_count: int) -> bool:
    return count >= MIN_PREFERRED_COUNT * max(1, other_count * min(other_count, _MAX_COUNT_FACTOR))


def _is_preferred_hyphenation(count: int, other_count: int) -> bool:
    """A compound's hyphen can depend on its part of speech, so any repeated use needs the maximum ratio."""
    return count >= MIN_PREFERRED_COUNT * (_MAX_COUNT_FACTOR * other_count if other_count > 1 else 1)


def _describe_counts(preferred: str, preferred_count: int, other: str, other_count: int) -> str:
    times = "once" if other_count == 1 else f"{other_count:,} times"
    return f"The workspace has “{preferred}” {preferred_count:,} times and “{other}” {times}."


def _copy_letter_case(form: str, word: str) -> str:
    """Return the lower-case `word` in the letter case of `form`."""
    return word.upper() if form.isupper() and len(form) > 1 else word.capitalize() if form[0].isupper() else word


def _detect_variant(message: str, token_index: int, token_count: int, replacement: str) -> Detection:
    return detect_replacement(replace(INCONSISTENT, message=message), token_index, token_count, replacement)
