"""A question without its mark, and the punctuation of a speech tag."""

import re
from collections.abc import Iterator

import regex

from ngram_ls.languages.english.punctuation import QUESTION_START, SPEECH_VERBS
from ngram_ls.proofreading.punctuation.excerpt import Excerpt, Violation, build_insertion, build_replacement

_QUESTION = re.compile(
    rf"""(?:{QUESTION_START})[a-zI0-9'’ -]*(?:[A-Z][a-z]+[a-z'’ -]*)*+"""
    r"(?<![A-Z].)(?<![A-Z])(?<!Mrs)"  # The full stop of a title or an initial does not end the sentence.
    r"(\.)(?= +[A-Z]| *(?:\n|\Z))"
)
"""Without a comma, a colon or a quotation mark, any of which may start a statement."""
_SENTENCE_START = re.compile(r"(?:[.?!] |\n)(?=[A-Z][a-z'’]+ )")
_PRONOUN = "[Hh]e|[Ss]he|[Tt]hey|[Ww]e|I"
_NAME = r"(?:(?:Mr|Mrs|Ms|Dr)\.? )?[A-Z][a-z]+"
_SPEECH_TAG = re.compile(
    rf"""["”](?<=[a-z.,?!].)[ ](?:
        (?P<inverted>(?P<verb>(?i:{SPEECH_VERBS}))[ ](?:{_NAME}|(?:the|his|her|my)[ ][a-z]+))
      | (?:(?P<pronoun>{_PRONOUN})|{_NAME})[ ](?:{SPEECH_VERBS})
    )(?P<end>(?:[ ][a-z]+ly)?[.,])?""",
    re.VERBOSE,
)
_SPEECH = regex.compile(r"""(?r)(?:\A|\n|[.?!]["”]? ) *["“][A-Z][^"“”\n]*""")
"""A quotation that starts a sentence, and so is no title or term within one. It is matched backward from its end."""


def find_unmarked_questions(excerpt: Excerpt) -> Iterator[Violation]:
    mask = excerpt.mask
    for start in [0, *(match.end() for match in _SENTENCE_START.finditer(mask))]:
        if (match := _QUESTION.match(mask, start)) and excerpt.source[match.start(1)] == ".":
            offset = match.start(1)
            fix = build_replacement(offset, offset + 1, "?")
            yield Violation("A question ends with a question mark.", offset, offset - 1, offset + 1, (fix,))


def find_speech_tag_errors(excerpt: Excerpt) -> Iterator[Violation]:
    mask = excerpt.mask
    for match in _SPEECH_TAG.finditer(mask):
        offset = match.start()
        mark = mask[offset - 1]
        first_word = match["verb"] or match["pronoun"] or ""
        # "She said nothing." is a sentence of its own, but "She said." is not.
        is_tag = bool(match["inverted"] or match["end"])
        if not is_tag or not _SPEECH.match(mask, 0, offset):
            continue
        if mark.isalpha():
            fix = build_insertion(offset, ",")
            yield Violation("A comma separates speech from its tag.", offset, offset - 1, offset + 1, (fix,))
        elif mark == "." and first_word.islower() and mask[offset - 2].isalpha():
            fix = build_replacement(offset - 1, offset, ",")
            yield Violation("Speech ends with a comma before its tag.", offset, offset - 1, offset + 1, (fix,))
        elif mark != "." and first_word.istitle() and first_word != "I" and (mark == "," or match["end"] != ","):
            start = offset + 2
            fix = build_replacement(start, start + len(first_word), first_word.lower())
            yield Violation("A speech tag continues the sentence, in lower case.", offset, start, fix.end, (fix,))
