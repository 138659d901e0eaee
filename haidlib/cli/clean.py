"""Free the space of what can be made again in $HAID_HOME."""

import argparse
import sys
import time

from ..datasets.report import printable
from ..units import size

_KINDS = "stores", "trials", "downloads", "failed", "data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    kinds = f"any of {', '.join(_KINDS)} (default: all but data)"
    parser.add_argument("kinds", nargs="*", metavar="kind", help=kinds)
    parser.add_argument("--older-than", type=float, default=0, metavar="DAYS", help="only what was made so long ago")
    answers = parser.add_mutually_exclusive_group()
    answers.add_argument("-y", "--yes", action="store_true", help="delete without asking")
    answers.add_argument("--dry-run", action="store_true", help="only say what would go")


def main(options: argparse.Namespace) -> int:
    """Say what would go and what it would cost to make again, and delete it if the user agrees."""
    from ..housekeeping import inventory, remove

    for kind in set(options.kinds) - set(_KINDS):
        raise ValueError(f"unknown kind {kind!r}; choose from {', '.join(_KINDS)}")
    before, going = time.time() - 86400 * options.older_than, []
    for entry in (entry for entry in inventory() if entry.kind in (options.kinds or _KINDS[:-1])):
        if not entry.cost:
            print(printable(f"keeping {entry.title}: {entry.reason}"))
        elif all(path.stat().st_mtime <= before for path in entry.paths):
            print(printable(f"{size(entry.bytes):>9}  {entry.kind}: {entry.title}. To make again: {entry.cost()}"))
            going.append(entry)
    print(f"Deleting these would free {size(sum(entry.bytes for entry in going))}." if going else "Nothing can go.")
    may_ask = going and sys.stdin.isatty() and not options.dry_run
    if going and (options.yes or (may_ask and input("Delete them? [y/N] ").strip().lower() in ("y", "yes"))):
        print(f"Freed {size(remove(going))}.")
    elif going:
        print("Nothing was deleted. `haid clean --yes` does it without asking.")
    return 0
