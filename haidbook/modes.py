"""The chapter on triangles against mixed shapes: its claim and its figures."""

from collections.abc import Mapping, Sequence

import pandas as pd

from haidlib.datasets import HAID, Store
from haidlib.study.results import Run

from .shared import curves, pictures, plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, all_seeds, decide, estimate
from .shared.rules import ACCURACY_MARGIN, drawn_levels

_MODES = {"mixed": "mixed shapes (mode 0)", "triangles": "triangles (mode 1)"}  # by their columns in the summary
_HEADINGS = {
    "mixed": "Accuracy on mixed shapes (%)",
    "triangles": "Accuracy on triangles (%)",
    "cost": "Accuracy lost with triangles (points)",
    "bytes": "Size of the triangles' files (% of mixed)",
}


def _mean_over_levels(summary: pd.DataFrame) -> pd.Series:
    return summary[summary["level"] == "mean"].iloc[0]


def triangles_cost_little(summary: pd.DataFrame) -> Verdict:
    """Judge whether the mean `cost` of triangles is below the margin, with `bytes` below 100% at every level.

    As a control, the run must see the `rise` from the lowest level to the top one.
    """
    drawn = drawn_levels(summary)
    largest = drawn.loc[drawn["bytes"].idxmax()]
    cost = estimate(_mean_over_levels(summary), "cost", "Accuracy lost with triangles, as a mean over the levels")
    size = estimate(largest, "bytes", "Relative size of their files, at the level where they save least", "%")
    control = estimate(drawn.iloc[-1], "rise", "Gain of mixed shapes from the lowest level to the top one")
    holds = cost.high < ACCURACY_MARGIN and (drawn["bytes_high"] < 100).all() and control.low > 0
    fails = cost.low >= ACCURACY_MARGIN or (drawn["bytes_low"] >= 100).any()
    note = "" if control.low > 0 else "The run cannot tell even the levels apart."
    return decide(holds, fails, [cost.below(ACCURACY_MARGIN), size.below(100), control], note)


def _accuracies(summary: pd.DataFrame) -> str:
    """Say the first model's accuracy in both modes."""
    mean = _mean_over_levels(summary)
    return (
        f"As a mean over the numbers of shapes, {mean.model} gets {mean.triangles:.1f}% right on triangles alone"
        f" and {mean.mixed:.1f}% on mixed shapes"
    )


def _answer(run: Run) -> str:
    mean, sizes = _mean_over_levels(run.summary), tables.span(drawn_levels(run.summary)["bytes"], ".0f")
    return (
        f"{_accuracies(run.summary)}. The 95% interval of the accuracy that triangles lose is {mean.cost_low:.1f} to"
        f" {mean.cost_high:.1f} points, and we count less than {ACCURACY_MARGIN:g} as little. Their SVG files have"
        f" {sizes}% of the size of those with mixed shapes."
    )


def show_example(stores: Mapping[int, Store], levels: Sequence[int], data: str) -> None:
    """Show one training image at each level, with a row for each mode's store."""
    index = len(stores[0].rows("train")) // 4
    rows = {f"mode {mode}": [HAID(store, level)[index][0] for level in levels] for mode, store in stores.items()}
    pictures.show_pictures(rows, list(map(tables.level_name, levels)), "One image in both modes", data)


def show_accuracy(run: Run) -> None:
    """Plot and tabulate each model's accuracy by level in both modes."""
    for rows in plots.by_column(run.summary, "model").values():
        by_mode = {
            name: drawn_levels(rows).rename(columns={mode + end: f"accuracy{end}" for end in ("", "_low", "_high")})
            for mode, name in _MODES.items()
        }
        plots.plot_levels(by_mode, "accuracy", plots.ACCURACY)
        plots.show_figure(_accuracies(rows), run)
        tables.show_by_level({heading: tables.with_intervals(rows, name) for name, heading in _HEADINGS.items()}, run)


CHAPTER = Chapter(
    "modes",
    [
        Claim(
            "modes.triangles_cost_little",
            "Drawing with triangles alone, in place of mixed shapes, costs little accuracy and gives smaller files.",
            "points",
            lambda run: triangles_cost_little(run.summary),
            f"It holds if the interval of the lost accuracy, as a mean over the levels, lies below {ACCURACY_MARGIN:g}"
            " points, and the files are clearly smaller at every level. As a control, the top level must clearly beat"
            f" the lowest. It fails if the interval lies above {ACCURACY_MARGIN:g} points, or if the files are clearly"
            " larger at one level.",
            paper="a slight drop in most cases and a distinct one at 1,000 shapes, in a plot without numbers",
            by="model",
            seeds=all_seeds,
        )
    ],
    _answer,
    paper=curves.PAPER_SETUP | {"Shares of the data": "100%"},
    details=curves.details,
)
