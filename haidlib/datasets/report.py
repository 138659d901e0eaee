"""What a user is told about the images that a store lacks or holds twice."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .store import Store

WARNING = "warning: "  # begins each line of `printing_warnings`
_SHOWN = 8


class StoreWarning(UserWarning):
    """A store that can be used, but may not hold what its user expects."""


def some_of(names: Sequence[str]) -> str:
    """List the first few names, and count the rest."""
    return ", ".join(names[:_SHOWN]) + (f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else "")


def printable(text: str) -> str:
    """Escape the control characters in a text with names in it, so that they cannot act on a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def warn(message: str) -> None:
    """Issue a `StoreWarning`."""
    warnings.warn(printable(message), StoreWarning, stacklevel=3)


def warn_about(store: "Store", other_files: Mapping[str, int] | None = None) -> None:
    """Warn of missing images, of copies in different splits, and of files that were passed over."""
    left_out = store.manifest.left_out
    gone = store.missing
    if store.originals.parent != store.folder:  # a store's own copies of a data set stay when their items go
        gone = [path for path in gone if path in left_out or not (store.originals / path).exists()]
    if gone:
        warn(
            f"{len(gone):,} missing images ({some_of(gone)}) are left out of every level until their files return."
            " Their drawings are kept; a build with --prune deletes them"
        )
    if count := store.copies_across_splits:
        warn(
            f"{count:,} validation or test images have identical copies in another split, which flatters accuracy."
            " The splits are kept as they are; a new store with --split puts copies together"
        )
    if other_files:
        counts = [
            f"{count:,} {extension or 'without an extension'}" for extension, count in sorted(other_files.items())
        ]
        warn(f"files that are not images were passed over: {some_of(counts)}")


@contextmanager
def printing_warnings(at_once: bool = False) -> Iterator[None]:
    """Print the block's warnings as plain lines, each only once: as they come, or else when it has ended."""
    lines: dict[str, None] = {}

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if (line := f"{WARNING}{message}\n") not in lines and at_once:
            sys.stderr.write(f"\r{line}" if sys.stderr.isatty() else line)  # over any progress bar
        lines[line] = None

    with warnings.catch_warnings():
        warnings.simplefilter("always", StoreWarning)
        warnings.showwarning = show
        try:
            yield
        finally:
            sys.stderr.writelines(() if at_once else lines)
