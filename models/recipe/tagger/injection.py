"""Injects errors into edited prose, at rates that are estimated from corrected text and depend on the neighbors."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from models.recipe.tagger.alignment import BOUNDARY, Aligner
from models.recipe.tagger.texts import Text, TextPair
from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.grammar.tags import SENTENCE_END, WORD_TAGS, Action, Tag
from ngram_ls.text.chunks import CLOSE_QUOTE, normalize_word

_PRIOR_COUNT = 6.0
"""The weight, in occurrences, of a token's overall rates beside those next to a given neighbor."""
_RARE_WORD_COUNT = 40.0
"""Added to a token's count, so that one error on a rare token gives a low rate."""
_INSERTION_PRIOR_COUNT = 60.0
"""The same for the neighbors of an extra token."""
_MAX_REPLACEMENT_RATE = 0.025
"""Of one word by another. The model-written text overuses the textbook errors, such as "many" for "much"."""
_MISSPELLING_RATE = 0.008
_MIN_MISSPELLED_LENGTH = 5
_MAX_LENGTH_BUCKET = 5
_CLASS_ACTIONS = (Action.INFLECT, Action.CHANGE_SUFFIX, Action.CAPITALIZE, Action.LOWER_CASE, Action.JOIN)
"""The rates of these are shared by all words. The other actions have a rate for each token."""
_MIN_CANDIDATE_LOG_FREQUENCY = -15.0

Tokens = tuple[str, ...]


class ErrorChannel:
    """P(written tokens | corrected token, its neighbors)."""

    def __init__(self, pairs: Iterable[TextPair], tables: GrammarTables, aligner: Aligner) -> None:
        self._tables = tables
        self._aligner = aligner
        self._candidate_rows = _invert_candidates(tables)
        self._list_variants = lru_cache(None)(self._generate_variants)
        self._context_counts: Counter[tuple] = Counter()
        self._change_counts: dict[tuple, Counter[Tokens]] = defaultdict(Counter)
        self._insertion_counts: dict[tuple, Counter[Tokens]] = defaultdict(Counter)
        self._tag_counts: Counter[Tag] = Counter()
        self._opportunity_counts: Counter[Tag] = Counter()
        for pair in pairs:
            self._count_pair(pair)

    def _count_pair(self, pair: TextPair) -> None:
        contexts = _list_contexts(pair.corrected)
        inserted: Tokens = ()
        for written, corrected in self._aligner.align_tokens(*pair):
            if not corrected:
                inserted = written
            elif corrected != BOUNDARY:
                change_keys, gap_keys = next(contexts)
                self._context_counts.update(change_keys + gap_keys)
                variants = self._list_variants(corrected) if gap_keys else {}
                self._opportunity_counts.update(variants.keys())
                tag = next((tag for tag, options in variants.items() if written in options), None)
                words = tuple(map(normalize_word, written))
                if tag:
                    self._tag_counts[tag] += 1
                elif words != (normalize_word(corrected),):
                    for key in change_keys:
                        self._change_counts[key][words] += 1
                if inserted:
                    for key in gap_keys:
                        self._insertion_counts[key][normalize_word(inserted[0]),] += 1
                inserted = ()

    def _generate_variants(self, form: str) -> dict[Tag, dict[Tokens, float]]:
        """Return, for each tag of _CLASS_ACTIONS, what it corrects to `form`, with relative weights."""
        variants: dict[Tag, dict[Tokens, float]] = defaultdict(dict)
        word = normalize_word(form)
        if not word[0].isalpha():
            return {}
        if form.islower():
            variants[Tag(Action.LOWER_CASE)][form.capitalize(),] = 1
        elif form.istitle():
            variants[Tag(Action.CAPITALIZE)][form.lower(),] = 1
        tables = self._tables
        (word_id,) = tables.encode_words([word])
        weights = {tables.get_word(source_id): weight for source_id, weight in self._candidate_rows[word_id]}
        for tag in WORD_TAGS:
            if tag.action == Action.CHANGE_SUFFIX and word.endswith(tag.text) and tag.text != "s":
                weights.setdefault(word.removesuffix(tag.text) + tag.old_suffix, 1)
        for source, weight in weights.items():
            if source and (tag := self._aligner.get_replacement_tag(source, word)).action in _CLASS_ACTIONS:
                variants[tag][_match_case(source, form),] = weight
        if (row := tables.compound_rows[word_id]) >= 0 and form.islower():
            variants[Tag(Action.JOIN)][tuple(map(tables.get_word, tables.compounds[row, 1:].tolist()))] = 1
        return dict(variants)

    def inject_errors(self, text: Text, rate_scale: float, rng: random.Random) -> Text:
        """Return `text` with errors, at `rate_scale` times the estimated rates."""
        written: Text = []
        contexts = _list_contexts(text)
        is_joined = False
        for index, form in enumerate(text):
            if form == BOUNDARY:
                is_joined = index + 1 < len(text) and written[-1:] != [text[index - 1]]
                if not is_joined:
                    written.append(BOUNDARY)
                continue
            change_keys, gap_keys = next(contexts)
            written += self._sample_insertion(gap_keys, rate_scale, rng)
            if (words := self._sample_token_change(change_keys, rate_scale, rng)) is None:
                tokens = self._sample_class_change(form, bool(gap_keys), rate_scale, rng)
            else:
                tokens = tuple(_match_case(word, form) for word in words)
            if form == CLOSE_QUOTE and tokens != (form,) and not text[index - 1].endswith("s"):
                tokens = (form,)
            if form == SENTENCE_END and index + 2 == len(text):
                tokens = (form,)
            if is_joined and tokens and self._is_common_word(tokens[0]):
                tokens = (tokens[0].lower(), *tokens[1:])
            elif tokens and written[-1:] in ([], [BOUNDARY]) and form.islower():
                tokens = (tokens[0].capitalize(), *tokens[1:])
            is_joined = False
            written += tokens
        return written

    def _is_common_word(self, form: str) -> bool:
        return self._context_counts["token", form.lower()] > 1 and form.istitle() and form.partition("'")[0] != "I"

    def _sample_insertion(self, keys: list[tuple], rate_scale: float, rng: random.Random) -> Tokens:
        if not keys:
            return ()
        key = rng.choice(keys)
        trial_count = self._context_counts[key] + _INSERTION_PRIOR_COUNT
        return _sample_outcome(self._insertion_counts.get(key), trial_count / rate_scale, rng) or ()

    def _sample_token_change(self, keys: list[tuple], rate_scale: float, rng: random.Random) -> Tokens | None:
        """Return what is written for the token of `keys`, from the counts beside one neighbor or the overall ones."""
        token_key, *neighbor_keys = keys
        overall_trial_count = self._context_counts[token_key] + _RARE_WORD_COUNT
        key = rng.choice(neighbor_keys)
        trial_count = self._context_counts[key]
        if rng.random() * (trial_count + _PRIOR_COUNT) >= trial_count:
            key = token_key
            trial_count = overall_trial_count
        words = _sample_outcome(self._change_counts.get(key), trial_count / rate_scale, rng)
        if words and token_key[1][0].isalpha():
            overall_rate = self._change_counts[token_key][words] / overall_trial_count
            if rng.random() * overall_rate > _MAX_REPLACEMENT_RATE:
                return None
        return words

    def _sample_class_change(self, form: str, is_inner: bool, rate_scale: float, rng: random.Random) -> Tokens:
        """Return `form`, or an error that has one rate for all words."""
        sample = rng.random() / rate_scale
        for tag, options in self._list_variants(form).items():
            if is_inner or tag.action not in (Action.CAPITALIZE, Action.LOWER_CASE):
                sample -= self._tag_counts[tag] / (self._opportunity_counts[tag] + _RARE_WORD_COUNT)
                if sample < 0:
                    return rng.choices(list(options), list(options.values()))[0]
        if sample < _MISSPELLING_RATE and len(form) >= _MIN_MISSPELLED_LENGTH and form.isalpha():
            index = rng.randrange(1, len(form) - 1)
            return (form[:index] + rng.choice(("", form[index] * 2, rng.choice("aeiou"))) + form[index + 1 :],)
        return (form,)


