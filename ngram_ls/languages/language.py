"""The interface to the rules of one natural language."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol


class Language(Protocol):
    """Every `word` is normalized: lower case, with a straight apostrophe."""

    function_words: Sequence[str]
    """The words that are often left out or inserted by mistake."""
    repeatable_words: frozenset[str]
    """The words that grammar or emphasis may double."""
    collective_nouns: frozenset[str]
    """The singular nouns that take a singular or a plural verb, depending on the dialect or the writer."""
    particles: frozenset[str]
    """The words that can both end a phrasal verb and start a prepositional phrase."""
    indefinite_articles: tuple[str, str]
    """The article before a consonant sound, and the one before a vowel sound."""
    closed_compounds: frozenset[str]
    """The words that only older writing splits in two."""
    hyphen_minimal_pairs: frozenset[str]
    """The words that mean something else with a hyphen."""
    extra_homophones: Sequence[tuple[str, str]]
    """Pairs of observed and intended words that sound alike, though the pronunciation dictionary says otherwise."""
    foreign_bigrams: frozenset[tuple[str, str]]
    """Adjacent words of the foreign phrases that the language uses unchanged."""
    run_together_words: Mapping[str, str]
    """Phrases that are often written as one word, by that word."""

    def encode_phonetic(self, words: Sequence[str]) -> list[str]:
        """Return the phonetic encoding of each of `words`: one letter per sound, and no silent letters."""

    def has_vowel_onset(self, word: str, dictionary_value: bool | None, is_upper_case: bool) -> bool | None:
        """Return whether `word` starts with a vowel sound, or None if speakers differ or the spelling does not tell.

        `dictionary_value` is the pronunciation dictionary's answer, if it has one.
        """

    def get_stem(self, word: str) -> str:
        """Return a key that most inflections of `word` share. It need not be a word."""

    def toggle_plural(self, word: str) -> str:
        """Return the singular of `word` if it looks plural, and otherwise its plural."""

    def strip_possessive(self, word: str) -> str:
        """Return `word` without its possessive ending, if it has one."""

    def strip_derivational_affix(self, word: str) -> str:
        """Return `word` without one derivational prefix or suffix, or "" if it has none."""

    def list_derivation_stems(self, word: str) -> Iterable[str]:
        """Return the strings from which one productive affix would derive `word`. They need not be words."""

    def list_alternative_derivations(self, word: str) -> list[str]:
        """Return the spellings of `word` with a competing affix. If one is a word, `word` is an error for it."""

    def simplify_digraphs(self, word: str) -> str:
        """Return `word` as the dialect without Greek and Latin digraphs spells it."""

    def is_neoclassical_compound(self, word: str) -> bool:
        """Return whether `word` consists of Greek and Latin combining forms alone."""

    def get_standard_spelling(self, word: str, precedes_apostrophe: bool) -> str:
        """Return the dictionary spelling of which `word` would be an accepted variant, or "" if no rule applies."""

    def is_inflection(self, short_word: str, long_word: str) -> bool:
        """Return whether `short_word` and `long_word` differ only in number or tense."""

    def get_adjective_and_adverb_roots(self, word: str) -> set[str]:
        """Return the words from which an easily dropped suffix would derive `word`."""

    def get_confusion_bias(self, observed_word: str, intended_word: str, next_word: str) -> int:
        """Return 1 if an n-gram model underestimates the odds of this confusion, -1 if it overestimates them, or 0."""

    def is_phrasal_verb(self, word: str, particle: str) -> bool:
        """Return whether `word` and `particle` form a verb that needs no further object: "checked in"."""

    def ends_subject_clause(self, sentence_words: Sequence[str]) -> bool:
        """Return whether `sentence_words`, the start of a sentence, form a clause whose last word may follow again."""
