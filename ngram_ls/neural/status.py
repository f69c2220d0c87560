"""Which tier is in use, for `ngram-ls status` and the editors."""

from typing import Literal, NamedTuple

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation
from ngram_ls.neural.client import ModelState, NeuralClient
from ngram_ls.neural.releases import count_missing_bytes

_DESCRIPTIONS = {
    "not-installed": "n-gram model only. `ngram-ls install neural` adds a neural model",
    "unsupported": "n-gram model only: {reason}",
    "disabled": "n-gram model only, as the setting `neural` is false",
    "unloaded": "n-gram and neural models. The neural model loads when it is needed",
    "loading": "n-gram and neural models. The neural model is loading",
    "running": "n-gram and neural models",
    "failed": "n-gram model only, as {reason}",
}


class NeuralStatus(NamedTuple):
    state: ModelState | Literal["disabled", "unsupported"]
    description: str
    missing_bytes: int
    """The size of the download that an editor may offer, or 0."""


def get_neural_status(client: NeuralClient, is_enabled: bool, verify: bool = False) -> NeuralStatus:
    """Return the status of `client`. With `verify`, the files of an unloaded model are checked, in about 0.2 s."""
    state: ModelState | Literal["disabled", "unsupported"] = client.get_state()
    reason = client.failure_reason
    if state == "not-installed" and (missing_modules := installation.find_missing_modules()):
        state = "unsupported"
        reason = installation.describe_missing_module(missing_modules[0])
    elif not is_enabled and state != "not-installed":
        state = "disabled"
    elif verify and state == "unloaded":
        try:
            installation.verify_installation(client.model_directory)
        except NgramError as error:
            state = "failed"
            reason = str(error)
    description = _DESCRIPTIONS[state].format(reason=reason)
    missing_bytes = 0 if state in ("disabled", "unsupported") else count_missing_bytes()
    if missing_bytes and state in ("unloaded", "loading", "running"):
        description += ". It serves suggestions only: `ngram-ls install neural` adds grammar checking"
    return NeuralStatus(state, description, missing_bytes)
