"""Trains the network on the CPU for a given time."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from models.recipe.grammar.losses import Objective
from models.recipe.grammar.network import EMBEDDING_COUNT, EMBEDDING_SIZE, ClozeNetwork
from ngram_ls.grammar.encoding import BOUNDARY_ID, RESERVED_WORDS
from ngram_ls.neural.tokenizer import Tokenizer
from ngram_ls.text.symbol_table import LetterCase

_BATCH_TOKENS = 3000
_MIN_BATCH_TOKENS = 900
_SENTENCES_PER_SORT = 90_000
_EPOCH_FRACTION = 0.6
_MIN_SENTENCE_TOKENS = 5
_MAX_SENTENCE_TOKENS = 48
_PERSONAL_WORDS = "i you we my your me our i'm it's don't i've you're she he i'll can't didn't"
_WARMUP_STEPS = 50
_CHECKPOINT_SECONDS = 120


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalized updates (Jordan et al., 2024). Matrices of one shape are updated as a batch."""

    def __init__(self, matrices: list[Tensor], learning_rate: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": group, "momentum": torch.zeros_like(torch.stack(group))} for group in by_shape.values()]
        super().__init__(groups, {"lr": learning_rate})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            gradients = torch.stack([matrix.grad for matrix in group["params"]])
            updates = gradients.lerp(group["momentum"].lerp_(gradients, 0.05), 0.95)
            is_tall = updates.shape[1] > updates.shape[2]
            updates = updates.mT if is_tall else updates
            updates = updates / (updates.norm(dim=(1, 2), keepdim=True) + 1e-12)
            for _ in range(5):
                gram = updates @ updates.mT
                polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                updates = torch.baddbmm(updates, polynomial, updates, beta=3.4445)
            scale = 0.2 * updates.shape[2] ** 0.5
            updates = (updates.mT if is_tall else updates).contiguous()
            torch._foreach_mul_(group["params"], 1 - 0.1 * group["lr"])
            torch._foreach_add_(group["params"], updates.unbind(), alpha=-scale * group["lr"])


def create_network(tables: dict[str, np.ndarray], ids: Tensor, pretrained_directory: Path) -> ClozeNetwork:
    """Return a new network whose word embeddings are a PCA of those of the model in `pretrained_directory`.

    The words that are most frequent in `ids` get an embedding, which a British spelling shares with the US one.
    """
    canonical_ids = torch.tensor(tables["canonical_ids"]).long()
    counts = torch.bincount(canonical_ids[ids], minlength=len(canonical_ids))
    counts[: len(RESERVED_WORDS)] = len(ids)
    word_ids = counts.topk(EMBEDDING_COUNT - 1).indices
    rows = torch.zeros_like(counts)
    rows[word_ids] = torch.arange(1, EMBEDDING_COUNT)
    network = ClozeNetwork(tables, rows[canonical_ids])
    words = tables["words"].tolist()

    pretrained = safe_open(pretrained_directory / "model.safetensors", "pt").get_tensor("model.embed_tokens.weight")
    texts = [f" {words[word_id]}" if words[word_id][0].isalpha() else words[word_id] for word_id in word_ids.tolist()]
    tokenizer = Tokenizer(pretrained_directory / "tokenizer.json")
    vectors = torch.stack([pretrained[tokenizer.encode_text(text)].float().mean(0) for text in texts])
    weights = (0.35 * torch.tensor(tables["log_frequencies"])[word_ids]).softmax(0)[:, None]
    vectors -= (vectors * weights).sum(0)
    vectors = vectors @ torch.linalg.eigh((vectors * weights).T @ (vectors * weights))[1][:, -EMBEDDING_SIZE:]
    vectors /= vectors.std(0) ** 0.5
    network.word_embeddings.data[1:] = 0.25 * vectors / vectors.std()
    return network


def generate_batches(tables: dict[str, np.ndarray], ids: Tensor, cases: Tensor) -> Iterator[Tensor]:
    """Yield without end the token indices of sentences of equal length, in the shape (position, sentence).

    Each epoch is a weighted sample of the sentences. It favors those with a personal pronoun and avoids those that
    start in lower case, so that it has more everyday prose and fewer dictionary glosses.
    """
    boundaries = (ids == BOUNDARY_ID).nonzero()[:, 0]
    starts = boundaries[:-1]
    lengths = boundaries.diff()
    personal_counts = torch.tensor(np.isin(tables["words"], _PERSONAL_WORDS.split()))[ids].cumsum(0)[boundaries].diff()
    weights = (1.0 + (personal_counts > 0)) * torch.where(cases[starts + 1] == LetterCase.LOWER, 0.35, 1.0)
    weights *= (lengths >= _MIN_SENTENCE_TOKENS) & (lengths <= _MAX_SENTENCE_TOKENS)
    while True:
        sample = torch.multinomial(weights, round(_EPOCH_FRACTION * int(weights.count_nonzero())))
        for sentences in sample[torch.randperm(len(sample))].split(_SENTENCES_PER_SORT):
            batches = [
                starts[batch] + torch.arange(length + 1)[:, None]
                for length in lengths[sentences].unique().tolist()
                for batch in sentences[lengths[sentences] == length].split(_BATCH_TOKENS // length)
                if len(batch) * length > _MIN_BATCH_TOKENS
            ]
            yield from (batches[index] for index in torch.randperm(len(batches)).tolist())


def train_network(
    network: ClozeNetwork,
    tables: dict[str, np.ndarray],
    text: tuple[Tensor, Tensor],
    seconds: float,
    checkpoint: Path,
    learning_rate_scale: float = 1.0,
) -> None:
    """Train `network` on the ids and cases in `text`, with learning rates that fall to zero after `seconds`."""
    torch.set_flush_denormal(True)
    (ids, cases) = text
    objective = Objective(network, tables)
    parameters = dict(network.named_parameters())
    sparse = [parameters.pop("word_embeddings"), parameters.pop("compound_biases")]
    dense = list(parameters.values())
    hidden_names = (
        "lstm.weight",
        "slot_hidden.weight",
        "swap_context.weight",
        "swap_first.weight",
        "swap_second.weight",
    )
    matrices = [parameters.pop(name) for name in list(parameters) if name.startswith(hidden_names)]
    groups = [{"params": sparse, "lr": 8e-3}, {"params": list(parameters.values())}]
    optimizers = Muon(matrices, 4e-3), torch.optim.Adam(groups, 3e-3, (0.9, 0.995), 1e-10, fused=True)
    peak_rates = [
        (group, group["lr"] * learning_rate_scale)
        for member_optimizer in optimizers
        for group in member_optimizer.param_groups
    ]
    start_time = checkpoint_time = time.monotonic()
    token_count = 0
    recent_losses = []
    for step, indices in enumerate(generate_batches(tables, ids, cases), 1):
        losses = objective.compute_losses(ids[indices], cases[indices].long())
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(dense, 1.0)
        progress = (time.monotonic() - start_time) / seconds
        for group, peak_rate in peak_rates:
            group["lr"] = peak_rate * max(0, min(step / _WARMUP_STEPS, 1 - progress))
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        token_count += indices[1:-1].numel()
        recent_losses.append(losses.detach())
        if progress >= 1 or time.monotonic() - checkpoint_time > _CHECKPOINT_SECONDS:
            mean_losses = torch.stack(recent_losses).mean(0).numpy().round(3)
            logging.info("%.0f%%, %.1fM tokens, losses %s", 100 * progress, token_count / 1e6, mean_losses)
            torch.save(network.state_dict(), checkpoint)
            checkpoint_time = time.monotonic()
            recent_losses = []
        if progress >= 1:
            break
