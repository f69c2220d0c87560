"""List the model-written test sentences that are identical or nearly identical to a sentence of the training text.

One model wrote both, so it repeats itself, and a figure measured on such sentences is in-sample.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

from benchmarks.everyday import ERROR_MARKER

RECIPE_DIRECTORY = Path(__file__).parents[1] / "models/recipe"
TEST_SETS = sorted(Path(__file__).parent.glob("everyday_*.tsv"))
MIN_SIMILARITY = 70
"""The percentage of two sentences' words in their longest common subsequence. Below it, they share only a frame."""
_TRAINING_SUFFIXES = (".txt", ".tsv")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])[\"”]?\s+|[\n\t]")
_WORD = re.compile(r"\w+(?:'\w+)*")


def correct_errors(text: str) -> str:
    return ERROR_MARKER.sub(r"\2", text)


def read_training_sentences(directory: Path = RECIPE_DIRECTORY) -> list[str]:
    paths = [path for path in sorted(directory.rglob("*")) if path.suffix in _TRAINING_SUFFIXES]
    return [sentence for path in paths for sentence in _SENTENCE_BREAK.split(correct_errors(path.read_text("utf-8")))]


def find_overlaps(rows: Sequence[str], training_sentences: Sequence[str]) -> dict[str, str]:
    """Return the nearest training sentence for each of the `KIND<TAB>sentence` rows that overlaps one."""
    word_ids: dict[str, int] = {}

    def encode_words(sentence: str) -> str:
        """Return one character for each word, since RapidFuzz compares strings far faster than lists."""
        words = _WORD.findall(sentence.lower().replace("’", "'"))
        return "".join(chr(word_ids.setdefault(word, len(word_ids))) for word in words)

    queries = [encode_words(correct_errors(row.partition("\t")[2])) for row in rows]
    choices = list(map(encode_words, training_sentences))
    percentages = process.cdist(queries, choices, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY, dtype=np.uint8)
    nearest = percentages.argmax(axis=1)
    return {rows[index]: training_sentences[nearest[index]] for index in np.flatnonzero(percentages.any(axis=1))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remove", action="store_true", help="delete those sentences from the test sets")
    args = parser.parse_args()
    training_sentences = read_training_sentences()
    for path in TEST_SETS:
        rows = path.read_text("utf-8").splitlines()
        overlaps = find_overlaps(rows, training_sentences)
        for row, training_sentence in overlaps.items():
            print(f"{path.name}: {row}\n  {training_sentence}")
        if args.remove:
            path.write_text("".join(f"{row}\n" for row in rows if row not in overlaps), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
