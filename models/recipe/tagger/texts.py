"""The training text as lists of tokens: edited prose, and pairs of a text with errors and its correction."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from models.recipe.tagger.alignment import BOUNDARY, Aligner
from ngram_ls.grammar.tags import OTHER, WORD_TAGS
from ngram_ls.text.chunks import CLOSE_QUOTE, CODE, OPEN_QUOTE
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.symbol_table import SymbolTable
from ngram_ls.text.tokens import tokenize_to_form_ids

ERROR_MARKER = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
"""`{wrong|right}` in the model-written text."""
_GRAMMAR_DIRECTORY = Path(__file__).parents[1] / "grammar"
_FINAL_TOKENS = frozenset((".", "?", "!", ":", CLOSE_QUOTE, ")"))
_MIN_MINED_TOKENS = 6
_MAX_MINED_EDITS = 2
_MAX_CODE_TOKENS = 3
_OTHER_TAG_ID = WORD_TAGS.index(OTHER)

Text = list[str]
"""Surface forms, with a BOUNDARY after each sentence."""


class TextPair(NamedTuple):
    written: Text
    corrected: Text


def tokenize_text(mask: str, table: SymbolTable) -> Text:
    return [table.forms[form_id] for form_id in tokenize_to_form_ids(mask, table)[1:].tolist()]


def split_sentences(text: Text) -> Iterator[Text]:
    start = 0
    for end, form in enumerate(text, 1):
        if form == BOUNDARY:
            yield text[start:end]
            start = end


def _is_whole_sentence(sentence: Text) -> bool:
    has_start = sentence[0][0].isupper() or sentence[0] == OPEN_QUOTE
    return has_start and sentence[-2] in _FINAL_TOKENS and sentence.count(CODE) <= _MAX_CODE_TOKENS


def tokenize_prose(masks: Iterable[str], table: SymbolTable) -> Iterator[Text]:
    """Yield the distinct paragraphs of `masks` that consist of whole sentences."""
    for paragraph in dict.fromkeys(paragraph for mask in masks for paragraph in mask.split(BREAK)):
        text = tokenize_text(paragraph, table) if paragraph.strip() else []
        if text and all(map(_is_whole_sentence, split_sentences(text))):
            yield text


def select_mined_pairs(hunks: Iterable[tuple[str, str]], table: SymbolTable, aligner: Aligner) -> Iterator[TextPair]:
    """Yield the distinct sentences of `hunks` with one or two edits, none of which is a rewording or a misspelling."""
    seen = set()
    for masks in hunks:
        before, after = (list(split_sentences(tokenize_text(mask, table))) for mask in masks)
        if len(before) != len(after):
            continue
        for written, corrected in zip(before, after, strict=True):
            key = tuple(written)
            if written == corrected or key in seen or len(written) < _MIN_MINED_TOKENS:
                continue
            seen.add(key)
            if _is_whole_sentence(written) and _is_whole_sentence(corrected):
                (example,) = aligner.build_examples(written, corrected)
                has_other_edit = _OTHER_TAG_ID in example.gap_tag_ids + example.word_tag_ids
                if 0 < example.error_count <= _MAX_MINED_EDITS and not has_other_edit:
                    yield TextPair(written, corrected)


def read_model_written_lines(pattern: str) -> list[str]:
    paths = sorted(_GRAMMAR_DIRECTORY.glob(pattern))
    return [line for path in paths for line in path.read_text("utf-8").splitlines() if line]


def read_marked_pairs(pattern: str, table: SymbolTable) -> Iterator[TextPair]:
    """Yield each line of the model-written files that match `pattern`, with both sides of its error markers."""
    for line in read_model_written_lines(pattern):
        sides = (" ".join(ERROR_MARKER.sub(group, line).split()) for group in (r"\1", r"\2"))
        yield TextPair(*(tokenize_text(PLAIN.mask_source(side), table) for side in sides))
