"""Fuzzes the ARPA reader and the reader of model files, guided by coverage. It needs atheris.

    python scripts/fuzz_models.py -max_total_time=300

Arguments go to libFuzzer. A file must be refused with an NgramError, or else load as a model that works.
"""

import gzip
import struct
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import atheris
import numpy as np

with atheris.instrument_imports(include=["ngram_ls"]):
    from ngram_ls.errors import NgramError
    from ngram_ls.lm.arrayfile import MAGIC
    from ngram_ls.toolkit.model import LanguageModel
    from ngram_ls.toolkit.text import Text

TEXT = "I am Sam\nSam I am\nsam likes é\n"
ARPA, GZIPPED, MODEL, MODEL_WITH_CHECKSUM = range(4)
_CHECKSUM_END = len(MAGIC) + 4


def build_file(data):
    """Return the file for the fuzzer's `data`, whose first byte selects the format."""
    kind = data[0] % 4
    payload = data[1:]
    if kind == MODEL_WITH_CHECKSUM:
        return MAGIC + struct.pack("<I", crc32(payload)) + payload
    return {ARPA: b"", GZIPPED: b"\x1f", MODEL: MAGIC}[kind] + payload


def iterate_seeds(directory):
    for order, pretokenized in (1, True), (2, False), (3, True):
        model = LanguageModel.train(Text.of(TEXT, pretokenized), order)
        model.save(directory / "seed.arpa")
        model.save(directory / "seed.model")
        arpa = (directory / "seed.arpa").read_bytes()
        stored = (directory / "seed.model").read_bytes()
        yield bytes([ARPA]) + arpa
        yield bytes([GZIPPED]) + gzip.compress(arpa)[1:]
        yield bytes([MODEL]) + stored[len(MAGIC) :]
        yield bytes([MODEL_WITH_CHECKSUM]) + stored[_CHECKSUM_END:]


def exercise_model(path, pretokenized):
    try:
        model = LanguageModel.load(path, pretokenized)
    except NgramError:
        return
    with suppress(NgramError):
        model.generate(seed=0)
        assert not np.isnan(model.score(TEXT + "unseen\n").log_probabilities).any()
        model.save(path.with_suffix(".arpa"))
    assert model.probability("am", "<s> I") >= 0


def main():
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        (corpus := directory / "corpus").mkdir()
        for index, seed in enumerate(iterate_seeds(directory)):
            (corpus / str(index)).write_bytes(seed)

        def run_input(data):
            if data:
                (path := directory / "input").unlink(missing_ok=True)
                path.write_bytes(build_file(data))
                exercise_model(path, pretokenized=data[0] > 127)

        atheris.Setup([*sys.argv, str(corpus)], run_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
