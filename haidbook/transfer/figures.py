"""The transfer chapters' results, in words, plots and tables."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run

from ..shared import pictures, plots, tables
from ..shared.curves import family
from ..shared.descriptions import data_caption
from ..shared.rules import drawn_levels
from .rules import pretraining_helps, row_at

Published = Mapping[str, Mapping[Level, float]]  # scores by the paper's model, and by level


def _first_model(run: Run) -> pd.DataFrame:
    return run.summary[run.summary["model"] == run.summary["model"].iloc[0]]


def _scores(run: Run, score: str) -> str:
    """Say the first model's scores from random weights, from its best drawings and from photographs."""
    rows = _first_model(run)
    drawn = drawn_levels(rows)
    best, random, raster = drawn.loc[drawn["score"].idxmax()], row_at(rows, "random"), row_at(rows, "raster")
    return (
        f"{score} is {random['score']:.1f}% from random weights, {best['score']:.1f}% after"
        f" pretraining on drawings of {tables.level_name(best['level'])}{' (the best level)' * (len(drawn) > 1)},"
        f" and {raster['score']:.1f}% after pretraining on photographs"
    )


def _levels(rows: pd.DataFrame) -> str:
    *others, last = rows["level"]
    return " and ".join(filter(None, [", ".join(f"{level:,}" for level in others), tables.level_name(last)]))


def _beats(rows: pd.DataFrame, rival: str) -> str:
    return f"clearly beats {rival} at {_levels(rows)}" if len(rows) else f"never clearly beats {rival}"


def answer(run: Run, score: str) -> str:
    """Say how the first model's backbones from drawings compare with random weights and with photographs."""
    rows = _first_model(run)
    drawn = drawn_levels(rows)
    helps, hurts, leads = (drawn[found] for found in (drawn.gain_low > 0, drawn.gain_high < 0, drawn.gap_high < 0))
    comparison = f"{_beats(helps, 'random weights')},"
    comparison += f" is clearly worse than them at {_levels(hurts)}," if len(hurts) else ""
    comparison += f" and {_beats(leads, 'pretraining on photographs')}"
    model = rows["model"].iloc[0]
    found = f"With the {model} backbone, pretraining on drawings {comparison}. The {_scores(run, score)}."
    doubt = " Even pretraining on photographs does not clearly beat random weights, so the run may miss a difference."
    return found if pretraining_helps(rows, score).outcome == "holds" else found + doubt


def label_initialisations(axis: Any, title: str = "") -> None:
    """Name the horizontal axis, and put the legend above the plot, where it covers no interval."""
    axis.set_xlabel("Initialisation: the backbone's level (shapes)")
    axis.tick_params(axis="x", labelsize=9)
    axis.legend(title=title, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def show_scores(run: Run, score: str, published: Published) -> None:
    """Plot and tabulate each model's scores. The paper's have a panel of their own, since the scales differ."""
    _, (ours, theirs) = plt.subplots(1, 2, figsize=(10, 5))
    plots.plot_levels(plots.by_column(run.summary, "model"), "score", f"{score} (%), with 95% intervals", ours)
    curves = {model: plots.as_table(scores, "score") for model, scores in published.items()}
    plots.plot_levels(curves, "score", f"{score} (%)", theirs)
    label_initialisations(ours, "This run")
    label_initialisations(theirs, "The paper, on Pascal VOC 2012")
    plots.show_figure(f"With {run.summary['model'].iloc[0]}, the {_scores(run, score)}", run)
    for name, scores in published.items():
        columns = _columns(run, score, name) or {"This run": pd.Series("not run", list(scores))}
        paper = {f"The paper, {name} (%)": pd.Series(scores).map("{:.2f}".format)}
        tables.show_by_level(paper | columns, run, "Initialisation")


def _columns(run: Run, score: str, counterpart: str) -> dict[str, pd.Series]:
    """Return the columns of our models that are compared with one of the paper's."""
    columns = {}
    for model, rows in plots.by_column(run.summary, "model").items():
        if family(model) == counterpart:
            columns[f"{score}, {model} (%)"] = tables.with_intervals(rows, "score")
            pretrained = rows[rows["level"] != "random"]
            columns[f"Gain over random, {model} (points)"] = tables.with_intervals(pretrained, "gain")
            if (strict := run.extra.get("strict")) is not None:
                own = strict[strict["model"] == model]
                columns[f"{score} at an IoU of 0.75, {model} (%)"] = tables.with_intervals(own, "score", 2)
    return columns


def show_predictions(run: Run) -> None:
    """Show the figure of example predictions that the run has kept, and name the networks behind it."""
    if "examples" in run.figures:
        pictures.show_jpeg(run.figures["examples"])
        tables.show_text(f"These networks have the {run.rows['model'].iloc[0]} backbone. {data_caption(run)}")
