"""What the transfer chapters show of their runs."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run, copy_name

from ..shared import plots
from ..shared.curves import family

Paper = Mapping[str, Mapping[Level, float]]


def finding(summary: pd.DataFrame, what: str) -> str:
    """A title: the first model's scores from its random start, its best abstract backbone and its raster one."""
    rows = summary[summary["model"] == summary["model"].iloc[0]].set_index("level")["score"]
    best = rows.drop(["random", "raster"]).idxmax()
    others = f"{rows[best]:.1f}% from {plots.level_name(best)} and {rows['raster']:.1f}% from raster"
    return f"{what} is {rows['random']:.1f}% from a random start, {others}"


def plot_starts(summary: pd.DataFrame, what: str, title: str, paper: Paper | None = None) -> None:
    """Each model's scores by start, with the paper's in a panel of their own, since the scales differ."""
    figure, axes = plt.subplots(1, 2 if paper else 1, figsize=(10 if paper else 7.5, 4.2), squeeze=False)
    figure.suptitle(title, parse_math=False)
    ours = {str(model): rows for model, rows in summary.groupby("model", sort=False)}
    plots.plot_levels(ours, "score", f"{what} (%), with 95% intervals", "Ours" if paper else "", axes[0, 0])
    if paper:
        theirs = {model: plots.as_curve(scores) for model, scores in paper.items()}
        plots.plot_levels(theirs, "accuracy", f"{what} (%)", "The paper", axes[0, 1])
    for axis in axes[0]:
        axis.set_xlabel("Start: the backbone's level (shapes)")
        axis.tick_params(axis="x", labelsize=9)
    plt.show()


def show_starts(summary: pd.DataFrame, what: str, paper: Paper, strict: pd.DataFrame | None = None) -> None:
    """For each of the paper's models, its table beside ours. `strict` is a second score, AP at an IoU of 0.75."""
    for name, theirs in paper.items():
        columns = {f"The paper, {name}": pd.Series(theirs).map("{:.2f}".format)}
        for model, rows in summary[summary["model"].map(family) == name].groupby("model", sort=False):
            columns[f"{what}, {model}"] = plots.cells(rows, "score")
            columns[f"Gain over random, {model}"] = plots.cells(rows.query("level != 'random'"), "gain")
            if strict is not None:
                columns[f"At IoU 0.75, {model}"] = plots.cells(strict[strict["model"] == model], "score", 2)
        plots.show_by_level(columns if len(columns) > 1 else columns | {"Ours": pd.Series("not run", list(theirs))})


def show_departures(record: Run, images: str, own: Sequence[tuple[str, str, str]]) -> None:
    """Tabulate how a recorded run differs from the paper, given the paper's `images` and a chapter's `own` lines."""
    rows, before = record.rows, record.about["pretraining"]
    lists = " and ".join(f"{count:,} {name}" for name, count in record.about["lists"].items())
    backbones = "{epochs} epochs at {size} pixels on {classes} classes, from ".format(**before)
    levels = ", ".join(map(plots.level_name, rows["level"].unique()))
    hours = rows["seconds"].sum() / 3600
    departures = [
        ("Images", f"VOC 2012: {images}", f"{lists}, from {record.copy}"),
        ("Backbones", "resnet50, mobilenet_v2", ", ".join(rows["model"].unique())),
        (
            "Pretraining",
            "120 epochs at 224 pixels on 100 classes",
            backbones + copy_name(before["data"], before["digest"]),
        ),
        ("Starts", "random, raster and six levels", levels),
        *own,
        ("Seeds", "one result, no spread", f"{rows['seed'].nunique()}, each with backbones of its own"),
        ("Hardware", "NVIDIA A100", f"{', '.join(rows['device'].unique())}; {hours:.1f} hours in all"),
    ]
    plots.show_departures(departures, record.profile)
