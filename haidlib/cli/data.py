"""Get a data set for the notebooks."""

import argparse
import socket
import sys
from pathlib import Path

from ..datasets.registry import DATA_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", type=str.lower, choices=[name for name, entry in DATA_SETS.items() if not entry.demo])
    parser.add_argument("--from", dest="copy", type=Path, metavar="FOLDER", help="use this copy of it, where it lies")
    parser.add_argument(
        "--lists", type=Path, metavar="FOLDER", help="miniImageNet's train.csv, val.csv and test.csv, if you have them"
    )


def main(options: argparse.Namespace) -> int:
    """Download the data set, or note where its copy lies."""
    from ..datasets.getting import get
    from ..datasets.sources import files, named_images

    entry, usual = DATA_SETS[options.name], socket.getdefaulttimeout()
    socket.setdefaulttimeout(60)  # or a download that stalls would never end
    try:
        folder = get(options.name, options.copy, options.lists)
    finally:
        socket.setdefaulttimeout(usual)
    if entry.extension:
        print(f"{entry.title} is in {folder}: {len(files(folder, entry.extension)):,} .{entry.extension} files")
        return 0
    samples = named_images(options.name, folder).samples
    classes = len({sample.label for sample in samples} - {""})
    print(f"{entry.title} is in {folder}: {len(samples):,} images" + (f" of {classes:,} classes" if classes else ""))
    if entry.size and entry.size != (len(samples), classes):
        published = "{:,} images of {} classes".format(*entry.size)
        print(f"That is not the published data set, which has {published}.", file=sys.stderr)
    return 0
