"""The model's scores at sampled words of a writer's documents, computed once and kept on disk."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from ngram_ls.neural.context_text import extract_context
from ngram_ls.neural.messages import Scores
from ngram_ls.neural.prediction_session import PredictionSession
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN

WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
STRIDE = 5
FIRST_WORD_INDEX = 2
"""With STRIDE, it avoids every tenth word, which `benchmarks.predict` measures."""
MAX_WORDS_PER_DOCUMENT = 1200
DOCUMENT_COUNT = 3


class SampledDocument(NamedTuple):
    name: str
    text: str
    words: list[re.Match[str]]
    scores: list[Scores]
    """For each of `words`: all that the worker computes before its first letter is typed."""


def load_sampled_documents(
    writer: Path, session: PredictionSession, cache_directory: Path
) -> Iterator[SampledDocument]:
    """Yield DOCUMENT_COUNT evenly spaced documents of `writer`/typed, with scores from the cache or from `session`."""
    paths = sorted((writer / "typed").iterdir())
    for path in paths[:: max(1, len(paths) // DOCUMENT_COUNT)][:DOCUMENT_COUNT]:
        text = path.read_text(encoding="utf-8")
        words = list(WORD.finditer(text))[FIRST_WORD_INDEX:MAX_WORDS_PER_DOCUMENT:STRIDE]
        cache_path = cache_directory / f"{writer.name}-{path.stem}.msgpack"
        if not cache_path.exists():
            document = Document.parse(text, PLAIN)
            contexts = (extract_context(document.mask_buffer, word.start()) for word in words)
            cache_path.write_bytes(msgpack.encode([_compute_scores(session, context) for context in contexts]))
        yield SampledDocument(path.name, text, words, msgpack.decode(cache_path.read_bytes(), type=list[Scores]))


def _compute_scores(session: PredictionSession, context: str) -> Scores:
    scores = session.set_context(context)
    assert scores
    for results in session.expand_tree(" " if context.endswith(" ") else "", ""):
        scores.nodes.update(results[0].nodes)
    return Scores("", scores.log_probabilities, scores.nodes)
