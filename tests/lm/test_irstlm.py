import pytest

from ngram_ls.errors import NgramError
from ngram_ls.lm.arpa_reader import read_arpa


@pytest.mark.parametrize("header", ["iARPA", "qARPA 1 256"])
def test_irstlm_formats_are_refused(tmp_path, header):
    path = tmp_path / "model.lm"
    path.write_text(f"{header}\n\n\\data\\\nngram 1=2\n\n\\1-grams:\n-0.3 a\n-0.3 </s>\n\\end\\\n")
    with pytest.raises(NgramError, match=f"model.lm:1: this is IRSTLM's {header[:5]} format"):
        read_arpa(path)
