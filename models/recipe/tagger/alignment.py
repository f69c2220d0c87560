"""Derives each token's tags from a text as written and as corrected."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.grammar.tags import (
    GAP_TAGS,
    INDEFINITE_ARTICLE,
    KEEP,
    OTHER,
    SENTENCE_END,
    WORD_TAGS,
    Action,
    Tag,
    get_inflection_tag,
)
from ngram_ls.text.chunks import CLOSE_QUOTE, normalize_word

BOUNDARY = "</s>"
"""It follows each sentence of a text."""
_GAP_TAG_IDS = {tag: index for index, tag in enumerate(GAP_TAGS)}
_WORD_TAG_IDS = {tag: index for index, tag in enumerate(WORD_TAGS)}
_SUFFIX_TAGS = [tag for tag in WORD_TAGS if tag.action == Action.CHANGE_SUFFIX]
_DELETE = Tag(Action.DELETE)
_UNTAGGED_REPLACEMENT_COST = 1.7
"""Less than a deletion and an insertion together, which cost 1 each, as does a replacement that has a tag."""
_MAX_BLOCK_TOKENS = 12


class Step(NamedTuple):
    """Up to two tokens as written, and the token that they should be. Either side may be empty."""

    written: tuple[str, ...]
    corrected: str


class Example(NamedTuple):
    forms: list[str]
    gap_tag_ids: list[int]
    word_tag_ids: list[int]

    @property
    def error_count(self) -> int:
        return sum(map(bool, self.gap_tag_ids + self.word_tag_ids))


class Aligner:
    def __init__(self, tables: GrammarTables) -> None:
        self._tables = tables
        self.get_replacement_tag = lru_cache(None)(self._get_replacement_tag)

    def _get_replacement_tag(self, written: str, corrected: str) -> Tag:
        """Return the tag that turns the word `written` into `corrected`, or OTHER."""
        if (tag := Tag(Action.REPLACE, _merge_articles(corrected))) in _WORD_TAG_IDS:
            return OTHER if _merge_articles(written) == tag.text else tag
        written_id, corrected_id = self._tables.encode_words([written, corrected])
        start, end = self._tables.candidate_starts[written_id : written_id + 2]
        for row in range(start, end):
            if self._tables.candidate_ids[row] == corrected_id:
                tag = get_inflection_tag(EditType(self._tables.candidate_types[row]), corrected)
                if tag in _WORD_TAG_IDS:
                    return tag
        for tag in _SUFFIX_TAGS:
            if written.endswith(tag.old_suffix) and written.removesuffix(tag.old_suffix) + tag.text == corrected:
                return tag
        return OTHER

    def align_tokens(self, written: Sequence[str], corrected: Sequence[str]) -> Iterator[Step]:
        """Yield steps that cover both texts. A boundary is copied from `written`, and ignored in `corrected`."""
        corrected = [form for form in corrected if form != BOUNDARY]
        indices = [index for index, form in enumerate(written) if form != BOUNDARY]
        old_words = [normalize_word(written[index]) for index in indices]
        new_words = list(map(normalize_word, corrected))
        spans = []
        old_index = new_index = 0
        for block in Indel.opcodes(old_words, new_words).as_matching_blocks():
            if (old_index, new_index) != (block.a, block.b):
                spans += self._align_block(old_words[old_index : block.a], new_words[new_index : block.b])
            spans += [(1, 1)] * block.size
            old_index = block.a + block.size
            new_index = block.b + block.size
        old_index = new_index = 0
        for old_count, new_count in spans:
            covered = indices[old_index : old_index + old_count]
            yield Step(tuple(written[index] for index in covered), corrected[new_index] if new_count else "")
            if covered and written[covered[-1] + 1] == BOUNDARY:
                yield Step((BOUNDARY,), BOUNDARY)
            old_index += old_count
            new_index += new_count

    def _align_block(self, old_words: list[str], new_words: list[str]) -> list[tuple[int, int]]:
        """Return the cheapest sequence of (written token count, corrected token count)."""
        if max(len(old_words), len(new_words)) > _MAX_BLOCK_TOKENS:
            return [(1, 0)] * len(old_words) + [(0, 1)] * len(new_words)

        @cache
        def align_suffixes(old_index: int, new_index: int) -> tuple[float, list[tuple[int, int]]]:
            old = old_words[old_index : old_index + 2]
            new = new_words[new_index : new_index + 1]
            costs = {}
            if old and new:
                has_tag = self.get_replacement_tag(old[0], new[0]) != OTHER
                is_same_class = old[0][0].isalpha() == new[0][0].isalpha()
                if is_same_class:
                    costs[1, 1] = 1 if has_tag else _UNTAGGED_REPLACEMENT_COST
                if len(old) == 2 and "".join(old) == new[0]:
                    costs[2, 1] = 1
            if old:
                costs[1, 0] = 1
            if new:
                costs[0, 1] = 1
            options = []
            for span, cost in costs.items():
                suffix_cost, suffix_spans = align_suffixes(old_index + span[0], new_index + span[1])
                options.append((cost + suffix_cost, [span, *suffix_spans]))
            return min(options, key=lambda option: option[0], default=(0, []))

        return align_suffixes(0, 0)[1]

    def build_examples(self, written: Sequence[str], corrected: Sequence[str]) -> Iterator[Example]:
        """Yield the tagged sentences of the text `written`."""
        example = Example([], [], [])
        gap_tag = KEEP
        follows_edit_of_start = True
        for forms, new_form in self.align_tokens(written, corrected):
            if forms == (BOUNDARY,):
                yield example
                example = Example([], [], [])
                gap_tag = KEEP
                follows_edit_of_start = True
                continue
            if forms:
                word_tag = self._get_word_tag(forms, new_form, ignores_case=follows_edit_of_start)
                example.forms.extend(forms)
                example.gap_tag_ids.extend([_GAP_TAG_IDS.get(gap_tag, _GAP_TAG_IDS[OTHER]), 0][: len(forms)])
                example.word_tag_ids.extend([_WORD_TAG_IDS[word_tag], 0][: len(forms)])
                gap_tag = KEEP
            elif new_form == CLOSE_QUOTE and example.forms and example.forms[-1].endswith("s"):
                _tag_plural_possessive(example)
            elif gap_tag == KEEP:
                gap_tag = Tag(Action.INSERT, _merge_articles(normalize_word(new_form)))
            # The letter case at the start of a sentence follows from the edits before it.
            follows_edit_of_start = new_form == SENTENCE_END or (follows_edit_of_start and not (forms and new_form))

    def _get_word_tag(self, forms: tuple[str, ...], new_form: str, ignores_case: bool) -> Tag:
        if len(forms) == 2:
            return Tag(Action.JOIN)
        if not new_form:
            return _DELETE
        old_word = normalize_word(forms[0])
        new_word = normalize_word(new_form)
        if old_word != new_word:
            return self.get_replacement_tag(old_word, new_word)
        if ignores_case or forms[0][0] == new_form[0]:
            return KEEP
        return Tag(Action.CAPITALIZE if new_form[0].isupper() else Action.LOWER_CASE)


def _merge_articles(word: str) -> str:
    return INDEFINITE_ARTICLE if word == "an" else word


def _tag_plural_possessive(example: Example) -> None:
    """Tag the last word of `example`. The tokenizer reads the apostrophe of "parents'" as a closing quotation mark."""
    old_suffix = "'s" if normalize_word(example.forms[-1]).endswith("'s") else "s"
    example.word_tag_ids[-1] = _WORD_TAG_IDS[Tag(Action.CHANGE_SUFFIX, "s'", old_suffix)]
