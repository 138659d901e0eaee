"""The chapter on learning from shapes: its claim, its answer and its figures."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from haidlib.datasets.tensors import GEOMETRY, KIND, PAINT
from haidlib.primitive.kinds import Kind
from haidlib.study.results import Run

from ..shared import plots, tables
from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds
from ..shared.rules import ACCURACY_MARGIN, tested, with_ids, within


def _keeps_up(run: Run) -> Verdict:
    levels, tests = run.summary["level"].unique(), run.extra["tests"]
    leads = {f"lead@{level}": f"Lead of the convolutions at {tables.level_name(level)}" for level in levels}
    control = {"control": "As a control, their gain from the fewest shapes to the most"}
    return within(tested(tests, leads), (-math.inf, ACCURACY_MARGIN), tested(tests, control))


def _at_top_level(run: Run) -> str:
    """Say both networks' accuracy at the top level."""
    top = run.summary.groupby("network").last()
    return (
        f"At {tables.level_name(top['level'].max())}, the transformer reaches {top['accuracy']['transformer']:.1f}%"
        f" from the shapes, and the convolutions {top['accuracy']['convolutions']:.1f}% from the pixels"
    )


def _answer(run: Run) -> str:
    lead = max(run.extra["tests"].query("id != 'control'").itertuples(), key=lambda row: row.difference)
    seconds = run.summary.groupby("network")["seconds"].last()
    return (
        f"{_at_top_level(run)}. At the level where the transformer does worst against them, the convolutions' lead is"
        f" {lead.difference:.1f} points (95% interval {lead.difference_low:.1f} to {lead.difference_high:.1f})."
        f" With the most shapes, training and testing take the transformer {seconds['transformer']:,.1f} seconds, and"
        f" the convolutions {seconds['convolutions']:,.1f}."
    )


def show_shapes(table: np.ndarray, data: str) -> None:
    """Tabulate one drawing as `HAID(shapes=True)` serves it, without its padding."""
    rows = table[table[:, KIND] > 0]
    columns = {
        "Kind": [Kind(int(kind)).name.lower().replace("_", " ") for kind in rows[:, KIND]],
        "Geometry": [", ".join(f"{number:.2f}" for number in numbers) for numbers in rows[:, GEOMETRY]],
    }
    for name, values in zip(("Red", "Green", "Blue", "Opacity"), rows[:, PAINT].T, strict=True):
        columns[name] = [f"{value:.2f}" for value in values]
    tables.show_table(pd.DataFrame(columns), data)


def show_accuracy(run: Run) -> None:
    """Plot and tabulate both networks' accuracy by level, with the time of a trial."""
    curves = plots.by_column(run.summary, "network")
    plots.plot_levels(curves, "accuracy", plots.ACCURACY)
    plots.show_figure(_at_top_level(run), run)
    columns = {f"Accuracy, {name} (%)": tables.with_intervals(rows, "accuracy") for name, rows in curves.items()}
    for name, rows in curves.items():
        columns[f"Seconds a trial, {name}"] = rows.set_index("level")["seconds"].map("{:,.0f}".format)
    tables.show_by_level(columns, run)


def _details(run: Run) -> dict[str, str]:
    settings, weights = run.provenance.settings, run.summary.groupby("network")["parameters"].first()
    return {
        "Transformer": f"{settings['depth']} layers, {settings['width']} wide, {weights['transformer']:,.0f} weights",
        "Convolutions": f"the paper's network for CIFAR-10, {weights['convolutions']:,.0f} weights",
    }


def _id_of(name: str) -> str:
    level = re.fullmatch(r"the lead at ([\d,]+) shapes?, in points,", name)
    return f"lead@{level[1].replace(',', '')}" if level else name


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the differences, and the transformer's depth and width, in words."""
    depth, width = map(int, re.findall(r"(\d+) layers, (\d+) wide", run.about["model"])[0])
    return with_ids(replace(run, about=run.about | {"depth": depth, "width": width}), _id_of)


CHAPTER = Chapter(
    "shapes",
    [
        Claim(
            "shapes.keeps_up",
            "A transformer that reads a drawing's shapes is about as accurate as convolutions on its pixels.",
            "points",
            _keeps_up,
            f"It holds if at every level the interval of the convolutions' lead lies below {ACCURACY_MARGIN:g} points,"
            " and fails if at one level it lies above. As a control, the convolutions must clearly gain from the lowest"
            " level to the top one.",
            seeds=all_seeds,
        )
    ],
    _answer,
    details=_details,
    upgrade=_upgrade,
)
