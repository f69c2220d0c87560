"""Finds the out-of-dictionary tokens of each passage, with their features and corrections."""

from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise, starmap

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.proofreading.checkers.corrections import CorrectionBatch, ScoredCorrection, generate_corrections
from ngram_ls.proofreading.classifier import Features, select_rows
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures, mark_neighbors, shift_left
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.specialist_words import is_specialist_word
from ngram_ls.spelling.typo_detection import is_habitual_misspelling, is_likely_typo
from ngram_ls.text.symbol_table import LetterCase, TokenType

_ESTABLISHED_PASSAGE_FREQUENCY = 8
"""A word in this many other passages is a term of the workspace, unless it is a habitual misspelling."""
_MAX_ACRONYM_LENGTH = 4
"""A longer word in capitals is checked like any other."""
_MAX_PLAIN_PROSE_DENSITY = 1.0
"""A passage with a higher `technical_term_density` is technical."""
_MIN_MEAN_CHARACTER_SCORE = -3.6
"""In nats per letter. Below it, a word is random keys."""
_TERM_DENSITY_SCALE = 200
"""The density feature is logarithmic above one term in this many tokens. A change needs a refit."""
_MAX_TERM_DENSITY = 0.1
"""A passage with this share of terms counts as fully technical."""
_TERM_DENSITY_PRIOR_TOKENS = 20
"""Added to a passage's length, so that one term in a short passage is weak evidence."""


@dataclass(frozen=True, eq=False)
class NonWordTokens:
    token_indices: Ints
    words: list[str]
    """Without a possessive ending."""
    corrections: list[list[ScoredCorrection]]
    """Best first."""
    features: Features
    rule_features: Features
    """The inputs of the rules that overrule the fitted classifier."""


def analyze_non_words(
    features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages, workspace_terms: list[str]
) -> list[NonWordTokens]:
    base = features.base
    cases = features.tokens.cases
    get_ids = features.model.vocabulary.get_ids
    is_upper_case = cases == LetterCase.UPPER.value
    is_emphatic = is_upper_case & features.is_in_dictionary & ~base.lexicon.has_capitalized_form(features.base_ids)
    is_in_all_caps = is_upper_case & mark_neighbors(is_emphatic)
    indices, words = _find_non_words(features, languages, is_in_all_caps)
    has_any_flag = base.lexicon.has_any_flag
    get_passage_frequencies = partial(features.get_passage_frequencies, token_indices=indices)
    ids = get_ids(words)
    lengths = np.array([len(word) for word in words])
    toggled_words = list(map(base.language.toggle_plural, words))
    toggled_ids = get_ids(toggled_words)
    root_ids = get_ids(list(map(base.language.strip_derivational_affix, words)))
    is_toggled_in_dictionary = has_any_flag(WordFlag.IN_DICTIONARY, toggled_ids)
    character_scores = base.character_model.score_words(words)
    neighbor_indices = np.add.outer(indices, [-2, -1, 1, 2])
    term_density = _compute_term_densities(features).take(features.passage_indices[indices])
    token_features: Features = {
        "bias": np.ones(len(indices)),
        "mean_character_score": character_scores / (lengths + 1),
        "total_character_score": character_scores.clip(-45),
        "log_length": np.log(lengths),
        "is_capitalized": cases[indices] == LetterCase.CAPITAL.value,
        "is_proper_noun": (features.is_probable_proper_noun & ~is_upper_case)[indices],
        "has_proper_noun_neighbor": mark_neighbors(features.is_probable_proper_noun)[indices],
        "is_acronym": (is_upper_case & ~is_in_all_caps)[indices],
        "is_mixed_case": cases[indices] == LetterCase.MIXED.value,
        "passage_frequency": np.log1p(get_passage_frequencies(ids)),
        "workspace_count": np.log1p(features.get_word_counts(ids, indices)),
        "is_in_extended_dictionary": has_any_flag(WordFlag.IN_EXTENDED_DICTIONARY, ids),
        "is_plural_of_dictionary_word": is_toggled_in_dictionary & (lengths > list(map(len, toggled_words))),
        "toggled_passage_frequency": np.log1p(get_passage_frequencies(toggled_ids) * ~is_toggled_in_dictionary),
        "is_derived": has_any_flag(WordFlag.IN_DICTIONARY, root_ids) | (get_passage_frequencies(root_ids) > 1),
        "is_in_compound": features.is_in_compound[indices],
        "unknown_neighbor_score": languages.language_log_odds.clip(0).take(neighbor_indices, mode="clip").sum(axis=1),
        "technical_term_density": term_density,
        "is_other_language": ~languages.is_base_language[indices],
    }
    is_base_language = languages.is_base_language[indices]
    corrections = generate_corrections(features, indices, words, is_base_language, workspace_terms)
    batch = CorrectionBatch.from_corrections(features, scorer, indices, words, corrections)
    is_plain_prose = (token_features["unknown_neighbor_score"] < 2) & (term_density < _MAX_PLAIN_PROSE_DENSITY)
    test_results = np.zeros((3, len(words)), np.bool_)
    is_name = {word: _is_workspace_name(features.model, word) for word in set(compress(words, is_base_language))}
    for row in np.flatnonzero(is_base_language).tolist():
        word = words[row]
        test_results[:, row] = (
            is_habitual_misspelling(base.dictionary, word, is_name[word]),
            features.has_capitals[indices[row]] and is_habitual_misspelling(base.dictionary, word, True),
            is_plain_prose[row] and is_likely_typo(base.dictionary, word, 1, is_name[word]),
        )
    is_long_ascii = (lengths > 4) & np.array(list(map(str.isascii, words)), np.bool_)
    rule_features = dict(zip(("is_habitual", "is_habitual_as_name", "is_likely_typo"), test_results, strict=True)) | {
        "is_plain_prose": is_plain_prose,
        "is_random_string": is_long_ascii & (token_features["mean_character_score"] < _MIN_MEAN_CHARACTER_SCORE),
        "has_name_context": features.is_capitalized_mid_sentence[indices] | token_features["has_proper_noun_neighbor"],
    }
    ranked = batch.rank_corrections(features, len(indices))
    starts = [passage_slice.start for passage_slice in features.passage_slices]
    row_slices = starmap(slice, pairwise([*indices.searchsorted(starts).tolist(), len(indices)]))
    return [
        NonWordTokens(
            indices[rows] - start,
            words[rows],
            ranked[rows],
            select_rows(token_features, rows),
            select_rows(rule_features, rows),
        )
        for start, rows in zip(starts, row_slices, strict=True)
    ]


