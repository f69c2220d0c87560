"""Explanations of word probabilities and perplexities, for hovers and reports."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from statistics import median

import numpy as np

from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.adaptation.word_positions import find_word_positions
from ngram_ls.analysis.perplexity import Fluency, Surprisal
from ngram_ls.arrays import Ints, MergedIds
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType, get_token_type
from ngram_ls.text.tokens import Tokens

HEAT_BITS = (11, 14, 17, 20)
"""The surprisal at which each heat map level starts. Each level is 8 times less probable than the previous one."""
_MAX_ALTERNATIVE_COUNT = 5
_MAX_CANDIDATE_COUNT = 40
"""Large enough that _MAX_ALTERNATIVE_COUNT words remain without the punctuation."""
_MAX_NGRAM_LENGTH = 3
_MIN_REFERENCES_FOR_MEDIAN = 3
_MIN_REFERENCES_FOR_QUANTILE = 10
_MIN_WORD_COUNT = 30
_MAX_USUAL_OOV_RATE = 0.2
"""Technical English has under 0.05 in an empty workspace, and French or German over 0.35."""
_MIN_UNKNOWN_WORD_COUNT = 5
"""Fewer can be the names in one sentence."""
UNKNOWN_TEXT_EXPLANATION = (
    "The text seems to be in another language. The built-in model knows only English, so it is surprised by every word "
    "until it has learned more of your writing in that language."
)


@dataclass(frozen=True)
class WordExplanation:
    word: str
    start: int
    end: int
    probability: float
    bits: float
    is_unknown: bool
    alternatives: list[tuple[str, float]]
    """The words that are more probable here, with their probabilities, in descending order."""
    ngram_counts: list[tuple[str, int]]
    """The word and the longer n-grams that end with it, each with its count in the other passages."""


def find_word_index(tokens: Tokens, offset: int) -> int | None:
    """Return the token index of the word that contains `offset` or ends there, or None."""
    last = tokens.find_first_token(offset + 1) - 1
    for index in range(last, max(0, last - 3), -1):
        if tokens.ends[index] >= offset and get_token_type(tokens.get_word(index)) == TokenType.WORD:
            return index
    return None


def explain_word(cache: PassageCache, document: Document, offset: int) -> WordExplanation | None:
    """Return the statistics of the word at `offset`, with its passage held out as for the perplexity, or None."""
    tokens = document.tokens
    if (index := find_word_index(tokens, offset)) is None:
        return None
    first, passage = next(entry for entry in reversed(cache.get_passages(document)) if entry[0] < index)
    position = index - first
    if passage.ids[position] == BOUNDARY:  # `split_long_sentences` has replaced the word.
        return None
    log_probability = float(passage.log_probabilities[position - 1])
    length = 1
    while length < _MAX_NGRAM_LENGTH and tokens.types[index - length] == TokenType.WORD:
        length += 1
    counts = _count_suffixes(passage, passage.ids[position + 1 - length : position + 1])
    return WordExplanation(
        word=tokens.get_form(index),
        start=int(tokens.starts[index]),
        end=int(tokens.ends[index]),
        probability=math.exp(log_probability),
        bits=-log_probability / math.log(2),
        is_unknown=bool(passage.is_unknown[position - 1]),
        alternatives=_find_alternatives(passage, position, math.exp(log_probability), tokens),
        ngram_counts=[
            (" ".join(map(tokens.get_form, range(index - extra, index + 1))), count)
            for extra, count in enumerate(counts)
        ],
    )


def _find_alternatives(passage: Passage, position: int, probability: float, tokens: Tokens) -> list[tuple[str, float]]:
    history = passage.ids[max(0, position - MAX_ORDER + 1) : position]
    history = history[np.flatnonzero(np.append(True, history[1:] == BOUNDARY))[-1] :]
    probabilities = passage.held_out_model.mixture.get_distribution(history)
    probabilities[: len(RESERVED)] = 0
    ids = np.flatnonzero(probabilities > probability)
    ids = ids[np.argsort(-probabilities[ids], kind="stable")[:_MAX_CANDIDATE_COUNT]]
    statistics = DocumentStatistics(passage.model, tokens)
    words = [(passage.get_word(word_id), word_id) for word_id in ids.tolist() if word_id != passage.ids[position]]
    words = [(word, word_id) for word, word_id in words if get_token_type(word) == TokenType.WORD][
        :_MAX_ALTERNATIVE_COUNT
    ]
    return [(statistics.get_preferred_form(word), float(probabilities[word_id])) for word, word_id in words]


def _count_suffixes(passage: Passage, ngram: MergedIds) -> list[int]:
    """Return the corpus count of each suffix of `ngram`, shortest first, up to the first that is 0.

    The model stores only Kneser-Ney continuation counts for lower orders, so this reads the positional index.
    """
    corpus = passage.model.corpus
    if not corpus.names:
        return [0]
    is_counted = corpus.is_counted.copy()
    is_counted[passage.held_out_sentences] = False
    workspace_ids = passage.model.vocabulary.to_workspace_ids(ngram).tolist()
    positions = find_word_positions(corpus, workspace_ids[-1])
    positions = positions[is_counted[corpus.sentence_boundaries.searchsorted(positions) - 1]]
    counts = [len(positions)]
    for workspace_id in reversed(workspace_ids[:-1]):
        if not len(positions):
            break
        positions = positions[corpus.word_of_form.take(corpus.form_ids[positions - 1]) == workspace_id] - 1
        counts.append(len(positions))
    return counts


def describe_ngram_counts(ngram_counts: list[tuple[str, int]]) -> str:
    """Return a sentence on the `ngram_counts` of a WordExplanation, whose phrases the caller has quoted."""
    word, word_count = ngram_counts[0]
    if not word_count:
        return f"You have not used {word} anywhere else."
    used = ", ".join(f"{phrase} {format_count(count)}" for phrase, count in ngram_counts if count)
    longest_phrase, longest_count = ngram_counts[-1]
    return f"Elsewhere you have used {used}" + ("." if longest_count else f", but never {longest_phrase}.")


def get_heat_levels(surprisal: Surprisal) -> Ints:
    """Return the level of each token of `surprisal`, from 0 (below HEAT_BITS[0], or not a word) to 4."""
    levels: Ints = np.searchsorted(HEAT_BITS, surprisal.bits, side="right") * (surprisal.tokens.types == TokenType.WORD)
    return levels


def explain_fluency(fluency: Fluency, reference_perplexities: list[float]) -> str:
    """Return a paragraph that describes `fluency` and compares it with the sorted `reference_perplexities`."""
    if fluency.perplexity is None:
        return "There is no prose to measure yet."
    perplexity = format_perplexity(fluency.perplexity)
    sentences = [
        f"Perplexity {perplexity}: guessing each next word is like choosing among {perplexity} equally likely words.",
        _compare_perplexity(fluency, reference_perplexities),
        f"{format_probability(fluency.oov_rate)} of the words are unknown "
        f"({fluency.unknown_words:,} of {fluency.words:,})."
        if fluency.unknown_words
        else "No word is unknown.",
    ]
    if is_mostly_unknown(fluency):
        sentences.append(UNKNOWN_TEXT_EXPLANATION)
    return " ".join(sentences)


def is_mostly_unknown(fluency: Fluency) -> bool:
    return fluency.unknown_words >= _MIN_UNKNOWN_WORD_COUNT and fluency.oov_rate > _MAX_USUAL_OOV_RATE


def _compare_perplexity(fluency: Fluency, references: list[float]) -> str:
    assert fluency.perplexity is not None
    if len(references) < _MIN_REFERENCES_FOR_MEDIAN:
        return "There is too little of your other writing here to compare it with."
    median_clause = f"Your other documents typically score {format_perplexity(median(references))}"
    if fluency.words < _MIN_WORD_COUNT:
        return f"{median_clause}, but a figure for so few words swings widely."
    quantile = bisect_left(references, fluency.perplexity) / len(references)
    if 0.25 <= quantile <= 0.75:
        return f"{median_clause}, so this is about as predictable as usual."
    direction, fraction = ("less", quantile) if quantile > 0.5 else ("more", 1 - quantile)
    extent = (
        f"{fraction:.0%} of those sampled"
        if len(references) >= _MIN_REFERENCES_FOR_QUANTILE and fraction < 1
        else "usual"
    )
    return f"{median_clause}; this is {direction} predictable than {extent}."


def format_perplexity(perplexity: float) -> str:
    """Return `perplexity` rounded and capped: text in an unknown script can reach twenty digits."""
    return f"{perplexity:,.0f}" if perplexity <= 1e6 else "over a million"


def format_probability(probability: float) -> str:
    """Return `probability` with about two significant digits."""
    if probability >= 0.095:
        return f"{probability:.0%}"
    if probability >= 0.00095:
        return f"{probability:.1%}"
    return f"1 in {float(f'{1 / probability:.2g}'):,.0f}" if probability > 1e-9 else "under 1 in a billion"


def format_count(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
