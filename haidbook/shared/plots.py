"""Plots that look alike in every chapter. Each figure names the data behind it."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from haidlib.study.intervals import Level, ordered
from haidlib.study.results import Run

from .descriptions import data_caption

ACCURACY = "Test accuracy (%), with 95% intervals"
_PALETTE = sns.color_palette("colorblind")
_COLOURS = {
    "fast": _PALETTE[0],
    "primitive": _PALETTE[1],
    "best": _PALETTE[2],
    "raster": _PALETTE[3],
    "blurred": _PALETTE[7],
    "blur": _PALETTE[7],
    "random": _PALETTE[7],
    "JPEG": _PALETTE[4],
    "WebP": (0.1, 0.1, 0.1),
}
_SPARE = [*_PALETTE[:5], _PALETTE[9], "#5d3a9b", "#8c510a", _PALETTE[7]]  # without the palette's pale shades


def use_theme() -> None:
    """Set the book's style for all later figures."""
    sns.set_theme(style="whitegrid", rc={"figure.dpi": 110, "figure.constrained_layout.use": True})


def colour(name: Level) -> Any:
    """Return the colour that a level or an effort has in every chapter, if it has one."""
    if isinstance(name, str):
        return _COLOURS.get(name)
    return sns.color_palette("viridis_r", as_cmap=True)(0.2 + 0.4 * np.log10(max(name, 10) / 10))


def palette(names: Iterable[Any]) -> dict[Any, Any]:
    """Give each name its `colour`, or else a spare one that none of the others has."""
    fixed = {name: colour(name) for name in names}
    spare = cycle(shade for shade in _SPARE if shade not in fixed.values())
    return {name: shade or next(spare) for name, shade in fixed.items()}


def legend_beside(axis: Any, **options: Any) -> None:
    """Move an axis's legend to its right, where it covers nothing."""
    if axis.get_legend() is None:
        axis.legend()
    sns.move_legend(axis, "upper left", bbox_to_anchor=(1, 1), **options)


def legend_below(axis: Any) -> None:
    """Put an axis's legend below it, which suits a figure with several panels."""
    axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False)


def label_figure(title: str, source: Run | str) -> None:
    """Give the current figure its title, and name its data below it."""
    figure = plt.gcf()
    width = figure.get_figwidth()
    figure.suptitle(textwrap.fill(title, round(9 * width)), parse_math=False)
    caption = textwrap.fill(data_caption(source), round(14 * width))
    figure.supxlabel(caption, fontsize=9, color="0.35", parse_math=False)


def show_figure(finding: str, source: Run | str) -> None:
    """Show the current figure under a title that states its finding. A run on demo data has no finding."""
    is_demo = isinstance(source, Run) and not source.is_real
    label_figure("Demo data: this figure supports no claim" if is_demo else finding, source)
    plt.show()


def plot_levels(
    curves: Mapping[str, pd.DataFrame], measure: str, label: str, axis: Any = None, paper: Mapping | None = None
) -> Any:
    """Plot a measure by level for each named table, with its intervals where it has any, and return the axis.

    `paper` gives the paper's values by level, which are drawn as a dashed line.
    """
    is_alone = axis is None
    axis = axis or plt.subplots(figsize=(8.5, 4.6))[1]
    colours = palette(curves)
    lines = [(str(name), rows, colours[name], "-") for name, rows in curves.items()]
    lines += [("the paper", as_table(paper, measure), "0.2", "--")] if paper else []
    levels = ordered([level for _, rows, *_ in lines for level in rows["level"]])
    for number, (name, rows, shade, style) in enumerate(lines):
        x = rows["level"].map(levels.index) + 0.04 * number
        joined = np.array([not isinstance(level, str) for level in rows["level"]])
        sns.lineplot(
            x=x[joined], y=rows[measure][joined], color=shade, linestyle=style, marker="o", label=name, ax=axis
        )
        axis.plot(x[~joined], rows[measure][~joined], "D", color=shade, markersize=5)
        if f"{measure}_low" in rows:
            axis.vlines(x, rows[f"{measure}_low"], rows[f"{measure}_high"], color=shade)
    axis.set_xticks(range(len(levels)), [level if isinstance(level, str) else f"{level:,}" for level in levels])
    axis.set(xlabel="Level (shapes)", ylabel=label)
    if is_alone and axis.get_legend():
        legend_beside(axis)
    return axis


def as_table(values: Mapping[Level, float], measure: str) -> pd.DataFrame:
    """Turn values by level into a table for `plot_levels`."""
    return pd.DataFrame(list(values.items()), columns=["level", measure])


def by_column(table: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """Split a table by the values of a column, in their order, as `plot_levels` takes its curves."""
    return {str(name): rows for name, rows in table.groupby(column, sort=False)}
