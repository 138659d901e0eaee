"""A notebook's tables: those of the run in progress, and those on record."""

import json
import os
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path
from typing import Any

import pandas as pd

from ..files import atomic_write
from ..home import home
from ..tables import column_types, read_csv, to_csv
from .project import records
from .provenance import Provenance

OUTPUT = "HAID_OUTPUT"  # the variable by which `haid run` collects a notebook's tables
SHOW_RECORD = "HAID_SHOW_RECORD"  # and the one by which it asks a chapter to show its recorded run
FORMAT = 2  # format 1 had no types for the columns
_LARGEST_FIRST = ["paper", "gpu", "cpu"]


@dataclass(frozen=True)
class Run:
    """What a run of a notebook found.

    Args:
        notebook: the notebook's name, which its files get too.
        rows: a row for each trial.
        summary: the estimates, with their intervals.
        about: the run's data and settings, as a dictionary of plain values or as a `Provenance`. The attribute is
            always the dictionary.
        profile: the profile under which the run is on record, if it is.
        extra: further tables, by name.
        figures: the contents of JPEG files, by name.
        format: the version of the files that the run was read from.

    Example:
        >>> import pandas as pd
        >>> from haidlib.study.results import Run
        >>> rows = pd.DataFrame({"level": [10, "raster"], "accuracy": [40.0, 55.0]})
        >>> run = Run("mine", rows, rows, {"data": "photos", "epochs": 3})
        >>> run.save()
        >>> run.provenance.settings
        {'epochs': 3}
    """

    notebook: str
    rows: pd.DataFrame
    summary: pd.DataFrame
    about: Any
    profile: str | None = None
    extra: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)
    format: int = FORMAT

    def __post_init__(self) -> None:
        if isinstance(self.about, Provenance):
            object.__setattr__(self, "about", self.about.to_dict())

    @property
    def provenance(self) -> Provenance:
        """Its data and settings."""
        return Provenance.from_dict(self.about)

    @property
    def copy(self) -> str:
        """Which copy of the data it read, with the data's digest."""
        return self.provenance.copy

    @property
    def is_real(self) -> bool:
        """Whether its data can support a claim, which demo data cannot."""
        return self.provenance.is_real

    def save(self, folder: str | Path | None = None) -> None:
        """Write the run's files, in place of those of the notebook's last run.

        Args:
            folder: where to. By default it is $HAID_HOME/results.

        Example:
            >>> import pandas as pd
            >>> from haidlib.study.results import Run
            >>> rows = pd.DataFrame({"level": [10], "accuracy": [40.0]})
            >>> Run("mine", rows, rows, {}).save("tables")
            >>> pd.read_csv("tables/mine.csv").equals(rows)
            True
        """
        folder = Path(folder or os.environ.get(OUTPUT) or home() / "results")
        tables = {"csv": self.rows, "summary.csv": self.summary} | {f"{n}.csv": one for n, one in self.extra.items()}
        files = {name: to_csv(one, float_format=None if name == "csv" else "%.6g") for name, one in tables.items()}
        files |= {f"{name}.jpg": jpeg for name, jpeg in self.figures.items()}
        contents = {name: column_types(tables[name]) if name in tables else None for name in files}
        about = self.about | {"_format": self.format, "_files": contents}
        files["json"] = (json.dumps(about, indent=1) + "\n").encode()
        stale = set(_read_about(folder, self.notebook)[2]) - set(files) if _is_in(folder, self.notebook) else ()
        folder.mkdir(parents=True, exist_ok=True)
        for suffix, content in files.items():
            with atomic_write(folder / f"{self.notebook}.{suffix}") as file:
                file.write(content)
        for suffix in stale:
            (folder / f"{self.notebook}.{suffix}").unlink(missing_ok=True)


def _is_in(folder: Path, notebook: str) -> bool:
    return (folder / f"{notebook}.json").exists() and (folder / f"{notebook}.csv").exists()


def _read_about(folder: Path, notebook: str) -> tuple[dict[str, Any], int, dict[str, Any]]:
    """Return a run's `about`, its format, and the suffixes of its files with the types of their columns."""
    about = json.loads((path := folder / f"{notebook}.json").read_bytes())
    if (version := about.pop("_format", 1)) > FORMAT:
        raise ValueError(f"{path} has format {version}, which is newer than this haidlib; upgrade haidlib")
    found = (path for ending in ("csv", "*.csv", "*.jpg") for path in folder.glob(f"{escape(notebook)}.{ending}"))
    return about, version, about.pop("_files", None) or {path.name[len(notebook) + 1 :]: None for path in found}


def read_run(folder: Path, notebook: str, profile: str | None = None) -> Run:
    """Read the files that `Run.save` wrote to a folder, in this release or an earlier one."""
    about, version, files = _read_about(folder, notebook)
    tables, figures = {}, {}
    for suffix, types in sorted(files.items()):
        path, (name, _, extension) = folder / f"{notebook}.{suffix}", suffix.rpartition(".")
        if extension == "csv":
            tables[name] = read_csv(path, types)
        else:
            figures[name] = path.read_bytes()
    return Run(notebook, tables.pop(""), tables.pop("summary"), about, profile, tables, figures, version)


def recorded(notebook: str) -> Run | None:
    """Read a notebook's run on real data from the project's results/.

    Args:
        notebook: the notebook's name.

    Returns:
        The run that is on record under `paper`, else `gpu`, else `cpu`, else any other profile; or None.

    Example:
        >>> from haidlib.study.results import recorded
        >>> recorded("no such notebook") is None
        True
    """
    results = records() / "results"
    for profile in dict.fromkeys(_LARGEST_FIRST + sorted(path.name for path in results.glob("*/"))):
        if _is_in(results / profile, notebook) and (run := read_run(results / profile, notebook, profile)).is_real:
            return run
    return None
