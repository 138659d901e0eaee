"""Get a data set for the notebooks."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", choices=["cifar10"])
    parser.add_argument(
        "--from",
        dest="copy",
        type=Path,
        metavar="FOLDER",
        help="use this copy, with {train,test}/<class>/ folders, and download nothing",
    )


def main(options: argparse.Namespace) -> int:
    """Download or link the data set."""
    from urllib.error import URLError

    from ..datasets.sources import get_cifar10

    try:
        print(f"CIFAR-10 is in {get_cifar10(options.copy)}")
    except (URLError, RuntimeError) as error:  # torchvision raises the second for a wrong checksum
        raise ValueError(f"the download failed ({error}); try again, or name a copy with --from FOLDER") from None
    return 0
