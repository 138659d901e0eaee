"""Where data, stores and trials are kept."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """$HAID_HOME, or else a folder in the user's cache."""
    return Path(os.environ.get("HAID_HOME") or platformdirs.user_cache_dir("haid")).expanduser().absolute()
