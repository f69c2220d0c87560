"""The model's scores at sampled words of a writer's documents, computed once and kept on disk."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from benchmarks.predict import NAME, WORD, find_frequent_names
from ngram_ls.neural.context_text import extract_context
from ngram_ls.neural.cpu_budget import MIN_PASS_PROBABILITY
from ngram_ls.neural.messages import TokenPath, TreeNode
from ngram_ls.neural.prediction_session import PredictionSession
from ngram_ls.neural.tokenizer import Tokenizer
from ngram_ls.neural.transformer import Transformer
from ngram_ls.neural.word_scores import WordScores
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN

DOCUMENT_COUNT = 3
"""From the first half of a writer's documents, so that the second half stays unseen."""
MAX_WORDS_PER_DOCUMENT = 1000
"""Bounds the time that the neural model takes to score a document."""
STRIDE = 10
"""The period, in words, of the sampled indices."""
TYPED_INDEX = 2
"""Modulo STRIDE: the word that is scored at each prefix length."""
FIRST_TOKEN_INDICES = (0, 4, 6, 8)
"""Modulo STRIDE. They avoid the last index, which `benchmarks.predict` measures."""


class SampledWord(Struct, array_like=True):
    start: int
    form: str
    is_name: bool
    log_probabilities: bytes
    nodes_by_prefix_length: list[dict[TokenPath, TreeNode]]
    """What the worker adds after each keystroke. It is empty if the word has only the scores of its first token."""


class SampledDocument(NamedTuple):
    text: str
    words: list[SampledWord]


class ScoreCache:
    def __init__(self, transformer: Transformer, tokenizer: Tokenizer, directory: Path) -> None:
        self.tokenizer = tokenizer
        self._session = PredictionSession(transformer, tokenizer)
        self._directory = directory

    def load_documents(self, writer: Path, predictor: Predictor) -> Iterator[SampledDocument]:
        """Yield DOCUMENT_COUNT evenly spaced documents of `writer`/typed. `predictor` selects the model's passes."""
        paths = sorted((writer / "typed").iterdir())
        frequent_names = find_frequent_names(writer)
        for path in paths[:: max(1, len(paths) // 2 // DOCUMENT_COUNT)][:DOCUMENT_COUNT]:
            text = path.read_text(encoding="utf-8")
            cache_path = self._directory / f"{writer.name}-{path.stem}.msgpack"
            if not cache_path.exists():
                names = {match.start() for match in NAME.finditer(text) if match[0] in frequent_names}
                cache_path.write_bytes(msgpack.encode(list(self._sample_words(text, names, predictor))))
            yield SampledDocument(text, msgpack.decode(cache_path.read_bytes(), type=list[SampledWord]))

    def _sample_words(self, text: str, name_starts: set[int], predictor: Predictor) -> Iterator[SampledWord]:
        """Each typed word's pass also gives the first-token scores of the sampled words since the last one.

        Every name at one of `name_starts` is typed, since names are rare and matter most.
        """
        mask = Document.parse(text, PLAIN).mask_buffer
        context = ""
        pending: list[re.Match[str]] = []
        self._session.set_context(context)
        for index, word in enumerate(list(WORD.finditer(text))[:MAX_WORDS_PER_DOCUMENT]):
            is_name = word.start() in name_starts
            if is_name or index % STRIDE == TYPED_INDEX:
                contexts = [extract_context(mask, match.start()).removesuffix(" ") for match in [*pending, word]]
                if all(later_context.startswith(context) for later_context in contexts):
                    rows = self._session.score_extensions([later_context[len(context) :] for later_context in contexts])
                    for match, row in zip(pending, rows, strict=False):
                        yield SampledWord(match.start(), match[0], False, row, [])
                context = contexts[-1]
                pending.clear()
                self._session.set_context(context)
                yield self._type_word(word, is_name, predictor)
            elif index % STRIDE in FIRST_TOKEN_INDICES:
                pending.append(word)

    def _type_word(self, word: re.Match[str], is_name: bool, predictor: Predictor) -> SampledWord:
        """Return `word`, whose context is the session's, with the passes that typing it causes."""
        session = self._session
        [row] = session.score_extensions([""])
        sample = SampledWord(word.start(), word[0], is_name, row, [])
        scores = WordScores.from_bytes(self.tokenizer, row, {})

        def score_word(context: str, prefix: str, likely_forms: Mapping[str, float] | None) -> WordScores:
            starts = session.find_starts(" " if context.endswith(" ") else "", prefix, likely_forms or {})
            while likely_forms is not None and (message := session.expand_tree(starts, MIN_PASS_PROBABILITY)):
                sample.nodes_by_prefix_length[-1].update(message.nodes)
                scores.nodes.update(message.nodes)
            return scores

        predictor.neural_scorer = score_word
        document = Document.parse(word.string[: word.start()], PLAIN)
        for offset, letter in enumerate(word[0], word.start()):
            sample.nodes_by_prefix_length.append({})
            predictor.get_word_end_probability(document, offset, SuggestOptions())
            document = document.apply_edit(offset, offset, letter)
        return sample
