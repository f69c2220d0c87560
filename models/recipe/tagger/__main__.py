"""Train the two grammar taggers on the bundled cloze model and the installed encoder, and write their graphs."""

import argparse
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch

from models.recipe.packages import DEFAULT_CACHE
from models.recipe.tagger.alignment import Example
from models.recipe.tagger.dataset import Dataset
from models.recipe.tagger.export import write_tagger_graph
from models.recipe.tagger.network import TaggerNetwork
from models.recipe.tagger.train import Stage, train_network
from models.recipe.tagger.training_data import TrainingData
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.encoder_model import ENCODER_TAGGER_FILE
from ngram_ls.grammar.model import TAGGER_FILE, load_grammar_model
from ngram_ls.neural.encoder import Encoder
from ngram_ls.neural.installation import GRAPH_FILE, TOKENIZER_FILE, get_encoder_directory
from ngram_ls.neural.releases import verify_encoder

_INJECTED_STAGE = Stage(epoch_count=1, learning_rate=4e-3, dropout_rate=0.0)
_MIXED_STAGE = Stage(epoch_count=2, learning_rate=3e-3, dropout_rate=0.0)
_ENCODER_STAGE = Stage(epoch_count=2, learning_rate=1.5e-3, dropout_rate=0.15)
_ENCODER_PROSE_STEP = 12
"""The encoder reads every twelfth paragraph of the prose, since it is twenty times slower than the cloze model."""
_STANDARDIZATION_STEP = 10
"""The means and deviations of the encoder's states come from every tenth token."""


def build_dataset(examples: Iterable[Example]) -> Dataset:
    return Dataset.from_examples(examples, load_grammar_model())


def run_stage(
    network: TaggerNetwork, get_datasets: Callable[[], Sequence[Dataset]], stage: Stage, checkpoint: Path
) -> None:
    """Train `network` and save it to `checkpoint`, or load it from there if an earlier run finished this stage."""
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
        return
    train_network(network, get_datasets(), stage)
    torch.save(network.state_dict(), checkpoint)


def export_network(network: TaggerNetwork, dataset: Dataset, path: Path) -> None:
    parameters = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    write_tagger_graph(parameters, dataset.get_input_sample(), path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.tagger", description=__doc__)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="for clones and checkpoints (%(default)s)")
    parser.add_argument("--output", type=Path, default=get_bundled_path("models") / "grammar", help="(%(default)s)")
    parser.add_argument("--step", type=int, default=1, help="use every STEP-th paragraph, for a trial run")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    verify_encoder()
    checkpoint_directory = options.cache / f"tagger-{options.step}"
    checkpoint_directory.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    data = TrainingData(options.cache, options.step)
    corrected = build_dataset(data.read_corrected_examples())

    def build_injected_dataset(step: int = 1) -> Dataset:
        return build_dataset(data.inject_errors(step))

    network = TaggerNetwork(corrected.cloze_inputs.shape[1])
    run_stage(network, lambda: [build_injected_dataset()], _INJECTED_STAGE, checkpoint_directory / "injected.pt")
    run_stage(network, lambda: [build_injected_dataset(), corrected], _MIXED_STAGE, checkpoint_directory / "mixed.pt")
    export_network(network, corrected, options.output / TAGGER_FILE)

    encoder = Encoder(get_encoder_directory() / GRAPH_FILE, get_encoder_directory() / TOKENIZER_FILE)
    corrected.add_encoder_inputs(encoder)
    network.add_encoder_inputs(torch.from_numpy(corrected.encoder_inputs[::_STANDARDIZATION_STEP]).float())

    def get_encoder_datasets() -> list[Dataset]:
        injected = build_injected_dataset(_ENCODER_PROSE_STEP)
        injected.add_encoder_inputs(encoder)
        return [injected, corrected]

    run_stage(network, get_encoder_datasets, _ENCODER_STAGE, checkpoint_directory / "encoder.pt")
    export_network(network, corrected, options.output / ENCODER_TAGGER_FILE)


if __name__ == "__main__":
    main()
