"""The loss and the validation score of each epoch of a run's trials."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from haidlib.study.results import Run
from haidlib.study.trials import history

from . import plots

_DASHES: tuple[Any, ...] = "-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))


def with_history(run: Run) -> Run:
    """Add the table `history` to a run whose trials have trained networks."""
    trials = run.rows["trial"].dropna().unique() if "trial" in run.rows else []
    epochs = [table.assign(trial=trial) for trial in trials if len(table := history(trial))]
    return replace(run, extra=run.extra | {"history": pd.concat(epochs, ignore_index=True)}) if epochs else run


def show_history(run: Run, by: str, dashed_by: str, name: Callable) -> None:
    """Plot a line for each trial that has a value in the column `by`, in the colour of that value.

    `name` gives such a value's label. The column `dashed_by`, if any is named, sets the style of the line.
    """
    trials = run.rows.dropna(subset=["trial", by]).drop_duplicates("trial").set_index("trial")
    styles = trials[dashed_by].map(lambda value: f"{dashed_by}: {value}", na_action="ignore") if dashed_by else {}
    colours = plots.palette(trials[by])
    dashes = dict(zip(pd.Series(styles).dropna().unique(), cycle(_DASHES), strict=False))
    epochs = run.extra["history"][run.extra["history"]["trial"].isin(trials.index)]
    measures = {"loss": "Training loss"}
    if epochs["validation"].notna().any():
        measures["validation"] = "Validation accuracy (%)"
    figure, axes = plt.subplots(1, len(measures), figsize=(4.5 + 3.5 * len(measures), 4.2), squeeze=False)
    for axis, (measure, label) in zip(axes[0], measures.items(), strict=True):
        for (trial, _), rows in epochs.groupby(["trial", "training"], sort=False):
            style = {"color": colours[trials[by][trial]], "linestyle": dashes.get(styles.get(trial), "-")}
            axis.plot(rows["epoch"], rows[measure], marker=".", linewidth=1.3, markersize=3, **style)
        axis.set(xlabel="Epoch", ylabel=label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    key = [Line2D([], [], color=shade, label=name(value)) for value, shade in colours.items()]
    if len(dashes) > 1:
        key += [Line2D([], [], color="0.2", linestyle=dash, label=label) for label, dash in dashes.items()]
    for text in figure.legend(handles=key, loc="outside right center").get_texts():
        text.set_parse_math(False)
    plots.label_figure("The course of training, with a line for each network", run)
    plt.show()
