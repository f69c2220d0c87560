"""Unclosed square brackets and single quotation marks.

Both marks have unpaired uses, such as intervals and apostrophes, so only an unambiguous opening mark is reported.
"""

import re
from collections.abc import Iterator

from ngram_ls.languages.english.punctuation import ELIDED_WORDS, PRONOUNS_WITHOUT_DROPPED_H
from ngram_ls.proofreading.punctuation.excerpt import Excerpt, Violation, build_insertion
from ngram_ls.proofreading.punctuation.pairs import DOUBLE_QUOTE, SENTENCE_END
from ngram_ls.text.mask_codes import HIDDEN_MARKUP

_BRACKET = re.compile(r"[\[\]]")
_BRACKETED_WORD = re.compile(r"\[(?<!\S\[)([A-Za-z]{2,})[ .]")
"""Excludes subscripts, numbered citations, wiki links and intervals such as "[min, max)"."""
_SPEECH_START = re.compile(r"['‘](?<!\S.)(I|[A-Z][a-z]+)\b")
_SINGLE_QUOTE = re.compile(r"['‘’](?:(?<!\w.)|(?!\w))")
"""Any but an apostrophe inside a word. That of "dogs'" matches, as it may close a quotation."""


def find_unclosed_brackets(excerpt: Excerpt) -> Iterator[Violation]:
    mask = excerpt.mask
    matches = list(_BRACKETED_WORD.finditer(mask))
    if not matches:
        return
    # Markup may hide the closing bracket from the mask, and code may add an opening one to the source.
    unclosed_offsets = _find_unclosed_offsets(mask) & _find_unclosed_offsets(excerpt.source)
    for match in matches:
        offset = match.start()
        if offset not in unclosed_offsets or not excerpt.is_common_word(match[1]):
            continue
        paragraph_end = excerpt.find_paragraph(offset)[1]
        sentence_end = SENTENCE_END.search(mask, offset, paragraph_end)
        is_interval = mask.count(")", offset, paragraph_end) > mask.count("(", offset, paragraph_end)
        # An unfinished sentence may still be being typed.
        if sentence_end and not is_interval:
            previous_character = mask[:offset].rstrip(" ")[-1:]
            encloses_sentence = match[1].istitle() and previous_character in ".?!\n"
            fix = build_insertion(sentence_end.end() if encloses_sentence else sentence_end.start(), "]")
            yield Violation("This bracket is never closed.", offset, offset, offset + 2, (fix,))


def find_unclosed_single_quotations(excerpt: Excerpt) -> Iterator[Violation]:
    """A speech that runs over paragraphs is closed only in its last, and may be opened again in each."""
    mask = excerpt.mask
    for match in _SPEECH_START.finditer(mask):
        offset = match.start()
        next_quote = _SINGLE_QUOTE.search(mask, offset + 1)
        paragraph_end = excerpt.find_paragraph(offset)[1]
        if next_quote:
            is_opening = mask[next_quote.start() - 1].isspace()
            text_between = mask[paragraph_end : next_quote.start()].strip(f"\n {HIDDEN_MARKUP}")
            if not is_opening or not text_between:
                continue
        end = offset + len(mask[offset:paragraph_end].rstrip())
        has_other_closer = _SINGLE_QUOTE.search(excerpt.source, offset + 1, end) or DOUBLE_QUOTE.search(
            mask, offset, end
        )
        if mask[end - 1] in ".?!" and not has_other_closer and not _may_be_elided(excerpt, match[1].lower()):
            closer = "’" if excerpt.source[offset] == "‘" else "'"
            fix = build_insertion(end, closer)
            yield Violation("This quotation is never closed.", offset, offset, offset + 2, (fix,))


def _find_unclosed_offsets(text: str) -> set[int]:
    open_offsets = []
    for match in _BRACKET.finditer(text):
        if match[0] == "[":
            open_offsets.append(match.start())
        elif open_offsets:
            open_offsets.pop()
    return set(open_offsets)


def _may_be_elided(excerpt: Excerpt, word: str) -> bool:
    """Return whether the mark before the lower-case `word` may be an apostrophe, as in 'Tis, 'Cause or 'Old on."""
    if word in PRONOUNS_WITHOUT_DROPPED_H:
        return False
    has_dropped_h = word[0] in "aeiou" and excerpt.is_common_word(f"h{word}")
    return word in ELIDED_WORDS or has_dropped_h or not excerpt.is_common_word(word)
