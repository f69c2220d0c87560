"""The native format for users' model files, which are untrusted even if their checksum is valid.

marisa does not validate its input and crashes on malformed bytes. These files therefore store a plain word list, from
which the trie is rebuilt, and every other array is validated before use.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngram_ls.arrays import Array
from ngram_ls.lm import arrayfile
from ngram_ls.lm.backoff import KIND, MAX_LOG_BACKOFF, BackoffModel
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.trie import MAX_READ_ORDER, Trie
from ngram_ls.lm.vocabulary import START, Vocabulary

_TOLERANCE = 1e-4
"""A log probability may exceed 0 by this much, from rounding."""
VocabularyLoader = Callable[[], Vocabulary]


def write_native(model: BackoffModel, path: Path) -> None:
    words = StringArray.from_strings(model.vocabulary.words).utf8
    arrayfile.write_arrays(path, KIND, {"words": words, **model.to_arrays()}, {**model.metadata, "scale": model.scale})


def read_native(path: Path, load_trusted_vocabulary: VocabularyLoader | None) -> BackoffModel:
    """Return the validated model at `path`.

    A file that stores a marisa trie, as a bundled model does, is accepted only if `load_trusted_vocabulary` returns an
    identical one.
    """
    return arrayfile.read_arrays(path, KIND, partial(_build_validated_model, load_trusted_vocabulary))


def _build_validated_model(
    load_trusted_vocabulary: VocabularyLoader | None, arrays: arrayfile.Arrays, metadata: dict[str, Any]
) -> BackoffModel:
    model = BackoffModel.from_arrays(_load_vocabulary(arrays, load_trusted_vocabulary), arrays, metadata)
    _require_valid(0 < model.scale <= 1 and model.trie.order <= MAX_READ_ORDER)
    _validate_trie(model.trie)
    for levels, max_log in (model.log_probabilities, _TOLERANCE), (model.log_backoffs, MAX_LOG_BACKOFF):
        for logs in levels:
            _require_valid(logs.dtype in (np.float32, np.int16) and float(logs.max(initial=0)) * model.scale <= max_log)
    if model.forms is not None:
        rebuilt = StringArray.from_strings(model.forms.to_list())
        _require_valid(len(rebuilt) == len(model.vocabulary))
        _require_valid(
            _are_identical(rebuilt.starts, model.forms.starts) and _are_identical(rebuilt.utf8, model.forms.utf8)
        )
    return model


def _load_vocabulary(arrays: arrayfile.Arrays, load_trusted_vocabulary: VocabularyLoader | None) -> Vocabulary:
    if "words" not in arrays and load_trusted_vocabulary:
        trusted = load_trusted_vocabulary()
        _require_valid(_are_identical(arrays["vocabulary.trie"], trusted.to_arrays()["trie"]))
        return trusted
    words = list(map(bytes.decode, arrays["words"].tobytes().split()))
    vocabulary = Vocabulary.from_words(words)
    _require_valid(vocabulary.words == words and START not in vocabulary)
    return vocabulary


def _validate_trie(trie: Trie) -> None:
    for level, keys in enumerate(trie.keys, 2):
        _require_valid(keys.dtype == np.int64 and keys.ndim == 1 and bool((keys[1:] > keys[:-1]).all()))
        if len(keys):
            min_parent, max_parent = trie.get_parents(level, np.array([0, -1])).tolist()
            _require_valid(
                min_parent >= 0
                and max_parent < trie.count_nodes(level - 1)
                and trie.get_last_words(level).max() < trie.word_count
            )


def _are_identical(first: Array, second: Array) -> bool:
    return first.dtype == second.dtype and np.array_equal(first, second)


def _require_valid(is_valid: bool) -> None:
    if not is_valid:
        raise ValueError("the arrays are not a valid model")
