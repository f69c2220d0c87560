"""Detection of wallet recovery phrases by their shape, with or without a label."""

import re
from collections.abc import Iterator

from ngram_ls.text.word_spans import WordSpans

# Function words of several languages. No BIP-39 English word is among them.
STOP_WORDS = frozenset(
    """a an the and or but not nor of to in on at by as if so no for from with is are was were be been has had it its
    he she his her him we our my your their them these those which who how why than does did could would should
    der die das den und ist nicht ein eine mit von les des est une qui que pas dans pour los las del con por una
    para che per non het een van och att som nie jest sie com uma yang dan ett det ikke""".split()  # noqa: SIM905
)
_SHORT_STOP_WORDS = tuple(f"{word} " for word in sorted(STOP_WORDS) if len(word) == 3)
# Function words that are in recovery word lists, where they are rare.
_COMMON_WORDS = frozenset(
    """about again all also any because before can have into just more must now once one only other over such that
    then there they this though very what when where will you""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[A-Za-z]+")
_SEPARATOR = r"(?:[\s,;\d.)*|-]|(?<=\d):|(?<= )/(?= )|(?<=\n)>)"
_RUN_WORD = r"[a-z]{3,10}+"
_WORD_RUN = re.compile(
    rf"[\s-]{_RUN_WORD}(?:{_SEPARATOR}{{1,10}}+(?<!\D\. ){_RUN_WORD}){{9,}}+(?!\w)"
    # Twelve capitalized words are usually a list of names, unless they are numbered.
    r"|\s[A-Z]{3,8}+(?:\s{1,4}+[A-Z]{3,8}+){10,}+(?!\w)"
    r"|\s[A-Z][a-z]{2,7}+(?:(?: |\s{1,4}+\d\d?[.)] )[A-Z][a-z]{2,7}+){10,}+(?!\w)"
)
_FIRST_WORD = re.compile(rf"\b[A-Za-z]{{3,10}}{_SEPARATOR}{{0,10}}\Z")
_WORD_COUNTS = range(12, 34)
_STANDARD_WORD_COUNTS = (12, 13, 15, 18, 20, 21, 24, 25)


def find_recovery_phrases(source: str, spans: WordSpans) -> Iterator[tuple[int, int]]:
    """Yield the spans of 12 to 33 short words that have no function words and few inflections or repeats."""
    candidates = spans.find_runs(range(3, 11), _WORD_COUNTS.start, _SHORT_STOP_WORDS)
    for run in (run for start, end in candidates for run in _WORD_RUN.finditer(source, max(0, start - 1), end + 1)):
        first = _FIRST_WORD.search(source, max(0, run.start() - 20), run.start() + 1)
        words: list[re.Match[str]] = []
        for word in [*_WORD.finditer(source, first.start() if first else run.start(), run.end()), None]:
            if word and word[0].lower() not in STOP_WORDS:
                words.append(word)
                continue
            if len(words) in _WORD_COUNTS and _is_recovery_phrase(source, words):
                yield words[0].start(), words[-1].end()
            words = []


def _is_recovery_phrase(source: str, words: list[re.Match[str]]) -> bool:
    texts = [word[0].lower() for word in words]
    inflected_count = sum(text.endswith(("ed", "ing", "s")) and not text.endswith("ss") for text in texts)
    common_count = sum(text in _COMMON_WORDS for text in texts)
    comma_count = sum(source.count(comma, words[0].start(), words[-1].end()) for comma in ",;")
    has_uniform_separators = not comma_count or (comma_count >= len(texts) - 4 and len(texts) in _STANDARD_WORD_COUNTS)
    is_prose = 3 * inflected_count > len(texts) or 6 * common_count > len(texts)
    return has_uniform_separators and not is_prose and 4 * len(set(texts)) >= 3 * len(texts)
