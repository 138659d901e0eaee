"""Read the authors' folders of SVG files into a store."""

import argparse

from ..datasets.report import printing_warnings
from .messages import report_store
from .options import add_prune_option, add_scheduler_option, add_split_options, add_worker_options, chosen, levels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("source", help="a folder with <split>/<class>/<N>_shapes_mode<M>/<name>.svg")
    parser.add_argument("store", help="a new folder, or a store to resume or update")
    parser.add_argument("--levels", type=levels, metavar="N,N", help="numbers of shapes (default: all in the folder)")
    parser.add_argument("--mode", type=int, metavar="M", help="a store holds one mode (default: the folder's lowest)")
    parser.add_argument("--originals", metavar="FOLDER", help="the raster images, under the drawings' names")
    add_split_options(parser)
    add_prune_option(parser)
    add_worker_options(parser)
    add_scheduler_option(parser)


def main(options: argparse.Namespace) -> int:
    """Import the files. The status is 1 if an image was left out or is missing."""
    from ..datasets import import_svgs
    from ..datasets.authors import mode_number

    names = "source store levels mode originals split split_seed prune workers scheduler"
    with printing_warnings():
        store = import_svgs(**chosen(options, names))
        mode, taken = mode_number(store.manifest.settings["mode"]), ", ".join(map(str, store.levels))
        print(f"took mode {mode}, at {taken} shapes")
        return report_store(options.store, store)
