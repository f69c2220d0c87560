"""Scores a few edits with PyTorch, one at a time, so that the tests can check the runtime against it."""

import json
import math
from pathlib import Path

import numpy as np
import torch

from models.recipe.grammar import export
from models.recipe.grammar.network import GAP_SAMPLING_RATE, ClozeNetwork
from ngram_ls.text.symbol_table import get_letter_case

_EDITS = (
    # A sentence, and the index, the length and the replacement of a range of its tokens.
    ("Let me know of you have any questions .", 3, 1, "if"),
    ("The password can be change at any time .", 4, 1, "changed"),
    ("They has never been to the coast .", 1, 1, "have"),
    ("We would like thank you for coming .", 3, 0, "to"),
    ("She gave me the a wrong address .", 4, 1, ""),
    ("It was one the of best days .", 3, 2, "of the"),
    ("He left with out saying a word .", 2, 2, "without"),
    ("It took an hour to setup the room .", 5, 1, "set up"),
)


@torch.no_grad()
def score_edit(
    network: ClozeNetwork, tables: dict[str, np.ndarray], sentence: str, index: int, length: int, replacement: str
) -> float:
    """Return the log-odds of writing `replacement` for `length` tokens of `sentence` from `index` on."""
    words = tables["words"].tolist()
    forms = ["</s>", *sentence.split(), "</s>"]
    ids, new_ids = ([words.index(form.lower()) for form in text] for text in (forms, replacement.split()))
    cases = torch.tensor([get_letter_case(form) for form in forms])
    inputs, forward, backward = network.encode_tokens(
        network.get_word_vectors(torch.tensor(ids))[:, None], cases[:, None]
    )
    old_ids = ids[index + 1 : index + 1 + length]
    surroundings = torch.cat((forward[index], backward[index + length + 1]))
    (context,), (empty_logit,) = network.predict_slots(surroundings[None])

    def get_pmi(word_id: int) -> torch.Tensor:
        return network.get_word_vectors(torch.tensor(word_id)) @ context

    def get_ratio_to_empty(word_id: int) -> torch.Tensor:
        return get_pmi(word_id) + tables["log_frequencies"][word_id] - empty_logit + math.log(GAP_SAMPLING_RATE)

    match old_ids, new_ids:
        case [old_id], [new_id]:
            start = tables["candidate_starts"][old_id]
            row = start + tables["candidate_ids"][start:].tolist().index(new_id)
            return float(get_pmi(new_id) - get_pmi(old_id) + float(tables["candidate_log_priors"][row]))
        case [], [new_id]:
            return float(get_ratio_to_empty(new_id) + math.log(export.MISSING_WORD_RATE))
        case [old_id], []:
            weights = np.exp(export.EXTRA_WORD_EXPONENT * tables["log_frequencies"])
            share = weights[old_id] / weights[tables["function_word_ids"]].sum()
            return float(math.log(export.EXTRA_WORD_RATE * share) - get_ratio_to_empty(old_id))
        case [_, _], [_, _]:
            return float(network.score_swaps(surroundings, *inputs[index + 1 : index + 3]) + math.log(export.SWAP_RATE))
    row = tables["compounds"].tolist().index(new_ids + old_ids if length == 2 else old_ids + new_ids)
    vector = network.compound_projection(network.get_word_vectors(torch.tensor(tables["compounds"][row])).flatten())
    one_word_logit = float(vector @ context + network.compound_biases[row])
    return (one_word_logit if length == 2 else -one_word_logit) + math.log(export.LISTED_COMPOUND_RATE)


def write_reference(network: ClozeNetwork, tables: dict[str, np.ndarray], path: Path) -> None:
    rows = (json.dumps([*edit, round(score_edit(network, tables, *edit), 3)]) for edit in _EDITS)
    path.write_text("\n".join(rows) + "\n", "utf-8")
