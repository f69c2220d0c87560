"""Reads the word lists and configurations of other spelling checkers."""

from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.workspace.importers import configurations, line_formats, vale
from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary


def read_vocabulary(path: Path) -> ImportedVocabulary:
    """Return the words and terms of the file or Vale vocabulary directory at `path`. Its name selects the format."""
    vocabulary = ImportedVocabulary(path)
    name = path.name.lower()
    suffix = path.suffix.lower()
    if path.is_dir():
        vale.read_directory(path, vocabulary)
    elif name in (".vale.ini", "_vale.ini", "vale.ini"):
        vale.read_configuration(path, vocabulary)
    elif name in vale.LIST_NAMES:
        vale.read_list(path, vocabulary)
    elif suffix in configurations.SUFFIXES:
        configurations.read_configuration(path, vocabulary)
    elif suffix in (".js", ".cjs", ".mjs", ".ts", ".mts", ".cts"):
        raise NgramError(f"{path}: is a program, which is not run; import its word list, or convert it to JSON")
    elif suffix == ".aff" or (suffix == ".dic" and path.with_suffix(".aff").exists()):
        raise NgramError(f"{path}: is a whole Hunspell dictionary with affix rules, not a personal word list")
    elif name.startswith(("ltex.disabledrules", "ltex.enabledrules", "ltex.hiddenfalsepositives")):
        raise NgramError(f"{path}: lists LTeX rules, not words; import ltex.dictionary.*.txt")
    elif suffix == ".spl":
        raise NgramError(f"{path}: is compiled by Vim; import the .add file beside it")
    else:
        line_formats.read_list(path, vocabulary)
    return vocabulary
