"""One version of the adapted model. Training replaces a snapshot and never changes it."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.analysis.explanations import explain_fluency
from ngram_ls.analysis.perplexity import Fluency, PerplexitySample, compute_surprisal
from ngram_ls.engine.documents import validate_offset
from ngram_ls.grammar.sentence_cache import SentenceCache
from ngram_ls.text.document import Document

if TYPE_CHECKING:
    from ngram_ls.prediction import Predictor
    from ngram_ls.proofreading.proofreader import Proofreader


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The cached properties hold results that derive from `model`, and are discarded with it."""

    model: AdaptedModel
    sentence_cache: SentenceCache
    """Shared by all snapshots of an engine, since it depends on no corpus."""

    @cached_property
    def passage_cache(self) -> PassageCache:
        return PassageCache(self.model)

    @cached_property
    def perplexity_sample(self) -> PerplexitySample:
        return PerplexitySample(self.model)

    @cached_property
    def predictor(self) -> "Predictor":
        from ngram_ls.prediction import Predictor  # A slow import, which proofreading does not need.

        return Predictor(self.model)

    @cached_property
    def proofreader(self) -> "Proofreader":
        from ngram_ls.proofreading.proofreader import Proofreader  # A slow import, which completion does not need.

        return Proofreader(self.passage_cache, self.sentence_cache)

    def compute_perplexity(self, document: Document, start: int | None = None, end: int | None = None) -> Fluency:
        span = validate_offset(document, start or 0), validate_offset(document, end)
        return compute_surprisal(self.passage_cache, document).select_span(*span).to_fluency()

    def explain_fluency(self, document: Document, fluency: Fluency) -> str:
        """Return a paragraph that compares `fluency` with the workspace's documents other than `document`."""
        references = self.perplexity_sample.get_perplexities(document.name) if fluency.words else []
        return explain_fluency(fluency, references)

    def prepare_perplexities(self, document: Document, time_limit: float) -> bool:
        """Do the slow part of `explain_fluency` for about `time_limit` seconds, and return whether all is done."""
        deadline = time.monotonic() + time_limit
        return all(time.monotonic() < deadline for _ in self.perplexity_sample.iterate_perplexities(document.name))
