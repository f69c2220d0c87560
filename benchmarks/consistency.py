"""Count the consistency hints per 1,000 words in a writer's later documents, given the earlier ones."""

import argparse
from collections import Counter
from pathlib import Path

from ngram_ls import Engine


def count_hints(directory: Path, subdirectory: str) -> tuple[Counter[str], int]:
    """Return the messages of the hints in the files of `subdirectory`, and their number of words."""
    workspace = directory / "corpus"
    engine = Engine(workspace, personal=False, create_cache=False, settings={"severity": {"grammar": "off"}})
    engine.learn()
    messages = Counter[str]()
    word_count = 0
    for path in sorted(filter(Path.is_file, (directory / subdirectory).rglob("*"))):
        document = engine.open(path.read_text("utf-8"), workspace / path.relative_to(directory / subdirectory))
        word_count += engine.perplexity(document).words
        messages.update(finding.message for finding in engine.check(document) if finding.code == "consistency")
    return messages, word_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path, help="directories that hold corpus/ and new/")
    parser.add_argument("--inside", action="store_true", help="check corpus/ itself instead of new/")
    parser.add_argument("--show", action="store_true", help="list the hints")
    args = parser.parse_args()
    for directory in args.writers:
        messages, word_count = count_hints(directory.resolve(), "corpus" if args.inside else "new")
        print(
            f"{directory.name}: {messages.total()} in {word_count:,} words, {1000 * messages.total() / word_count:.2f}"
        )
        for message, count in messages.most_common() if args.show else ():
            print(f"{count:5} {message}")


if __name__ == "__main__":
    main()
