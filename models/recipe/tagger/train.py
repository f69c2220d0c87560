"""Trains a tagger for a given number of epochs."""

import logging
import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from models.recipe.grammar.train import Muon
from models.recipe.tagger.dataset import Batch, Dataset, list_batches, stack_batch
from models.recipe.tagger.network import TaggerNetwork
from ngram_ls.grammar.tags import GAP_TAGS

_WARMUP_STEPS = 30
_LOSS_TOKENS = 2000
"""The loss is divided by this, not by the batch's size, so that a token of a small batch has no extra weight."""
_LOG_INTERVAL_STEPS = 400


class Stage(NamedTuple):
    epoch_count: int
    learning_rate: float
    dropout_rate: float


def compute_logits(network: TaggerNetwork, batch: Batch, dropout_rate: float = 0.0) -> Tensor:
    names = ["cloze_inputs", "encoder_inputs"] if hasattr(network, "encoder_projection") else ["cloze_inputs"]
    inputs = [torch.from_numpy(stack_batch(batch, name)).float() for name in names]
    return network(*inputs, dropout_rate=dropout_rate)


def compute_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Return the summed cross-entropy of the gap tags and the word tags."""
    tag_ids = torch.from_numpy(stack_batch(batch, "tag_ids")).flatten(0, 1).long()
    heads = logits.flatten(0, 1).tensor_split([len(GAP_TAGS)], dim=1)
    return sum(functional.cross_entropy(head, ids, reduction="sum") for head, ids in zip(heads, tag_ids.T, strict=True))


def train_network(network: TaggerNetwork, datasets: Sequence[Dataset], stage: Stage) -> None:
    """Train `network` on `datasets`, with a learning rate that falls linearly to zero."""
    torch.set_flush_denormal(True)
    rng = random.Random(0)
    batches = [batch for _ in range(stage.epoch_count) for batch in list_batches(datasets, rng)]
    parameters = dict(network.named_parameters())
    matrices = [parameters.pop(name) for name in list(parameters) if "weight" in name and name != "output.weight"]
    optimizers = [Muon(matrices, 0), torch.optim.Adam(parameters.values(), 0, (0.9, 0.99), fused=True)]
    recent_loss = 0.0
    for step, batch in enumerate(batches, 1):
        loss = compute_loss(compute_logits(network, batch, stage.dropout_rate), batch) / _LOSS_TOKENS
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = stage.learning_rate * min(step / _WARMUP_STEPS, 1 - step / len(batches))
            optimizer.step()
            optimizer.zero_grad()
        recent_loss += loss.item()
        if step % _LOG_INTERVAL_STEPS == 0:
            logging.info("step %d of %d, loss %.4f", step, len(batches), recent_loss / _LOG_INTERVAL_STEPS)
            recent_loss = 0.0
