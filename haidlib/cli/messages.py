"""What the commands say."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..datasets import Store


def describe(error: Exception) -> str:
    """What went wrong, and with which file."""
    if isinstance(error, ModuleNotFoundError):
        extra = "cluster" if error.name == "distributed" else "study"
        return f"{error.name} is missing; install haidlib with its `{extra}` extra"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def printable(text: str) -> str:
    """Text with names in it, whose control characters cannot act on a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def report_store(name: str, store: "Store") -> int:
    """Name the images that were left out, and sum the store up. The status is 1 if there were any."""
    left_out = store.manifest.left_out
    for path, problem in left_out.items():
        print(printable(f"left out {path}: {problem}"), file=sys.stderr)
    layout = f"{sum(map(bool, store.classes)):,} classes; splits: {', '.join(store.splits) or 'none'}"
    of = f" of {len(store.rows(None)):,} images" if store.manifest.format == 2 else ""
    print(f"{name}: {len(store):,} drawings{of} in {store.bytes / 1e6:,.2f} MB ({layout}); {len(left_out):,} left out")
    return 1 if left_out else 0
