"""The error rate of the writer's other documents, which is the prior for a document too short to show its own."""

from collections import defaultdict

import numpy as np

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.grammar.encoding import mark_unknown_words
from ngram_ls.grammar.model import GRAMMAR_MODEL, load_grammar_model
from ngram_ls.grammar.outputs import decode_tags
from ngram_ls.grammar.sentence_cache import SentenceCache
from ngram_ls.grammar.tags import TAGS
from ngram_ls.proofreading.checkers.tagger_error_types import get_tag_family
from ngram_ls.proofreading.error_rates import DEFAULT_RATE, ErrorEvidence, ErrorFamily, estimate_overall_rate
from ngram_ls.text.chunks import normalize_word

_SAMPLE_SENTENCE_COUNT = 40
"""In an essay, so many sentences have about 20 detectable errors. Reading them takes under 50 ms."""
_MAX_SENTENCE_TOKENS = 60
_MAX_UNKNOWN_SHARE = 0.1
"""A sentence with more unknown words is in another language, or is no prose."""


class WorkspaceRate:
    """The sample is the sentences with the lowest hashes, so most edits of the workspace do not change it."""

    def __init__(self, corpus: Corpus, sentence_cache: SentenceCache) -> None:
        self._corpus = corpus
        self._sentence_cache = sentence_cache
        self._evidence: dict[int, ErrorEvidence] = {}

    def estimate_prior_rate(self, document_name: str | None) -> float:
        """Return the relative error rate outside `document_name`, but no less than the default: a draft has more."""
        own_sentences = self._corpus.get_sentence_range(document_name)
        candidates = self._corpus.long_sentences[: _SAMPLE_SENTENCE_COUNT + len(own_sentences)]
        is_other = (candidates < own_sentences.start) | (candidates >= own_sentences.stop)
        sentence_indices = candidates[is_other][:_SAMPLE_SENTENCE_COUNT].tolist()
        self._read_sentences([index for index in sentence_indices if index not in self._evidence])
        sample = list(map(self._evidence.__getitem__, sentence_indices))
        log_odds_by_family = {
            family: [value for evidence in sample for value in evidence.log_odds_by_family.get(family, ())]
            for family in ErrorFamily
        }
        word_count = sum(evidence.word_count for evidence in sample)
        return max(DEFAULT_RATE, estimate_overall_rate(ErrorEvidence(word_count, log_odds_by_family)))

    def _read_sentences(self, sentence_indices: list[int]) -> None:
        """Store the evidence of each of `sentence_indices`, with one call of the model."""
        corpus = self._corpus
        model = load_grammar_model()
        sentences = {}
        for index in sentence_indices:
            self._evidence[index] = ErrorEvidence(0, {})
            start, end = corpus.sentence_boundaries[index : index + 2].tolist()
            if end - start <= _MAX_SENTENCE_TOKENS:
                forms = [corpus.forms[form_id] for form_id in corpus.form_ids[start + 1 : end].tolist()]
                ids, cases = model.encode_forms([forms])
                if np.count_nonzero(mark_unknown_words(ids)) <= _MAX_UNKNOWN_SHARE * len(forms):
                    sentences[index] = forms, model.build_window(ids, cases)
        outputs = self._sentence_cache.compute_outputs(GRAMMAR_MODEL, [window for _, window in sentences.values()])
        for index, (forms, window) in sentences.items():
            log_odds_by_family = defaultdict(list)
            for token_index, tag_id, _, log_odds in decode_tags([(window, outputs[window.key])]).tolist():
                log_odds_by_family[get_tag_family(TAGS[tag_id], normalize_word(forms[token_index]))].append(log_odds)
            self._evidence[index] = ErrorEvidence(len(forms), log_odds_by_family)
