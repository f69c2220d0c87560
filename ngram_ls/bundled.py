"""Files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def get_bundled_path(name: str) -> Path:
    """Return a top-level directory, such as `models`: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / name
    return inside if inside.exists() else _PACKAGE.parent / name
