"""Estimates how much prose a workspace has, so that an oversized one is refused without reading it."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import PurePath

from ngram_ls.text.file_filters import OPTIONAL_EXTENSIONS, get_text_skip_reason
from ngram_ls.text.files import MAX_DOCUMENT_BYTES, is_office_document
from ngram_ls.workspace.discovery import DocumentListing

_SAMPLE_COUNT = 200
"""Estimates the share of prose to within a few percent."""
_SAMPLE_BYTES = 6000


def exceeds_text_size(listing: DocumentListing, max_bytes: int) -> bool:
    """Return whether the documents of `listing` have more than `max_bytes` of text.

    A .txt file may be data, so a sample of those is classified. Archives and notebooks, which contain images, count
    only toward the token limit.
    """
    sizes = {name: signature[0] for name, signature in listing.files.items() if signature[0] <= MAX_DOCUMENT_BYTES}
    if sum(sizes.values()) <= max_bytes:
        return False
    plain_names = sorted(name for name in sizes if name.lower().endswith(".txt"))
    ends = list(accumulate(sizes.pop(name) for name in plain_names))
    total = sum(
        size
        for name, size in sizes.items()
        if not (name.lower().endswith(OPTIONAL_EXTENSIONS) or is_office_document(PurePath(name)))
    )
    if ends and ends[-1]:
        # Systematic sampling, with probability proportional to size.
        offsets = ((2 * index + 1) * ends[-1] // (2 * _SAMPLE_COUNT) for index in range(_SAMPLE_COUNT))
        hit_counts = Counter(plain_names[bisect_right(ends, offset)] for offset in offsets)
        prose_count = sum(count for name, count in hit_counts.items() if _starts_with_prose(listing, name))
        total += ends[-1] * prose_count // _SAMPLE_COUNT
    return total > max_bytes


def _starts_with_prose(listing: DocumentListing, name: str) -> bool:
    try:
        with listing.get_path(name).open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
    except OSError:
        return False
    return b"\0" not in sample and not get_text_skip_reason(name, sample.decode(errors="ignore"))
