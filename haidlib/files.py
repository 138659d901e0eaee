"""Where things are kept, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

PARTIAL = ".partial"


def home() -> Path:
    """The folder for data, stores and runs: $HAID_HOME, or else the user's cache."""
    return Path(os.environ.get("HAID_HOME") or platformdirs.user_cache_dir("haid")).expanduser().absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to. The file takes the place of `path` once the block has succeeded."""
    partial = path.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