def _sample_outcome(counts: Counter[Tokens] | None, trial_count: float, rng: random.Random) -> Tokens | None:
    """Return each key of `counts` with the probability count / `trial_count`, and otherwise None."""
    if not counts or rng.random() * trial_count >= counts.total():
        return None
    return rng.choices(list(counts), list(counts.values()))[0]


def _list_contexts(text: Text) -> Iterator[tuple[list[tuple], list[tuple]]]:
    """Yield the keys of the statistics of each token of `text` but the boundaries: for changes, and for insertions."""
    words = [BOUNDARY, *map(normalize_word, text), BOUNDARY]
    position = 0
    for index in range(1, len(words) - 1):
        previous_word, word, next_word = words[index - 1 : index + 2]
        if word == BOUNDARY:
            position = 0
            continue
        if next_word == BOUNDARY:
            next_word = words[index + 2]
        change_keys = [
            ("token", word),
            ("after", word, previous_word),
            ("before", word, next_word),
            ("position", word, min(position.bit_length(), _MAX_LENGTH_BUCKET)),
        ]
        yield change_keys, [("gap after", previous_word), ("gap before", word)] if position else []
        position += 1


def _match_case(word: str, form: str) -> str:
    return word.capitalize() if word == "i" or (form[0].isupper() and form != "I") else word


def _invert_candidates(tables: GrammarTables) -> dict[int, list[tuple[int, float]]]:
    """Return, by word id, the words of which it is a candidate, each with the channel's rate of that error."""
    source_ids = np.arange(len(tables.model_ids)).repeat(np.diff(tables.candidate_starts))
    log_frequencies = tables.log_frequencies.astype(np.float32)
    log_rates = tables.candidate_log_priors + log_frequencies[source_ids] - log_frequencies[tables.candidate_ids]
    is_plausible = (log_frequencies[source_ids] > _MIN_CANDIDATE_LOG_FREQUENCY) | (
        tables.candidate_types != EditType.TYPO
    )
    rows = defaultdict(list)
    columns = (tables.candidate_ids[is_plausible], source_ids[is_plausible], log_rates[is_plausible])
    for candidate_id, source_id, log_rate in zip(*(column.tolist() for column in columns), strict=True):
        rows[candidate_id].append((source_id, math.exp(log_rate)))
    return rows
