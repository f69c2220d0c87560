import re

import pytest

from ngram_ls.text.formats import FORMATS
from ngram_ls.text.mask_codes import BREAK, CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER


@pytest.fixture
def extract_prose():
    """Return a function that gives the prose of a source, with "¶" for a break and "□" for a placeholder."""

    def extract_from_source(name, source):
        mask = FORMATS[name].mask_source(source)
        assert len(mask) == len(source)
        visible = re.sub(f"{PLACEHOLDER}+", "□", mask.replace(HIDDEN_MARKUP, "").replace(CONTINUATION, ""))
        return " ¶ ".join(" ".join(block.split()) for block in visible.split(BREAK) if block.strip())

    return extract_from_source
