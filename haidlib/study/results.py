"""A notebook's tables: those of the run in progress, and those on record."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ..datasets.registry import lookup
from ..files import atomic_write
from ..home import home
from .frames import read_csv, to_csv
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
    extra: dict[str, pd.DataFrame] = field(default_factory=dict)  # further tables that the chapter shows
    figures: dict[str, bytes] = field(default_factory=dict)  # JPEG files, of pictures that the project may keep

    @property
    def copy(self) -> str:
        """Where its images came from."""
        return copy_name(self.about["data"], self.about["digest"])

    @property
    def is_real(self) -> bool:
        """Whether its data can support a claim."""
        return not lookup(self.about.get("data", "")).demo

    def save(self) -> None:
        """Write the tables to $HAID_HOME/results, or to where `haid run` wants them."""
        folder = Path(os.environ.get(OUTPUT) or home() / "results")
        folder.mkdir(parents=True, exist_ok=True)
        files = {
            "csv": to_csv(self.rows),
            "summary.csv": to_csv(self.summary, float_format="%.6g"),
            "json": (json.dumps(self.about, indent=1) + "\n").encode(),
        }
        files |= {f"{name}.csv": to_csv(table, float_format="%.6g") for name, table in self.extra.items()}
        for suffix, content in (files | {f"{name}.jpg": jpeg for name, jpeg in self.figures.items()}).items():
            with atomic_write(folder / f"{self.notebook}.{suffix}") as file:
                file.write(content)


def recorded(notebook: str) -> Run | None:
    """The notebook's run on real data that is on record under the largest profile, if there is one."""
    for profile in _LARGEST_FIRST:
        stem = root() / "results" / profile / notebook
        if not stem.with_suffix(".csv").exists():
            continue
        about = json.loads(stem.with_suffix(".json").read_bytes())
        if not lookup(about.get("data", "")).demo:
            tables = {path.stem.partition(".")[2]: read_csv(path) for path in stem.parent.glob(f"{notebook}.*csv")}
            figures = {path.suffixes[0][1:]: path.read_bytes() for path in stem.parent.glob(f"{notebook}.*.jpg")}
            return Run(notebook, tables.pop(""), tables.pop("summary"), about, profile, tables, figures)
    return None


def copy_name(data: str, digest: str) -> str:
    """A data set as the book names it. results/copies.json knows the public copies by their digests."""
    copies = json.loads((root() / "results" / "copies.json").read_bytes())
    return f"{copies.get(digest, data)} (digest {digest})"
