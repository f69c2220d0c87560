"""The tagged sentences that both taggers are trained on."""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from models.recipe.tagger.alignment import Aligner, Example
from models.recipe.tagger.injection import ErrorChannel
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
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.symbol_table import SymbolTable

_RATE_SCALES = (0.4, 0.8, 1.2, 1.8)
"""Each paragraph gets errors at one of these multiples of the essays' rates."""
_MINED_CHANNEL_STEP = 3
"""The channel counts every third mined sentence. All of them have an error, and would otherwise dominate it."""


class TrainingData:
    def __init__(self, cache_directory: Path, paragraph_step: int) -> None:
        """Only every `paragraph_step`-th paragraph is used."""
        self._repositories = load_repositories(cache_directory)
        self._paragraph_step = paragraph_step
        self._tables = load_grammar_model().tables
        self._aligner = Aligner(self._tables)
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
    def _parallel_pairs(self) -> list[TextPair]:
        lines = (masks for repository in self._repositories for masks in repository.read_parallel_lines())
        return [TextPair(*(tokenize_text(mask, self._table) for mask in masks)) for masks in lines]

    @cached_property
    def _prose(self) -> list[Text]:
        masks = [mask for repository in self._repositories for mask in repository.read_prose()]
        masks += map(PLAIN.mask_source, read_model_written_lines("prose/*.txt"))
        return list(tokenize_prose(masks, self._table))

    @cached_property
    def _channel(self) -> ErrorChannel:
        return ErrorChannel(self._essays + self._mined_pairs[::_MINED_CHANNEL_STEP], self._tables, self._aligner)

    def read_corrected_examples(self) -> Iterator[Example]:
        """Yield the sentences whose errors were not injected."""
        return self._build_examples((self._essays + self._mined_pairs + self._parallel_pairs)[:: self._paragraph_step])

    def inject_errors(self, step: int = 1) -> Iterator[Example]:
        """Yield every `step`-th paragraph of the prose and the corrected essays, with new random errors."""
        texts = self._prose + [pair.corrected for pair in self._essays]
        return self._build_examples(
            TextPair(self._channel.inject_errors(text, self._rng.choice(_RATE_SCALES), self._rng), text)
            for text in texts[:: step * self._paragraph_step]
        )

    def _build_examples(self, pairs: Iterable[TextPair]) -> Iterator[Example]:
        return (example for pair in pairs for example in self._aligner.build_examples(*pair))
