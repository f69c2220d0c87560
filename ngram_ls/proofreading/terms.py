"""The `[terms]` setting: words and phrases that are replaced or banned."""

import re
import unicodedata
from collections.abc import Mapping

_WORD = re.compile(r"[\w']+")


class TermTable:
    """Maps each term to its replacement, or to "" if it is banned. A term in lower case matches any letter case."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self.replacements = {normalize_term(term): replacement for term, replacement in replacements.items()}
        self.blocked_words = frozenset(
            term
            for term, replacement in self.replacements.items()
            if term.islower() and _WORD.fullmatch(term) and term != replacement.lower()
        )
        """The single words that are wrong in any letter case."""
        self._terms_by_last_word: dict[str, list[str]] = {}
        for term in self.replacements:
            if words := _WORD.findall(term.lower()):
                self._terms_by_last_word.setdefault(words[-1], []).append(term)

    def find_replacement(self, text: str) -> str | None:
        """Return the replacement of `text` in its letter case, "" if it is banned, or None if it is allowed."""
        text = normalize_term(text)
        replacement = self.replacements.get(text)
        if replacement is None and (replacement := self.replacements.get(text.lower())):
            if text.isupper() and len(text) > 1:
                replacement = replacement.upper()
            elif text[0].isupper() and replacement.split()[0].islower():
                replacement = replacement[0].upper() + replacement[1:]
        return None if replacement and normalize_term(replacement) == text else replacement

    def find_first_term(self, preceding_text: str, text: str) -> int | None:
        """Return the offset in `text` of the first word that completes a term after `preceding_text`, or None."""
        whole_text = (preceding_text + text).replace("’", "'")
        for match in _WORD.finditer(whole_text, preceding_text.rfind(" ") + 1):
            if match.end() <= len(preceding_text):
                continue
            for term in self._terms_by_last_word.get(match[0].lower(), ()):
                head = " ".join(whole_text[: match.end()].split())
                starts_at_word = not head[-len(term) - 1 : -len(term)].isalnum()
                if starts_at_word and self.find_replacement(head[-len(term) :]) is not None:
                    return max(0, match.start() - len(preceding_text))
        return None


def normalize_term(text: str) -> str:
    """Return `text` with single spaces, straight apostrophes and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.replace("’", "'").split()))