def _is_workspace_name(model: AdaptedModel, word: str) -> bool:
    """Return whether the corpus of `model` capitalizes `word` in most of its uses inside a sentence."""
    corpus = model.corpus
    form_ids = corpus.get_form_range(corpus.model.vocabulary.get_id(word))
    return bool(
        sum(
            corpus.mid_sentence_form_counts.item(form_id) * (-1 if corpus.forms[form_id].islower() else 1)
            for form_id in form_ids
        )
        > 0
    )


def _compute_term_densities(features: TokenFeatures) -> Floats:
    """Return the log-scaled share of each passage's tokens that are code or terms of the workspace."""
    is_term = features.is_word & features.is_lower_case & ~features.is_in_dictionary
    is_term[is_term] = features.get_passage_frequencies(features.ids[is_term], np.flatnonzero(is_term)) > 1
    counts = features.sum_by_passage(is_term | (features.tokens.types == TokenType.CODE.value))
    lengths = np.array([len(passage.ids) for passage in features.passages])
    shares = np.minimum(_MAX_TERM_DENSITY, counts / (lengths + _TERM_DENSITY_PRIOR_TOKENS))
    densities: Floats = np.log1p(_TERM_DENSITY_SCALE * shares)
    return densities


def _find_non_words(
    features: TokenFeatures, languages: SentenceLanguages, is_in_all_caps: Bools
) -> tuple[Ints, list[str]]:
    """Return the indices and words of the tokens that neither a dictionary nor the workspace establishes."""
    base = features.base
    tokens = features.tokens
    get_ids = features.model.vocabulary.get_ids
    is_acronym = (tokens.cases > LetterCase.CAPITAL.value) & (features.lengths <= _MAX_ACRONYM_LENGTH) & ~is_in_all_caps
    is_eligible = features.is_word & ~languages.is_in_dictionary & languages.is_known_language & ~is_acronym
    is_established = features.get_passage_frequencies(features.ids, slice(None)) >= _ESTABLISHED_PASSAGE_FREQUENCY

    def is_misspelling(word: str) -> bool:
        return is_habitual_misspelling(base.dictionary, word, _is_workspace_name(features.model, word))

    tested_ids = set(tokens.words[is_eligible & is_established & languages.is_base_language].tolist())
    misspelled_ids = [
        word_id for word_id in tested_ids if is_misspelling(base.language.strip_possessive(tokens.table.words[word_id]))
    ]
    is_habitual = np.isin(tokens.words, misspelled_ids) & languages.is_base_language
    indices = np.flatnonzero(is_eligible & (is_habitual | ~is_established))
    words = [base.language.strip_possessive(tokens.get_word(index)) for index in indices.tolist()]
    # The tokenizer takes a final apostrophe for a closing quote.
    precedes_apostrophe = shift_left(features.match_word("”"))[indices].tolist()
    standard_ids = get_ids(list(map(base.language.get_standard_spelling, words, precedes_apostrophe)))
    is_correct = base.dictionary.contains_words(words)
    is_correct |= base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY, standard_ids)
    is_correct |= features.get_passage_frequencies(standard_ids, indices) > 1
    # A possessive is established by the word that it inflects.
    frequencies = features.get_passage_frequencies(get_ids(words), indices)
    for row in np.flatnonzero(frequencies >= _ESTABLISHED_PASSAGE_FREQUENCY).tolist():
        is_correct[row] |= not (languages.is_base_language[indices[row]] and is_misspelling(words[row]))
    rows = [row for row in np.flatnonzero(~is_correct).tolist() if len(words[row]) > 1 and "." not in words[row]]
    rows = [row for row in rows if not is_specialist_word(base.dictionary, words[row])]
    rows = [row for row in rows if not _is_family_name(features, indices.item(row), words[row])]
    return indices[rows], [words[row] for row in rows]


def _is_family_name(features: TokenFeatures, index: int, word: str) -> bool:
    """Return whether `word`, at `index`, is the plural of a known name after the article: "the Beechams"."""
    if not (features.has_capitals[index] and word.endswith("s") and features.tokens.get_word(index - 1) == "the"):
        return False
    ids = features.model.vocabulary.get_ids([word[:-1], word.removesuffix("es")])
    is_dictionary_name = features.base.lexicon.has_any_flag(WordFlag.PROPER_NOUN, ids).any()
    return bool(is_dictionary_name or _is_workspace_name(features.model, word[:-1]))
