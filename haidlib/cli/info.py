"""Describe a store and check all its drawings, or list what $HAID_HOME holds."""

import argparse
import sys
from itertools import groupby
from pathlib import Path

from ..datasets.report import printable, printing_warnings, some_of, warn_about
from ..units import size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("store", type=Path, nargs="?", help="without one, list the data, stores, trials and results")


def main(options: argparse.Namespace) -> int:
    """Print the description. The status is 1 if the store is unfinished, damaged or wrongly drawn."""
    if options.store is None:
        return _list_home()
    from ..datasets import Store
    from ..datasets.format import Manifest
    from ..datasets.misreading import REMEDY, describe_misread
    from ..primitive.kinds import MIXED

    manifest = Manifest.read(options.store)
    mode = "0 (mixed)" if manifest.settings["mode"] == list(MIXED) else manifest.settings["mode"]
    _show({"format": manifest.format} | manifest.settings | {"mode": mode, "source": manifest.source})
    store = Store(options.store)
    shapes, classes = sum(map(len, store)), list(filter(None, store.classes))
    misread = store.misread()
    facts = {
        "images": ", ".join(f"{len(store.rows(split)):,} {split}" for split in store.splits) or 0,
        "classes": f"{len(classes):,} ({some_of(classes)})" if classes else 0,
        "drawings": f"{len(store):,}, {f'{len(misread):,} wrong' if misread else 'all intact'}, with {shapes:,} shapes",
        "size": f"{store.bytes / 1e6:,.2f} MB, {store.bytes / max(shapes, 1):.1f} bytes a shape",
        "raster": "in the source" if store.has_originals and store.originals.is_dir() else "not at hand",
        "missing": len(store.missing),
        "left out": len(manifest.left_out),
    }
    _show(facts)
    for path, problem in manifest.left_out.items():
        print(printable(f"  {path}: {problem}"))
    with printing_warnings():
        warn_about(store)
    if misread:
        raise ValueError(f"{describe_misread(misread)}. {REMEDY}")
    return 0


def _list_home() -> int:
    from ..home import home
    from ..housekeeping import inventory

    entries = [(entry, entry.bytes) for entry in inventory(check_originals=False)]
    print(f"{home()} holds {size(sum(count for _, count in entries))}")
    for kind, members in groupby(entries, lambda pair: pair[0].kind):
        print(kind)
        for entry, count in members:
            print(printable(f"{size(count):>10}  {entry.title}{' (in use)' if entry.reason == 'in use' else ''}"))
    return 0


def _show(facts: dict) -> None:
    for name, value in facts.items():
        text = (":" if name == "split" else ", ").join(map(str, value)) if isinstance(value, list) else value
        print(printable(f"{name.replace('_', ' '):<11} {text}"))
    sys.stdout.flush()
