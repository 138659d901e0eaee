"""The attention chapter's figures."""

import matplotlib.pyplot as plt
import pandas as pd
from PIL import Image
from torch import nn

from haidlib.study.results import Run

from ..shared import plots, tables
from ..transfer.examples import draw_predictions, pixels, with_attention
from ..transfer.figures import label_initialisations
from ..transfer.pretraining import Trials
from ..transfer.training import Recipe
from .chapter import finding, in_masks
from .heat_maps import attention_maps


def draw_maps(calls: Trials, rows: pd.DataFrame, detections: int) -> bytes:
    """Return a figure of the trained detectors' attention, for the run to keep."""

    def paint(network: nn.Module, recipe: Recipe, image: Image.Image) -> Image.Image:
        (attention,) = attention_maps(network, [pixels(image, *recipe.limits)], detections)
        return with_attention(image, attention)

    return draw_predictions(calls, rows, paint, "Grad-CAM by initialisation, from black to yellow, with the first seed")


def show_shares(run: Run) -> None:
    """Plot and tabulate the share of attention inside the masks and the boxes, beside their share of the image."""
    _, axes = plt.subplots(1, 2, figsize=(10, 5))
    columns = {}
    for axis, (region, rows) in zip(axes, plots.by_column(run.summary, "region").items(), strict=True):
        area = rows["area"].iloc[0]
        plots.plot_levels({"attention": rows}, "score", f"Inside the {region} (%), with 95% intervals", axis)
        axis.axhline(area, color="0.2", linestyle=":", label="their share of the image")
        label_initialisations(axis)
        columns[f"Inside the {region} (%)"] = tables.with_intervals(rows, "score")
        columns[f"Beyond their {area:.1f}% of the image (points)"] = tables.with_intervals(rows, "lift")
    plots.show_figure(finding(run), run)
    tables.show_by_level(columns, run, "Initialisation")
    if run.is_real and not (in_masks(run)["lift_low"] > 0).any():
        tables.show_text("No network's attention lies clearly more inside the masks than an even spread would.")
