"""Readers for the word lists."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from models.recipe.packages import PackageCache
from models.recipe.prose import read_text

_TERM_LISTS = ("softwareTerms.txt.gz", "software-tools.txt", "computing-acronyms.txt", "networkingTerms.txt")
_ONE_WORD = re.compile(r"^[A-Za-z]+$", re.M)


@dataclass(frozen=True)
class Dictionaries:
    scowl: dict[str, dict[str, int]]
    """By spelling category ("english", "british_z"), the size of the smallest list that contains each form."""
    software_terms: set[str]
    companies: set[str]
    modern_words: set[str]
    misspellings: set[str]
    profanity_ratings: dict[str, int]
    pronunciations: dict[str, str]
    """Each word's first pronunciation in CMUdict."""

    @classmethod
    def from_cache(cls, cache: PackageCache) -> "Dictionaries":
        def read_files(package: str, pattern: str) -> str:
            return "\n".join(map(read_text, cache.find_files(package, pattern)))

        scowl: dict[str, dict[str, int]] = defaultdict(dict)
        for path in sorted(cache.find_files("scowl", "*/dict/scowl/*"), key=lambda path: path.suffix, reverse=True):
            scowl[path.name.partition("-")[0]] |= dict.fromkeys(read_text(path).split(), int(path.suffix[1:]))
        terms = "\n".join(read_files("@cspell/dict-software-terms", f"*/{name}") for name in _TERM_LISTS)
        ratings = re.findall(r"^  (\w+): (\d)", read_files("cuss", "*/index.js"), re.M)
        return cls(
            dict(scowl),
            set(_ONE_WORD.findall(terms)),
            set(_ONE_WORD.findall(read_files("@cspell/dict-companies", "*/companies.txt"))),
            set(re.sub("#.*", "", read_text(Path(__file__).with_name("modern_words.txt"))).split()),
            set(re.findall(r"^(.+)->", read_files("codespell", "*/dictionary.txt"), re.M)),
            {word: int(rating) for word, rating in ratings},
            dict(re.findall(r"^([^\s(]+) (.+)$", read_files("pocketsphinx", "*/cmudict-en-us.dict"), re.M)),
        )

    def get_scowl_forms(self, size: int, *categories: str) -> set[str]:
        """Return the forms in SCOWL's lists up to `size`, in the spelling `categories`."""
        return {form for name in categories for form, min_size in self.scowl[name].items() if min_size <= size}
