"""A writer of ARPA files, plain or gzipped, that KenLM and SRILM can read."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Array, Ints
from ngram_ls.lm import arrayfile
from ngram_ls.lm.arpa_reader import LOG_OF_ZERO
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.vocabulary import BOUNDARY, START

_BLOCK_ROWS = 1 << 14


def write_arpa(model: BackoffModel, path: Path) -> None:
    with arrayfile.write_atomically(path) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as gzip_file:
                gzip_file.writelines(_format_blocks(model))
        else:
            file.writelines(_format_blocks(model))


def _format_blocks(model: BackoffModel) -> Iterator[bytes]:
    trie = model.trie
    levels = range(1, model.trie.order + 1)
    encoded_words = np.array([word.encode() for word in [*model.vocabulary.words, START]], object)
    start_id = len(encoded_words) - 1
    yield b"\\data\\\n"
    yield from (b"ngram %d=%d\n" % (level, trie.count_nodes(level) + (level == 1)) for level in levels)
    for level in levels:
        yield b"\n\\%d-grams:\n" % level
        for first_node in range(0, trie.count_nodes(level), _BLOCK_ROWS):
            nodes = slice(first_node, first_node + _BLOCK_ROWS)
            ngrams = trie.get_ngrams(level, nodes)
            columns = [model.log_probabilities[level - 1], *model.log_backoffs[level - 1 : level]]
            logs = np.column_stack([np.maximum(column[nodes] * model.scale, LOG_OF_ZERO) for column in columns])
            if level > 1:
                ngrams[ngrams[:, 0] == BOUNDARY, 0] = start_id
            elif first_node == BOUNDARY:
                # The file has two entries for BOUNDARY: <s> with its backoff weight, and </s> with its probability.
                ngrams = np.vstack(([start_id], ngrams))
                logs = np.vstack((logs[0], logs))
                logs[0, 0] = LOG_OF_ZERO
                logs[1, 1:] = 0
            yield _format_lines(encoded_words, ngrams, logs)
    yield b"\n\\end\\\n"


def _format_lines(encoded_words: Array, ngrams: Ints, logs: Array) -> bytes:
    line_format = b"%.7g\t" + b" ".join([b"%s"] * ngrams.shape[1]) + b"\t%.7g" * (logs.shape[1] - 1) + b"\n"
    cells = np.hstack((logs[:, :1], encoded_words.take(ngrams), logs[:, 1:]))
    return bytes(line_format * len(cells) % tuple(cells.ravel().tolist()))
