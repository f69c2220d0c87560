"""Findings that the source around a word shows to be false alarms."""

import re
from itertools import pairwise

from ngram_ls.languages.language import Language
from ngram_ls.proofreading.findings import Finding
from ngram_ls.spelling.lexicon_dictionary import LexiconDictionary
from ngram_ls.text.document import Document
from ngram_ls.text.identifiers import Identifiers
from ngram_ls.text.mask_codes import HIDDEN_MARKUP

_MIN_REAL_WORD_IDENTIFIER_LENGTH = 4
"""Shorter identifiers, such as `a` and `to`, are too common to say anything about a word in a comment."""
_HIDDEN_RUN = re.compile(f"{HIDDEN_MARKUP}+")


def remove_exempt_findings(findings: list[Finding], document: Document, dictionary: LexiconDictionary) -> list[Finding]:
    """Return `findings` without those on an identifier, a foreign phrase or a compound split at a line end."""
    findings = [finding for finding in findings if not _is_in_foreign_phrase(finding, dictionary.language)]
    if findings and document.format.is_source_code:
        identifiers = Identifiers(document)
        findings = [finding for finding in findings if not _is_identifier(finding, identifiers)]
    return [finding for finding in findings if not _is_wrapped_compound(finding, document, dictionary)]


def _is_in_foreign_phrase(finding: Finding, language: Language) -> bool:
    # The context has the finding's words, and one on each side.
    is_foreign = not language.foreign_bigrams.isdisjoint(pairwise(finding.context.split()))
    return is_foreign and finding.code not in ("terminology", "consistency", "capitalization", "repeated-word")


def _is_identifier(finding: Finding, identifiers: Identifiers) -> bool:
    if finding.code in ("wrong-word", "grammar", "unlikely-phrase", "repeated-word"):
        return len(finding.text) >= _MIN_REAL_WORD_IDENTIFIER_LENGTH and identifiers.contains_name(finding.text)
    return any(map(identifiers.contains_part, finding.text.split()))


def _is_wrapped_compound(finding: Finding, document: Document, dictionary: LexiconDictionary) -> bool:
    """Return whether `finding` is on two words that the mask joined because their hyphen ends a line."""
    parts = _HIDDEN_RUN.split(document.mask[finding.start : finding.end])
    has_hyphen = len(parts) == 2 and document.source[finding.start + len(parts[0])] == "-"
    return has_hyphen and bool(dictionary.contains_words(parts).all())
