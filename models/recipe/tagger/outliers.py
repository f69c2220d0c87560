"""Find the input columns of the encoder's linear layers that must not be quantized, and write their indices."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from models.recipe.tagger.texts import read_marked_pairs, split_sentences
from ngram_ls.bundled import get_bundled_path
from ngram_ls.neural.encoder import PieceSplitter
from ngram_ls.neural.encoder_graph import OUTLIERS_FILE, EncoderBuilder
from ngram_ls.neural.installation import CONFIG_FILE, TOKENIZER_FILE
from ngram_ls.neural.releases import WEIGHTS_FILE
from ngram_ls.neural.runtime import create_session
from ngram_ls.text.symbol_table import SymbolTable

OUTLIER_COUNT = 12
_CALIBRATION_FILES = "essays/*_01.txt"
_CALIBRATION_STEP = 4
"""The first sentence of every fourth paragraph is read."""


class CalibrationBuilder(EncoderBuilder):
    """Builds the encoder in 32 bits, and measures the inputs of its linear layers."""

    def __init__(self, source_directory: Path) -> None:
        super().__init__(source_directory / CONFIG_FILE, source_directory / WEIGHTS_FILE, {})
        self.maximum_by_layer: dict[str, str] = {}
        """The name of the tensor with each input column's largest absolute value."""

    def add_mixed_linear(self, rows: str, *names: str) -> str:
        self.maximum_by_layer[names[0]] = self.add_node(
            "ReduceMax", self.add_node("Abs", rows), axes=[0, 1], keepdims=0
        )
        weights, bias = self.join_linear_layers(names)
        return self.add_node("Add", self.add_node("MatMul", rows, weights), bias)


def find_outlier_columns(source_directory: Path, sentences: Iterable[list[str]]) -> dict[str, list[int]]:
    """Return, by linear layer, the input columns that reach the largest absolute values on `sentences`."""
    builder = CalibrationBuilder(source_directory)
    builder.add_encoder("piece_ids")
    model = builder.finish_model(*builder.maximum_by_layer.values())
    splitter = PieceSplitter(source_directory / TOKENIZER_FILE)
    session = create_session(model.SerializeToString())
    runs = [session.run(None, {"piece_ids": splitter.split_sentence(forms)[0]}) for forms in sentences]
    return {
        name: sorted(np.max(maxima, axis=0).argsort()[-OUTLIER_COUNT:].tolist())
        for name, *maxima in zip(builder.maximum_by_layer, *runs, strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.tagger.outliers", description=__doc__)
    parser.add_argument("source_directory", type=Path, help="the encoder's files, as on the Hugging Face hub")
    options = parser.parse_args()
    pairs = list(read_marked_pairs(_CALIBRATION_FILES, SymbolTable()))[::_CALIBRATION_STEP]
    sentences = [next(split_sentences(pair.written))[:-1] for pair in pairs]
    columns = find_outlier_columns(options.source_directory, sentences)
    lines = ",\n".join(f'  "{name}": {json.dumps(indices)}' for name, indices in columns.items())
    (get_bundled_path("models") / "grammar" / OUTLIERS_FILE).write_text(f"{{\n{lines}\n}}\n", "utf-8")


if __name__ == "__main__":
    main()
