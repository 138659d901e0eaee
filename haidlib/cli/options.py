"""Options that several commands share."""

import argparse

MODES = (
    "0 mixed, 1 triangle, 2 rectangle, 3 ellipse, 4 circle, 5 rotated_rectangle, 6 stroke, 7 rotated_ellipse,"
    " 8 polygon; numbers or names, several with commas"
)


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """Add --effort and --seed."""
    parser.add_argument(
        "--effort",
        default="fast",
        help="fast (the default) has less error than Primitive; primitive imitates it, to reproduce the paper",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same drawing (default 0)"
    )
