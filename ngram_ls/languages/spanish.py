"""Spanish verbs with enclitic pronouns, such as "cómpralo". Hunspell dictionaries list only some of them."""

import re
from collections.abc import Iterator

_ENCLITICS = re.compile(r"(se)?(te|os)?(me|nos)?(l[aeo]s?)?")
_MAX_ENCLITICS_LENGTH = 8
_HOST_ENDING = re.compile(r"(?:[ae]n?|[aeiáéí][rd]|ndo|mos)$")
"""Of an imperative, an infinitive or a gerund."""
_SYLLABLE_NUCLEUS = re.compile(r"[íú]|[iuü]?[aeoáéó][iu]?|u?[ií]u?|u")
_REMOVE_ACCENTS = str.maketrans("áéíóú", "aeiou")
_UNMARKED_STRESS_DISTANCE = 2
"""A word that ends in a vowel or "s" needs a written accent if its stress is more syllables than this from its end."""
IRREGULAR_IMPERATIVES = frozenset({"da", "di", "haz", "pon", "sal", "ten", "vamos", "ve", "ven"})


def iterate_enclitic_hosts(word: str) -> Iterator[str]:
    """Yield each possible verb form that, with enclitic pronouns and the accent that they require, spells `word`."""
    for length in range(max(2, len(word) - _MAX_ENCLITICS_LENGTH), len(word) - 1):
        if match := _ENCLITICS.fullmatch(word, length):
            written_host = word[:length]
            if written_host.endswith("mo") and match[0].startswith(("nos", "se")):
                written_host += "s"  # As in "sentémonos".
            host = written_host.translate(_REMOVE_ACCENTS)
            if host in IRREGULAR_IMPERATIVES or _HOST_ENDING.search(host):
                if _has_required_accent(written_host, sum(map(bool, match.groups()))):
                    yield host
                if host != written_host:
                    yield written_host  # The verb's own accent stays, as in "envíalo".


def _has_required_accent(written_host: str, enclitic_count: int) -> bool:
    nuclei = _SYLLABLE_NUCLEUS.findall(written_host)
    stress_distance = 1 if len(nuclei) == 1 or written_host[-1] in "rd" else 2
    accent_distances = [len(nuclei) - index for index, nucleus in enumerate(nuclei) if set(nucleus) & set("áéíóú")]
    needs_accent = stress_distance + enclitic_count > _UNMARKED_STRESS_DISTANCE
    return accent_distances == ([stress_distance] if needs_accent else [])
