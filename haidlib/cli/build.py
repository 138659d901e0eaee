"""Draw a folder of images into a store."""

import argparse

from ..datasets.report import printing_warnings
from .messages import report_store
from .options import (
    MODES,
    add_prune_option,
    add_scheduler_option,
    add_search_options,
    add_split_options,
    add_worker_options,
    chosen,
    levels,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "source", help="a folder of images: flat, by class, or by split and class; or a name from `haid data`"
    )
    parser.add_argument("store", help="a new folder, or a store to resume or update")
    parser.add_argument(
        "--levels", type=levels, default="10,30,50,100", metavar="N,N", help="numbers of shapes (default %(default)s)"
    )
    parser.add_argument("--mode", default="0", help=f"{MODES} (default 0)")
    parser.add_argument(
        "--budget",
        choices=["gain", "entropy"],
        help="give each image its own number of shapes, with about the level as the mean",
    )
    add_search_options(parser)
    parser.add_argument(
        "--opacity", type=int, metavar="N", help="1 to 255, or 0 to let each shape choose (default 128; 0 for best)"
    )
    parser.add_argument(
        "--resolution",
        type=int,
        default=256,
        metavar="PIXELS",
        help="larger images are reduced to this before drawing (default 256)",
    )
    add_split_options(parser)
    add_prune_option(parser)
    add_worker_options(parser)
    add_scheduler_option(parser)


def main(options: argparse.Namespace) -> int:
    """Build the store. The status is 1 if an image was left out or is missing."""
    from ..datasets import build

    names = "source store levels budget mode effort seed opacity resolution split split_seed prune workers scheduler"
    with printing_warnings():
        return report_store(options.store, build(**chosen(options, names)))
