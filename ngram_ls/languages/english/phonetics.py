"""English letter classes, and a Metaphone-like phonetic encoding that matches "enuff" with "enough"."""

import re
from collections.abc import Sequence
from itertools import combinations

VOWELS = frozenset("aeiouy")
SIMILAR_CONSONANTS = frozenset(map(frozenset, ["cs", "ck", "sz", "kq", "cq", "mn", "dt", "bp", "fv", "gj", "st", "ct"]))
_KEY_POSITIONS = {
    key: (row, column + row / 2)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
ADJACENT_KEYS = frozenset(
    frozenset((first, second))
    for first, second in combinations(_KEY_POSITIONS, 2)
    if all(abs(one - other) <= 1 for one, other in zip(_KEY_POSITIONS[first], _KEY_POSITIONS[second], strict=True))
)

# Applied in order. Upper-case letters stand for sounds that later rules must not rewrite.
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"'|^[kgp](?=n)|^w(?=r)|^p(?=s)|(?<=m)[bn]$|(?<=s)t(?=le|en$)|g(?=n(?:s|ed)?$)|(?<=ou)l(?=d)", ""),
        (r"(?:(?<=[ntc]ou)|(?<=^rou)|(?<=lau))gh(?!t)|ph", "f"),
        (r"(?<=[aeiou])gh|(?<=[wr])h|(?<=a)l(?=[kf])", ""),
        (r"(?<=s)ch|ch(?=[rnl])|ck|q|c(?![eiyh])", "k"),
        (r"t?ch|sh|(?<=.)(?:ss?|t|s?c)i(?=[aou]|en)|(?<=.)t(?=ure)", "S"),
        (r"th", "T"),
        (r"x", "ks"),
        (r"[cz]", "s"),
        (r"d?g(?=[ey]|i(?![nrv]))|j", "g"),
        (r"(?<=[aeiou])w", "u"),
        (r"(?<=.)h|(?<=..[^aeiou\n])e(?=[sd]?$)", ""),
        (r"(?<=.)y", "i"),
        (r"(.)\1+", r"\1"),
    ]
]
_FIRST_VOWEL = re.compile(r"^[aeiou]", re.MULTILINE)
_VOWEL_DELETION = str.maketrans("", "", "aeiou")


def encode_phonetic(words: Sequence[str]) -> list[str]:
    text = "\n".join(words)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text.split("\n")[: len(words)]


def get_consonant_key(phonetic_encoding: str) -> str:
    """Return `phonetic_encoding` without its vowels, which are the least reliable part of a misspelling."""
    return _FIRST_VOWEL.sub("A", phonetic_encoding).translate(_VOWEL_DELETION)
