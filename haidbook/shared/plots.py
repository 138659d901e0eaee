"""Figures and tables that look alike in every chapter."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import chain, cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import HTML, Image, Markdown, display

from haidlib.study.intervals import Level, ordered
from haidlib.study.results import Run, copy_name

from .rules import Verdict

_PALETTE = sns.color_palette("colorblind")
_COLOURS = {
    "fast": _PALETTE[0],
    "primitive": _PALETTE[1],
    "best": _PALETTE[2],
    "raster": _PALETTE[3],
    "blurred": _PALETTE[7],
}
_CAPTION: dict[str, Any] = {"fontsize": 10, "parse_math": False}  # names of files and classes stay text


def use_theme() -> None:
    """Set the book's style for all later figures."""
    sns.set_theme(style="whitegrid", rc={"figure.dpi": 110, "figure.constrained_layout.use": True})


def level_name(level: int | str) -> str:
    """A level, as a label."""
    return level if isinstance(level, str) else f"{level:,.0f} shape{'' if level == 1 else 's'}"


def colour(name: Level) -> Any:
    """The colour of a level or an effort in every chapter, if it has one."""
    if isinstance(name, str):
        return _COLOURS.get(name)
    return sns.color_palette("viridis_r", as_cmap=True)(0.1 + 0.45 * np.log10(max(name, 10) / 10))


def show_text(text: str) -> None:
    """Show a paragraph of Markdown that has numbers from a run in it."""
    display(Markdown(text))


def show_download(page: str, name: str, words: str) -> None:
    """Show a link that saves an HTML page."""
    address = f"data:text/html;base64,{base64.b64encode(page.encode()).decode()}"
    display(HTML(f'<p><a download="{escape(name)}" href="{address}">{escape(words)}</a></p>'))


def show_departures(departures: Sequence[tuple[str, str, str]], profile: str | None) -> None:
    """Tabulate what differs: its name, the paper's, and ours."""
    show_table(pd.DataFrame(departures, columns=["", "The paper", f"Ours ({profile} profile)"]))


def show_table(table: pd.DataFrame) -> None:
    """Show a table in the page. Its cells stay text."""
    display(HTML(table.to_html(index=False, border=0, justify="left", na_rep="")))


def show_verdict(verdict: Verdict | None, setting: str) -> None:
    """State a verdict. Without one, the claim was not run in this setting."""
    outcome, reason = verdict or ("not run", "no such run is on record")
    show_text(f"{setting}, the verdict is **{outcome}**: {reason}.")


def cells(rows: pd.DataFrame, measure: str, digits: int = 1) -> pd.Series:
    """A measure with its interval, as text, by level."""
    bounds = rows.set_index("level")[[measure, f"{measure}_low", f"{measure}_high"]].dropna(subset=measure)
    forms = ("{:.{n}f}" + " ({:.{n}f} to {:.{n}f})" * known for known in bounds.notna().all(axis=1))
    texts = [form.format(*values, n=digits) for form, values in zip(forms, bounds.to_numpy(), strict=True)]
    return pd.Series(texts, bounds.index, object)


def show_by_level(columns: Mapping[str, pd.Series], heading: str = "Level", name: Callable = level_name) -> None:
    """Tabulate columns of text, with a row for each level."""
    table = pd.DataFrame(columns, index=ordered([level for column in columns.values() for level in column.index]))
    show_table(table.rename(index=name).reset_index(names=heading))


def show_scale(run: Run, parts: Mapping[str, Mapping[str, Any]], resampled: str = "images") -> None:
    """Tabulate the data and settings of a recorded run's parts, and say what it took."""
    rows = []
    for name, about in parts.items():
        sizes = {split: about[split] for split in ("train", "val", "test") if split in about}
        counts = ", ".join(f"{n:,} {split}" for split, n in sizes.items()) if "epochs" in about else sum(sizes.values())
        recipe = "{epochs} epochs at {size} px, seeds: {seeds}".format(**about) if "epochs" in about else ""
        rows.append((name, f"{counts}, from {copy_name(about['data'], about['digest'])}", about["model"], recipe))
    show_table(pd.DataFrame(rows, columns=[f"The {run.profile} profile", "Images", "Networks", "Training"]))
    show_text(f"Its trials took {run.rows['seconds'].sum() / 3600:.1f} hours on {run.rows['device'].iloc[0]}.")
    if any("seeds" in about for about in parts.values()):
        noise = "With few seeds they understate the noise of training, and with one they leave it out"
        show_text(f"Intervals resample test {resampled} and seeds. {noise}.")


