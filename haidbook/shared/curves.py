"""What the miniImageNet, Caltech and modes chapters share: the paper's classification setup, and learning curves."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run

from . import plots, tables
from .claims import Verdict, estimate
from .descriptions import listed
from .rules import drawn_levels, rises

Published = Mapping[tuple[str, float], Mapping[Level, float]]  # accuracy by the paper's model and share, and by level

PAPER_SETUP = {
    "Images": "48,000 training, 6,000 validation, 6,000 test (100 classes)",
    "Image size": "full-size photographs",
    "Drawn by": "Primitive, mostly in a separate run for each level",
    "Networks": "resnet50; mobilenet_v2",
    "Input size": "224 pixels",
    "Training": "120 epochs, batches of 256, a constant learning rate of 0.0001",
    "Shares of the data": "20%, 40%, 60%, 80%, 100%",
    "Seeds": "one result, without a spread",
    "Hardware": "NVIDIA A100",
}


def details(run: Run) -> dict[str, str]:
    """Describe the shares and the seeds of a run's learning curves."""
    seeds = run.rows.groupby(["model", "share"], sort=False)["seed"].nunique()
    most = listed(f"{model} on {share:.0%} of the data" for model, share in seeds.index[seeds == seeds.max()])
    uneven = f"{seeds.max()} for {most}, otherwise {seeds.min()}"
    return {
        "Shares of the data": ", ".join(f"{share:.0%}" for share in sorted(run.rows["share"].unique())),
        "Seeds": uneven if seeds.nunique() > 1 else str(seeds.max()),
    }


def on_all_data(run: Run) -> pd.DataFrame:
    """Return the summary's rows for the networks that were trained on all the data."""
    return run.summary[run.summary["share"] == 1]


def seeds_on_all_data(run: Run) -> int:
    """Count the seeds of the networks that were trained on all the data."""
    return on_all_data(run)["seeds"].min()


def first_curve(run: Run) -> pd.DataFrame:
    """Return the first model's rows for all the data."""
    rows = on_all_data(run)
    return rows[rows["model"] == rows["model"].iloc[0]]


def _ends(curve: pd.DataFrame) -> list[pd.Series]:
    """Return a curve's rows for the lowest level, the top level and the photographs, as far as it has them."""
    ends = pd.concat([drawn_levels(curve).iloc[[0, -1]], curve[curve["level"] == "raster"]])
    return [row for _, row in ends.drop_duplicates("level").iterrows()]


def images_name(level: Level) -> str:
    """Name the images of a level, for a sentence."""
    names: dict[Level, str] = {"raster": "photographs", "blurred": "blurred photographs"}
    return names.get(level) or f"drawings of {tables.level_name(level)}"


def accuracy_in_words(run: Run) -> str:
    """Say the first model's accuracy at both ends of its curve and on photographs, without a full stop."""
    curve = first_curve(run)
    accuracies = listed(f"{row.accuracy:.1f}% on {images_name(row.level)}" for row in _ends(curve))
    return f"The accuracy of {curve['model'].iloc[0]} is {accuracies}"


def accuracy_rises(run: Run) -> Verdict:
    """Judge whether one model's accuracy on all the data rises with the level, and add the accuracies at the ends."""
    curve = on_all_data(run)
    verdict = rises(curve)
    if verdict.outcome == "not run":
        return verdict
    ends = [estimate(row, "accuracy", f"Accuracy on {images_name(row.level)}", "%") for row in _ends(curve)]
    return verdict._replace(estimates=[*verdict.estimates, *ends])


def family(model: str) -> str:
    """Return the paper's model that one of ours is compared with."""
    return "mobilenet_v2" if model.startswith("mobilenet") else "resnet50"


def show_curves(run: Run, finding: str, published: Published | None = None) -> None:
    """Plot and tabulate each model's accuracy by level and share, beside the paper's where that is published."""
    published = published or {}
    models = plots.by_column(run.summary.sort_values("share", ascending=False, kind="stable"), "model")
    _, axes = plt.subplots(1, len(models), figsize=(4 + 3.5 * len(models), 5.4), sharey=True, squeeze=False)
    for axis, (model, rows) in zip(axes[0], models.items(), strict=True):
        curves = {f"{share:.0%} of the data": one for share, one in rows.groupby("share", sort=False)}
        plots.plot_levels(curves, "accuracy", plots.ACCURACY, axis, published.get((family(model), 1.0)))
        axis.set_title(model, parse_math=False)
        plots.legend_below(axis)
    plots.show_figure(finding, run)
    for model, rows in models.items():
        columns = {}
        for share, one in rows.groupby("share", sort=False):
            columns[f"{model} on {share:.0%} of the data (%)"] = tables.with_intervals(one, "accuracy")
            if theirs := published.get((family(model), share)):
                columns[f"The paper's {family(model)} on {share:.0%} (%)"] = pd.Series(theirs).map("{:.2f}".format)
        tables.show_by_level(columns, run)
