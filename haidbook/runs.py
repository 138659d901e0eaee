"""The page that lists every recorded run, and what never ran."""

import platform

import numba
import pandas as pd
import torch

import haidlib
from haidlib.study.hardware import device_name
from haidlib.study.project import records
from haidlib.study.results import recorded
from haidlib.units import duration

from .index import chapters_by_part
from .shared import tables
from .shared.claims import judge


def show_runs() -> None:
    """Tabulate each recorded run that has trials."""
    names = sorted({path.stem for path in (records() / "results").glob("*/*.json")})
    rows = [
        {
            "Chapter": run.notebook,
            "Profile": run.profile,
            "Data": run.provenance.title,
            "Copy": run.copy,
            "Trials": len(run.rows),
            "Time": duration(run.rows["seconds"].sum()),
            "Device": "; ".join(run.rows["device"].unique()),
            "Commit": ", ".join(run.rows["commit"].unique()),
        }
        for run in map(recorded, names)
        if run and "trial" in run.rows
    ]
    tables.show_table(pd.DataFrame(rows), "the recorded runs")


def show_what_never_ran() -> None:
    """List the profiles without a record, and the claims that no recorded run has judged."""
    never = [name for name in ("gpu", "paper") if not (records() / "results" / name).exists()]
    lines = [f"- The `{name}` profile, beyond its dry run and single steps of its networks." for name in never]
    for chapter in (chapter for chapters in chapters_by_part().values() for chapter in chapters):
        run = chapter.recorded()
        for claim in chapter.claims:
            if set(judge([claim], run)["outcome"]) == {"not run"}:
                lines.append(f"- In [the `{chapter.name}` chapter]({chapter.name}.ipynb), the test of: {claim.wording}")
    tables.show_markdown("\n".join(lines))


def show_this_machine() -> None:
    """Say where the page was made."""
    versions = ", ".join(f"{package.__name__} {package.__version__}" for package in (haidlib, numba, torch))
    tables.show_text(f"This page was made on {device_name()}, with Python {platform.python_version()}, {versions}.")
