"""A missing or an extra space at a mark, doubled marks, and the suffix of an ordinal."""

import re
from collections.abc import Iterator

import regex

from ngram_ls.languages.english.capitalization import ABBREVIATIONS, SENTENCE_OPENERS
from ngram_ls.languages.english.punctuation import WORDS_BEFORE_CITED_MARK, get_ordinal_suffix
from ngram_ls.proofreading.findings import Fix
from ngram_ls.proofreading.punctuation.excerpt import Excerpt, Violation, build_insertion, build_replacement

# Each pattern starts at its mark, so that a search skips the text between marks quickly.
_UNSPACED_MARK = re.compile(r"[,;.?!](?<=[A-Za-z][a-z].)(?=[A-Za-z])")
_UNSPACED_OPENER = re.compile(r"\((?<=[a-z]{3}\()(?=([A-Za-z]+) ([a-z]+)[a-z ,'’-]*\))")
_UNSPACED_CLOSER = re.compile(r"\)(?<=[a-z]\))(?=[a-z]{2})")
_SPACED_MARK = re.compile(r"[,;](?<= .)(?= +[A-Za-z])|[.?!](?<= .)(?= +[A-Z][a-z ]| *(?:\n|\Z))")
_DISPLACED_SPACE = re.compile(r",(?<=[a-z] ,)(?=[a-z]+\b)")
_PARENTHESES = re.compile(r"\(( ?)[A-Za-z][A-Za-z ,'’-]*[A-Za-z]( ?)\)")
_DOUBLED_MARKS = re.compile(r"[,;.?!](?<=[A-Za-z)].)(?:(?<=,) ?,|(?<=;);|(?<=[,.?!])[.,])(?= +[A-Za-z]| *(?:\n|\Z))")
_ORDINAL = re.compile(r"([0-9](?<![^\s(].)[0-9]{0,3})(st|nd|rd|th)(?![^\s.,;:!?)-])")
_PROSE_CHUNK = re.compile(r"""[("“‘]*(?:[A-Za-z][a-z'’-]*[,;.?!])+[A-Za-z][a-z'’-]*[.,;:!?)"”’]*""")
"""Words and marks alone, with no sign of code."""
_WORD = re.compile(r"[A-Za-z]+(?:['’][a-z]+)?")
_LAST_WORD = regex.compile(r"(?r)(?<![^\s(“\"‘-])[A-Za-z]+(?:['’][a-z]+)?")
_MAX_CHUNK_LENGTH = 80
"""In characters: how far from a mark its words are sought."""
_MAX_PARENTHESIS_LENGTH = 200
"""The same for its opening parenthesis."""


def find_missing_spaces(excerpt: Excerpt) -> Iterator[Violation]:
    for match in excerpt.find_plain_matches(_UNSPACED_MARK):
        if _is_between_words(excerpt, match.start()):
            yield _report_missing_space(match, match.end(), f"A space is missing after “{match[0]}”.")
    for match in excerpt.find_plain_matches(_UNSPACED_OPENER):
        # A function's name and parameters are seldom all common words.
        words = _get_last_word(excerpt, match.start()), *match.groups()
        if all(map(excerpt.is_common_word, words)) and not words[0].endswith(("int", "ion")):
            yield _report_missing_space(match, match.start(), "A space is missing before “(”.")
    for match in excerpt.find_plain_matches(_UNSPACED_CLOSER):
        # One word in parentheses is an optional prefix: "(re)start".
        _, opener, enclosed = excerpt.mask[max(0, match.start() - _MAX_PARENTHESIS_LENGTH) : match.start()].rpartition(
            "("
        )
        next_word = _WORD.match(excerpt.mask, match.end())
        if opener and " " in enclosed and next_word and excerpt.is_common_word(next_word[0]):
            yield _report_missing_space(match, match.end(), "A space is missing after “)”.")


