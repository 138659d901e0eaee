"""The chapter on the entropy of images: its claims and its figure. The paper gives its result as a plot only."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidlib.datasets import HAID, Store
from haidlib.study.intervals import Level
from haidlib.study.results import Run

from .shared import pictures, plots, samples, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, decide, estimate
from .shared.rules import drawn_levels

_CORRELATES = {"loss": "DINO loss", "right": "a right answer", "lost": "lost answers"}  # by column of the summary
_RULE = (
    "It holds if the rank correlation, over images, of entropy with {} is clearly above zero at every level."
    " It fails if it is clearly below zero at one."
)


def correlated(summary: pd.DataFrame, measure: str) -> Verdict:
    """Judge whether a rank correlation is clearly above zero at every level, or clearly below it at one."""
    if summary[measure].isna().any():
        return Verdict("inconclusive", note="The rank correlation is undefined at a level where nothing varies.")
    ends = summary.loc[[summary[measure].idxmin(), summary[measure].idxmax()]].drop_duplicates("level")
    label = "Rank correlation at {}"
    estimates = [estimate(row, measure, label.format(tables.level_name(row.level))) for _, row in ends.iterrows()]
    holds, fails = (summary[f"{measure}_low"] > 0).all(), (summary[f"{measure}_high"] < 0).any()
    return decide(holds, fails, estimates, "Shown are the lowest and the highest correlation of any level.")


def _correlation(run: Run, measure: str) -> str:
    """Say a correlation's range over the levels."""
    known = run.summary[measure].dropna()
    return tables.span(known, ".2f") if len(known) else "undefined"


def _in_words(run: Run, measure: str, trend: str, correlate: str) -> str:
    """Say whether the run shows a `trend`, which is so if its claim holds, and give the correlation."""
    shows = "shows" if correlated(run.summary, measure).outcome == "holds" else "does not show"
    correlation = f"the rank correlation of entropy with {correlate} is {_correlation(run, measure)}"
    return f"The run {shows} that, with every number of shapes that we tried, {trend}: {correlation}."


def _answer(run: Run) -> str:
    further = "complex images lie further from their drawings in a pretrained model's embedding"
    misclassified = "a classifier's right answer turns wrong more often when a complex image is drawn"
    return f"{_in_words(run, 'loss', further, 'that distance')} {_in_words(run, 'lost', misclassified, 'such losses')}"


def show_extremes(
    store: Store, split: str | None, entropy: Mapping[int, float], levels: Sequence[int], data: str
) -> None:
    """Show the images of the lowest and the highest entropy at each level. `entropy` is by an image's index."""
    shown: list[Level] = [*levels, "raster"]
    ranked = sorted(entropy, key=lambda index: entropy[index])
    rows = {
        f"{entropy[index]:.2f} bits": [HAID(store, level, split)[index][0] for level in shown]
        for index in (ranked[0], ranked[-1])
    }
    pictures.show_pictures(rows, list(map(tables.level_name, shown)), "The lowest and the highest entropy", data)


def show_groups(run: Run) -> None:
    """Plot each group's DINO loss and accuracy by its entropy, and tabulate the correlations."""
    groups = run.extra["groups"]
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 4.7))
    for axis, rows, measure in (left, drawn_levels(groups), "loss"), (right, groups, "accuracy"):
        style = samples.coloured_by_level(rows) | {"marker": "o", "markersize": 4, "legend": axis is right}
        sns.lineplot(x=rows["entropy"], y=rows[measure], errorbar=None, ax=axis, **style)
        axis.set_xlabel("Mean entropy of the group (bits)")
    left.set_ylabel("DINO loss (cosine distance)")
    right.set_ylabel("Accuracy (%)")
    plots.legend_beside(right)
    plots.show_figure(
        f"Over images, the rank correlation of entropy with DINO loss is {_correlation(run, 'loss')}", run
    )
    columns = {
        f"Correlation of entropy with {name}": tables.with_intervals(run.summary, measure, 2)
        for measure, name in _CORRELATES.items()
    }
    tables.show_by_level(columns, run)


def _seeds(run: Run) -> int | None:
    settings = run.provenance.settings
    return None if settings["classifier"] == "probe" else settings.get("seeds", 1)


def _details(run: Run) -> dict[str, str]:
    classifier = run.provenance.settings["classifier"]
    probe = "a linear probe on each level's embeddings, in five folds"
    return samples.details(run) | {
        "Classes": str(run.provenance.classes),
        "DINO loss": f"cosine distance in {run.rows['encoder'].iloc[0]}",
        "Classifier": probe if classifier == "probe" else f"{classifier}, trained at each level on other images",
    }


CHAPTER = Chapter(
    "entropy",
    [
        Claim(
            "entropy.dino_loss",
            "The higher a photograph's entropy, the further its drawing lies from it in DINOv2's embedding space.",
            "",
            lambda run: correlated(run.summary, "loss"),
            _RULE.format(_CORRELATES["loss"]),
            paper="a plot of DINO loss by entropy, without numbers",
            digits=2,
        ),
        Claim(
            "entropy.lost_answers",
            "The higher a photograph's entropy, the more often drawing it turns a classifier's right answer wrong.",
            "",
            lambda run: correlated(run.summary, "lost"),
            _RULE.format(_CORRELATES["lost"]),
            paper="a plot of accuracy by entropy, without numbers",
            seeds=_seeds,
            digits=2,
        ),
    ],
    _answer,
    paper=samples.PAPER_SETUP | {"Classes": "100", "DINO loss": "not defined", "Classifier": "not stated"},
    details=_details,
    scale=samples.scale,
)
