"""Finds the paragraphs of a passage that are in another language than the base model's, and their dictionaries."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.languages.profiles import count_language_votes, load_profiles
from ngram_ls.languages.word_frequencies import estimate_probabilities, is_new_language_evident
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.symbol_table import BOUNDARY
from ngram_ls.text.tokens import Tokens

THRESHOLD = 4.0
CERTAIN_THRESHOLD = 16.0
"""Of the summed log-odds that a text is not in the base language."""
MIN_VOTES = 2
"""In distinct function words. One may be a name, a variable or another language's."""
_BASE_PARAGRAPH_THRESHOLD = -4.0
_BASE_SENTENCE_THRESHOLD = -7.0
"""Below these, a paragraph or a sentence is in the base language although the text around it is not."""
_PASSAGE_PRIOR_VOTES = 3.0
"""What the passage's main language adds to the votes of each paragraph."""
_MIN_RELATIVE_VOTES = 0.85
"""Related languages share function words, so the dictionaries decide among those that are this close."""
_MAX_MISSING_COUNT = 3
_MAX_MISSING_SHARE = 0.2
_MAX_PARAGRAPH_MISSING_SHARE = 0.4
"""A dictionary that lacks more lower-case words than this count plus this share is of another language."""
_MIN_COVERAGE = 0.5
"""The share of all words, names included, that the dictionary must have."""
_MAX_TRIED_LANGUAGES = 4
"""For a text that is too short to have a function word."""
_MAX_JOINED_PARTS = 3
"""On each side of a word."""


class LanguageSpan(NamedTuple):
    word_indices: Ints
    language: str
    """An ISO 639 code, or "" if the language is not identified."""
    dictionary: HunspellDictionary | None = None
    is_in_dictionary: Bools | None = None
    """For each of `word_indices`."""


def find_paragraph_starts(mask: str, tokens: Tokens) -> list[int]:
    """Return the indices of the boundaries of `tokens` that start a paragraph of `mask`, other than the first."""
    indices = np.flatnonzero(tokens.forms[1:-1] == BOUNDARY) + 1
    gaps = zip(indices.tolist(), tokens.starts[indices].tolist(), tokens.starts[indices + 1].tolist(), strict=True)
    return [index for index, start, end in gaps if mask.find(BREAK, start, end) >= 0]


def find_language_spans(
    features: TokenFeatures, log_odds: Floats, is_base: Bools, paragraph_starts: list[int], catalog: DictionaryCatalog
) -> list[LanguageSpan]:
    """Return the text in other languages, given each token's `log_odds` and whether its sentence `is_base` alone."""
    if catalog.is_pinned:
        tag = catalog.pinned_language
        return [choose_dictionary(features, np.flatnonzero(features.is_word), tag, catalog.find_dictionaries(tag))]
    is_majority = 2 * (features.is_word & ~is_base).sum() > features.is_word.sum()
    segments = list(_find_segments(features, log_odds, is_base, paragraph_starts, is_majority))
    votes = [count_language_votes(map(features.tokens.get_word, indices.tolist())) for indices in segments]
    passage_votes = sum(votes, Counter[str]())
    most_votes = max(passage_votes.values(), default=0)
    is_non_ascii = is_majority and not all(
        features.tokens.get_word(index).isascii() for index in np.flatnonzero(features.is_word).tolist()
    )
    is_majority &= most_votes > 0 or is_non_ascii or log_odds.sum() >= CERTAIN_THRESHOLD
    prior = {code: _PASSAGE_PRIOR_VOTES * count / most_votes for code, count in passage_votes.items()}
    segments_by_languages: dict[tuple[str, ...], list[Ints]] = defaultdict(list)
    for indices, own_votes in zip(segments, votes, strict=True):
        is_identified = max(own_votes.values(), default=0) >= MIN_VOTES
        if is_identified or is_majority or log_odds[indices].sum() >= CERTAIN_THRESHOLD:
            scores = {code: own_votes[code] + value for code, value in prior.items() if own_votes or is_majority}
            min_score = _MIN_RELATIVE_VOTES * max(scores.values(), default=0)
            codes = sorted((code for code in scores if scores[code] >= min_score), key=lambda code: -scores[code])
            if codes and not is_majority and not identify_new_language(features, indices, [], codes):
                codes = []
            if not codes and is_non_ascii:
                codes = catalog.list_languages()[:_MAX_TRIED_LANGUAGES]
            segments_by_languages[tuple(codes)].append(indices)
    return [
        span
        for codes, group in segments_by_languages.items()
        for span in _assign_dictionary(features, group, codes, catalog, most_votes >= MIN_VOTES)
    ]