def show_accuracy(summary: pd.DataFrame, paper: Mapping[Level, float] | None = None, by: str = "effort") -> None:
    """Tabulate accuracy and its gap to raster, with their intervals, beside the paper's figures if given."""
    columns = {"The paper": pd.Series(paper).map("{:.2f}".format)} if paper else {}
    for name, rows in summary.groupby(by, sort=False):
        columns[f"Ours, {name} (%)"] = cells(rows, "accuracy")
        columns[f"Gap, {name} (points)"] = cells(rows.query("level != 'raster'"), "gap")
    show_by_level(columns)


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


def _named_grid(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str) -> None:
    axes = _picture_grid(list(rows.values()), title)
    for axis, name in zip(axes[:, 0], rows, strict=True):
        axis.set_ylabel(name, **_CAPTION)
    for axis, name in zip(axes[0], columns, strict=True):
        axis.set_title(name, **_CAPTION)


def show_pictures(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str) -> None:
    """Show a grid of images, with a name for each row and column."""
    _named_grid(rows, columns, title)
    plt.show()


def pictures_as_jpeg(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str) -> bytes:
    """The figure of `show_pictures`, for a run to keep."""
    _named_grid(rows, columns, title)
    plt.savefig(file := io.BytesIO(), format="jpeg", pil_kwargs={"quality": 85})
    plt.close()
    return file.getvalue()


def show_jpeg(figure: bytes) -> None:
    """Show a figure that a run has kept."""
    display(Image(figure, format="jpeg"))


def show_captioned(images: Mapping[str, Any], title: str, columns: int = 3) -> None:
    """Show images in full rows, each under its own name."""
    pictures = list(images.values())
    axes = _picture_grid([pictures[start : start + columns] for start in range(0, len(pictures), columns)], title)
    for axis, name in zip(axes.flat, images, strict=True):
        axis.set_title(name, **_CAPTION)
    plt.show()


def plot_levels(curves: Mapping[str, pd.DataFrame], measure: str, label: str, title: str = "", axis: Any = None) -> Any:
    """Plot a measure by level for each named table, with its intervals where it has any, and return the axis."""
    axis = axis or plt.subplots(figsize=(7.5, 4.2))[1]
    place = {
        level: n for n, level in enumerate(ordered([level for rows in curves.values() for level in rows["level"]]))
    }
    others = (shade for shade in cycle(_PALETTE) if shade not in map(colour, curves))
    for index, (name, rows) in enumerate(curves.items()):
        shade = "0.2" if name.startswith("the paper") else colour(name) or next(others)
        x, style = rows["level"].map(place) + 0.04 * index, "--" if name.startswith("the paper") else "-"
        joined = np.array([not isinstance(level, str) for level in rows["level"]])
        sns.lineplot(
            x=x[joined], y=rows[measure][joined], color=shade, linestyle=style, marker="o", label=name, ax=axis
        )
        axis.plot(x[~joined], rows[measure][~joined], "D", color=shade, markersize=5)
        if f"{measure}_low" in rows:
            axis.vlines(x, rows[f"{measure}_low"], rows[f"{measure}_high"], color=shade)
    axis.set_xticks(list(place.values()), [level if isinstance(level, str) else f"{level:,}" for level in place])
    axis.set(xlabel="Level (shapes)", ylabel=label)
    axis.set_title(title, parse_math=False)
    return axis


def as_curve(accuracy: Mapping[Level, float]) -> pd.DataFrame:
    """A row of the paper's, for `plot_levels`."""
    return pd.DataFrame(list(accuracy.items()), columns=["level", "accuracy"])


def plot_accuracy(
    summary: pd.DataFrame, title: str, paper: Mapping[Level, float] | None = None, by: str = "effort", axis: Any = None
) -> None:
    """Plot test accuracy by level, with a curve for each value in the column `by`, and the paper's if given."""
    curves = {str(name): rows for name, rows in summary.groupby(by, sort=False)}
    curves |= {"the paper": as_curve(paper)} if paper else {}
    plot_levels(curves, "accuracy", "Test accuracy (%), with 95% intervals", title, axis)
    if axis is None:
        plt.show()
