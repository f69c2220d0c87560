"""Train the cloze model, and write its network and tables. docs/development/grammar.md has the later steps."""

import argparse
import logging
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download

from models.recipe.corpus import Corpus
from models.recipe.grammar.export import export_network
from models.recipe.grammar.reference import write_reference
from models.recipe.grammar.tables import build_tables, read_paradigms
from models.recipe.grammar.train import create_network, train_network
from models.recipe.packages import DEFAULT_CACHE, PackageCache, load_packages
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.grammar.encoding import BOUNDARY_ID, encode_words, normalize_cases
from ngram_ls.neural.releases import LANGUAGE_MODEL_RELEASE
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.tokens import tokenize_to_form_ids

_PROSE_DIRECTORY = Path(__file__).with_name("prose")
_PROSE_REPEAT_COUNT = 4


def prepare_text(cache: PackageCache) -> tuple[dict[str, np.ndarray], torch.Tensor, torch.Tensor]:
    """Return the model's tables, and the word ids and letter cases of the base model's sources and of prose/."""
    corpus = Corpus.from_cache(cache)
    table = corpus.table
    form_ids = np.concatenate([[BOUNDARY_ID], *(text[1:] for text in corpus.texts.values())])
    word_counts = np.bincount(table.word_of_form.values[form_ids], minlength=len(table.words))
    counts = dict(zip(table.words, word_counts.tolist(), strict=True))
    tables = build_tables(
        load_default_model(), counts, read_paradigms(*cache.find_files("lemminflect", "*/infl_lu.csv.gz"))
    )
    prose = BREAK.join(PLAIN.mask_source(path.read_text("utf-8")) for path in sorted(_PROSE_DIRECTORY.glob("*.txt")))
    form_ids = np.append(form_ids, np.tile(tokenize_to_form_ids(prose, table)[1:], _PROSE_REPEAT_COUNT))
    table_ids = table.word_of_form.values[form_ids]
    word_ids = {word: index for index, word in enumerate(tables["words"])}
    ids = encode_words(table.words, (word_ids.get(word, -1) for word in table.words))[table_ids]
    return tables, torch.tensor(ids).long(), torch.tensor(normalize_cases(ids, table.case_of_form.values[form_ids]))


def main() -> None:
    recipe_directory = Path(__file__).parent
    parser = argparse.ArgumentParser(prog="python -m models.recipe.grammar", description=__doc__)
    parser.add_argument("--minutes", type=float, default=90, help="the training time (%(default)s)")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="for downloads and checkpoints (%(default)s)")
    parser.add_argument("--output", type=Path, default=recipe_directory.parents[1] / "grammar", help="(%(default)s)")
    parser.add_argument("--reference", type=Path, default=recipe_directory / "reference.jsonl", help="(%(default)s)")
    parser.add_argument("--resume", type=Path, help="a checkpoint to continue from")
    parser.add_argument("--rate-scale", type=float, default=1.0, help="a factor of the learning rates (%(default)s)")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    torch.manual_seed(options.resume.stat().st_mtime_ns if options.resume else 0)  # A resumed run needs new batches.
    tables, ids, cases = prepare_text(PackageCache(options.cache, load_packages()))
    files = ["model.safetensors", "tokenizer.json"]
    release = LANGUAGE_MODEL_RELEASE
    pretrained = snapshot_download(release.repository, revision=release.revision, allow_patterns=files)
    network = create_network(tables, ids, Path(pretrained))
    if options.resume:
        network.load_state_dict(torch.load(options.resume))
    train_network(network, tables, (ids, cases), 60 * options.minutes, options.cache / "grammar.pt", options.rate_scale)
    export_network(network, tables, options.output)
    write_reference(network, tables, options.reference)


if __name__ == "__main__":
    main()
