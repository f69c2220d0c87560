"""Moved to text/."""

from ngram_ls.text.file_filters import get_text_skip_reason

__all__ = ["get_text_skip_reason"]
