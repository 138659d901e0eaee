"""The checkout that holds the notebooks, the profiles and the recorded results."""

from pathlib import Path

LEFT_OUT = "left out "  # begins the lines of a notebook's output that `haid run` repeats


def root() -> Path:
    """The checkout around the working directory, or else the one that haidlib is installed from."""
    for folder in Path.cwd(), *Path.cwd().parents, Path(__file__).parents[2]:
        if (folder / "notebooks").is_dir() and (folder / "profiles").is_dir():
            return folder
    raise FileNotFoundError("the notebooks are not installed with haidlib; run this in a clone of the project")
