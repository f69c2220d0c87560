"""Turns a tagger's output into detections: commas, articles, prepositions, inflections and more."""

from collections.abc import Iterator

from ngram_ls.grammar.edits import NO_WORD
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.grammar.outputs import WindowOutputs, decode_tags
from ngram_ls.grammar.sentence_cache import ModelSpec
from ngram_ls.grammar.tags import INDEFINITE_ARTICLE, SENTENCE_END, TAGS, Action, Tag
from ngram_ls.proofreading.checker import Detection, SlowChecker, TokenEdit
from ngram_ls.proofreading.checkers.tagger_error_types import describe_tag
from ngram_ls.proofreading.checkers.tagger_filters import TagContext
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures

_ALTERNATIVE_MARKS = {SENTENCE_END: (SENTENCE_END, ";"), ";": (";", SENTENCE_END)}


class TaggerChecker(SlowChecker):
    def __init__(self, model: ModelSpec) -> None:
        self.model = model

    def detect_errors(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages, outputs: WindowOutputs
    ) -> Iterator[Detection]:
        rows = decode_tags(outputs)
        context = TagContext(features)
        penalties = context.compute_penalties(rows)
        for (index, tag_id, word_id, log_odds), penalty in zip(rows.tolist(), penalties.tolist(), strict=True):
            tag = TAGS[tag_id]
            if tag.action == Action.LOWER_CASE and not self.model.tagger_traits.removes_capitals:
                continue
            if context.is_applicable(tag, index) and (edits := _build_edits(tag, index, word_id, features)):
                error_type = describe_tag(tag, features.tokens.get_word(index), self.model)
                yield Detection(error_type, log_odds - penalty, edits, *_get_span(tag, edits[0]))


def _get_span(tag: Tag, edit: TokenEdit) -> tuple[int, int]:
    """Return the first token and the token count of the finding for `edit`."""
    index = edit.token_index
    if tag.action != Action.INSERT:
        return index, edit.removed_count
    # A mark follows one word, so that a finding on the next word does not hide it.
    return index - 1, 1 if tag.text in ",;:." else 2


def _build_edits(tag: Tag, index: int, word_id: int, features: TokenFeatures) -> tuple[TokenEdit, ...]:
    """Return the fixes for `tag` on the token at `index`, best first, or none if it would not write a word."""
    word = features.tokens.get_word(index)
    match tag.action:
        case Action.INSERT | Action.REPLACE:
            removed_count = int(tag.action == Action.REPLACE)
            if tag.text == INDEFINITE_ARTICLE:
                articles = features.base.language.indefinite_articles
                article = articles[bool(features.has_vowel_onset(index + removed_count))]
                return (TokenEdit(index, removed_count, (article,)),)
            texts = _ALTERNATIVE_MARKS.get(tag.text, (tag.text,))
            return tuple(TokenEdit(index, removed_count, (text,)) for text in texts)
        case Action.DELETE:
            return (TokenEdit(index, 1, ()),)
        case Action.LOWER_CASE:
            return (TokenEdit(index, 1, (word,), is_verbatim=True),)
        case Action.INFLECT if word_id != NO_WORD:
            return (TokenEdit(index, 1, (load_grammar_model().tables.get_word(word_id),)),)
        case Action.CHANGE_SUFFIX if word.endswith(tag.old_suffix):
            return (TokenEdit(index, 1, (word.removesuffix(tag.old_suffix) + tag.text,)),)
        case Action.JOIN:
            compound = word + features.tokens.get_word(index + 1)
            if features.base.dictionary.contains_words([compound]).all():
                return (TokenEdit(index, 2, (compound,)),)
    return ()
