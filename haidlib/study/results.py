"""A notebook's tables: those of the run in progress, and those on record."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..files import replacing
from ..home import home
from .project import root

OUTPUT = "HAID_OUTPUT"  # the variable by which `haid run` collects a notebook's tables
_LARGEST_FIRST = "paper", "gpu", "cpu"


@dataclass(frozen=True)
class Run:
    """What a run of a notebook found. `about` holds its parameters and the facts of its data."""

    notebook: str
    rows: pd.DataFrame
    summary: pd.DataFrame
    about: dict[str, Any]
    profile: str | None = None  # under which it is on record

    def save(self) -> None:
        """Write the tables to $HAID_HOME/results, or to where `haid run` wants them."""
        folder = Path(os.environ.get(OUTPUT) or home() / "results")
        folder.mkdir(parents=True, exist_ok=True)
        texts = {
            "csv": self.rows.to_csv(index=False),
            "summary.csv": self.summary.round(3).to_csv(index=False),
            "json": json.dumps(self.about, indent=1) + "\n",
        }
        for suffix, text in texts.items():
            with replacing(folder / f"{self.notebook}.{suffix}") as file:
                file.write(text.encode())


def recorded(notebook: str) -> Run | None:
    """The notebook's run on real data that is on record under the largest profile, if there is one."""
    for profile in _LARGEST_FIRST:
        stem = root() / "results" / profile / notebook
        if not stem.with_suffix(".csv").exists():
            continue
        about = json.loads(stem.with_suffix(".json").read_bytes())
        if about.get("data") != "demo":
            rows, summary = (
                pd.read_csv(stem.with_suffix(end), converters={"level": _level}) for end in (".csv", ".summary.csv")
            )
            return Run(notebook, rows, summary, about, profile)
    return None


def _level(text: str) -> int | str:
    return int(text) if text.isdigit() else text
