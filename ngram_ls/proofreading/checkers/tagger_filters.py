"""Where a tag does not apply, and where the text or the writer's usage makes it doubtful."""

import numpy as np

from ngram_ls.adaptation.surface_forms import count_surface_forms
from ngram_ls.arrays import Array, Floats
from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.tags import GAP_TAGS, Action, Tag, changes_number
from ngram_ls.languages.english.word_lists import MODAL_VERBS, SERIAL_CONJUNCTIONS
from ngram_ls.proofreading.checkers.grammar_features import mark_after_collective_nouns, mark_editable_words
from ngram_ls.proofreading.token_features import TokenFeatures, mark_neighbors
from ngram_ls.text.chunks import CLOSE_QUOTE, OPEN_QUOTE
from ngram_ls.text.symbol_table import TokenType

_MAX_LIST_ITEM_TOKENS = 8
"""A comma this near before "and" probably makes a list, whose last comma is a choice of style."""
_MIN_HABITUAL_COUNT = 3
"""Of a capitalized form in the workspace, for it to be a defined term."""
_TRIGRAM_ORDER = 3
_USAGE_PENALTY = 1.0
"""In nats, for each trigram around a tag that the writer's other passages have too."""
_FRAGMENT_PENALTY = 2.0
"""In nats. Headings, labels and list items omit articles and commas on purpose."""
_PLACEHOLDER_PENALTY = 1.5
"""In nats. The tagger cannot see whether code, a formula or a citation reads as a noun."""


class TagContext:
    def __init__(self, features: TokenFeatures) -> None:
        self._features = features
        self._is_editable = mark_editable_words(features)
        self._is_after_collective_noun = mark_after_collective_nouns(features)
        self._is_comma = features.match_word(",")

    def is_applicable(self, tag: Tag, index: int) -> bool:
        """Return whether `tag` may change the token at `index`, or the gap before it."""
        features = self._features
        tokens = features.tokens
        word = tokens.get_word(index)
        if tag.action == Action.INSERT:
            return self._is_insertion_applicable(tag.text, index)
        if not features.is_word[index]:
            return self._is_mark_edit_applicable(tag, index)
        if tag.action == Action.CAPITALIZE:
            return False  # Right about half of the time. The capitalization checker knows the names.
        if tag.action == Action.LOWER_CASE:
            return self._is_capital_removable(index)
        # Removing a modal verb changes the tense or the meaning, and takes a second edit of the verb after it.
        follows_modal_verb = tokens.get_word(index - 1) in MODAL_VERBS
        if word in MODAL_VERBS or (follows_modal_verb and tag.edit_type != EditType.VERB_FORM):
            return False
        if tag.action == Action.CHANGE_SUFFIX:
            # The cloze model's classifier tells an apostrophe in a plural from "is" and from a possessive better.
            is_possessive = tag.text != "s" and tokens.get_word(index + 1) != CLOSE_QUOTE
            return (
                is_possessive and bool(features.is_in_dictionary[index]) and not features.is_probable_proper_noun[index]
            )
        if tag.action == Action.REPLACE and (not tag.text.isalpha() or tag.text == word):
            return False
        if self._is_after_collective_noun[index] and changes_number(tag, word):
            return False
        if tag.action == Action.JOIN and not self._is_editable[index + 1]:
            return False
        return bool(self._is_editable[index] and not features.is_in_compound[index])

    def _is_capital_removable(self, index: int) -> bool:
        """Return whether the token at `index` is a common word whose capital is not a habit of the writer's."""
        features = self._features
        form = features.tokens.get_form(index)
        is_common_word = features.is_in_dictionary[index] and form.istitle() and form.isalpha() and len(form) > 1
        if not (is_common_word and features.is_probable_proper_noun[index] and features.is_word[index - 1]):
            return False
        model = features.model
        word = features.tokens.get_word(index)
        counts = count_surface_forms(model, model.vocabulary.get_ids([word]).item(), word, model.corpus.form_counts)
        return counts.get(form, 0) < _MIN_HABITUAL_COUNT

    def _is_insertion_applicable(self, text: str, index: int) -> bool:
        features = self._features
        previous_word = features.tokens.get_word(index - 1)
        if features.is_boundary[index - 1] or previous_word in (OPEN_QUOTE, "-", "/"):
            return False
        if text.isalpha():
            return bool(features.is_word[index] or features.is_word[index - 1])
        if text == "-":
            return bool(features.is_word[index - 1] and features.is_word[index])
        is_after_mark = features.is_punctuation[index - 1] and previous_word not in ")”%"
        if is_after_mark or (features.is_punctuation[index] and features.tokens.get_word(index) != OPEN_QUOTE):
            return False
        return not self._is_last_list_item(index)

    def _is_mark_edit_applicable(self, tag: Tag, index: int) -> bool:
        tokens = self._features.tokens
        word = tokens.get_word(index)
        if word == ".":
            return tag.action == Action.REPLACE and tag.text == "?" and bool(self._features.is_boundary[index + 1])
        if word not in (",", ";", ":") or not tokens.forms[index + 1]:
            return False
        if tag.action == Action.DELETE:
            return tokens.get_word(index + 1) not in (*SERIAL_CONJUNCTIONS, CLOSE_QUOTE)
        return tag.action == Action.REPLACE and not tag.text.isalpha() and tag.text != word

    def _is_last_list_item(self, index: int) -> bool:
        if self._features.tokens.get_word(index) not in SERIAL_CONJUNCTIONS:
            return False
        return bool(self._is_comma[max(index - _MAX_LIST_ITEM_TOKENS, 0) : index].any())

    def compute_penalties(self, rows: Array) -> Floats:
        """Return what to subtract from the log-odds of each of `rows`, an array of TAG_DTYPE."""
        features = self._features
        indices = rows["token_index"]
        is_gap = rows["tag_id"] < len(GAP_TAGS)
        # Element i is for the trigram that ends at token i.
        is_used = np.concatenate(([False], features.scores.workspace.matched_order >= _TRIGRAM_ORDER, [False]))
        usage_counts = 1 * is_used[indices] + is_used[indices + 1] + (is_used[indices + 2] & ~is_gap)
        is_placeholder = features.tokens.types == TokenType.CODE.value
        is_near_placeholder = (is_placeholder | mark_neighbors(is_placeholder))[indices]
        penalties: Floats = (
            _USAGE_PENALTY * usage_counts
            + _FRAGMENT_PENALTY * (features.is_in_fragment | features.is_in_title_case)[indices]
            + _PLACEHOLDER_PENALTY * is_near_placeholder
        )
        return penalties
