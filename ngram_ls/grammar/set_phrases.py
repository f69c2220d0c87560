"""Finds the misremembered set phrases that a data file lists."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import contains
from pathlib import Path

import numpy as np

from ngram_ls.text.tokens import Tokens

_LINE = re.compile(r"(?P<before>.*)\[(?P<wrong>.+) >(?P<right>.*)\](?P<after>.*?)(?: ! (?P<exceptions>.+))?")


@dataclass(frozen=True)
class SetPhrase:
    alternatives: tuple[frozenset[str], ...]
    """The words that match at each position of the phrase."""
    wrong_positions: range
    right_words: tuple[str, ...]
    exceptions: frozenset[str]
    """The words that make the phrase correct if they follow it."""


class SetPhrases:
    def __init__(self, path: Path) -> None:
        self.by_wrong_word: dict[str, list[SetPhrase]] = defaultdict(list)
        for line in path.read_text("utf-8").splitlines():
            if not line.startswith("#"):
                match = _LINE.fullmatch(line)
                if not match:
                    raise ValueError(f"{path}: expected `before [wrong > right] after`, not {line!r}")
                before, wrong, right, after, exceptions = map(str.split, match.groups(""))
                alternatives = tuple(frozenset(words.split("|")) for words in before + wrong + after)
                positions = range(len(before), len(before) + len(wrong))
                self.by_wrong_word[wrong[0]].append(
                    SetPhrase(alternatives, positions, tuple(right), frozenset(exceptions))
                )

    def find_matches(self, tokens: Tokens) -> Iterator[tuple[int, SetPhrase]]:
        """Yield the index of the first token of each phrase in `tokens`, and the phrase."""
        word_ids = tokens.table.word_ids
        words = list(map(tokens.table.words.__getitem__, tokens.words.tolist()))
        wrong_ids = [word_ids[word] for word in self.by_wrong_word if word in word_ids]
        for index in np.flatnonzero(np.isin(tokens.words, wrong_ids)).tolist():
            for phrase in self.by_wrong_word[words[index]]:
                start = index - phrase.wrong_positions.start
                end = start + len(phrase.alternatives)
                if (
                    start >= 0
                    and end < len(words)
                    and all(map(contains, phrase.alternatives, words[start:end]))
                    and words[end] not in phrase.exceptions
                ):
                    yield start, phrase
