"""The list of checkers."""

from typing import Any

from ngram_ls.proofreading.checker import Checker
from ngram_ls.proofreading.checkers.capitalization import CapitalizationChecker
from ngram_ls.proofreading.checkers.consistency import ConsistencyChecker
from ngram_ls.proofreading.checkers.dialect import DialectChecker
from ngram_ls.proofreading.checkers.grammar import GrammarChecker
from ngram_ls.proofreading.checkers.non_word import NonWordChecker
from ngram_ls.proofreading.checkers.other_language import OtherLanguageChecker
from ngram_ls.proofreading.checkers.phrase import PhraseChecker
from ngram_ls.proofreading.checkers.real_word import RealWordChecker
from ngram_ls.proofreading.checkers.repeated_word import RepeatedWordChecker
from ngram_ls.proofreading.checkers.set_phrase import SetPhraseChecker
from ngram_ls.proofreading.checkers.strict import StrictChecker
from ngram_ls.proofreading.checkers.terminology import TerminologyChecker
from ngram_ls.proofreading.checkers.word_boundary import WordBoundaryChecker


def create_checkers() -> list[Checker[Any]]:
    """Return new checkers. Each serves one adapted model, and may cache what it derives from it."""
    return [
        RepeatedWordChecker(),
        RealWordChecker(),
        WordBoundaryChecker(),
        PhraseChecker(),
        SetPhraseChecker(),
        GrammarChecker(),
        NonWordChecker(),
        OtherLanguageChecker(),
        DialectChecker(),
        CapitalizationChecker(),
        StrictChecker(),
        TerminologyChecker(),
        ConsistencyChecker(),
    ]
