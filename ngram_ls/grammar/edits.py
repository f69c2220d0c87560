"""The edits that the model scores."""

from enum import IntEnum

import numpy as np


class EditType(IntEnum):
    """The values are stored in the model file."""

    CONFUSION = 0
    TYPO = 1
    AGREEMENT = 2
    NUMBER = 3
    NUMBER_OR_AGREEMENT = 4
    """Between the forms of a word that is both a noun and a verb: result, results."""
    VERB_FORM = 5
    POSSESSIVE = 6
    WORD_FORM = 7
    PREPOSITION = 8
    EXTRA_WORD = 9
    SWAP = 10
    JOIN = 11
    SPLIT = 12
    MISSING_WORD = 13


NUMBER_TYPES = (EditType.AGREEMENT, EditType.NUMBER, EditType.NUMBER_OR_AGREEMENT)
UNTAGGED_TYPES = (EditType.SWAP, EditType.SPLIT, EditType.JOIN)
"""The taggers have no tag for the first two, and see few of the compounds in training."""
NO_WORD = -1
_TOKEN_SCORES = ("pmi", "log_probability", "gap_odds", "error_odds", "is_unknown")
_REGIONS = ("before", "previous", "span", "next", "after")
"""A sentence's tokens, split at the token before an edit, the edited ones, and the token after them."""
LIKELIHOOD_FEATURE_NAMES = (
    *(f"{region}_{score}" for region in (*_REGIONS[1:4], "near", "sentence") for score in _TOKEN_SCORES),
    *(f"{region}_{score}_change" for region in _REGIONS for score in _TOKEN_SCORES[:3]),
    *("start_distance", "end_distance", "log_sentence_length", "is_rescored"),
)
EDIT_DTYPE = np.dtype(
    [
        # The edit replaces `removed_count` tokens, from `token_index` on, by the model's words `word_ids`.
        ("token_index", np.int32),
        ("removed_count", np.int8),
        ("word_ids", np.int32, 2),
        ("edit_type", np.int8),
        # Of the edit against the text as written, at the channel's error rates.
        ("log_odds", np.float32),
        # The same out of context, for a replacement of one word; otherwise 0.
        ("log_prior_odds", np.float16),
        ("likelihood_features", np.float16, len(LIKELIHOOD_FEATURE_NAMES)),
    ]
)
"""One scored edit. Unused `word_ids` are NO_WORD."""
