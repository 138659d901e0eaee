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

    if unknown := sorted(set(options.kinds) - set(_KINDS)):
        raise ValueError(f"unknown kind {unknown[0]!r}; choose from {', '.join(_KINDS)}")
    kinds, going = options.kinds or _KINDS[:-1], []
    for entry in inventory():
        if entry.kind not in kinds:
            continue
        if not entry.cost:
            print(printable(f"keeping {entry.title}: {entry.reason}"))
        elif old := [path for path in entry.paths if time.time() - path.stat().st_mtime >= 86400 * options.older_than]:
            some = f"{len(old):,} of " if old != entry.paths else ""
            going.append(entry._replace(paths=old))
            cost = f"To make again: {'part of ' if some else ''}{entry.cost()}"
            print(printable(f"{size(going[-1].bytes):>9}  {entry.kind}: {some}{entry.title}. {cost}"))
    if not going:
        print("Nothing can go.")
        return 0
    print(f"Deleting these would free {size(sum(entry.bytes for entry in going))}.")
    if options.yes or (not options.dry_run and _agrees()):
        print(f"Freed {size(remove(going))}.")
    else:
        print("Nothing was deleted. `haid clean --yes` does it without asking.")
    return 0


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    print("Delete them? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
