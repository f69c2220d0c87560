"""The errors that are shown to users."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

_TRACEBACK_VARIABLE = "NGRAM_LS_TRACEBACK"


class NgramError(Exception):
    """An error that the user can correct. Its message is one line that names the cause and, if any, the remedy."""


class MissingLibraryError(NgramError):
    """An optional library cannot be imported. Only the feature that needs it is lost."""


def describe_missing_library(name: str, error: ImportError | None = None) -> str:
    """Return a clause with the cause and the remedy, for the optional package `name` whose import raised `error`."""
    if error and not isinstance(error, ModuleNotFoundError):
        return f"the package {name} cannot be loaded ({' '.join(str(error).split())})"
    return f"the package {name} is not installed (if your Python and system can have it, ngram-ls[neural] installs it)"


def describe_internal_error(error: Exception) -> str:
    """Return one line with the type and location of `error`. Its message is omitted, as it may quote a document.

    If the environment variable NGRAM_LS_TRACEBACK is set, the whole traceback is also printed to standard error.
    """
    if os.environ.get(_TRACEBACK_VARIABLE):
        traceback.print_exception(error)
    if isinstance(error, ImportError):
        return f"an internal error ({error}): reinstall ngram-ls"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"an internal error ({type(error).__name__} in {PurePath(frame.filename).name}, line {frame.lineno})"


@contextmanager
def convert_internal_errors(file_name: object) -> Iterator[None]:
    """Raise any unexpected exception as an `NgramError` about `file_name`, so that other files are still processed."""
    try:
        yield
    except (NgramError, OSError):
        raise
    except Exception as error:
        raise NgramError(f"{file_name}: caused {describe_internal_error(error)}") from error
