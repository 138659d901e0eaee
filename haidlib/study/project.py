"""The checkout that holds the notebooks, the profiles and the recorded results."""

from pathlib import Path

LEFT_OUT = "left out "  # begins the lines of a notebook's output that `haid run` repeats
_INSTALLED = Path(__file__).parents[2]


def root() -> Path:
    """Return the checkout around the working directory, or else the one that haidlib is installed from."""
    for folder in Path.cwd(), *Path.cwd().parents, _INSTALLED:
        if (folder / "notebooks").is_dir() and (folder / "profiles").is_dir():
            return folder
    raise FileNotFoundError("the notebooks are not installed with haidlib; run this in a clone of the project")


def records() -> Path:
    """Return the folder that holds the recorded results: the checkout, or without one the wheel's copy of them."""
    try:
        return root()
    except FileNotFoundError:
        return _INSTALLED / "haid_records"
