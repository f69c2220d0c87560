"""The taggers' output classes. Each token gets one tag for the gap before it, and one for itself.

The trained weights depend on the order of GAP_TAGS and WORD_TAGS.
"""

from enum import Enum, auto
from typing import NamedTuple

from ngram_ls.grammar.edits import NUMBER_TYPES, EditType


class Action(Enum):
    KEEP = auto()
    OTHER = auto()
    """An error whose correction no tag expresses."""
    INSERT = auto()
    DELETE = auto()
    REPLACE = auto()
    INFLECT = auto()
    """Replaces the word by one of its candidates in the cloze model's tables."""
    CHANGE_SUFFIX = auto()
    CAPITALIZE = auto()
    LOWER_CASE = auto()
    JOIN = auto()
    """Removes the space after the word."""


class Tag(NamedTuple):
    action: Action
    text: str = ""
    """The token to write; for CHANGE_SUFFIX and INFLECT, the suffix of the new word."""
    old_suffix: str = ""
    edit_type: EditType | None = None
    """For INFLECT, the type of the candidate."""


INDEFINITE_ARTICLE = "a"
"""In a tag it stands for "an" too."""
SENTENCE_END = "."
"""Writing it splits the sentence, and so capitalizes the next word."""
_INSERTED_TOKENS = """
    , . ; : - the a to of in for with on at by from about as is are be been was were have has had do will would can
    it you we i they there that who and my your their
"""
_REPLACEMENTS = """
    , . ; : ? the a to of in for with on at by from about as into than is are be was were have has had does will would
    can could it its they them their that this these which who what and many much few fewer another other
"""
_POSSESSIVE_SUFFIXES = (("s", "'s"), ("s", "s'"), ("ies", "y's"), ("'s", "s"), ("'s", "s'"), ("", "'s"))
_INFLECTED_TYPES = (
    EditType.CONFUSION,
    EditType.TYPO,
    EditType.AGREEMENT,
    EditType.NUMBER,
    EditType.NUMBER_OR_AGREEMENT,
    EditType.VERB_FORM,
    EditType.WORD_FORM,
)
_OPPOSITE_NUMBERS = ({"is", "are"}, {"was", "were"}, {"has", "have"}, {"does", "do"})
KEEP = Tag(Action.KEEP)
OTHER = Tag(Action.OTHER)
_PRESENT_PARTICIPLE = Tag(Action.INFLECT, "ing", edit_type=EditType.VERB_FORM)

GAP_TAGS = (KEEP, OTHER, *(Tag(Action.INSERT, token) for token in _INSERTED_TOKENS.split()))
WORD_TAGS = (
    KEEP,
    OTHER,
    *map(Tag, (Action.DELETE, Action.CAPITALIZE, Action.LOWER_CASE, Action.JOIN)),
    *(Tag(Action.CHANGE_SUFFIX, new_suffix, old_suffix) for old_suffix, new_suffix in _POSSESSIVE_SUFFIXES),
    *(Tag(Action.INFLECT, edit_type=edit_type) for edit_type in _INFLECTED_TYPES),
    _PRESENT_PARTICIPLE,
    *(Tag(Action.REPLACE, token) for token in _REPLACEMENTS.split()),
)
TAGS = GAP_TAGS + WORD_TAGS
"""By column of a tagger's output."""


def get_inflection_tag(edit_type: EditType, new_word: str) -> Tag:
    """Return the INFLECT tag of the candidate `new_word`, which has `edit_type`."""
    if edit_type == EditType.VERB_FORM and new_word.endswith(_PRESENT_PARTICIPLE.text):
        return _PRESENT_PARTICIPLE
    return Tag(Action.INFLECT, edit_type=edit_type)


def changes_number(tag: Tag, word: str) -> bool:
    """Return whether `tag` turns `word` from singular to plural, or the reverse."""
    return tag.edit_type in NUMBER_TYPES or (tag.action == Action.REPLACE and {word, tag.text} in _OPPOSITE_NUMBERS)
