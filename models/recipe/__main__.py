"""Rebuilds english.model, english.lexicon, english.candidates and the licence notices."""

import argparse
import logging
import sys
from pathlib import Path

from models.recipe.build import ModelBuilder, write_notices
from models.recipe.packages import DEFAULT_CACHE, PackageCache, load_packages
from ngram_ls.errors import NgramError

parser = argparse.ArgumentParser(prog="python -m models.recipe", description=__doc__)
parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="where to keep downloads (%(default)s)")
parser.add_argument("--output", type=Path, default=Path(__file__).parents[1], help="where to write (%(default)s)")
arguments = parser.parse_args()
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
try:
    cache = PackageCache(arguments.cache, load_packages())
    write_notices(cache, arguments.output / "licenses")
    ModelBuilder(cache).write_files(arguments.output)
except NgramError as error:
    sys.exit(str(error))
