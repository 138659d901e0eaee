"""Options that several commands share."""

import argparse
from itertools import pairwise
from typing import Any

MODES = (
    "0 mixed, 1 triangle, 2 rectangle, 3 ellipse, 4 circle, 5 rotated_rectangle, 6 stroke, 7 rotated_ellipse,"
    " 8 polygon; numbers or names, several with commas"
)


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """Add --effort and --seed."""
    parser.add_argument(
        "--effort",
        default="fast",
        help="fast (the default) has less error than Primitive; best far less; primitive imitates it, for the paper",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same drawing (default 0)"
    )


def levels(text: str) -> list[int]:
    """Read numbers with commas between them, and refuse a comma that seems to separate thousands."""
    parts = [part.strip() for part in text.split(",")]
    numbers = list(map(int, parts))
    for index, (first, second) in enumerate(pairwise(parts)):
        falls_back = len(first) == 1 and max(numbers[:index], default=0) >= 100  # as in 100,1,500
        if first[0] != "0" and len(first) <= 3 and len(second) == 3 and (second[0] == "0" or falls_back):
            raise argparse.ArgumentTypeError(
                f"commas separate levels; write {first}{second} without one, or list the levels in rising order"
            )
    return numbers


def add_prune_option(parser: argparse.ArgumentParser) -> None:
    """Add --prune."""
    parser.add_argument("--prune", action="store_true", help="delete the drawings of images that are missing")


def add_split_options(parser: argparse.ArgumentParser) -> None:
    """Add --split and --split-seed."""
    parser.add_argument("--split", metavar="8:1:1", help="divide each class into train:val:test, or train:test")
    parser.add_argument("--split-seed", type=int, default=0, metavar="N", help="decides which images (default 0)")


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    """Add --workers and --quiet."""
    parser.add_argument("--workers", type=int, metavar="N", help="images at once (default: one for each core)")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")


def add_scheduler_option(parser: argparse.ArgumentParser) -> None:
    """Add --scheduler."""
    parser.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster, as tcp://host:8786")


def chosen(options: argparse.Namespace, names: str) -> dict[str, Any]:
    """The named options, as arguments for the library, with what a command always asks of its workers."""
    return {name: getattr(options, name) for name in names.split()} | {"fork": True, "progress": not options.quiet}
