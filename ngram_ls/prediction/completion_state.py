"""The ranked candidates for one word of a document, for each prefix that is typed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngram_ls.prediction.candidate_filter import CandidateFilter
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.prediction.nbest import NBEST_SIZE, NBestList, RescorerFactory, build_nbest_list
from ngram_ls.prediction.neural_rescorer import PROPOSAL_COUNT, NeuralRescorer, find_own_words
from ngram_ls.prediction.prefix_correction import correct_prefix
from ngram_ls.prediction.privacy import find_length_limit, is_private_rare_word
from ngram_ls.prediction.truecasing import Truecaser
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Cursor, Document

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import WordScores

_FILTER_MARGIN = 14
"""How many words beyond `options.limit` are ranked, to replace those that the filter rejects."""
_MIN_ROW_COUNT = 5
_MIN_RELATIVE_PROBABILITY = 0.003
"""After _MIN_ROW_COUNT rows, a word needs this fraction of the best word's probability."""
_REPETITION_PENALTY = 0.1
"""For the previous word, which the cache model favours and no feature distinguishes."""
ONE_LETTER_PENALTY = 0.1
"""For ranking a word that lacks only its last letter: accepting it saves no keystroke."""
_MIN_LIKELY_FORM_PROBABILITY = 0.05
"""The neural model runs no pass for a less likely word."""
_MIN_CORRECTED_PROBABILITY = 0.05
"""A habitual misspelling that is at least this likely passes its probability to the intended word."""
_MAX_CACHED_RANKINGS = 64
_MAX_PREFETCHED_LETTERS = 3
_MIN_PREFETCHED_PROBABILITY = 0.08


class CompletionCandidate(NamedTuple):
    word_id: int
    text: str
    probability: float
    is_correction: bool


class _RankedWord(NamedTuple):
    word: str
    word_id: int
    probability: float
    needs_truecasing: bool