def identify_new_language(features: TokenFeatures, indices: Ints, known_codes: list[str], codes: list[str]) -> str:
    """Return the one of `codes` whose frequencies fit `indices` far better than English and `known_codes`, or ""."""
    scores = score_words(features, indices, [*known_codes, *codes])
    known_scores, new_scores = np.split(scores, [-len(codes)])
    best = int(new_scores.sum(axis=1).argmax())
    log_odds = new_scores[best] - known_scores[known_scores.sum(axis=1).argmax()]
    return codes[best] if is_new_language_evident(log_odds) else ""


def score_words(features: TokenFeatures, indices: Ints, languages: list[str]) -> Floats:
    """Return the log probability of each word at `indices`: a row for English, and one for each of `languages`."""
    tokens = features.tokens
    word_ids, first_rows, rows = np.unique(tokens.words[indices], return_index=True, return_inverse=True)
    first_indices = indices[first_rows]
    english = np.exp(features.base.log_frequencies[features.base_ids[first_indices]])
    words = list(map(tokens.table.words.__getitem__, word_ids.tolist()))
    probabilities = estimate_probabilities(words, english * features.is_in_dictionary[first_indices], languages)
    log_probabilities: Floats = np.log(probabilities)[:, rows]
    return log_probabilities


def _find_segments(
    features: TokenFeatures, log_odds: Floats, is_base: Bools, paragraph_starts: list[int], is_majority: bool
) -> Iterator[Ints]:
    """Yield the word indices of each paragraph, or sentence of a base-language paragraph, in another language."""
    sentences = features.sentence_indices
    is_eligible = features.is_word & (np.bincount(sentences, log_odds)[sentences] > _BASE_SENTENCE_THRESHOLD)
    for start, end in zip([0, *paragraph_starts], [*paragraph_starts, len(log_odds)], strict=True):
        total = log_odds[start:end].sum()
        is_other = features.is_word[start:end] & ~is_base[start:end]
        if total > _BASE_PARAGRAPH_THRESHOLD if is_majority else total >= THRESHOLD and is_other.any():
            if len(indices := np.flatnonzero(is_eligible[start:end]) + start):
                yield indices
        elif len(indices := np.flatnonzero(is_other) + start):
            yield from np.split(indices, np.flatnonzero(np.diff(sentences[indices])) + 1)


def _assign_dictionary(
    features: TokenFeatures, segments: list[Ints], codes: tuple[str, ...], catalog: DictionaryCatalog, is_certain: bool
) -> Iterator[LanguageSpan]:
    """Yield the spans of `segments`, which are in one of the languages `codes` or in one that has no profile."""
    indices = np.concatenate(segments)
    language = codes[0] if codes and is_certain else ""
    unprofiled_codes = [code for code in catalog.list_languages() if code not in load_profiles()]
    for group in (codes, unprofiled_codes) if catalog.is_enabled else ():
        dictionaries = [dictionary for code in group for dictionary in catalog.find_dictionaries(code)]
        span = choose_dictionary(features, indices, language, dictionaries)
        if span.is_in_dictionary is None:
            continue
        if _has_coverage(features, indices, span.is_in_dictionary, _MAX_MISSING_SHARE):
            parts = np.split(span.is_in_dictionary, np.cumsum(list(map(len, segments)))[:-1])
            for segment, flags in zip(segments, parts, strict=True):
                is_covered = _count_missing(features, segment, flags) <= 1 + _MAX_PARAGRAPH_MISSING_SHARE * len(segment)
                yield (
                    LanguageSpan(segment, language, span.dictionary, flags) if is_covered else LanguageSpan(segment, "")
                )
            return
        if group is codes and span.is_in_dictionary.any():
            language = ""  # Its dictionary is installed and not damaged, so the identification was wrong.
    yield LanguageSpan(indices, language)


