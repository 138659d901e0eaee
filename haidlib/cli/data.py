"""Get a data set for the notebooks."""

import argparse
import socket
import sys
from pathlib import Path

NAMES = (
    "cifar10",
    "miniimagenet",
    "caltech256",
    "caltech101",
    "imagewoof",
    "imagenette",
    "imagenet-samples",
    "voc2007",
    "voc2012",
    "quickdraw",
    "tabler",
    "objects92",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", type=str.lower, choices=NAMES)
    parser.add_argument("--from", dest="copy", type=Path, metavar="FOLDER", help="link to this copy of it")
    parser.add_argument(
        "--lists", type=Path, metavar="FOLDER", help="miniImageNet's train.csv, val.csv and test.csv, if you have them"
    )


def main(options: argparse.Namespace) -> int:
    """Download or link the data set."""
    from ..datasets.companions import KINDS
    from ..datasets.getting import get, get_companion
    from ..datasets.sources import SIZES, TITLES, place

    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(60)  # or a download that stalls would never end
    try:
        if options.name in KINDS and not options.lists:
            found = f"{len(get_companion(options.name, options.copy)):,} .{KINDS[options.name]} files"
            print(f"{TITLES[options.name]} is in {place(options.name)}: {found}")
            return 0
        samples = get(options.name, options.copy, options.lists).samples
    finally:
        socket.setdefaulttimeout(usual)
    classes = len({sample.label for sample in samples} - {""})
    count = f"{len(samples):,} images" + (f" of {classes:,} classes" if classes else "")
    print(f"{TITLES[options.name]} is in {place(options.name)}: {count}")
    if (whole := SIZES.get(options.name, (len(samples), classes))) != (len(samples), classes):
        print(
            "That is not the published data set, which has {:,} images of {} classes.".format(*whole), file=sys.stderr
        )
    return 0
