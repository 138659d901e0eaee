"""An evaluation's table of accuracy by level, its plot, and its files."""

import io
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ..files import atomic_write
from ..tables import to_csv

_Z = 1.959964  # the normal quantile of a 95% interval


def accuracy_by_level(predictions: pd.DataFrame) -> pd.DataFrame:
    """Sum up each image's predictions into the table that `evaluate` returns."""
    rows: dict[tuple, dict] = {}
    for (model, level, blurred), group in predictions.groupby(["model", "level", "blurred"], sort=False):
        row, prefix = rows.setdefault((model, level), {"model": model, "level": level}), "blur_" if blurred else ""
        row |= with_interval(f"{prefix}accuracy", group["correct"])
        row |= with_interval(f"{prefix}restricted_accuracy", group["restricted_correct"]) | {"images": len(group)}
    return pd.DataFrame(rows.values())


def with_interval(name: str, is_correct: pd.Series) -> dict[str, float]:
    """Return a percentage with Wilson's interval, which keeps a width at 0 and at 100%."""
    share, weight = is_correct.mean(), _Z**2 / len(is_correct)
    centre, half = share + weight / 2, (weight * share * (1 - share) + weight**2 / 4) ** 0.5
    low, high = (100 * bound / (1 + weight) for bound in (centre - half, centre + half))
    return {
        name: 100 * share,
        f"{name}_low": min(max(low, 0), 100 * share),
        f"{name}_high": max(min(high, 100), 100 * share),
    }


def plot_accuracy(table: pd.DataFrame) -> Figure:
    """Plot each model's accuracy by level, over all its classes and over the source's alone."""
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    axes, levels = figure.subplots(1, 2, sharey=True), list(dict.fromkeys(table["level"]))
    titles = {"accuracy": "Among all the model's classes", "restricted_accuracy": "Among the source's classes alone"}
    for axis, (measure, title) in zip(axes, titles.items(), strict=True):
        for number, (model, rows) in enumerate(table.groupby("model", sort=False)):
            x = rows["level"].map(levels.index) + 0.03 * number  # so that intervals do not hide each other
            is_drawn, colour = rows["level"] != "raster", f"C{number}"
            curves = (measure, "o-", model), (f"blur_{measure}", "s:", f"{model}, blur of equal error")
            for column, style, label in curves:
                if column in rows:
                    axis.plot(x[is_drawn], rows[column][is_drawn], style, color=colour, label=label)
                    axis.plot(x[~is_drawn], rows[column][~is_drawn], "D", color=colour)
                    axis.vlines(x, rows[f"{column}_low"], rows[f"{column}_high"], color=colour)
        axis.set_xticks(range(len(levels)), ["photograph" if level == "raster" else f"{level:,}" for level in levels])
        axis.set(title=title, xlabel="Level (shapes)", ylim=(-2, 102))
        axis.grid(alpha=0.3)
    axes[0].set_ylabel("Top-1 accuracy (%), with 95% intervals")
    figure.suptitle(f"Accuracy on drawings of {table['images'].max():,} images")
    for text in figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2).get_texts():
        text.set_parse_math(False)
    return figure


def write_report(table: pd.DataFrame, predictions: pd.DataFrame, folder: Path) -> None:
    """Write accuracy.csv, accuracy.png and predictions.csv."""
    plot_accuracy(table).savefig(picture := io.BytesIO(), format="png", dpi=110)
    files = {"accuracy.csv": to_csv(table, float_format="%.6g"), "predictions.csv": to_csv(predictions)}
    for name, content in (files | {"accuracy.png": picture.getvalue()}).items():
        with atomic_write(folder / name) as file:
            file.write(content)
