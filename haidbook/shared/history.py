"""The loss and the validation score of each epoch of a run's trials."""

from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator

from haidlib.study.results import Run
from haidlib.study.trials import history

from . import plots
from .tables import level_name


def with_history(run: Run) -> Run:
    """Add the table `history` to a run whose trials have trained networks."""
    trials = run.rows["trial"].dropna().unique() if "trial" in run.rows else []
    epochs = [table.assign(trial=trial) for trial in trials if len(table := history(trial))]
    return replace(run, extra=run.extra | {"history": pd.concat(epochs, ignore_index=True)}) if epochs else run


def show_history(run: Run, by: str) -> None:
    """Plot a line for each trial that has a value in the column `by`, in the colour of that value."""
    epochs = run.extra["history"].merge(run.rows[["trial", by]].dropna().drop_duplicates("trial"), on="trial")
    values = list(epochs[by].unique())
    shades = sns.color_palette("colorblind", len(values))
    colours = {value: plots.colour(value) or shade for value, shade in zip(values, shades, strict=True)}
    measures = {"loss": "Training loss"}
    if epochs["validation"].notna().any():
        measures["validation"] = "Validation accuracy (%)"
    figure, axes = plt.subplots(1, len(measures), figsize=(4 + 3.5 * len(measures), 4.2), squeeze=False)
    for axis, (measure, label) in zip(axes[0], measures.items(), strict=True):
        lines = {}
        for _, rows in epochs.groupby(["trial", "training"], sort=False):
            value = rows[by].iloc[0]
            (lines[value],) = axis.plot(rows["epoch"], rows[measure], ".-", color=colours[value], lw=1, markersize=3)
        axis.set(xlabel="Epoch", ylabel=label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    for text in figure.legend(lines.values(), map(level_name, lines), loc="outside right center").get_texts():
        text.set_parse_math(False)
    plots.show_figure("How each network's training went", run)
