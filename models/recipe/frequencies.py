"""Builds `models/frequencies/`: the most frequent surface forms of languages other than English."""

import argparse
import logging
import math
import subprocess
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from ngram_ls.languages.orthography import Orthography
from ngram_ls.languages.word_frequencies import write_frequencies

COMMON_VOICE_COMMIT = "b99fe2a29245b527a3bdf18e973f09688ea46ce8"
TATOEBA_COMMIT = "bd05f087e91e359a88594bd6d6c99a079e0ac621"
TATOEBA_CODES = {
    "bg": "bul",
    "ca": "cat",
    "cs": "ces",
    "da": "dan",
    "de": "deu",
    "el": "ell",
    "es": "spa",
    "fi": "fin",
    "fr": "fra",
    "hu": "hun",
    "it": "ita",
    "nl": "nld",
    "pl": "pol",
    "pt": "por",
    "ro": "ron",
    "ru": "rus",
    "sv": "swe",
    "tr": "tur",
    "uk": "ukr",
}
COMMON_VOICE_CODES = {"sv": "sv-SE"}
EXCLUDED_FILES = regex.compile(
    r"/(?:wiki(?:-\d)?\.(?:ca|de|es|fr|it|tr)|europarl-v7-de|frases_agenda|wikidata_\w+)\.txt"
)
"""Common Voice's largest files, which were not used, and those that were generated from templates."""
TATOEBA_PLACEHOLDER_NAMES = regex.compile(
    r"(?:Tom|Mar[yií]|Sami|Layla|Fadil|Ziri|Rima|Yanni|Mennad|Boston|Том|Мэри|Мері|Бостон|Τομ).{0,4}"
)
"""Tatoeba's sentences use these names by convention, so their counts there are meaningless."""
MAX_WORD_COUNT = 50_000
MIN_COUNT = 2
MAX_SOURCE_SENTENCES = 150_000
MIN_CASE_SHARE = 0.05
"""A rarer letter case of a word is from a title or a quotation."""
WORD = regex.compile(r"\p{L}+(?:['·]\p{L}+)*")


def run_git(repository: Path, *arguments: str) -> str:
    result = subprocess.run(["git", "-C", str(repository), *arguments], check=True, capture_output=True)
    return result.stdout.decode(errors="replace")


def read_common_voice(repository: Path, language: str) -> Iterator[list[str]]:
    """Yield the sentences of each file of `language`."""
    directory = f"server/data/{COMMON_VOICE_CODES.get(language, language)}/"
    for path in run_git(repository, "ls-tree", "-z", "--name-only", COMMON_VOICE_COMMIT, directory).split("\0"):
        if path.endswith(".txt") and not EXCLUDED_FILES.search(path):
            yield run_git(repository, "show", f"{COMMON_VOICE_COMMIT}:{path}").splitlines()


def read_tatoeba(repository: Path, language: str) -> list[str]:
    """Return the sentences of `language` that have an English translation."""
    code = TATOEBA_CODES[language]
    pair = sorted((code, "eng"))
    column = 2 + pair.index(code)
    paths = [f"{TATOEBA_COMMIT}:data/{split}/{'-'.join(pair)}/{split}.txt" for split in ("dev", "test")]
    return [line.split("\t")[column] for line in run_git(repository, "show", *paths).split("\n") if line]


def count_forms(sentences: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """Return the counts of the forms at the start of a sample of `sentences`, and of the other forms."""
    distinct_sentences = list(dict.fromkeys(sentences))
    sample = distinct_sentences[:: 1 + len(distinct_sentences) // MAX_SOURCE_SENTENCES]
    parts = [sentence.partition(" ") for sentence in sample]
    initial_chunks = Counter(first_chunk for first_chunk, _, _ in parts)
    other_chunks = Counter(" ".join(rest for _, _, rest in parts).split())
    return _count_words(initial_chunks), _count_words(other_chunks)


def _count_words(chunk_counts: Counter[str]) -> Counter[str]:
    counts = Counter[str]()
    for chunk, count in chunk_counts.items():
        for form in [chunk] if chunk.isalpha() else WORD.findall(unicodedata.normalize("NFC", chunk).replace("’", "'")):
            counts[form] += count
    return counts


def truecase_counts(initial_counts: Counter[str], counts: Counter[str], orthography: Orthography) -> Counter[str]:
    """Return the sum of both counts, with each word in the letter cases that it commonly has mid-sentence."""
    counts_by_word: dict[str, dict[str, int]] = defaultdict(dict)
    totals = Counter[str]()
    for form, count in counts.items():
        counts_by_word[orthography.to_lower_case(form)][form] = count
    for form, count in (counts + initial_counts).items():
        totals[orthography.to_lower_case(form)] += count
    truecased = Counter[str]()
    for word, total in totals.items():
        form_counts = counts_by_word.get(word) or {word: 1}
        min_count = MIN_CASE_SHARE * sum(form_counts.values())
        kept = {form: count for form, count in form_counts.items() if count >= min_count}
        for form, count in kept.items():
            truecased[form] = round(total * count / sum(kept.values()))
    return truecased


def combine_sources(sources: list[Counter[str]]) -> dict[str, float]:
    """Return the power mean of the relative frequencies in `sources`, which discounts one source's own topics."""
    roots: dict[str, float] = defaultdict(float)
    total_counts = Counter[str]()
    for counts in sources:
        total_counts.update(counts)
        for form, count in counts.items():
            # This weights each source by the square root of its size.
            roots[form] += math.sqrt(count)
    forms = sorted((form for form in roots if total_counts[form] >= MIN_COUNT), key=lambda form: (-roots[form], form))
    total = sum(root**2 for root in roots.values())
    return {form: roots[form] ** 2 / total for form in forms[:MAX_WORD_COUNT]}


def build_language(language: str, common_voice: Path, tatoeba: Path) -> dict[str, float]:
    orthography = Orthography(language)
    files = list(read_common_voice(common_voice, language))
    tatoeba_counts = count_forms(read_tatoeba(tatoeba, language))
    for counts in tatoeba_counts:
        for form in list(filter(TATOEBA_PLACEHOLDER_NAMES.fullmatch, counts)):
            del counts[form]
    sources = []
    for initial_counts, counts in (tatoeba_counts, count_forms(sentence for file in files for sentence in file)):
        for form, count in (counts + initial_counts).items():
            article, rest = orthography.split_elision(form)
            if article:
                counts[rest] += count
        sources.append(truecase_counts(initial_counts, counts, orthography))
    logging.info("%s: %d words", language, sum(counts.total() for counts in sources))
    return combine_sources(sources)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.frequencies", description=__doc__)
    parser.add_argument("common_voice", type=Path, help="a clone of github.com/common-voice/common-voice")
    parser.add_argument("tatoeba", type=Path, help="a clone of github.com/Helsinki-NLP/Tatoeba-Challenge")
    parser.add_argument("--languages", nargs="+", choices=TATOEBA_CODES, default=list(TATOEBA_CODES))
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "frequencies")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for language in arguments.languages:
        probabilities = build_language(language, arguments.common_voice, arguments.tatoeba)
        write_frequencies(arguments.output / f"{language}.xz", probabilities, Orthography(language))


if __name__ == "__main__":
    main()
