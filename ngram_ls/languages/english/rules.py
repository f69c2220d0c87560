"""The `Language` implementation for English."""

from collections.abc import Sequence

from ngram_ls.languages.english import articles, derivations, foreign_phrases, morphology, phonetics, word_lists
from ngram_ls.languages.english.inflections import Tag, load_inflections
from ngram_ls.languages.language import Language

_MAX_SUBJECT_CLAUSE_LENGTH = 6
"""In words. After a longer clause, a doubled copula is rather a typo."""


class EnglishRules(Language):
    hyphen_minimal_pairs = word_lists.HYPHEN_MINIMAL_PAIRS
    closed_compounds = word_lists.CLOSED_COMPOUNDS
    function_words = word_lists.FUNCTION_WORDS
    repeatable_words = word_lists.REPEATABLE_WORDS
    collective_nouns = word_lists.COLLECTIVE_NOUNS
    particles = word_lists.PARTICLES
    indefinite_articles = ("a", "an")
    extra_homophones = word_lists.WEAK_FORM_HOMOPHONES
    foreign_bigrams = foreign_phrases.FOREIGN_BIGRAMS
    run_together_words = word_lists.RUN_TOGETHER_WORDS

    encode_phonetic = staticmethod(phonetics.encode_phonetic)
    has_vowel_onset = staticmethod(articles.has_vowel_onset)
    get_stem = staticmethod(morphology.get_stem)
    toggle_plural = staticmethod(morphology.toggle_plural)
    strip_possessive = staticmethod(morphology.strip_possessive)
    strip_derivational_affix = staticmethod(morphology.strip_derivational_affix)
    list_derivation_stems = staticmethod(derivations.list_derivation_stems)
    list_alternative_derivations = staticmethod(derivations.list_alternative_derivations)
    simplify_digraphs = staticmethod(derivations.simplify_digraphs)
    is_neoclassical_compound = staticmethod(derivations.is_neoclassical_compound)
    get_standard_spelling = staticmethod(morphology.get_standard_spelling)
    is_inflection = staticmethod(morphology.is_inflection)
    get_adjective_and_adverb_roots = staticmethod(morphology.get_adjective_and_adverb_roots)

    def get_confusion_bias(self, observed_word: str, intended_word: str, next_word: str) -> int:
        if observed_word in word_lists.OBSOLETE_WORDS and intended_word.replace("'", "") == observed_word:
            return int(next_word.isalpha())
        # A number or a possessive can precede any noun, so most of its correct n-grams are unseen.
        is_possessive = observed_word.endswith("'s") and observed_word not in word_lists.PRONOUN_CONTRACTIONS
        return -(is_possessive or observed_word in word_lists.CARDINAL_NUMBERS)

    def is_phrasal_verb(self, word: str, particle: str) -> bool:
        return load_inflections().inflect_word(word, Tag.VERB) in word_lists.VERBS_BY_PARTICLE.get(particle, ())

    def ends_subject_clause(self, sentence_words: Sequence[str]) -> bool:
        """Recognize the object before a clause, and the pseudo-cleft: "what it is is"."""
        if len(sentence_words) > 1 and sentence_words[-1] == "you":
            verb = load_inflections().inflect_word(sentence_words[-2], Tag.VERB)
            return verb in word_lists.VERBS_BEFORE_OBJECT_AND_CLAUSE
        return (
            2 < len(sentence_words) <= _MAX_SUBJECT_CLAUSE_LENGTH
            and sentence_words[0] in word_lists.FREE_RELATIVE_PRONOUNS
            and sentence_words[-1] in word_lists.COPULAS
        )


ENGLISH = EnglishRules()
