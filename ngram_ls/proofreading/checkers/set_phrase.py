"""Detects misremembered set phrases: "sneak peak", "could of"."""

from dataclasses import replace
from functools import cache

from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.set_phrases import SetPhrases
from ngram_ls.proofreading.checker import Detection, ErrorType, PassageChecker, TokenEdit, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures

SET_PHRASE = ErrorType(
    "grammar", "This expression is written with “{fix}”, not “{text}”.", priority=Priority.WORD_CHOICE, margin=1
)
_REDUNDANT_WORD = replace(SET_PHRASE, message="This expression is written without “{text}”.")
_LOG_ODDS = 5.0


@cache
def load_set_phrases() -> SetPhrases:
    return SetPhrases(get_bundled_path("models") / "grammar" / "set_phrases.txt")


class SetPhraseChecker(PassageChecker):
    error_types = (SET_PHRASE, _REDUNDANT_WORD)

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[list[Detection]]:
        detections = []
        for start, phrase in load_set_phrases().find_matches(features.tokens):
            index = start + phrase.wrong_positions.start
            count = len(phrase.wrong_positions)
            if languages.is_base_language[index] and not features.is_probable_proper_noun[index]:
                edits = (TokenEdit(index, count, phrase.right_words),)
                error_type = SET_PHRASE if phrase.right_words else _REDUNDANT_WORD
                detections.append(Detection(error_type, _LOG_ODDS, edits, index, count))
        return split_detections(detections, features)
