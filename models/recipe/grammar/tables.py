"""The model's vocabulary and its error channel: which word is written for which, and how often in training."""

import gzip
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from pathlib import Path

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.encoding import RESERVED_WORDS
from ngram_ls.spelling.lexicon import WordFlag

MAX_CANDIDATES = 14
_MIN_CORPUS_COUNT = 25
_MIN_LOG_PRIOR_ODDS = -10.0
_MIN_TARGET_FREQUENCY = 1e-7
_FUNCTION_WORD_FREQUENCY = 3e-4
_RATES = {
    EditType.CONFUSION: 0.035,
    EditType.AGREEMENT: 0.08,
    EditType.NUMBER: 0.03,
    EditType.NUMBER_OR_AGREEMENT: 0.045,
    EditType.VERB_FORM: 0.03,
    EditType.POSSESSIVE: 0.008,
    EditType.WORD_FORM: 0.02,
    EditType.PREPOSITION: 0.003,
}
"""P(observed word | intended word) in training, for two words of equal frequency."""
_DERIVATIONS = (
    *(("", "ly"), ("y", "ily"), ("le", "ly"), ("ic", "ically"), ("", "al"), ("e", "al"), ("ent", "ence")),
    *(("ant", "ance"), ("ent", "ency"), ("e", "ion"), ("", "ion"), ("e", "ation"), ("", "ation"), ("", "ment")),
    *(("", "ful"), ("", "y"), ("y", "ic"), ("ble", "bility"), ("", "ity"), ("", "er"), ("e", "er"), ("er", "est")),
)
_PATTERNS = tomllib.loads(Path(__file__).with_name("error_patterns.toml").read_text("utf-8"))

Paradigm = dict[str, list[str]]
"""The forms of one lemma, by Penn Treebank tag."""


def read_groups(name: str) -> list[list[str]]:
    return [group.split() for group in re.split("[;,]", _PATTERNS[name])]


def read_paradigms(path: Path) -> list[Paradigm]:
    """Return the paradigms in LemmInflect's table at `path`."""
    tags = {"noun": "NN NNS", "verb": "VB VBD VBN VBG VBZ", "adj": "JJ JJR JJS", "adv": "RB RBR RBS"}
    paradigms = []
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        lemma, category, *columns = line.split(",")
        if lemma.islower():
            forms = [[lemma], *(column.split("/") if column else [] for column in columns)]
            paradigm = dict(zip(tags[category].split(), forms, strict=False))
            paradigms.append(paradigm | ({"VBN": paradigm["VBD"]} if paradigm.get("VBN") == [] else {}))
    return paradigms


def build_tables(base: BaseModel, corpus_counts: dict[str, int], paradigms: list[Paradigm]) -> dict[str, np.ndarray]:
    """Return the arrays that define the vocabulary, in order of frequency, and the edits of each word."""
    frequencies = _estimate_frequencies(base, corpus_counts, paradigms)
    words = [*RESERVED_WORDS, *sorted(frequencies.keys() - RESERVED_WORDS, key=lambda word: (-frequencies[word], word))]
    word_ids = {word: index for index, word in enumerate(words)}
    base_words = base.model.vocabulary.words
    us_ids = base.lexicon.dialect_variants
    canonical_ids = np.arange(len(words))
    for base_id in np.flatnonzero(base.lexicon.has_any_flag(WordFlag.GB_ONLY, np.arange(len(base_words)))):
        if base_words[base_id] in word_ids and base_words[us_ids[base_id]] in word_ids:
            canonical_ids[word_ids[base_words[base_id]]] = word_ids[base_words[us_ids[base_id]]]
    tags = defaultdict(set)
    for paradigm in paradigms:
        for tag, forms in paradigm.items():
            for form in forms:
                tags[form].add(tag)
    signatures = [" ".join(sorted(tags.get(word, ()))) or _get_suffix_class(word) for word in words]
    groups = read_groups("function_words")
    return {
        "words": np.array(words, object),
        "log_frequencies": np.log([frequencies.get(word, 1e-4) for word in words]).astype(np.float32),
        "canonical_ids": canonical_ids.astype(np.int32),
        "word_classes": np.unique(signatures, return_inverse=True)[1].astype(np.int16),
        "function_word_ids": np.array([word_ids[word] for group in groups for word in group], np.int32),
        **_build_candidates(
            _list_replacements(base, paradigms, tags, frequencies), word_ids, frequencies, canonical_ids
        ),
        **_build_compounds(word_ids, frequencies, tags),
    }


