"""Train the two grammar taggers on the bundled cloze model and the installed encoder, and write their graphs."""

import argparse
import logging
import random
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import torch

from models.recipe.packages import DEFAULT_CACHE
from models.recipe.tagger.alignment import Aligner
from models.recipe.tagger.dataset import Dataset
from models.recipe.tagger.export import write_tagger_graph
from models.recipe.tagger.injection import ErrorChannel
from models.recipe.tagger.network import TaggerNetwork
from models.recipe.tagger.repositories import load_repositories
from models.recipe.tagger.texts import (
    Text,
    TextPair,
    read_marked_pairs,
    read_model_written_lines,
    select_mined_pairs,
    tokenize_prose,
    tokenize_text,
)
from models.recipe.tagger.train import Stage, train_network
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.encoder_model import ENCODER_TAGGER_FILE
from ngram_ls.grammar.model import TAGGER_FILE, load_grammar_model
from ngram_ls.neural.encoder import Encoder
from ngram_ls.neural.installation import GRAPH_FILE, TOKENIZER_FILE, get_encoder_directory, verify_installation
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.symbol_table import SymbolTable

_RATE_SCALES = (0.4, 0.8, 1.2, 1.8)
"""Each paragraph gets errors at one of these multiples of the essays' rates."""
_MINED_CHANNEL_STEP = 3
"""The channel counts every third mined sentence. All of them have an error, and would otherwise dominate it."""
_INJECTED_STAGE = Stage(epoch_count=1, learning_rate=4e-3, dropout_rate=0.0)
_MIXED_STAGE = Stage(epoch_count=2, learning_rate=3e-3, dropout_rate=0.0)
_ENCODER_STAGE = Stage(epoch_count=2, learning_rate=1.5e-3, dropout_rate=0.15)
_ENCODER_PROSE_STEP = 12
"""The encoder reads every twelfth paragraph of the prose, since it is ten times slower than the cloze model."""


class TrainingData:
    def __init__(self, cache_directory: Path, paragraph_step: int) -> None:
        """Only every `paragraph_step`-th paragraph is used."""
        self._repositories = load_repositories(cache_directory)
        self._paragraph_step = paragraph_step
        self._model = load_grammar_model()
        self._aligner = Aligner(self._model.tables)
        self._table = SymbolTable()
        self._rng = random.Random(0)

    @cached_property
    def _essays(self) -> list[TextPair]:
        return list(read_marked_pairs("essays/*.txt", self._table))

    @cached_property
    def _mined_pairs(self) -> list[TextPair]:
        hunks = (hunk for repository in self._repositories for hunk in repository.mine_corrections())
        return list(select_mined_pairs(hunks, self._table, self._aligner))

    @cached_property
    def _prose(self) -> list[Text]:
        masks = [mask for repository in self._repositories for mask in repository.read_prose()]
        masks += map(PLAIN.mask_source, read_model_written_lines("prose/*.txt"))
        return [*tokenize_prose(masks, self._table), *(pair.corrected for pair in self._essays)]

    @cached_property
    def _channel(self) -> ErrorChannel:
        pairs = self._essays + self._mined_pairs[::_MINED_CHANNEL_STEP]
        return ErrorChannel(pairs, self._model.tables, self._aligner)

    @cached_property
    def corrected_dataset(self) -> Dataset:
        """The text whose errors were not injected."""
        lines = (masks for repository in self._repositories for masks in repository.read_parallel_lines())
        parallel = [TextPair(*(tokenize_text(mask, self._table) for mask in masks)) for masks in lines]
        return self._build_dataset((self._essays + self._mined_pairs + parallel)[:: self._paragraph_step])

    def inject_errors(self, step: int = 1) -> Dataset:
        """Return every `step`-th paragraph of the prose, with new random errors."""
        return self._build_dataset(
            TextPair(self._channel.inject_errors(text, self._rng.choice(_RATE_SCALES), self._rng), text)
            for text in self._prose[:: step * self._paragraph_step]
        )

    def _build_dataset(self, pairs: Iterable[TextPair]) -> Dataset:
        examples = (example for pair in pairs for example in self._aligner.build_examples(*pair))
        return Dataset.from_examples(examples, self._model)


def run_stage(
    network: TaggerNetwork, get_datasets: Callable[[], Sequence[Dataset]], stage: Stage, checkpoint: Path
) -> None:
    """Train `network` and save it to `checkpoint`, or load it from there if an earlier run finished this stage."""
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
        return
    train_network(network, get_datasets(), stage)
    torch.save(network.state_dict(), checkpoint)


def export_network(network: TaggerNetwork, path: Path) -> None:
    write_tagger_graph({name: tensor.numpy() for name, tensor in network.state_dict().items()}, path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.tagger", description=__doc__)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="for clones and checkpoints (%(default)s)")
    parser.add_argument("--output", type=Path, default=get_bundled_path("models") / "grammar", help="(%(default)s)")
    parser.add_argument("--step", type=int, default=1, help="use every STEP-th paragraph, for a trial run")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    encoder_directory = get_encoder_directory()
    verify_installation(encoder_directory)
    checkpoint_directory = options.cache / f"tagger-{options.step}"
    checkpoint_directory.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    data = TrainingData(options.cache, options.step)
    corrected = data.corrected_dataset

    network = TaggerNetwork(corrected.cloze_inputs.shape[1])
    run_stage(network, lambda: [data.inject_errors()], _INJECTED_STAGE, checkpoint_directory / "injected.pt")
    run_stage(network, lambda: [data.inject_errors(), corrected], _MIXED_STAGE, checkpoint_directory / "mixed.pt")
    export_network(network, options.output / TAGGER_FILE)

    encoder = Encoder(encoder_directory / GRAPH_FILE, encoder_directory / TOKENIZER_FILE)
    corrected.add_encoder_inputs(encoder)
    network.add_encoder_inputs(torch.from_numpy(corrected.encoder_inputs).float())

    def get_encoder_datasets() -> list[Dataset]:
        injected = data.inject_errors(_ENCODER_PROSE_STEP)
        injected.add_encoder_inputs(encoder)
        return [injected, corrected]

    run_stage(network, get_encoder_datasets, _ENCODER_STAGE, checkpoint_directory / "encoder.pt")
    export_network(network, options.output / ENCODER_TAGGER_FILE)


if __name__ == "__main__":
    main()
