"""The compression chapter's figures and tables."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from haidlib.study.results import Run

from ..shared import plots, tables
from ..shared.pictures import show_pictures

TRIANGLES = "best 8, 5, 4"  # the format that the claims are about
MEASURES = {"rmse": "RMSE", "loss": "DINO loss"}


def complete(run: Run) -> pd.DataFrame:
    """Return the summary's rows for the formats that fit in their budget for every image."""
    return run.summary[run.summary["images"] == run.summary["images"].max()]


def least_error(run: Run) -> str:
    """Say which format leaves the least error in the smallest budget, and which in the largest."""
    leaders = complete(run).sort_values(["budget", "rmse"]).drop_duplicates("budget")
    first, *others = leaders.itertuples()
    phrases = [f"{row.rmse:.1f} in {row.budget:,} bytes ({row.format})" for row in (first, *others[-1:])]
    return f"The least RMSE is {', and '.join(phrases)}"


def show_examples(by_budget: Mapping[int, Mapping[str, Any]], source: str) -> None:
    """Show one image in the main formats at each budget."""
    names, blank = [TRIANGLES, "SVG, gzip", "JPEG", "WebP"], np.full_like(by_budget[min(by_budget)][TRIANGLES], 255)
    rows = {f"{budget:,} bytes": [images.get(name, blank) for name in names] for budget, images in by_budget.items()}
    show_pictures(rows, names, "The same number of bytes in each format; a blank means that no file fits", source)


def show_formats(run: Run) -> None:
    """Plot and tabulate each format's error and DINO loss by budget."""
    rows = complete(run)
    _, axes = plt.subplots(1, 2, figsize=(10, 4.8))
    style = {"hue": "format", "style": "format", "markers": True, "palette": "colorblind"}
    formats = sorted(rows["format"].unique(), key=lambda name: name not in (TRIANGLES, "WebP", "JPEG"))
    for axis, (measure, name) in zip(axes, MEASURES.items(), strict=True):
        sns.lineplot(rows, x="budget", y=measure, hue_order=formats, legend=axis is axes[1], ax=axis, **style)
        axis.set(xscale="log", xlabel="Bytes allowed", ylabel=f"Mean {name}")
        axis.set_xticks(budgets := rows["budget"].unique(), [f"{budget:,}" for budget in budgets])
        axis.minorticks_off()
    sns.move_legend(axes[1], "upper left", bbox_to_anchor=(1, 1), title=None)
    plots.show_figure(least_error(run), run)
    for measure, form in {"rmse": "{:.1f}", "loss": "{:.2f}"}.items():
        means = rows.pivot(index="format", columns="budget", values=measure).loc[rows["format"].unique()]
        table = means.map(form.format, na_action="ignore").rename(columns="{:,} bytes".format)
        tables.show_table(table.rename_axis(columns=None).reset_index(names=f"Mean {MEASURES[measure]}"), run)