def _has_coverage(features: TokenFeatures, indices: Ints, is_in_dictionary: Bools, max_missing_share: float) -> bool:
    max_missing_count = _MAX_MISSING_COUNT + max_missing_share * len(indices)
    return bool(is_in_dictionary.mean() >= _MIN_COVERAGE) and (
        _count_missing(features, indices, is_in_dictionary) <= max_missing_count
    )


def _count_missing(features: TokenFeatures, indices: Ints, is_in_dictionary: Bools) -> int:
    return int((~is_in_dictionary & ~features.has_capitals[indices] & ~features.is_in_dictionary[indices]).sum())


def choose_dictionary(
    features: TokenFeatures, indices: Ints, language: str, dictionaries: list[HunspellDictionary]
) -> LanguageSpan:
    """Return the span of the words at `indices` with the first of `dictionaries` that contains most of them."""
    if not dictionaries:
        return LanguageSpan(indices, language)
    best_dictionary = dictionaries[0]
    best_flags = look_up_tokens(best_dictionary, features.tokens, indices)
    for dictionary in dictionaries[1:]:
        # Only a dictionary that has some of the missing words can be better, which saves most look-ups.
        if look_up_tokens(dictionary, features.tokens, indices[~best_flags]).any():
            flags = look_up_tokens(dictionary, features.tokens, indices)
            if flags.sum() > best_flags.sum():
                best_dictionary = dictionary
                best_flags = flags
    return LanguageSpan(indices, language, best_dictionary, best_flags)


def look_up_tokens(dictionary: HunspellDictionary, tokens: Tokens, indices: Ints) -> Bools:
    """Return whether `dictionary` has each token at `indices`: with its hyphen or dot, less "'s", or compounded."""
    forms = list(map(tokens.table.forms.__getitem__, tokens.forms[indices].tolist()))
    flags = dictionary.contains_words(forms)
    connectors = {"-", *dictionary.files.affixes.get_text(b"WORDCHARS")}
    for row in np.flatnonzero(~flags).tolist():
        index = int(indices[row])
        variants = [_join_compound(tokens, index, connectors), forms[row].replace("’", "'").removesuffix("'s")]
        if (next_form := tokens.get_form(index + 1)) in ("-", ".", "”"):
            variants.append(forms[row] + next_form.replace("”", "'"))
        flags[row] = any(map(dictionary.contains_word, variants))
    return flags


def _join_compound(tokens: Tokens, index: int, connectors: set[str]) -> str:
    """Return the token at `index` with the tokens that `connectors` join to it without spaces, as in "EU:s"."""

    def is_connector(other_index: int) -> bool:
        if not 1 < other_index < len(tokens) - 2 or abs(other_index - index) > 2 * _MAX_JOINED_PARTS:
            return False
        form = tokens.get_form(other_index)
        if form == "-" or form not in connectors:
            return form == "-"
        starts = tokens.starts[other_index : other_index + 2]
        return np.array_equal(starts, tokens.ends[other_index - 1 : other_index + 1])

    first = last = index
    while is_connector(first - 1):
        first -= 2
    while is_connector(last + 1):
        last += 2
    return "".join(map(tokens.get_form, range(first, last + 1)))
