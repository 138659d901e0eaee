"""Write a store as folders of SVG or PNG files."""

import argparse

from ..datasets.report import printing_warnings
from .options import add_worker_options, chosen, levels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("store")
    parser.add_argument("folder")
    layouts = (
        "authors (the default) writes <split>/<class>/<N>_shapes_mode<M>/<name>.svg; levels writes"
        " <N or raster>/<split>/<class>/<name>.png and a manifest, for torchvision's ImageFolder"
    )
    parser.add_argument("--layout", choices=["authors", "levels"], default="authors", help=layouts)
    parser.add_argument("--levels", type=levels, metavar="N,N", help="numbers of shapes (default: the store's)")
    parser.add_argument(
        "--format", type=str.lower, choices=["svg", "png"], default="svg", help="for the layout authors"
    )
    parser.add_argument("--size", type=int, metavar="PIXELS", help="the longer side (default: each image's own)")
    add_worker_options(parser)


def main(options: argparse.Namespace) -> int:
    """Write the files."""
    from ..datasets import export

    with printing_warnings():
        print(
            f"{options.folder}: {export(**chosen(options, 'store folder levels layout format size workers')):,} files"
        )
    return 0