class CompletionState:
    """Reused for as long as only the word at the cursor changes."""

    def __init__(self, context: PredictionContext, rescorer_factories: Sequence[RescorerFactory]) -> None:
        self.context = context
        self.first_pass = first_pass = FirstPassModel(context)
        self._rescorer_factories = rescorer_factories
        self._rescorers = [factory(first_pass) for factory in rescorer_factories]
        self._states_by_length_limit: dict[int, CompletionState] = {}
        self.filter = CandidateFilter(first_pass)
        self.truecaser = Truecaser(first_pass)
        self.neural_rescorer: NeuralRescorer | None = None
        self.own_word_ids: set[int] = set()
        """Those of the ranked words that `find_own_words` selects, if there are neural scores."""
        self.first_ghost_prefix_lengths: dict[int, int] = {}
        """By word id: the length of the shortest prefix at which the word was ghost text."""
        self._rankings_by_prefix: dict[str, list[_RankedWord]] = {}

    def set_neural_scores(self, scores: "WordScores | None", separator: str) -> None:
        """Use `scores` from now on. `separator` is the space before the word, or "" if there is none."""
        rescorer = self.neural_rescorer
        if scores is not (rescorer and rescorer.scores) or (rescorer and rescorer.separator != separator):
            self.neural_rescorer = NeuralRescorer(self.truecaser, scores, separator) if scores else None
            self._rankings_by_prefix.clear()

    def build_ngram_nbest_list(self, prefix: str) -> NBestList:
        """Return the n-best list for `prefix`, with all proposed words, after all rescorers but the neural one."""
        proposers = [*self._rescorers, self.neural_rescorer] if self.neural_rescorer else self._rescorers
        proposed_words = [word for proposer in proposers for word in proposer.propose_words(prefix)]
        size = max(NBEST_SIZE, self.context.options.limit + _FILTER_MARGIN)
        if self.neural_rescorer:  # Its proposals take the place of the least likely words.
            size -= PROPOSAL_COUNT
        nbest = build_nbest_list(self.first_pass, prefix, size, proposed_words)
        for rescorer in self._rescorers:
            nbest = rescorer.rescore(nbest)
        return nbest

    def iterate_candidates(
        self, document: Document, cursor: Cursor, min_probability: float = 0.0
    ) -> Iterator[CompletionCandidate]:
        """Yield the allowed candidates for `cursor.prefix`, best first. They may include the prefix itself."""
        normalized_prefix = normalize_word(cursor.prefix)
        row_count = 0
        best_probability = 0.0
        for word, word_id, probability, needs_truecasing in self._get_ranking(cursor.prefix):
            is_shown = row_count < _MIN_ROW_COUNT or probability >= _MIN_RELATIVE_PROBABILITY * best_probability
            if not is_shown or probability < min_probability:
                continue
            is_hidden = not cursor.prefix and is_private_rare_word(self.context, word_id)
            if not is_hidden and self.filter.is_word_allowed(word_id, word, probability):
                if word != normalized_prefix:
                    row_count = row_count + 1
                    best_probability = max(best_probability, probability)
                text = self.truecaser.restore_case(word_id, word, cursor.prefix) if needs_truecasing else word
                text = self.truecaser.restore_apostrophes(text, document, cursor)
                yield CompletionCandidate(word_id, text, probability, not word.startswith(normalized_prefix))

    def get_word_end_probability(self, prefix: str) -> float:
        """Return the probability that `prefix` is the whole word, even if that word is never suggested."""
        return self._get_probability(prefix, prefix)

    def get_likely_forms(self, prefix: str) -> dict[str, float]:
        """Return the probabilities of the likeliest words with `prefix`, unfiltered, by surface form."""
        probability_by_form = {}
        for word, word_id, probability, needs_truecasing in self._get_ranking(prefix):
            if probability >= _MIN_LIKELY_FORM_PROBABILITY:
                form = self.truecaser.restore_case(word_id, word, prefix) if needs_truecasing else word
                probability_by_form[form] = probability
        return probability_by_form

    def prefetch_rankings(self, prefix: str) -> None:
        """Rank the words for `prefix` and each of the letters that are likeliest to follow it."""
        probability_by_letter = defaultdict[str, float](float)
        for word, _, probability, needs_truecasing in self._get_ranking(prefix):
            letter = word[len(prefix) : len(prefix) + 1]
            probability_by_letter[letter.upper() if needs_truecasing and not prefix else letter] += probability
        for letter in nlargest(_MAX_PREFETCHED_LETTERS, probability_by_letter, probability_by_letter.__getitem__):
            if letter and probability_by_letter[letter] >= _MIN_PREFETCHED_PROBABILITY:
                self._get_ranking(prefix + letter)

    def get_shared_probability(self, candidate: CompletionCandidate, prefix: str) -> float:
        """Return the probability of `candidate`, but at most what it would be without the private n-grams it ends."""
        context = self.context
        length_limit = find_length_limit(context, context.document.history, candidate.word_id)
        if length_limit is None:
            return candidate.probability
        if is_private_rare_word(context, candidate.word_id):
            return 0.0
        return min(
            candidate.probability, self.limit_ngram_length(length_limit)._get_probability(candidate.text, prefix)
        )

    def limit_ngram_length(self, length_limit: int) -> "CompletionState":
        """Return the state for `context.limit_ngram_length(length_limit)`, with the same neural scores."""
        if length_limit not in self._states_by_length_limit:
            limited_context = self.context.limit_ngram_length(length_limit)
            self._states_by_length_limit[length_limit] = CompletionState(limited_context, self._rescorer_factories)
        limited_state = self._states_by_length_limit[length_limit]
        if rescorer := self.neural_rescorer:
            limited_state.set_neural_scores(rescorer.scores, rescorer.separator)
        else:
            limited_state.set_neural_scores(None, "")
        return limited_state

    def is_invented_name(self, word_id: int, form: str, is_sentence_start: bool) -> bool:
        return self.filter.is_unattested_name(word_id, form, is_sentence_start or self.truecaser.is_all_caps)

    def _get_probability(self, form: str, prefix: str) -> float:
        word = normalize_word(form)
        return sum(entry.probability for entry in self._get_ranking(prefix) if entry.word == word)

    def _get_ranking(self, prefix: str) -> list[_RankedWord]:
        if prefix not in self._rankings_by_prefix:
            if len(self._rankings_by_prefix) >= _MAX_CACHED_RANKINGS:
                self._rankings_by_prefix.clear()
            self._rankings_by_prefix[prefix] = self._rank_words(prefix)
        return self._rankings_by_prefix[prefix]

    def _rank_words(self, prefix: str) -> list[_RankedWord]:
        context = self.context
        normalized_prefix = normalize_word(prefix)
        nbest = self.build_ngram_nbest_list(prefix)
        if self.neural_rescorer:
            nbest = self.neural_rescorer.rescore(nbest)
            self.own_word_ids.update(nbest.ids[find_own_words(nbest)].tolist())
        ids = nbest.ids
        words = nbest.words
        probabilities = nbest.probabilities.copy()
        if prefix:
            needs_truecasing = (nbest.case_features.capitalized_rate >= 0.5) | (prefix != prefix.lower())
        else:
            needs_truecasing = (nbest.capital_probabilities > 0.5) | self.truecaser.is_name_continuation(ids)
            needs_truecasing |= context.is_sentence_start or self.truecaser.is_all_caps
            probabilities *= np.maximum(nbest.capital_probabilities, 1 - nbest.capital_probabilities)
        probabilities[ids == context.document.history[-1]] *= _REPETITION_PENALTY
        if corrections := correct_prefix(self.first_pass, normalized_prefix, nbest.prefix_probability):
            ids = np.append(ids, corrections.ids)
            words = words + corrections.words
            probabilities = np.append(probabilities, corrections.odds) / (1 + corrections.odds.sum())
            needs_truecasing = np.append(needs_truecasing, np.ones(len(corrections.ids), np.bool_))
        rows = zip(words, ids.tolist(), probabilities.tolist(), needs_truecasing.tolist(), strict=True)
        entries = dict(zip(words, map(_RankedWord._make, rows), strict=True))
        for index in (probabilities >= _MIN_CORRECTED_PROBABILITY).nonzero()[0].tolist():
            if correction := self.filter.find_correction(ids.item(index), words[index]):
                correction_id = context.vocabulary.base.get_id(correction)
                ids = np.append(ids, [correction_id])
                words = [*words, correction]
                _add_probability(
                    entries,
                    _RankedWord(correction, correction_id, probabilities.item(index), needs_truecasing.item(index)),
                )
        if not context.is_other_language:  # The French "centre" is no British spelling.
            mismatches = context.base_statistics.dialects.find_dialect_mismatches(ids, context.dialect).tolist()
            for word in dict.fromkeys(words[index] for index in mismatches):
                self._convert_dialect(entries, word, normalized_prefix)

        def get_sort_key(entry: _RankedWord) -> tuple[float, str]:
            lacks_one_letter = normalized_prefix and entry.word[:-1] == normalized_prefix
            return -entry.probability * (ONE_LETTER_PENALTY if lacks_one_letter else 1), entry.word

        return sorted(entries.values(), key=get_sort_key)

    def _convert_dialect(self, entries: dict[str, _RankedWord], word: str, normalized_prefix: str) -> None:
        """Merge `entries[word]` into its dialect variant, unless the prefix, document or word list selects `word`."""
        context = self.context
        entry = entries[word]
        variant_id = int(context.base_statistics.lexicon.dialect_variants[entry.word_id])
        variant = context.vocabulary.get_word(variant_id)
        is_attested = context.options.english == "any" and self.filter.is_in_document_or_word_list(entry.word_id)
        if not is_attested and (variant.startswith(normalized_prefix) or not word.startswith(normalized_prefix)):
            del entries[word]
            _add_probability(entries, entry._replace(word=variant, word_id=variant_id))


def _add_probability(entries: dict[str, _RankedWord], entry: _RankedWord) -> None:
    """Put `entry` in `entries`, adding the probability of an existing entry for the same word."""
    existing_probability = entries[entry.word].probability if entry.word in entries else 0
    entries[entry.word] = entry._replace(probability=entry.probability + existing_probability)
