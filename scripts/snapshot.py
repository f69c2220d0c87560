"""Records completions, ghost text, findings and perplexities, so that a refactoring can be shown to change none.

python scripts/snapshot.py OUTPUT_FILE WRITER_DIRECTORY...

Each writer directory holds `corpus/`, which is learned, and `new/` or `docs/`, which is queried. Compare two output
files with `diff`.
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ngram_ls import Engine

POSITION_COUNT = 500
"""The cursor offsets sampled in a directory, divided among its documents."""
MAX_DOCUMENT_COUNT = 25
"""For each directory. It bounds the time of a snapshot."""


def record_writer(directory: Path) -> Iterator[list[object]]:
    """Yield one record for each sampled document of `directory`, and one for each sampled offset in it."""
    engine = Engine(directory / "corpus", personal=False)
    engine.learn()
    paths = sorted(path for name in ("new", "docs") for path in (directory / name).rglob("*") if path.is_file())
    paths = paths[:MAX_DOCUMENT_COUNT]
    generator = random.Random(0)
    for path in paths:
        document = engine.read(path)
        findings = [
            [finding.code, finding.start, finding.end, finding.message, [vars(fix) for fix in finding.fixes]]
            for finding in engine.check(document)
        ]
        yield [path.name, f"{engine.perplexity(document).perplexity or 0:.6g}", findings]
        for _ in range(POSITION_COUNT // len(paths)):
            offset = generator.randrange(len(document.source) + 1)
            prefix_document = engine.open(document.source[max(0, offset - 8000) : offset], path)
            suggestions = [
                [suggestion.text, f"{suggestion.probability:.4g}"] for suggestion in engine.complete(prefix_document)
            ]
            yield [path.name, offset, suggestions, engine.ghost_text(prefix_document)]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as cache_directory, Path(sys.argv[1]).open("w", encoding="utf-8") as output:
        os.environ["XDG_CACHE_HOME"] = cache_directory
        for directory in sys.argv[2:]:
            for record in record_writer(Path(directory)):
                print(json.dumps(record, ensure_ascii=False), file=output)


if __name__ == "__main__":
    main()
