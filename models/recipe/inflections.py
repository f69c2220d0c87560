"""Builds english.inflections from LemmInflect's paradigms. The base model tells each word's usual part of speech."""

import argparse
from collections import defaultdict
from pathlib import Path

import marisa_trie
import numpy as np

from models.recipe.grammar.tables import Paradigm, read_paradigms
from models.recipe.packages import DEFAULT_CACHE, PackageCache, load_packages
from ngram_ls.adaptation.base_model import BaseModel, load_default_model
from ngram_ls.languages.english.inflections import FORM_TAGS, INFLECTIONS_FILE, NO_FORM, Inflections, Tag
from ngram_ls.spelling.lexicon import WordFlag

_TAGS = dict(zip(("VB", "VBD", "VBN", "VBG", "VBZ", "NN", "NNS", "JJ", "JJR", "JJS", "RB"), FORM_TAGS, strict=True))
_MIN_LOG_FREQUENCY = -15.5
"""Of a paradigm's most frequent form. It keeps the key ids within 16 bits."""
_VERB_CONTEXTS = ("to", "will", "would", "can", "could", "should", "must", "we", "they", "i", "don't")
_THIRD_PERSON_CONTEXTS = ("it", "he", "she", "which", "who", "also")
_PAST_CONTEXTS = ("i", "he", "she", "we", "they")
_PARTICIPLE_CONTEXTS = ("have", "has", "had", "been", "be")
_MIN_VARIANT_SHARE = 0.12
"""Of the most common form, in those contexts: enough for "learnt" and "gotten"."""
_NOUN_CONTEXTS = ("the", "a", "an", "of", "his", "their", "my", "our", "its", "any", "no")
_PREDICATE_CONTEXTS = ("very", "more", "is", "was", "are", "be", "so", "too", "most", "quite")
_MIN_CONTEXT_RATIO = 5
"""A word is usually a verb, or a noun, if it follows the one kind of context this much more often than the other."""
_BE_PARADIGM = {"VB": ["be"], "VBD": ["was", "were"], "VBN": ["been"], "VBG": ["being"], "VBZ": ["is"]}
_CORRECTED_TAGS = {"people": Tag.PLURAL, "being": Tag.GERUND, "does": Tag.THIRD_PERSON, "third": Tag.ADJECTIVE}
_FUNCTION_WORDS = """
a about above across after all along am an and another any anybody anyone anything are around as at before behind below
beneath beside besides between beyond both but by can could despite down during each either else enough even every
everybody everyone everything except few for from he her here herself him himself his how however i if in inside into it
its itself just least less like many may me might mine more most much must my near neither next no nobody none nor not
nothing now of off on once one ones only onto or other others otherwise our out outside over own past per plus same
several shall she should since so some somebody someone something still such than that the their them then there these
they this those though through throughout thus till to today tomorrow tonight too toward under unless unlike until up
upon us very via we well what whatever when where whether which while who whom whose why will with within without would
yes yesterday yet you your
"""
"""Rules name these literally, so their rare uses as nouns and verbs get no tag."""
_ADVERB_SUFFIXES = (("", "ly"), ("y", "ily"), ("le", "ly"), ("ic", "ically"), ("ue", "uly"), ("ll", "lly"))


def sum_bigram_probabilities(base: BaseModel, contexts: tuple[str, ...]) -> np.ndarray:
    """Return, by base id, the probability of a bigram of one of `contexts` and that word."""
    context_ids = base.model.vocabulary.get_ids(contexts).tolist()
    return sum(
        np.exp(base.log_frequencies[word_id]) * base.model.get_distribution([word_id]) for word_id in context_ids
    )


def select_paradigms(base: BaseModel, paradigms: list[Paradigm]) -> list[dict[Tag, list[str]]]:
    """Return `paradigms` with only the dictionary's forms, the most frequent lemma and form first."""
    vocabulary = base.model.vocabulary

    def get_log_frequency(word: str) -> float:
        return base.log_frequencies.item(vocabulary.get_id(word))

    def is_in_dictionary(word: str) -> bool:
        return word.isalpha() and bool(base.lexicon.flags[vocabulary.get_id(word)] & WordFlag.IN_DICTIONARY)

    scored_paradigms = []
    for paradigm in paradigms:
        forms = {
            _TAGS[name]: list(filter(is_in_dictionary, words)) for name, words in paradigm.items() if name in _TAGS
        }
        log_frequencies = [get_log_frequency(word) for words in forms.values() for word in words]
        if next(iter(forms.values())) and max(log_frequencies) > _MIN_LOG_FREQUENCY:
            scored_paradigms.append((np.logaddexp.reduce(log_frequencies), forms))
    return [forms for _, forms in sorted(scored_paradigms, key=lambda item: -item[0])]


def add_adverbs(paradigms: list[dict[Tag, list[str]]]) -> None:
    """Add to each adjective of `paradigms` its regular adverb, if there is one."""
    adverbs = {word for paradigm in paradigms for word in paradigm.get(Tag.ADVERB, ())}
    for paradigm in paradigms:
        for word in paradigm.get(Tag.ADJECTIVE, [])[:1]:
            derived = [word.removesuffix(old) + new for old, new in _ADVERB_SUFFIXES if word.endswith(old)]
            paradigm[Tag.ADVERB] = [adverb for adverb in derived if adverb in adverbs]


