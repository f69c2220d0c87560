"""Overused words, and distinctive words that recur within a few sentences."""

import numpy as np

from ngram_ls.analysis.explanations import format_count
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.languages.english import style_words
from ngram_ls.revision.draft import COMMON_FREQUENCY, MIN_COUNT, Draft, compute_keyness
from ngram_ls.revision.entries import MAX_ENTRIES, Entry, Section
from ngram_ls.text.chunks import CLOSE_QUOTE

_MIN_GRADABLE_LIFT = 10
"""After "very": "elegant" has 12, "rigid" 9 and "finite" 0.3."""
_DESCRIPTIVE_WEIGHT = 0.4
"""An adjective or a narrative verb is more often needed for the meaning than an adverb or a speech tag is."""
_MIN_OVERUSE_KEYNESS = 3.84
"""The log-likelihood ratio at p = 0.05."""
_MIN_OVERUSE_RATIO = 1.5
"""To the expected count. In a long text a far smaller excess is significant, but no reader notices it."""
_MIN_ECHO_DISTANCE = 7
"""In tokens. A closer repetition is deliberate: "queer, very queer"."""
_MAX_ECHO_DISTANCE = 70
"""In tokens: about three sentences."""
_MAX_ECHO_PROBABILITY = 0.02
"""Of a word recurring so soon in general English."""


def compute_style_weights(draft: Draft) -> Floats:
    """Return, by word, how far its use is a choice of style: 0 for names, subject terms and function words."""
    is_adverb = draft.has_class_of(style_words.ADVERB_EXAMPLES) & draft.has_suffix(style_words.ADVERB_SUFFIXES)
    is_past_tense = draft.has_suffix(style_words.PAST_TENSE_SUFFIXES)
    is_quote = draft.is_listed({CLOSE_QUOTE}).take(draft.words)
    is_speech_tag = is_past_tense & _is_usually(draft, np.roll(is_quote, 1) | np.roll(is_quote, 2))
    is_gradable = draft.compute_lift(style_words.GRADABLE_CONTEXT) >= _MIN_GRADABLE_LIFT
    is_evaluative = is_gradable | draft.has_suffix(style_words.EVALUATIVE_SUFFIXES)
    is_descriptive = is_evaluative & draft.has_class_of(style_words.ADJECTIVE_EXAMPLES)
    is_descriptive |= is_past_tense & draft.has_class_of(style_words.NARRATIVE_VERB_EXAMPLES)
    weights = np.where(is_adverb | is_speech_tag, 1, is_descriptive * _DESCRIPTIVE_WEIGHT)
    weights[draft.frequencies >= COMMON_FREQUENCY] = 0
    weights[draft.is_listed(style_words.FACTUAL_WORDS) | _find_subject_words(draft, is_gradable)] = 0
    weights[draft.is_crutch] = 1
    weights[draft.is_name | draft.is_jargon] = 0
    return weights


def _is_usually(draft: Draft, is_selected: Bools) -> Bools:
    """Return, by word, whether at least half of its tokens are selected."""
    return 2 * draft.count_words(is_selected) >= draft.counts


def _find_subject_words(draft: Draft, is_gradable: Bools) -> Bools:
    """Return, by word, whether it derives from a subject term or usually modifies one, as "natural" does in algebra."""
    is_term = draft.is_key & (draft.is_noun | (draft.frequencies < COMMON_FREQUENCY))
    is_term &= ~draft.is_crutch & ~draft.is_name & ~is_gradable
    words = draft.table.words
    get_stem = draft.base.language.get_stem
    terms = {words[word] for word in np.flatnonzero(is_term).tolist()}
    noun_stems = {get_stem(words[word]) for word in np.flatnonzero(is_term & draft.is_noun).tolist()}
    get_roots = draft.base.language.get_adjective_and_adverb_roots
    is_derived = np.array([get_stem(word) in noun_stems or not terms.isdisjoint(get_roots(word)) for word in words])
    is_subject: Bools = is_derived | _is_usually(draft, np.roll(is_term.take(draft.words), -1))
    return is_subject


def find_overused_words(draft: Draft, style_weights: Floats) -> Section:
    keyness = compute_keyness(draft.counts, draft.expected_counts)
    is_frequent = draft.counts >= np.maximum(MIN_COUNT, _MIN_OVERUSE_RATIO * draft.expected_counts)
    scores = keyness * style_weights
    words = np.flatnonzero(is_frequent & (scores >= _MIN_OVERUSE_KEYNESS))
    entries = []
    for word in words[(-scores[words]).argsort(kind="stable")][:MAX_ENTRIES].tolist():
        positions = np.flatnonzero(draft.words == word)
        expected_count = float(draft.expected_counts[word])
        usual_count = format_count(round(expected_count)) if expected_count >= 1 else "less than once"
        detail = f"{format_count(len(positions))}; usually {usual_count} in text this long"
        entries.append(_build_entry(draft, positions, detail))
    return Section("words", entries, len(words) - len(entries))


def find_echo_clusters(draft: Draft, style_weights: Floats) -> list[Ints]:
    """Return the positions in each cluster of close uses of one word, the least probable first."""
    # An adjective that is frequent throughout is probably part of the subject.
    is_distinctive = style_weights > np.where(draft.is_key, _DESCRIPTIVE_WEIGHT, 0)
    positions = np.flatnonzero(is_distinctive.take(draft.words) & draft.is_in_prose & ~draft.is_in_compound)
    positions = positions[draft.words[positions].argsort(kind="stable")]
    words = draft.words[positions[1:]]
    distances = np.diff(positions)
    probabilities = draft.frequencies[words] * distances
    is_echo = (draft.words[positions[:-1]] == words) & (probabilities <= _MAX_ECHO_PROBABILITY)
    is_echo &= (distances >= _MIN_ECHO_DISTANCE) & (distances <= _MAX_ECHO_DISTANCE)
    is_echo &= np.diff(draft.document_starts.searchsorted(positions, side="right")) == 0
    # With the same content word after it, it refers to the same thing again: "the shabby man".
    next_words = draft.words[positions + 1]
    is_echo &= (np.diff(next_words) != 0) | (draft.frequencies[next_words[1:]] >= COMMON_FREQUENCY)
    cluster_ids = np.append(0, (~is_echo).cumsum())
    evidence = -np.log(probabilities[is_echo]) * style_weights[words[is_echo]]
    scores = np.bincount(cluster_ids[1:][is_echo], evidence)
    clusters = np.flatnonzero(scores)
    clusters = clusters[(-scores[clusters]).argsort(kind="stable")]
    starts = cluster_ids.searchsorted(clusters).tolist()
    ends = cluster_ids.searchsorted(clusters, side="right").tolist()
    return [positions[start:end] for start, end in zip(starts, ends, strict=True)]


def find_echoes(draft: Draft, style_weights: Floats) -> Section:
    clusters = find_echo_clusters(draft, style_weights)
    entries = []
    for positions in clusters[:MAX_ENTRIES]:
        word_count = np.count_nonzero(draft.is_word[positions[0] : positions[-1] + 1])
        entries.append(_build_entry(draft, positions, f"{format_count(len(positions))} in {word_count:,} words"))
    return Section("echoes", entries, len(clusters) - len(entries))


def _build_entry(draft: Draft, positions: Ints, detail: str) -> Entry:
    return Entry(draft.table.words[draft.words[positions[0]]], len(positions), draft.locate_spans(positions, 1), detail)
