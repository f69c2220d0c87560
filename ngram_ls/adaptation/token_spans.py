"""The source span of each corpus token in 32 bits, so that a search locates its matches without parsing their files."""

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.text.tokens import Tokens

_LENGTH_BITS = 7
"""The other 25 hold any offset below MAX_DOCUMENT_BYTES."""
_MAX_LENGTH = (1 << _LENGTH_BITS) - 1
"""The span of a longer token, which is code or a URL, is clipped."""


def pack_spans(tokens: Tokens) -> Ints:
    lengths = np.minimum(tokens.ends - tokens.starts, _MAX_LENGTH)
    packed_spans: Ints = tokens.starts.astype(np.uint32) << _LENGTH_BITS | lengths.astype(np.uint32)
    return packed_spans


def unpack_spans(packed_spans: Ints) -> tuple[Ints, Ints]:
    """Return the start and end offsets of `packed_spans`."""
    starts = (packed_spans >> _LENGTH_BITS).astype(np.int32)
    return starts, starts + (packed_spans & _MAX_LENGTH).astype(np.int32)
