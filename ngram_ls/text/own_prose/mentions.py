"""Tells a word that is used in a sentence from one that is listed, discussed, or the name of something."""

import re

from ngram_ls.text.mask_codes import BREAK, HIDDEN_MARKUP

_CONTEXT_LENGTH = 300
"""How far from a word, in characters, its sentence and the cues about it are searched."""
_MIN_SENTENCE_WORDS = 3
"""Fewer words are a label or an entry of a list."""
_SENTENCE_END = re.compile(rf"{BREAK}|[.!?] +(?=[A-Z])")
_WORD = re.compile(r"(?<!\S)\W{0,3}[^\W\d_]+")
_LEFT_BOUNDARY = re.compile(r"(?:\A|[\s—–])\(?\Z")
_RIGHT_BOUNDARY = re.compile(rf"[—–]|(?:[.,;:!?)…]{HIDDEN_MARKUP}*+)*+(?:\s|\Z)")
# These apply to the text around them, which may be a list of examples or of references.
_SPELLING_CUE = re.compile(
    r"\bsic\b|spell|\bspelt\b|\btypos?\b|\bmistyp|\bmisprint|\berrat(?:a|um)\b|autocorrect|orthograph|[✗✘❌]"
    r"|\b(?:bad|incorrect|wrong|avoid|don['’]t|not):|\(\d{4}[a-z]?\)\. ",
    re.IGNORECASE,
)
_SENTENCE_CUE = re.compile(
    r"[→⇒]|[-=–]>|\b(?:the (?:word|phrase)s?|should (?:read|say)|renam\w+|grep\w*|search\w* for"
    r"|(?:wrote|writes?|written|typed|typing) (?:it |this )?as|mistakes?|mistakenly|wrongly|incorrectly)\b",
    re.IGNORECASE,
)
_IDENTIFIER_NOUNS = (
    "argument|attribute|branch|class|column|command|directory|endpoint|field|file|flag|folder|function|header|key|label"
    "|library|method|module|option|package|parameter|property|repo|repository|script|table|tag|variable"
)
_NAMING_WORD_BEFORE = re.compile(
    rf"\b(?:called|named|titled|word|term|string|form"
    rf"|install|import|typed?|typing|wrote|write|writes|{_IDENTIFIER_NOUNS}):? +\Z",
    re.IGNORECASE,
)
_NAMING_WORD_AFTER = re.compile(
    rf" +(?:{_IDENTIFIER_NOUNS})\b|,? +(?:is|was|means|has|with) (?:\w+ ){{0,3}}?"
    r"(?:wrong|incorrect|errors?|words?|letters?|vowels?|right|correct|double|[a-z]['’]s)\b"
)
# A word that is an example, or an item in a list of single words.
_EXAMPLE_BEFORE = re.compile(r"\b(?:such as|like|e\.g\.,?|i\.e\.,?|example,?|instead of|rather than|versus|vs\.?) +\Z")
_LIST_BEFORE = re.compile(r"(?:, |, \w+,? (?:and|or) )\Z")
_LIST_AFTER = re.compile(r", \w+(?:, | and | or )")
_ITEM_END = re.compile(r"[.,;:)]| (?:and|or) |\s*\Z")


def is_running_text(mask: str, start: int, end: int) -> bool:
    """Return whether `mask[start:end]` is whole words in a sentence, and not part of a compound, a path or a call."""
    before, after = _get_sentence_context(mask, start, end)
    word_count = len(_WORD.findall(before + mask[start:end] + after))
    is_delimited = bool(_LEFT_BOUNDARY.search(before[-2:]) and _RIGHT_BOUNDARY.match(after))
    return is_delimited and word_count >= _MIN_SENTENCE_WORDS


def is_word_mentioned(mask: str, start: int, end: int, replacement: str) -> bool:
    """Return whether the text around `mask[start:end]` may be about that spelling, and not about what it means."""
    before, after = _get_sentence_context(mask, start, end)
    is_contrasted = re.search(rf"(?<!\w){re.escape(replacement)}(?!\w)", f"{before} {after}", re.IGNORECASE)
    return bool(
        is_contrasted
        or _SPELLING_CUE.search(mask, max(0, start - _CONTEXT_LENGTH), end + _CONTEXT_LENGTH)
        or _SENTENCE_CUE.search(f"{before} {after}")
        or _NAMING_WORD_BEFORE.search(before)
        or _NAMING_WORD_AFTER.match(after)
        or (_EXAMPLE_BEFORE.search(before) and _ITEM_END.match(after))
        or (_LIST_BEFORE.search(before) and _ITEM_END.match(after))
        or _LIST_AFTER.match(after)
    )


def _get_sentence_context(mask: str, start: int, end: int) -> tuple[str, str]:
    """Return the text of the sentence before and after `mask[start:end]`."""
    before = _SENTENCE_END.split(mask[max(0, start - _CONTEXT_LENGTH) : start + 1])[-1][:-1]
    after = _SENTENCE_END.split(mask[end : end + _CONTEXT_LENGTH], maxsplit=1)[0]
    return before, after