def remove_nonstandard_forms(base: BaseModel, paradigms: list[dict[Tag, list[str]]]) -> None:
    """Keep the common pasts and participles of `paradigms`, the most common first. The source has "have ran" too."""
    get_id = base.model.vocabulary.get_id
    for tag, contexts in (Tag.PAST, _PAST_CONTEXTS), (Tag.PARTICIPLE, _PARTICIPLE_CONTEXTS):
        probabilities = sum_bigram_probabilities(base, contexts)
        for paradigm in paradigms:
            scores = {word: probabilities[get_id(word)] for word in paradigm.get(tag, ())}
            if scores:
                words = sorted(scores, key=scores.__getitem__, reverse=True)
                paradigm[tag] = [word for word in words if scores[word] > _MIN_VARIANT_SHARE * scores[words[0]]]
    for paradigm in paradigms:
        if Tag.VERB in paradigm:
            [lemma] = paradigm[Tag.VERB]
            regular_forms = [word for word in paradigm[Tag.PAST] if word.endswith("ed")]
            # The source lacks the participle of "run" and its compounds.
            paradigm[Tag.PARTICIPLE] = [lemma] if lemma.endswith("run") else paradigm[Tag.PARTICIPLE] + regular_forms


def add_usual_tags(base: BaseModel, tags: dict[str, int]) -> None:
    contexts = _VERB_CONTEXTS, _THIRD_PERSON_CONTEXTS, _NOUN_CONTEXTS, _PREDICATE_CONTEXTS
    as_verb, as_third_person, as_noun, as_predicate = (sum_bigram_probabilities(base, words) for words in contexts)
    verb_forms = Tag.GERUND | Tag.PAST | Tag.PARTICIPLE | Tag.THIRD_PERSON
    noun_rivals = verb_forms | Tag.PLURAL | Tag.ADJECTIVE | Tag.COMPARATIVE | Tag.ADVERB
    for word, word_tags in tags.items():
        word_id = base.model.vocabulary.get_id(word)
        is_verb = word_tags & Tag.VERB
        is_rare_as_noun = (
            not word_tags & (Tag.NOUN | Tag.ADJECTIVE) or as_verb[word_id] > _MIN_CONTEXT_RATIO * as_noun[word_id]
        )
        if is_verb and is_rare_as_noun and not word_tags & (Tag.COMPARATIVE | Tag.ADVERB):
            tags[word] |= Tag.USUAL_VERB
        is_rare_as_verb = (
            not word_tags & Tag.THIRD_PERSON or as_noun[word_id] > _MIN_CONTEXT_RATIO * as_third_person[word_id]
        )
        if word_tags & Tag.PLURAL and is_rare_as_verb:
            tags[word] |= Tag.USUAL_PLURAL
        is_noun = word_tags & Tag.NOUN and not word_tags & noun_rivals
        if is_noun and (not is_verb or as_noun[word_id] > _MIN_CONTEXT_RATIO * as_verb[word_id]):
            tags[word] |= Tag.USUAL_NOUN
        is_predicate = as_predicate[word_id] > as_noun[word_id] / 2 + as_verb[word_id]
        is_adjective = word_tags & Tag.ADJECTIVE and not word_tags & verb_forms
        if is_adjective and (is_predicate or not word_tags & (Tag.NOUN | Tag.VERB)):
            tags[word] |= Tag.USUAL_ADJECTIVE


def build_inflections(base: BaseModel, all_paradigms: list[Paradigm]) -> Inflections:
    paradigms = select_paradigms(base, [*all_paradigms, _BE_PARADIGM])
    remove_nonstandard_forms(base, paradigms)
    add_adverbs(paradigms)
    tags: dict[str, int] = defaultdict(int)
    for paradigm in paradigms:
        if Tag.NOUN in paradigm:  # An uncountable noun is listed as its own plural.
            paradigm[Tag.PLURAL] = [word for word in paradigm.get(Tag.PLURAL, ()) if word not in paradigm[Tag.NOUN]]
        for tag, words in paradigm.items():
            for word in words:
                tags[word] |= tag
    tags |= dict.fromkeys(_FUNCTION_WORDS.split(), 0) | _CORRECTED_TAGS
    add_usual_tags(base, tags)
    trie = marisa_trie.Trie(sorted(tags))
    tag_array = np.zeros(len(trie) + 1, np.uint16)
    tag_array[list(map(trie.key_id, tags))] = list(tags.values())
    forms = np.full((len(trie), len(FORM_TAGS)), NO_FORM, np.uint16)
    for paradigm in reversed(paradigms):
        key_ids = [trie.key_id(word) for words in paradigm.values() for word in words]
        for tag, words in paradigm.items():
            forms[key_ids, FORM_TAGS.index(tag)] = trie.key_id(words[0]) if words else NO_FORM
    return Inflections(trie, tag_array, forms)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.inflections", description=__doc__)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="the download directory (%(default)s)")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1], help="the directory to write to")
    args = parser.parse_args()
    [path] = PackageCache(args.cache, load_packages()).find_files("lemminflect", "*/infl_lu.csv.gz")
    build_inflections(load_default_model(), read_paradigms(path)).save(args.output / INFLECTIONS_FILE)


if __name__ == "__main__":
    main()
