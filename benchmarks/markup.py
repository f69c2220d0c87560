"""Retype the source of a writer's later documents, and measure the characters that the first suggestion saves.

Every STRIDE-th word or markup term is typed character by character, and the text between is pasted. Accepting costs one
key, and the result must equal the source. The neural model is off.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ngram_ls import Engine
from ngram_ls.text.document import Document
from ngram_ls.text.markup_terms import find_code_tokens, read_terms
from ngram_ls.text.symbol_table import TokenType


def list_targets(document: Document) -> list[tuple[int, str, str]]:
    """Return the offset, text and type, "word" or "term", of each word and markup term of `document`."""
    tokens = document.tokens
    source = document.source
    indices, is_beside_word = find_code_tokens(tokens.types)
    starts = tokens.starts.take(indices).tolist()
    terms = read_terms(source, document.mask, document.format.name, starts, is_beside_word.tolist())
    targets = [(start, term, "term") for start, term in zip(starts, terms, strict=True) if term]
    for index in np.flatnonzero(tokens.types == TokenType.WORD).tolist():
        if source.startswith(tokens.get_form(index), tokens.starts.item(index)):
            targets.append((tokens.starts.item(index), tokens.get_form(index), "word"))
    return sorted(targets)


def type_targets(engine: Engine, path: Path, stride: int) -> Iterator[Counter[str]]:
    """Yield the counts of each sampled target of the file `path`."""
    assert engine.root
    complete_document = engine.read(path)
    source = complete_document.source
    document = engine.open("", engine.root / path.name)
    for start, text, target_type in list_targets(complete_document)[stride - 1 :: stride]:
        counts = Counter({f"{target_type}_count": 1, f"{target_type}_characters": len(text)})
        for offset in range(start, start + len(text) - 1):
            length = len(document.source_buffer)
            document = document.apply_edit(length, length, source[length:offset])
            start_time = time.process_time()
            suggestions = engine.complete(document)
            counts.update(requests=1, microseconds=round(1e6 * (time.process_time() - start_time)))
            if suggestions and (suggestions[0].start, suggestions[0].text) == (start, text):
                counts[f"{target_type}_saved"] = start + len(text) - offset - 1
                break
        yield counts


def measure_writer(writer: Path, stride: int) -> dict[str, float]:
    engine = Engine(writer / "corpus", settings={"neural": False}, personal=False, create_cache=False)
    engine.learn()
    engine.completer.warm_up()
    counts = Counter[str]()
    for path in sorted((writer / "new").iterdir()):
        for target_counts in type_targets(engine, path, stride):
            counts.update(target_counts)
    saved_count = counts["word_saved"] + counts["term_saved"]
    return {
        "words": counts["word_count"],
        "terms": counts["term_count"],
        "word_saved": 100 * counts["word_saved"] / counts["word_characters"],
        "term_saved": 100 * counts["term_saved"] / max(1, counts["term_characters"]),
        "all_saved": 100 * saved_count / (counts["word_characters"] + counts["term_characters"]),
        "mean_cpu_ms": counts["microseconds"] / counts["requests"] / 1000,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path, help="directories that hold corpus/ and new/")
    parser.add_argument("--stride", type=int, default=10)
    args = parser.parse_args()
    for writer in args.writers:
        figures = measure_writer(writer.resolve(), args.stride)
        print(writer.name, json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
