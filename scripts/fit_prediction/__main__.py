"""Fit the weights in models/mixture.json and models/prediction.json to some writers' documents.

Each directory holds one writer's documents under corpus/. The weights are unlexicalized: they contain no words.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ngram_ls.adaptation.weights import load_weights
from ngram_ls.bundled import get_bundled_path
from ngram_ls.prediction.weights import load_weight_array
from scripts.fit_prediction.interpolation import fit_gating, fit_mixture, fit_phrases
from scripts.fit_prediction.mlp import collect_examples, fit_mlp
from scripts.fit_prediction.sampling import WordSample, read_documents, sample_words, sample_workspaces


def format_weights(sections: Mapping[str, Any]) -> str:
    """Return `sections` as a JSON object with one line for each."""
    lines = (f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in sections.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def save_weights(directory: Path, name: str, sections: Mapping[str, Any]) -> None:
    """Replace `sections` of the loaded weights `name`, for the later fits, and write them all to `directory`."""
    weights = load_weights(name)
    text = json.dumps(sections, default=lambda array: array.tolist())
    weights.update(json.loads(text, parse_float=lambda number: round(float(number), 4)))
    load_weight_array.cache_clear()
    (directory / f"{name}.json").write_text(format_weights(weights), encoding="utf-8")
    print(f"{name}.json: {', '.join(sections)}", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.fit_prediction", description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=12_000, help="the number of words to sample from each writer")
    parser.add_argument("--output", type=Path, default=get_bundled_path("models"), help="the output directory")
    args = parser.parse_args(arguments)
    writers = [read_documents(directory / "corpus") for directory in args.writers]
    rng = np.random.default_rng(0)

    def sample_all_writers(count: int) -> Iterator[WordSample]:
        return (sample for documents in writers for sample in sample_words(documents, count, rng))

    workspaces = (workspace for documents in writers for workspace in sample_workspaces(documents, rng))
    save_weights(args.output, "mixture", fit_mixture(workspaces))
    save_weights(args.output, "prediction", {"gating": fit_gating(sample_all_writers(args.words // 6))})
    save_weights(args.output, "prediction", {"phrase": fit_phrases(sample_all_writers(args.words // 6))})
    save_weights(args.output, "prediction", fit_mlp(collect_examples(sample_all_writers(args.words), rng)))


if __name__ == "__main__":
    main()