def _get_suffix_class(word: str) -> str:
    return next((suffix for suffix in ("'s", "ss", "s", "ed", "ing", "ly") if word.endswith(suffix)), "")


def _estimate_frequencies(
    base: BaseModel, corpus_counts: dict[str, int], paradigms: list[Paradigm]
) -> dict[str, float]:
    """Return the relative frequency of each vocabulary word: the mean of the base model's and the corpus's."""
    base_words = base.model.vocabulary.words
    token_count = sum(corpus_counts.values())
    base_frequencies = dict(zip(base_words, np.exp(base.log_frequencies).tolist(), strict=True))
    words = {
        base_words[index]
        for index in np.flatnonzero(base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, np.arange(len(base_words))))
    }
    words |= {word for word, count in corpus_counts.items() if count >= _MIN_CORPUS_COUNT}
    frequencies = {
        word: (base_frequencies.get(word, 0) + corpus_counts.get(word, 0) / token_count) / 2 + 1e-8 for word in words
    }
    for noun in (paradigm["NN"][0] for paradigm in paradigms if "NN" in paradigm):
        if frequencies.get(noun, 0) > 1e-5 and len(noun) > 2:
            frequencies.setdefault(f"{noun}'s", frequencies[noun] / 500)
    return frequencies


def _list_replacements(
    base: BaseModel, paradigms: list[Paradigm], tags: dict[str, set[str]], frequencies: dict[str, float]
) -> Iterator[tuple[str, str, EditType, float]]:
    """Yield the observed word, the intended word, the type and the rate. The first entry of a pair takes precedence."""

    def list_pairs(first: list[str], second: list[str], edit_type: EditType, scale: float = 1.0) -> Iterator:
        for one, other in product(first, second):
            yield one, other, edit_type, _RATES[edit_type] * scale
            yield other, one, edit_type, _RATES[edit_type] * scale

    def list_group_pairs(name: str, edit_type: EditType, scale: float = 1.0) -> Iterator:
        for observed, intended in (pair for group in read_groups(name) for pair in permutations(group, 2)):
            # Pairs of very frequent words would otherwise make up most of the errors.
            is_frequent = min(frequencies.get(observed, 0), frequencies.get(intended, 0)) > 2e-3
            is_damped = is_frequent and edit_type in (EditType.CONFUSION, EditType.NUMBER)
            yield observed, intended, edit_type, _RATES[edit_type] * scale * (0.3 if is_damped else 1)

    yield from list_group_pairs("agreement", EditType.AGREEMENT)
    yield from list_group_pairs("number", EditType.NUMBER)
    yield from list_group_pairs("verb_forms", EditType.VERB_FORM, 0.3)
    yield from list_group_pairs("confusions", EditType.CONFUSION)
    yield from list_group_pairs("prepositions", EditType.PREPOSITION)
    function_words = {word for group in read_groups("function_words") for word in group} - {"do", "have"}
    open_paradigms = [paradigm for paradigm in paradigms if next(iter(paradigm.values()))[0] not in function_words]
    for verb in (paradigm for paradigm in open_paradigms if "VB" in paradigm):
        is_noun = any("NNS" in tags[form] for form in verb["VBZ"])
        yield from list_pairs(verb["VB"], verb["VBZ"], EditType.NUMBER_OR_AGREEMENT if is_noun else EditType.AGREEMENT)
        # A form that is both past tense and participle (learned) is only a variant of another (learnt).
        if not set(verb["VBD"]) & set(verb["VBN"]):
            yield from list_pairs(verb["VBD"], verb["VBN"], EditType.VERB_FORM, 2)
        yield from list_pairs(verb["VB"], verb["VBN"] + verb["VBD"] + verb["VBG"], EditType.VERB_FORM)
        yield from list_pairs(verb["VBN"], verb["VBG"], EditType.VERB_FORM, 0.3)
        yield from list_pairs(verb["VBZ"], verb["VBN"] + verb["VBG"], EditType.VERB_FORM, 0.2)
    for noun in (paradigm for paradigm in open_paradigms if "NN" in paradigm and len(paradigm["NN"][0]) > 2):
        possessive = [f"{noun['NN'][0]}'s"]
        yield from list_pairs(noun["NN"], noun["NNS"], EditType.NUMBER)
        for plural in noun["NNS"]:
            yield possessive[0], plural, EditType.POSSESSIVE, 0.04
            yield plural, possessive[0], EditType.POSSESSIVE, 0.12
        yield noun["NN"][0], possessive[0], EditType.POSSESSIVE, 0.04

    base_words = base.model.vocabulary.words
    observed_ids, intended_ids, costs = base.dictionary.candidate_index.get_confusion_sets(np.arange(len(base_words)))
    for word, (old_suffix, new_suffix) in product(sorted(tags), _DERIVATIONS):
        derived = word.removesuffix(old_suffix) + new_suffix
        if len(word) > 3 and word.endswith(old_suffix) and frequencies.get(derived, 0) > 1e-6:
            yield from list_pairs([word], [derived], EditType.WORD_FORM, 1 if new_suffix.endswith("ly") else 0.4)
    for observed_id, intended_id, cost in zip(
        observed_ids.tolist(), intended_ids.tolist(), costs.tolist(), strict=True
    ):
        observed = base_words[observed_id]
        intended = base_words[intended_id]
        is_frequent = min(frequencies.get(observed, 0), frequencies.get(intended, 0)) > _FUNCTION_WORD_FREQUENCY
        yield observed, intended, EditType.TYPO, 0.05 * np.exp(-0.45 * cost) * (1.5 if is_frequent else 1)


