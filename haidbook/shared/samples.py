"""What the embeddings and entropy chapters share: both embed one sample of images at every level."""

from typing import Any

import pandas as pd

from haidlib.study.intervals import ordered
from haidlib.study.results import Run

from .plots import colour
from .tables import level_name

PAPER_SETUP = {"Images": "4,000 from miniImageNet", "Image size": "full-size photographs", "Drawn by": "Primitive"}


def details(run: Run) -> dict[str, str]:
    """Describe the sample, which may be smaller than its store."""
    return {"Images": f"{run.rows['images'].iloc[0]:,}, from {run.copy}"}


def scale(run: Run) -> str:
    """Say in a few words how large the sample was."""
    return f"{run.provenance.title}: {run.rows['images'].iloc[0]:,} images"


def coloured_by_level(table: pd.DataFrame) -> dict[str, Any]:
    """Return the options with which seaborn gives each row of a table its level's colour and name."""
    palette = {level_name(level): colour(level) for level in ordered(table["level"])}
    return {"hue": table["level"].map(level_name).rename("Level"), "hue_order": list(palette), "palette": palette}
