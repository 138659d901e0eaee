"""What the commands say."""

import sys
from typing import TYPE_CHECKING

from ..datasets.report import printable

if TYPE_CHECKING:
    from ..datasets import Store


def describe(error: Exception, command: str = "") -> str:
    """What went wrong, and with which file."""
    if isinstance(error, ModuleNotFoundError):
        extra = "cluster" if error.name == "distributed" else "torch" if command == "evaluate" else "study"
        return f"{error.name} is missing; install haidlib with its `{extra}` extra"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def report_store(name: str, store: "Store") -> int:
    """Name the images that were left out, and sum the build up. The status is 1 if any were left out or are missing."""
    left_out = store.manifest.left_out
    for path, problem in left_out.items():
        print(printable(f"left out {path}: {problem}"), file=sys.stderr)
    classes, levels = sum(map(bool, store.classes)), ", ".join(map(str, store.levels))
    layout = f"levels: {levels}; {classes:,} classes; splits: {', '.join(store.splits) or 'none'}"
    of = f" of {len(store.rows(None)):,} images" if store.manifest.format == 2 else ""
    print(f"{name}: {len(store):,} drawings{of} in {store.bytes / 1e6:,.2f} MB ({layout})")
    counts = {"added": 0, "redrawn": 0} | store.changes | {"missing": len(store.missing), "left out": len(left_out)}
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))
    return 1 if left_out or store.missing else 0
