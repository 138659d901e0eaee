"""The sketch chapter's figures and tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run
from haidlib.vector import from_strokes
from haidlib.vector.sketches import Sketch, Strokes, to_offsets

from ..shared import pictures, plots, tables
from ..shared.svg_figures import rendered
from .chapter import own_curve

_CURVES = {"own": "trained at this level", "raw": "trained on raw sketches"}


def level_name(level: Level) -> str:
    """Return a level as a label. Here it counts points, and not shapes."""
    return level if isinstance(level, str) else f"at most {level} points"


def show_examples(raw: Sequence[Sketch], versions: Sequence[Mapping[Level, Strokes]], data: str) -> None:
    """Show three sketches at each level. `versions` holds each raw sketch's strokes by level."""
    rows = {
        raw[index].word: [rendered(from_strokes(strokes).to_svg()) for strokes in versions[index].values()]
        for index in np.random.default_rng(0).choice(len(raw), 3)
    }
    pictures.show_pictures(rows, list(map(level_name, versions[0])), "The same sketches at each level", data)


def show_offsets(strokes: Strokes, data: str) -> None:
    """Tabulate the first offsets of a sketch."""
    offsets = to_offsets(strokes)[:5].astype(int)
    tables.show_table(pd.DataFrame(offsets, columns=["Step in x", "Step in y", "The pen lifts"]), data)


def show_accuracy(run: Run) -> None:
    """Plot and tabulate accuracy by level, for networks trained at that level and on raw sketches."""
    curves = {_CURVES[trained]: rows for trained, rows in plots.by_column(run.summary, "trained").items()}
    own = own_curve(run)
    plots.plot_levels(curves, "accuracy", plots.ACCURACY).set_xlabel("Level (most points in a sketch)")
    fewest, raw = own.iloc[0], own.iloc[-1]
    finding = f"Accuracy is {fewest.accuracy:.0f}% with {fewest.level} points, and {raw.accuracy:.0f}% on raw sketches"
    plots.show_figure(finding, run)
    columns = {"Mean number of points": own.set_index("level")["points"].map("{:.0f}".format)}
    columns |= {f"Accuracy, {name} (%)": tables.with_intervals(rows, "accuracy") for name, rows in curves.items()}
    tables.show_by_level(columns, run, name=level_name)


def show_agreement(run: Run) -> None:
    """Tabulate how often each way of simplifying gives Google's points."""
    counts = run.provenance.settings
    if not counts["matched"]:
        tables.show_text("This run has no sketch both raw and simplified, so there is nothing to compare.")
        return
    tables.show_table(run.extra["agreement"].round(1), run)
    tables.show_text(
        f"These are {counts['matched']:,} sketches with {counts['strokes']:,} strokes. Of the {counts['differ']:,}"
        f" strokes that differ from ours, {counts['ties']:,} are what our method gives if an exact tie is broken the"
        f" other way. That leaves {counts['differ'] - counts['ties']:,} unexplained."
    )
