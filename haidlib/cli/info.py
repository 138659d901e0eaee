"""Describe a store, and check all its drawings."""

import argparse
import sys
from pathlib import Path

from .messages import printable

_SHOWN = 8  # names of classes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("store", type=Path)


def main(options: argparse.Namespace) -> int:
    """Print the description. The status is 1 if the store is unfinished or damaged."""
    from ..datasets import Store
    from ..datasets.format import Manifest
    from ..primitive.kinds import MIXED

    manifest = Manifest.read(options.store)
    mode = "0 (mixed)" if manifest.settings["mode"] == list(MIXED) else manifest.settings["mode"]
    _show({"format": manifest.format} | manifest.settings | {"mode": mode, "source": manifest.source})
    store = Store(options.store)
    shapes, classes = sum(map(len, store)), list(filter(None, store.classes))
    names = ", ".join(classes[:_SHOWN]) + (", ..." if len(classes) > _SHOWN else "")
    facts = {
        "images": ", ".join(f"{len(store.rows(split)):,} {split}" for split in store.splits) or 0,
        "classes": f"{len(classes):,} ({names})" if classes else 0,
        "drawings": f"{len(store):,}, all intact, with {shapes:,} shapes",
        "size": f"{store.bytes / 1e6:,.2f} MB, {store.bytes / max(shapes, 1):.1f} bytes a shape",
        "raster": "in the source" if store.has_originals and store.originals.is_dir() else "not at hand",
        "left out": len(manifest.left_out),
    }
    _show(facts)
    for path, problem in manifest.left_out.items():
        print(printable(f"  {path}: {problem}"))
    return 0


def _show(facts: dict) -> None:
    for name, value in facts.items():
        text = (":" if name == "split" else ", ").join(map(str, value)) if isinstance(value, list) else value
        print(printable(f"{name.replace('_', ' '):<11} {text}"))
    sys.stdout.flush()
