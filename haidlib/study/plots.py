"""Figures and tables that look alike in every chapter."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import HTML, Markdown, display

from .claims import Verdict

_PALETTE = sns.color_palette("colorblind")
COLOURS = {"fast": _PALETTE[0], "primitive": _PALETTE[1], "paper": "0.2"}
_CAPTION: dict[str, Any] = {"fontsize": 10, "parse_math": False}  # names of files and classes stay text


def use_theme() -> None:
    """Set the book's style for all later figures."""
    sns.set_theme(style="whitegrid", rc={"figure.dpi": 110, "figure.constrained_layout.use": True})


def level_name(level: int | str) -> str:
    """A level, as a label."""
    return level if isinstance(level, str) else f"{level:,} shape{'' if level == 1 else 's'}"


def show_table(table: pd.DataFrame) -> None:
    """Show a table in the page. Its cells stay text."""
    display(HTML(table.to_html(index=False, border=0, justify="left", na_rep="")))


def show_verdict(verdict: Verdict | None, setting: str) -> None:
    """State a verdict. Without one, the claim was not run in this setting."""
    outcome, reason = verdict or ("not run", "no such run is on record")
    display(Markdown(f"{setting}, the verdict is **{outcome}**: {reason}."))


def show_accuracy(summary: pd.DataFrame, paper: Mapping[int | str, float] | None = None) -> None:
    """Tabulate accuracy and its gap to raster, with their intervals, beside the paper's figures if given."""
    columns = {"The paper": pd.Series(paper).map("{:.2f}".format)} if paper else {}
    for effort, rows in summary.set_index("level").groupby("effort", sort=False):
        for measure, title in ("accuracy", f"Ours, {effort} (%)"), ("gap", f"Gap, {effort} (points)"):
            bounds = rows[[measure, f"{measure}_low", f"{measure}_high"]]
            cells = bounds.apply(lambda values: "{:.2f} ({:.1f} to {:.1f})".format(*values), axis=1)
            columns[title] = cells.drop("raster") if measure == "gap" else cells
    table = pd.DataFrame(columns, index=summary["level"].unique())
    show_table(table.rename(index=level_name).reset_index(names="Level"))


def _picture_grid(rows: Sequence[Sequence[Any]], title: str) -> np.ndarray:
    heights = [np.shape(row[0])[0] / np.shape(row[0])[1] for row in rows]
    side = min(9 / len(rows[0]), 2.8)
    size = side * len(rows[0]) + 0.3, side * sum(heights) + 0.7
    figure, axes = plt.subplots(len(rows), len(rows[0]), figsize=size, height_ratios=heights, squeeze=False)
    figure.suptitle(title, parse_math=False)
    for axis, image in zip(axes.flat, chain(*rows), strict=True):
        axis.imshow(image)
        axis.set(xticks=[], yticks=[], frame_on=False)
    return axes


def show_pictures(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str) -> None:
    """Show a grid of images, with a name for each row and column."""
    axes = _picture_grid(list(rows.values()), title)
    for axis, name in zip(axes[:, 0], rows, strict=True):
        axis.set_ylabel(name, **_CAPTION)
    for axis, name in zip(axes[0], columns, strict=True):
        axis.set_title(name, **_CAPTION)
    plt.show()


def show_captioned(images: Mapping[str, Any], title: str, columns: int = 3) -> None:
    """Show images in full rows, each under its own name."""
    pictures = list(images.values())
    axes = _picture_grid([pictures[start : start + columns] for start in range(0, len(pictures), columns)], title)
    for axis, name in zip(axes.flat, images, strict=True):
        axis.set_title(name, **_CAPTION)
    plt.show()


def plot_accuracy(summary: pd.DataFrame, title: str, paper: Mapping[int | str, float] | None = None) -> None:
    """Plot accuracy by level and effort with its intervals, and the paper's figures if given."""
    drawn = {level for level in [*summary["level"], *(paper or ())] if level != "raster"}
    place = {level: index for index, level in enumerate([*sorted(drawn), "raster"])}
    _, axis = plt.subplots(figsize=(7.5, 4.2))
    for index, (effort, rows) in enumerate(summary.groupby("effort", sort=False)):
        reach = (rows["accuracy"] - rows["accuracy_low"]).clip(0), (rows["accuracy_high"] - rows["accuracy"]).clip(0)
        x = rows["level"].map(place) + 0.05 * index
        axis.errorbar(
            x, rows["accuracy"], reach, fmt="o-", capsize=3, color=COLOURS.get(effort), label=f"ours, {effort} effort"
        )
    if paper:
        axis.plot(
            [place[level] - 0.05 for level in paper],
            list(paper.values()),
            "s--",
            color=COLOURS["paper"],
            label="the paper",
        )
    axis.set_xticks(list(place.values()), map(level_name, place))
    axis.set(xlabel="Level of the training and test images", ylabel="Test accuracy (%), with 95% intervals")
    axis.set_title(title, parse_math=False)
    axis.legend()
    plt.show()
