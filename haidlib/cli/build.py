"""Draw a folder of images into a store."""

import argparse
import sys

from .options import MODES, add_search_options


def levels(text: str) -> list[int]:
    """Numbers with commas between them."""
    return [int(part) for part in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("source", help="a folder of images: flat, by class, or by split and class")
    parser.add_argument("store", help="a new folder, or a store to resume or update")
    parser.add_argument(
        "--levels", type=levels, default="10,30,50,100", metavar="N,N", help="numbers of shapes (default %(default)s)"
    )
    parser.add_argument("--mode", default="0", help=f"{MODES} (default 0)")
    add_search_options(parser)
    parser.add_argument(
        "--opacity", type=int, default=128, metavar="N", help="1 to 255, or 0 to let each shape choose (default 128)"
    )
    parser.add_argument(
        "--resolution",
        type=int,
        default=256,
        metavar="PIXELS",
        help="larger images are reduced to this before drawing (default 256)",
    )
    parser.add_argument("--workers", type=int, metavar="N", help="images drawn at once (default: one for each core)")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")


def main(options: argparse.Namespace) -> int:
    """Build the store. The status is 1 if an image was left out."""
    from ..datasets import build

    settings = {name: getattr(options, name) for name in ("mode", "effort", "seed", "opacity", "resolution", "workers")}
    store = build(options.source, options.store, options.levels, fork=True, progress=not options.quiet, **settings)
    left_out = store.manifest.left_out
    for path, problem in left_out.items():
        print(f"left out {path}: {problem}", file=sys.stderr)
    megabytes = sum(seal["bytes"] for seal in store.manifest.shards.values()) / 1e6
    layout = f"{sum(map(bool, store.classes)):,} classes; splits: {', '.join(store.splits) or 'none'}"
    print(f"{options.store}: {len(store):,} drawings in {megabytes:,.2f} MB ({layout}); {len(left_out):,} left out")
    return 1 if left_out else 0
