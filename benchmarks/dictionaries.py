"""Complete prefixes of each Hunspell dictionary's own entries, and count the offers that Hunspell itself rejects."""

import argparse
import random
import time
from pathlib import Path

from hunspell import Hunspell

from ngram_ls import Engine
from ngram_ls.languages.orthography import is_alphabetic
from ngram_ls.spelling.dictionary_catalog import ENGLISH_CODE, get_language_code
from ngram_ls.spelling.hunspell import HunspellDictionary

PREFIX_LENGTH = 4


def measure_dictionary(path: Path, prefix_count: int) -> str:
    language = get_language_code(path.stem)
    files = HunspellDictionary(path, language).files
    stems = [
        stem for stem in files.read_stems(max_size=200_000).split() if len(stem) > PREFIX_LENGTH and is_alphabetic(stem)
    ]
    prefixes = [stem[:PREFIX_LENGTH] for stem in random.Random(0).sample(stems, min(prefix_count, len(stems)))]
    engine = Engine(None, settings={"language": language, "dictionaries": [path]})
    offers = []
    milliseconds = [0.0]
    for prefix in prefixes:
        start = time.process_time()
        offers.append([suggestion.text for suggestion in engine.complete(engine.open(prefix))])
        milliseconds.append(1000 * (time.process_time() - start))
    hunspell = Hunspell(path.stem, hunspell_data_dir=str(path.parent))
    hunspell._dic_encoding = files.affixes.encoding
    rejected = [text for texts in offers for text in texts if not hunspell.spell(text)]
    return (
        f"prefixes {len(prefixes)}, answered {sum(map(bool, offers))}, offers {sum(map(len, offers))}, "
        f"rejected {len(rejected)} {rejected[:3]}, slowest {max(milliseconds):.0f} ms, "
        f"median {sorted(milliseconds)[len(milliseconds) // 2]:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="is searched recursively for .aff files")
    parser.add_argument("--prefixes", type=int, default=10, help="for each dictionary")
    args = parser.parse_args()
    for affix_path in sorted(args.directory.rglob("*.aff")):
        path = affix_path.with_suffix(".dic")
        if not path.is_symlink() and path.exists() and get_language_code(path.stem) != ENGLISH_CODE:
            print(path.stem, measure_dictionary(path, args.prefixes), flush=True)


if __name__ == "__main__":
    main()