def _build_candidates(
    replacements: Iterator[tuple[str, str, EditType, float]],
    word_ids: dict[str, int],
    frequencies: dict[str, float],
    canonical_ids: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return the likeliest intended words of each observed word, as the rows of a sparse matrix."""
    candidates: list[dict[int, tuple[float, int, float]]] = [{} for _ in word_ids]
    variants = {pair for group in read_groups("variants") for pair in permutations(group, 2)}
    for observed, intended, edit_type, rate in replacements:
        if (observed, intended) in variants:
            continue
        if observed in word_ids and frequencies.get(intended, 0) > _MIN_TARGET_FREQUENCY:
            observed_id = word_ids[observed]
            intended_id = word_ids[intended]
            ratio = frequencies[observed] / frequencies[intended]
            rate *= min(1, max(ratio**0.35, 0.05))
            if canonical_ids[observed_id] != canonical_ids[intended_id] and np.log(rate / ratio) > _MIN_LOG_PRIOR_ODDS:
                candidates[observed_id].setdefault(intended_id, (np.log(rate / ratio), edit_type, rate))
    rows = [
        sorted(row.items(), key=lambda item: 2 * (item[1][1] == EditType.TYPO) - item[1][0])[:MAX_CANDIDATES]
        for row in candidates
    ]
    intended_ids, log_priors, types, rates = zip(*((key, *value) for row in rows for key, value in row), strict=True)
    return {
        "candidate_starts": np.cumsum([0, *map(len, rows)]).astype(np.int32),
        "candidate_ids": np.array(intended_ids, np.int32),
        "candidate_types": np.array(types, np.uint8),
        "candidate_log_priors": np.array(log_priors, np.float16),
        "candidate_rates": np.array(rates, np.float32),
    }


def _build_compounds(
    word_ids: dict[str, int], frequencies: dict[str, float], tags: dict[str, set[str]]
) -> dict[str, np.ndarray]:
    """Return rows of (compound, left part, right part), and whether each is in error_patterns.toml."""
    listed = {left + right: (left, right) for left, right in read_groups("compounds")}
    listed |= {whole: (left, right) for whole, left, right in read_groups("irregular_compounds")}
    function_words = {word for group in read_groups("function_words") for word in group}
    parts = function_words | {word for word in tags if len(word) > 2 and frequencies.get(word, 0) > 1e-5}
    compounds = {}
    for word in word_ids:
        splits = [
            (word[:index], word[index:]) for index in range(1, len(word)) if {word[:index], word[index:]} <= parts
        ]
        if word in listed:
            compounds[word] = listed[word]
        elif splits and len(word) > 4 and frequencies[word] > 3e-7:
            compounds[word] = max(splits, key=lambda split: frequencies[split[0]] * frequencies[split[1]])
    rows = sorted(
        (word_ids[left], word_ids[right], word_ids[word], word in listed) for word, (left, right) in compounds.items()
    )
    table = np.array(rows, np.int32)
    return {"compounds": table[:, [2, 0, 1]], "is_listed_compound": table[:, 3].astype(bool)}
