"""The one error that is shown to users."""


class NgramError(Exception):
    """An error that the user can correct. Its message is one line that names the cause and, if any, the remedy."""
