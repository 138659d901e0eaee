"""The fidelity chapter's figures and tables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.results import Run

from ..shared import plots, tables
from ..shared.pictures import show_pictures

EQUAL_ERROR = "Question 3"  # the part of a run that has its own data


def equal_error_pair(run: Run) -> tuple[pd.Series, pd.Series]:
    """Return the row of the fast drawings that were stopped at an error, and that of the drawings which set it."""
    top = run.extra["top"]
    return top[top["equal_error"]].iloc[0], top[top["effort"] == "primitive"].iloc[-1]


def show_examples(test_images: Callable[[str, int], Any], makers: Sequence[str], levels: list[int], data: str) -> None:
    """Show the first test image from each effort and baseline, at each level."""
    rows = {tables.level_name(level): [test_images(name, level)[0][0] for name in makers] for level in levels}
    show_pictures(rows, makers, "Blur and JPEG are given the error of the first column", data)


def show_accuracy(run: Run) -> None:
    """Plot accuracy by level and by error for each effort and baseline, and tabulate both."""
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 4.8), sharey=True)
    curves = plots.by_column(run.summary, "made_by")
    plots.plot_levels(curves, "accuracy", plots.ACCURACY, left).get_legend().remove()
    colours = plots.palette(curves)
    for name, rows in curves.items():
        style = "D" if name == "raster" else "o-"
        right.plot(rows["rmse"], rows["accuracy"], style, color=colours[name], label=name)
    right.set(xlabel="Mean RMSE of the test images (0 to 255)")
    plots.legend_beside(right)
    level = run.summary["level"].iloc[0]
    lowest = run.summary[run.summary["level"] == level].set_index("made_by")["accuracy"]
    ends = " to ".join(f"{lowest[name]:.0f}% ({name})" for name in (lowest.idxmin(), lowest.idxmax()))
    plots.show_figure(f"At {tables.level_name(level)}, accuracy ranges from {ends}", _first_part(run))
    table = {
        "Made by": run.summary["made_by"],
        "Level": run.summary["level"].map(tables.level_name),
        "Accuracy (%)": tables.with_intervals(run.summary, "accuracy").to_numpy(),
        "RMSE": run.summary["rmse"].map("{:.1f}".format),
    }
    tables.show_table(pd.DataFrame(table), _first_part(run))


def show_dino_loss(run: Run) -> None:
    """Plot and tabulate DINO loss against error for each effort."""
    top, (fewer, most) = run.extra["top"], equal_error_pair(run)
    axis = plt.subplots(figsize=(7.5, 4.6))[1]
    for effort, rows in plots.by_column(top[~top["equal_error"]], "effort").items():
        axis.plot(rows["rmse"], rows["loss"], "o-", color=plots.colour(effort), label=effort)
    axis.plot(fewer.rmse, fewer.loss, "*", color=plots.colour("fast"), markersize=14, label="fast, of equal error")
    for row in top.itertuples():
        offset = (-24, 5) if row.effort == "best" else (6, -9)  # its line lies just above that of fast
        axis.annotate(f"{row.shapes:,.0f}", (row.rmse, row.loss), offset, textcoords="offset points", fontsize=9)
    axis.set(xlabel="Mean RMSE (0 to 255); the labels count shapes", ylabel="DINO loss (cosine distance)")
    axis.legend()
    finding = f"At the error of {most.shapes:,.0f} primitive shapes, fast drawings have a DINO loss of {fewer.loss:.2f}"
    plots.show_figure(f"{finding}, against {most.loss:.2f}", _part(run, EQUAL_ERROR))
    table = {
        "Effort": top["effort"].mask(top["equal_error"], "fast, of equal error"),
        "Mean shapes": top["shapes"].map("{:,.0f}".format),
        "RMSE": top["rmse"].map("{:.1f}".format),
        "DINO loss": tables.with_intervals(top.assign(level=top.index), "loss", 3),
    }
    tables.show_table(pd.DataFrame(table), _part(run, EQUAL_ERROR))


def _first_part(run: Run) -> Run:
    """Return the run with only the provenance of the first two questions, so that a caption names their data."""
    return replace(run, about=replace(run.provenance, parts={}))


def _part(run: Run, name: str) -> Run:
    return replace(run, about=run.provenance.parts[name])