def find_extra_spaces(excerpt: Excerpt) -> Iterator[Violation]:
    for pattern in _SPACED_MARK, _DISPLACED_SPACE:
        for match in excerpt.find_plain_matches(pattern):
            space_offset = match.start() - 1
            word = _get_last_word(excerpt, space_offset)
            is_cited_mark = word.lower() in WORDS_BEFORE_CITED_MARK
            # A no-break space is French spacing. Markup, such as a citation, can be masked as a space too.
            if len(word) > 1 and not is_cited_mark and excerpt.source[space_offset] == " ":
                text = match[0] if pattern is _SPACED_MARK else f"{match[0]} "
                fix = Fix(space_offset, match.end(), text, f"Remove the space before “{match[0]}”")
                message = f"No space belongs before “{match[0]}”."
                yield Violation(message, match.start(), space_offset - 1, match.end(), (fix,))
    for match in excerpt.find_plain_matches(_PARENTHESES):
        if match[1] != match[2]:  # Spaces on both sides are a style.
            offset = match.start(1) if match[1] else match.start(2)
            mark_offset = match.start() if match[1] else match.end() - 1
            fix = Fix(offset, offset + 1, "", "Remove the space")
            yield Violation("No space belongs inside a parenthesis.", mark_offset, offset - 1, offset + 2, (fix,))


def find_doubled_marks(excerpt: Excerpt) -> Iterator[Violation]:
    """Repeated "!" and "?" are emphasis, and three full stops are an ellipsis."""
    for match in excerpt.find_plain_matches(_DOUBLED_MARKS):
        marks = match[0]
        word = _get_last_word(excerpt, match.start())
        is_abbreviation = marks[0] == "." and (word.lower() in ABBREVIATIONS or not excerpt.is_common_word(word))
        is_cited_name = marks[0] in "?!" and (marks[1] == "," or not word.islower())
        if len(word) < 2 or (is_abbreviation and marks == ".,") or is_cited_name:
            continue
        next_character = excerpt.mask[match.end() :][:2].strip()[:1]
        if marks == "..":
            replacements = ["...", "."] if next_character.islower() else [".", "..."]
        elif marks in (",.", ".,"):
            replacements = [","] if next_character.islower() else [".", ","]
        else:
            replacements = [marks[0]]
        fixes = tuple(build_replacement(*match.span(), text) for text in replacements)
        yield Violation(f"“{marks}” has one mark too many.", match.start(), *match.span(), fixes)


def find_wrong_ordinals(excerpt: Excerpt) -> Iterator[Violation]:
    for match in excerpt.find_plain_matches(_ORDINAL):
        number, suffix = match.groups()
        expected_suffix = get_ordinal_suffix(int(number))
        is_weight = suffix == "st" and bool(re.match(r" \d+ ?lb", excerpt.mask[match.end() :][:8]))
        if suffix != expected_suffix and not is_weight:
            fix = build_replacement(*match.span(), number + expected_suffix)
            yield Violation(f"The ordinal of {number} is “{fix.text}”.", match.start(), *match.span(), (fix,))


def _report_missing_space(mark: re.Match[str], offset: int, message: str) -> Violation:
    """A misspelling beside the mark is reported first, so that one run of text has one underline."""
    return Violation(message, mark.start(), offset - 1, offset + 1, (build_insertion(offset, " "),), margin=1)


def _is_between_words(excerpt: Excerpt, offset: int) -> bool:
    """Return whether the mark at `offset` joins common words in a sentence, and no fields of a record or a name."""
    mask = excerpt.mask
    paragraph_start, paragraph_end = excerpt.find_paragraph(offset)
    before = mask[max(paragraph_start, offset - _MAX_CHUNK_LENGTH) : offset]
    after = mask[offset : min(paragraph_end, offset + _MAX_CHUNK_LENGTH)]
    chunk = before.rpartition(" ")[2] + after.partition(" ")[0]
    if (before + after).count(" ") < 2 or not _PROSE_CHUNK.fullmatch(chunk):
        return False
    words = _WORD.findall(chunk)
    next_word = _WORD.findall(after)[0]
    if mask[offset] in ",;":
        return all(map(excerpt.is_common_word, words))
    starts_sentence = next_word[0].isupper() and next_word.lower() in SENTENCE_OPENERS
    return starts_sentence and _get_last_word(excerpt, offset).lower() not in ABBREVIATIONS


def _get_last_word(excerpt: Excerpt, end: int) -> str:
    """Return the whole word that ends at the offset `end`, or "" if there is none."""
    match = _LAST_WORD.match(excerpt.mask, max(0, end - _MAX_CHUNK_LENGTH), end)
    return match[0] if match else ""
