"""The similarity chapter's figures and tables."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from PIL import Image
from scipy.spatial import procrustes

from haidlib.study.intervals import Level
from haidlib.study.results import Run

from ..shared import plots, tables
from ..shared.rules import drawn_levels
from .chapter import span
from .judgements import extreme_pairs
from .spaces import METRICS

_TAU = "Kendall's tau, with 95% intervals"
_NAMES = {"ceiling": "the noise ceiling", "features": "rated features"}
_THUMBNAIL = 26  # points


def _competitor_name(level: Level) -> str:
    return _NAMES.get(level, level) if isinstance(level, str) else f"{level}-D space"


def show_extreme_pairs(people: np.ndarray, names: Sequence[str], data: str) -> None:
    """Name the closest and the furthest pairs, so that a user can check that their file was read the right way."""
    tables.show_table(extreme_pairs(people, names), data)


def show_space(points: np.ndarray, images: Sequence[Image.Image], data: str, planted: np.ndarray | None) -> None:
    """Show the images at their points in two dimensions, and how well those recover any `planted` points."""
    title = "The space of two dimensions, from all judgements"
    if planted is not None:
        _, points, unexplained = procrustes(planted, points)
        title = f"A check of the method: the space recovers {1 - unexplained:.1%} of the variance in width and height"
    axis = plt.subplots(figsize=(7.5, 6.5))[1]
    axis.scatter(points[:, 0], points[:, 1])
    for point, image in zip(points, images, strict=True):
        thumbnail = OffsetImage(np.asarray(image), zoom=_THUMBNAIL / image.width)
        axis.add_artist(AnnotationBbox(thumbnail, point, frameon=False))
    axis.set(xlabel="First dimension", ylabel="Second dimension", aspect="equal", xticks=[], yticks=[])
    plots.show_figure(title, data)


def show_competitors(run: Run) -> None:
    """Plot the spaces' tau by their number of dimensions, with a line for each other competitor."""
    spaces = drawn_levels(run.summary)
    others, best = run.summary.drop(spaces.index), spaces.iloc[spaces["tau"].argmax()]
    axis = plots.plot_levels({"spaces": spaces}, "tau", _TAU)
    for number, (level, tau) in enumerate(zip(others["level"], others["tau"], strict=True), 1):
        style = {"color": "0.3", "linestyle": "--"} if level == "ceiling" else {"color": f"C{number}"}
        axis.axhline(tau, label=_competitor_name(level), **style)
    axis.set(xlabel="Dimensions of the space", ylim=(min(0, others["tau"].min()), None))
    plots.legend_beside(axis, fontsize=9)
    plots.show_figure(f"The {_competitor_name(best.level)} does best of the spaces, with a tau of {best.tau:.2f}", run)


def show_distances(run: Run) -> None:
    """Tabulate each competitor's tau with its chosen distance, and with each distance."""
    rows = run.rows.dropna(subset=METRICS[0]).groupby("level", sort=False)
    columns = {"Tau with the chosen distance": tables.with_intervals(run.summary, "tau", 2)}
    for metric in METRICS:
        plain, weighted = (rows[name].mean().map("{:.2f}".format) for name in (metric, f"{metric}, weighted"))
        columns[f"{metric.capitalize()} (weighted)"] = plain + " (" + weighted + ")"
    tables.show_by_level(columns, run, "Competitor", _competitor_name)
    blocks = ", ".join(f"{size:.0f}" for size in rows.get_group("pixels")["setting"])
    tables.show_text(f"The blocks of the pixel baseline, as chosen in each split, have a side of {blocks} pixels.")
    if run.provenance.settings["people"] == 1:
        tables.show_text("With one matrix there is no noise ceiling, and a space is scored on what it was fitted to.")


def show_levels(run: Run) -> None:
    """Plot and tabulate each network's tau by the level of the drawings that it sees."""
    levels = run.extra["levels"]
    curves = plots.by_column(levels, "model")
    plots.plot_levels(curves, "tau", _TAU)
    drawn, originals = span(drawn_levels(levels)["tau"]), span(levels[levels["level"] == "raster"]["tau"])
    plots.show_figure(f"A network's tau is {drawn} on drawings, and {originals} on the original images", run)
    tables.show_by_level({f"Tau, {name}": tables.with_intervals(rows, "tau", 2) for name, rows in curves.items()}, run)
