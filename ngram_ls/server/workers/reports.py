"""Perplexity, the heat map and the hover, as protocol results."""

import re
from typing import Any

import numpy as np

from ngram_ls.analysis.explanations import (
    HEAT_BITS,
    WordExplanation,
    describe_ngram_counts,
    format_probability,
    get_heat_levels,
)
from ngram_ls.engine import Engine
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.server.positions import PositionIndex, Span
from ngram_ls.text.document import Document

_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")


def build_perplexity(snapshot: Snapshot, document: Document, span: Span | None) -> dict[str, Any]:
    fluency = snapshot.compute_perplexity(document, *span or ())
    return {
        "perplexity": fluency.perplexity,
        "tokens": fluency.tokens,
        "oovRate": fluency.oov_rate,
        "explanation": snapshot.explain_fluency(document, fluency),
    }


def build_heat_map(engine: Engine, document: Document, lines: PositionIndex, span: Span) -> list[dict[str, Any]]:
    surprisal = engine.surprisal(document).select_span(*span)
    levels = get_heat_levels(surprisal)
    indices = np.flatnonzero(levels)
    tokens = surprisal.tokens
    ranges = lines.get_ranges(list(zip(tokens.starts[indices].tolist(), tokens.ends[indices].tolist(), strict=True)))
    return [
        {"range": range, "bits": bits, "level": level}
        for range, bits, level in zip(
            ranges, surprisal.bits[indices].round(1).tolist(), levels[indices].tolist(), strict=True
        )
    ]


def build_hover(
    engine: Engine, document: Document, lines: PositionIndex, offset: int, is_markdown: bool
) -> dict[str, Any] | None:
    explanation = engine.explain_word(document, offset)
    if not explanation:
        return None
    contents = {
        "kind": "markdown" if is_markdown else "plaintext",
        "value": "\n\n".join(_format_hover(explanation, is_markdown)),
    }
    return {"contents": contents, "range": lines.get_range(explanation.start, explanation.end)}


def _format_hover(explanation: WordExplanation, is_markdown: bool) -> list[str]:
    def quote_text(text: str) -> str:
        # Apostrophes and hyphens inside words mean nothing to Markdown, and Neovim would show their backslashes.
        escaped = _MARKUP.sub(lambda match: match[0] if match[0] in "'-," else "\\" + match[0], text)
        return f"“{escaped if is_markdown else text}”"

    paragraphs = [
        f"The chance of {quote_text(explanation.word)} here was {format_probability(explanation.probability)}. "
        f"That is a surprisal of {explanation.bits:.1f} bits: each extra bit means half as likely."
    ]
    if explanation.is_unknown:
        paragraphs[0] += " It is a new word, so this includes the chance of its spelling."
    elif explanation.bits >= HEAT_BITS[0]:
        paragraphs[0] += " A surprising word need not be a mistake."
    alternatives = ", ".join(
        f"{quote_text(word)} {format_probability(probability)}" for word, probability in explanation.alternatives
    )
    paragraphs.append(f"Likelier: {alternatives}." if alternatives else "No word was likelier.")
    ngram_counts = [(quote_text(phrase), count) for phrase, count in explanation.ngram_counts]
    return [*paragraphs, describe_ngram_counts(ngram_counts)]
