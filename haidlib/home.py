"""Where data, stores and trials are kept."""

import os
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock


def home() -> Path:
    """$HAID_HOME, or else a folder in the user's cache."""
    return Path(os.environ.get("HAID_HOME") or platformdirs.user_cache_dir("haid")).expanduser().absolute()


def lock(name: str) -> BaseFileLock:
    """A lock on something there. Of two notebooks that need it made, one waits for the other."""
    return FileLock(home() / "locks" / name)
