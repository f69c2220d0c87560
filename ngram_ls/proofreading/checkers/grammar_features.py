"""Selects the grammar model's edits that may be reported, and extracts the features that classify them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.grammar.edits import LIKELIHOOD_FEATURE_NAMES, NO_WORD, NUMBER_TYPES, EditType
from ngram_ls.grammar.encoding import mark_unknown_words
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.proofreading.checker import TokenEdit
from ngram_ls.proofreading.classifier import Features
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.token_features import TokenFeatures, shift_left, shift_right
from ngram_ls.text.chunks import CLOSE_QUOTE, OPEN_QUOTE
from ngram_ls.text.symbol_table import LetterCase, TokenType

_MAX_COLLECTIVE_DISTANCE = 3
_MAX_SCORE = 12
_TYPICAL_LOG_FREQUENCY = -7


@dataclass(frozen=True, eq=False)
class CandidateEdits:
    edits: Array
    """Of EDIT_DTYPE, with `word_ids` that index `words`."""
    words: list[str]
    features: Features

    def get_token_edit(self, row: int) -> TokenEdit:
        edit = self.edits[row]
        words = tuple(self.words[index] for index in edit["word_ids"].tolist() if index != NO_WORD)
        return TokenEdit(int(edit["token_index"]), int(edit["removed_count"]), words)


def build_candidates(
    edits: Array, tables: GrammarTables, features: TokenFeatures, scorer: EditScorer
) -> CandidateEdits | None:
    """Return those of `edits`, the model's output for the passages of `features`, that may be reported, if any."""
    edits = edits[_mark_applicable_edits(edits, tables, features)]
    if not len(edits):
        return None
    is_used = edits["word_ids"] != NO_WORD
    model_ids, edits["word_ids"][is_used] = np.unique(edits["word_ids"][is_used], return_inverse=True)
    words = [tables.get_word(model_id) for model_id in model_ids.tolist()]
    # The last element serves NO_WORD.
    inserted_ids = features.model.vocabulary.get_ids([*words, "</s>"])[edits["word_ids"]]
    columns = _extract_ngram_features(edits, inserted_ids, scorer) | _extract_context_features(edits, features)
    columns |= _extract_edit_features(edits, inserted_ids, features)
    columns |= zip(LIKELIHOOD_FEATURE_NAMES, edits["likelihood_features"].T.clip(-_MAX_SCORE, _MAX_SCORE), strict=True)
    return CandidateEdits(edits, words, columns)


def mark_editable_words(features: TokenFeatures) -> Bools:
    """Return whether each token is a dictionary word, and no name, acronym or part of a foreign phrase."""
    tokens = features.tokens
    is_editable: Bools = features.is_in_dictionary & (
        (tokens.cases <= LetterCase.CAPITAL.value) | (features.lengths == 1)
    )
    is_editable &= ~features.is_capitalized_mid_sentence | features.match_word("i")
    is_non_word = features.is_word & ~features.is_in_dictionary
    is_editable &= ~(shift_left(is_non_word) & shift_right(is_non_word))  # In a phrase of another language.
    return is_editable


def mark_after_collective_nouns(features: TokenFeatures) -> Bools:
    """Return whether each token is, or closely follows, a noun whose agreement depends on the dialect."""
    counts = _match_words(features, features.base.language.collective_nouns).cumsum()
    is_after: Bools = counts > counts.take(np.arange(len(counts)) - _MAX_COLLECTIVE_DISTANCE - 1, mode="clip")
    return is_after


def _match_words(features: TokenFeatures, words: Iterable[str]) -> Bools:
    tokens = features.tokens
    return np.isin(tokens.words, [tokens.table.word_ids.get(word, -1) for word in words])


def _mark_applicable_edits(edits: Array, tables: GrammarTables, features: TokenFeatures) -> Bools:
    """Return False for edits of names and acronyms, of what other checkers own, and of dialect-dependent agreement."""
    tokens = features.tokens
    language = features.base.language
    types = edits["edit_type"]
    firsts = edits["token_index"]
    counts = edits["removed_count"]
    lasts = firsts + counts - 1

    is_editable = mark_editable_words(features)
    is_opener = features.is_boundary | features.match_word(OPEN_QUOTE)
    is_applicable: Bools = np.where(counts > 0, is_editable[firsts] & is_editable[lasts], ~is_opener[lasts])
    is_repeat = tokens.words == np.roll(tokens.words, 1)
    is_doubled = is_repeat | shift_left(is_repeat)
    is_applicable &= ~is_doubled[firsts] & ~is_doubled[lasts]
    is_movable = features.is_word & (features.is_lower_case | features.match_word("i"))
    is_applicable &= (types != EditType.SWAP) | is_movable[firsts] & is_movable[lasts]
    is_applicable &= ~mark_unknown_words(edits["word_ids"]).any(axis=1)
    is_applicable &= (types != EditType.SPLIT) | ~_match_words(features, language.closed_compounds)[firsts]
    # Neighbors that form a compound are rarely there by accident.
    is_join = types == EditType.JOIN
    is_applicable &= (types != EditType.SWAP) | ~np.isin(firsts, firsts[is_join])
    joined_indices = firsts[is_join & (edits["log_odds"] > 0), None] + np.arange(2)
    is_applicable &= (types != EditType.EXTRA_WORD) | ~np.isin(firsts, joined_indices)
    article_ids = tables.encode_words(list(language.indefinite_articles))
    is_article = _match_words(features, language.indefinite_articles)
    is_applicable &= ~(is_article[firsts] & (counts == 1) & np.isin(edits["word_ids"][:, 0], article_ids))
    is_applicable &= ~(np.isin(types, NUMBER_TYPES) & mark_after_collective_nouns(features)[firsts])
    return is_applicable


