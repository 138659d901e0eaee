"""What the classification chapters show of their runs."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidlib.study.intervals import ordered
from haidlib.study.results import Run

from . import plots


def plot_curves(summary: pd.DataFrame, title: str, paper: dict | None = None) -> None:
    """A panel for each model, with a curve for each share, and the paper's for that family on all the data."""
    models = summary["model"].unique()
    figure, axes = plt.subplots(1, len(models), figsize=(4 + 3.5 * len(models), 4.4), sharey=True, squeeze=False)
    figure.suptitle(title, parse_math=False)
    for axis, model in zip(axes[0], models, strict=True):
        rows = summary[summary["model"] == model].sort_values("share", ascending=False, kind="stable")
        named = rows.assign(name=rows["share"].map("{:.0%} of the data".format))
        plots.plot_accuracy(named, model, paper and paper.get((family(model), 1.0)), "name", axis)
    plt.show()


def family(model: str) -> str:
    """The paper's model that one of ours stands for."""
    return "mobilenet_v2" if model.startswith("mobilenet") else "resnet50"


def show_curves(summary: pd.DataFrame, paper: dict | None = None) -> None:
    """For each model, a table of accuracy by level and share, each beside the paper's if given."""
    for model, group in summary.groupby("model", sort=False):
        columns = {}
        for share, rows in group.groupby("share"):
            columns[f"{model}, {share:.0%} of the data"] = plots.cells(rows, "accuracy")
            if paper and (theirs := paper.get((family(model), share))):
                columns[f"The paper, {share:.0%}"] = pd.Series(theirs).map("{:.2f}".format)
        plots.show_by_level(columns)


def matrix(rows: pd.DataFrame) -> pd.DataFrame:
    """The first model's mean accuracy on all the data, by training level and test level."""
    full = rows[(rows["model"] == rows["model"].iloc[0]) & (rows["share"] == 1)]
    levels = ordered(full["level"])
    means = full.groupby("level", sort=False)[[f"on_{level}" for level in levels]].mean()
    return means.loc[levels].set_axis(levels, axis=1)


def plot_matrix(rows: pd.DataFrame, title: str) -> None:
    """`matrix` as a heat map."""
    _, axis = plt.subplots(figsize=(7, 5))
    sns.heatmap(matrix(rows), annot=True, fmt=".0f", cmap="rocket_r", cbar_kws={"label": "Test accuracy (%)"}, ax=axis)
    axis.set(xlabel="Level of the test images (shapes)", ylabel="Level of the training images (shapes)")
    axis.tick_params(axis="y", rotation=0)
    axis.set_title(title, parse_math=False)
    plt.show()


def show_departures(record: Run, images: str, shares: str = "20, 40, 60, 80 and 100%") -> None:
    """Tabulate how a recorded run differs from the paper, given the paper's `images` and `shares`."""
    about: dict[str, Any] = record.about
    rows, counts = (
        record.rows,
        ", ".join(f"{about[name]:,} {name}" for name in ("train", "val", "test") if name in about),
    )
    recipe = "AdamW at {learning_rate} ({schedule}), batch {batch_size}, {epochs} epochs".format(**about)
    seeds = rows["seed"].nunique()
    departures = [
        ("Images", images, f"{counts} ({about['classes']} classes), from {record.copy}"),
        ("Drawn from", "full-size photographs", f"a median shorter side of {about['side']} pixels"),
        ("Drawn by", "Primitive, mostly in separate runs", f"haidlib, with the {about['effort']} effort"),
        ("Networks", "resnet50, mobilenet_v2", ", ".join(rows["model"].unique())),
        ("Crops", "224 pixels", f"{about['size']} pixels, with the same augmentation"),
        ("Recipe", "AdamW at 0.0001 (constant), batch 256, 120 epochs", recipe),
        ("Shares", shares, ", ".join(f"{share:.0%}" for share in sorted(rows["share"].unique()))),
        (
            "Seeds",
            "one result, no spread",
            f"{seeds} for the first network on all the data, else 1" if seeds > 1 else "1",
        ),
        (
            "Hardware",
            "NVIDIA A100",
            f"{', '.join(rows['device'].unique())}; {rows['seconds'].sum() / 3600:.1f} hours in all",
        ),
    ]
    plots.show_departures(departures, record.profile)
