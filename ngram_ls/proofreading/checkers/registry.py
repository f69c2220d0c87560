"""The list of checkers, and the conditions under which each runs."""

import math
from functools import cached_property
from typing import Any

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.grammar.encoder_model import ENCODER_MODEL
from ngram_ls.grammar.model import GRAMMAR_MODEL, is_grammar_model_bundled
from ngram_ls.proofreading.checker import Checker, CheckerSet, SlowChecker
from ngram_ls.proofreading.checkers.capitalization import CapitalizationChecker
from ngram_ls.proofreading.checkers.consistency import ConsistencyChecker
from ngram_ls.proofreading.checkers.dialect import DialectChecker
from ngram_ls.proofreading.checkers.grammar import GrammarChecker
from ngram_ls.proofreading.checkers.names import NameChecker
from ngram_ls.proofreading.checkers.non_word import NonWordChecker
from ngram_ls.proofreading.checkers.other_language import OtherLanguageChecker
from ngram_ls.proofreading.checkers.phrase import PhraseChecker
from ngram_ls.proofreading.checkers.punctuation import PunctuationChecker
from ngram_ls.proofreading.checkers.real_word import RealWordChecker
from ngram_ls.proofreading.checkers.repeated_word import RepeatedWordChecker
from ngram_ls.proofreading.checkers.strict import StrictChecker
from ngram_ls.proofreading.checkers.tagger import TaggerChecker
from ngram_ls.proofreading.checkers.terminology import TerminologyChecker
from ngram_ls.proofreading.checkers.usage import UsageChecker
from ngram_ls.proofreading.checkers.variant_counts import VariantCounter
from ngram_ls.proofreading.checkers.word_boundary import WordBoundaryChecker
from ngram_ls.proofreading.findings import CheckOptions

_MIN_ARTICLE_LOG_FREQUENCY = math.log(0.01)
"""Of "the", in a base model of English."""


class CheckerRegistry:
    """The checkers of one adapted model. Each may cache what it derives from that model."""

    def __init__(self, base: BaseModel) -> None:
        variant_counter = VariantCounter()
        self.fast_checkers: list[Checker[Any]] = [
            RepeatedWordChecker(),
            RealWordChecker(),
            WordBoundaryChecker(),
            UsageChecker(),
            PunctuationChecker(base),
            NonWordChecker(),
            OtherLanguageChecker(),
            DialectChecker(),
            CapitalizationChecker(),
            StrictChecker(),
            TerminologyChecker(variant_counter),
            ConsistencyChecker(variant_counter),
            NameChecker(variant_counter),
        ]
        self.fallback_checkers: list[Checker[Any]] = [PhraseChecker()]
        """They run only with `grammar` off, since the slow checkers find the same errors with fewer false alarms."""
        self.slow_checkers: list[SlowChecker] = []
        if _is_english(base) and is_grammar_model_bundled():
            self.slow_checkers += [GrammarChecker(), TaggerChecker(GRAMMAR_MODEL)]
        self._encoder_checker = TaggerChecker(ENCODER_MODEL)

    @cached_property
    def _repetition_checker(self) -> Checker[Any]:
        from ngram_ls.proofreading.checkers.repetition import RepetitionChecker  # A slow import, seldom needed.

        return RepetitionChecker()

    def select_checkers(self, options: CheckOptions) -> CheckerSet:
        """Return the checkers that run under `options`."""
        fast_checkers = self.fast_checkers
        if options.marks_repetition:
            fast_checkers = [*fast_checkers, self._repetition_checker]
        if "grammar" in options.disabled_codes:
            return CheckerSet(_select_enabled(fast_checkers + self.fallback_checkers, options), [])
        slow_checkers = self.slow_checkers
        if slow_checkers and options.uses_neural_model:
            slow_checkers = [*slow_checkers, self._encoder_checker]
        return CheckerSet(_select_enabled(fast_checkers, options), slow_checkers)


def _select_enabled(checkers: list[Checker[Any]], options: CheckOptions) -> list[Checker[Any]]:
    """Return those of `checkers` that have a code which is on, or whose detections move other codes' thresholds."""
    return [
        checker
        for checker in checkers
        if any(
            error_type.measures_error_rate or error_type.code not in options.disabled_codes
            for error_type in checker.error_types
        )
    ]


def _is_english(base: BaseModel) -> bool:
    """Return whether `base`, which the `base-model` setting may select, is a model of English."""
    vocabulary = base.model.vocabulary
    return "the" in vocabulary and base.log_frequencies[vocabulary.get_id("the")] > _MIN_ARTICLE_LOG_FREQUENCY