def _extract_ngram_features(edits: Array, inserted_ids: Ints, scorer: EditScorer) -> Features:
    """Return the evidence of the held-out n-gram models, and so of the writer's own usage, on each of `edits`."""
    shapes = 3 * edits["removed_count"] + (edits["word_ids"] != NO_WORD).sum(axis=1)
    rows_by_shape = {shape: np.flatnonzero(shapes == shape) for shape in set(shapes.tolist())}
    batches = [
        EditBatch(edits["token_index"][rows].astype(np.intp), shape // 3, inserted_ids[rows, : shape % 3])
        for shape, rows in rows_by_shape.items()
    ]
    columns: dict[str, Floats] = defaultdict(lambda: np.zeros(len(edits)))
    for rows, batch, edited in zip(
        rows_by_shape.values(), batches, scorer.extract_edited_features(batches), strict=True
    ):
        edited["class_log_likelihood_ratio"] = scorer.score_class_ratios(batch)
        for name, values in (scorer.extract_original_features(batch) | edited).items():
            columns[name][rows] = values
    return {name: values.clip(-_MAX_SCORE, _MAX_SCORE) for name, values in columns.items()}


def _extract_edit_features(edits: Array, inserted_ids: Ints, features: TokenFeatures) -> Features:
    """Return the model's odds for each of `edits`, and what kind of word it removes and inserts."""
    starts = edits["token_index"]
    log_odds = edits["log_odds"]
    sounds = features.base.lexicon.pronunciation_ids
    observed_sounds = sounds[features.base_ids[starts]]
    intended_sounds = sounds[features.model.vocabulary.to_base_ids(inserted_ids[:, 0])]
    log_frequencies = features.log_frequencies.clip(min=-14) - _TYPICAL_LOG_FREQUENCY
    inserted_log_frequencies = (
        features.get_log_frequencies(inserted_ids[:, 0], starts).clip(min=-14) - _TYPICAL_LOG_FREQUENCY
    )
    base_log_frequencies = features.base.log_frequencies.take(features.base_ids[starts])
    return {
        **{f"is_{edit_type.name.lower()}": edits["edit_type"] == edit_type.value for edit_type in EditType},
        "model_log_odds": log_odds.clip(max=8),
        "model_log_odds_above_3": (log_odds - 3).clip(0, 5),
        "prior_log_odds": edits["log_prior_odds"].astype(np.float32),
        "is_homophone": (observed_sounds == intended_sounds) & (observed_sounds > 0),
        "log_frequency": log_frequencies[starts],
        "previous_log_frequency": log_frequencies[starts - 1],
        "next_log_frequency": log_frequencies[starts + edits["removed_count"]],
        "inserted_log_frequency": inserted_log_frequencies * (edits["word_ids"][:, 0] != NO_WORD),
        "workspace_frequency_excess": (features.log_frequencies[starts] - base_log_frequencies).clip(max=5),
        "is_single_letter": (features.lengths[starts] == 1) & (base_log_frequencies < -5),
    }


def _extract_context_features(edits: Array, features: TokenFeatures) -> Features:
    """Return, for each of `edits`, the signs of text that follows other rules than running prose does."""
    tokens = features.tokens
    starts = edits["token_index"]
    sentences = features.sentence_indices
    ends = starts + edits["removed_count"]
    is_boundary = features.is_boundary

    def is_near(flags: Bools) -> Bools:
        is_set: Bools = flags[starts - 1] | flags[ends]
        return is_set

    is_capitalized = features.is_capitalized_mid_sentence & ~features.match_word("i")
    is_opening_quote = features.match_word(OPEN_QUOTE)
    is_closing_quote = features.match_word(CLOSE_QUOTE)
    last_delimiters = np.maximum.accumulate(
        np.arange(len(tokens)) * (is_opening_quote | is_closing_quote | is_boundary)
    )
    return {
        "is_in_fragment": features.is_in_fragment[starts],
        "is_in_question": np.bincount(sentences, features.match_word("?"))[sentences[starts]] > 0,
        "is_in_title_case": features.is_in_title_case[starts],
        "is_in_compound": features.is_in_compound[starts] | features.is_in_compound[ends - 1],
        "is_quoted": is_opening_quote[last_delimiters[starts]],
        "is_sentence_start": shift_right(is_boundary)[starts],
        "is_near_capital": is_near(is_capitalized),
        "is_near_placeholder": is_near(tokens.types == TokenType.CODE.value),
        "is_near_non_word": is_near(features.is_word & ~features.is_in_dictionary),
        "is_near_quote": is_near(is_opening_quote | is_closing_quote),
        "is_near_punctuation": is_near(features.is_punctuation),
    }
