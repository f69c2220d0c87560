"""The log, on standard error. It never contains document text."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


def log_message(message: str) -> None:
    print(f"ngram-ls: {message}", file=sys.stderr, flush=True)


def log_exception(error: BaseException) -> str:
    """Log the traceback of `error` without its message, which may quote a document. Return a summary for the user."""
    summary = f"an internal error ({type(error).__name__})"
    log_message(f"{summary} at\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}")
    return f"{summary}; see the log for the traceback"


@contextmanager
def log_exceptions() -> Iterator[None]:
    """Log and suppress any exception, so that one failed item does not stop a queue."""
    try:
        yield
    except Exception as error:
        log_exception(error)
