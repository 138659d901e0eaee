"""The chapter on a pretrained model's embeddings: its claims and its figures. The paper prints no numbers here."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidlib.study.results import Run

from .shared import plots, samples, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, decide, estimate, not_run
from .shared.rules import RISES, rises
from .shared.tables import level_name

OVERLAP = 75.0  # percent that a probe gets right: halfway from guessing to certainty
OVERLAP_LEVEL = 500

_MEASURES = {  # each column's heading and digits
    "distance": ("Cosine distance to the photograph", 3),
    "nearest": ("Own photograph is the nearest (%)", 1),
    "probe": ("Accuracy of the probe (%)", 1),
}


def overlap(summary: pd.DataFrame) -> Verdict:
    """Judge whether, from OVERLAP_LEVEL on, a `probe` tells drawings from photographs less often than OVERLAP.

    As a control, it must do clearly better than that at the lowest level.
    """
    top = summary[summary["level"] >= OVERLAP_LEVEL]
    if len(top) in (0, len(summary)):
        return not_run(f"a level below {OVERLAP_LEVEL} shapes, and one from there on")
    label = "Accuracy of a linear classifier in telling photographs from drawings of {}"
    scores = [estimate(row, "probe", label.format(level_name(row.level))) for _, row in top.iterrows()]
    lowest = summary.iloc[0]
    control = estimate(lowest, "probe", f"The same at {level_name(lowest.level)}, as a control")
    holds = control.low > OVERLAP and all(score.high < OVERLAP for score in scores)
    estimates = [*(score.below(OVERLAP) for score in scores), control.above(OVERLAP)]
    return decide(holds, any(score.low >= OVERLAP for score in scores), estimates)


def _at_top_level(run: Run) -> str:
    top = run.summary.iloc[-1]
    return (
        f"At {level_name(top.level)}, {top.nearest:.1f}% of the drawings lie nearest to their own photograph, and a"
        f" linear classifier tells drawings from photographs {top.probe:.1f}% of the time"
    )


def _answer(run: Run) -> str:
    ends = run.summary.iloc[[0, -1]].drop_duplicates("level")
    distances = " and ".join(f"{row.distance:.2f} at {level_name(row.level)}" for row in ends.itertuples())
    between = "between the embeddings of a drawing and of its photograph"
    return f"The mean cosine distance {between} is {distances}. {_at_top_level(run)}."


def show_measures(run: Run) -> None:
    """Plot and tabulate the three measures of closeness by level."""
    summary = pd.concat([run.summary, run.extra.get("controls")], ignore_index=True)
    _, axes = plt.subplots(1, len(_MEASURES), figsize=(12, 4.4))
    for axis, (measure, (heading, _)) in zip(axes, _MEASURES.items(), strict=True):
        plots.plot_levels({"ours": summary}, measure, heading, axis).get_legend().remove()
        axis.tick_params(axis="x", rotation=45)
    axes[-1].set_ylim(min(45, summary["probe_low"].min()), 102)  # from guessing to certainty
    plots.show_figure(_at_top_level(run), run)
    columns = {heading: tables.with_intervals(summary, name, n) for name, (heading, n) in _MEASURES.items()}
    tables.show_by_level(columns, run)
    if "controls" not in run.extra:
        tables.show_text("This run was recorded without the controls of equal error.")


def show_map(run: Run) -> None:
    """Plot all embeddings in UMAP's two dimensions, coloured by level."""
    points = run.extra["map"].sample(frac=1, random_state=0)  # so that no level covers the others
    _, axis = plt.subplots(figsize=(8, 5.8))
    sns.scatterplot(x=points["x"], y=points["y"], s=7, linewidth=0, ax=axis, **samples.coloured_by_level(points))
    plots.legend_beside(axis, markerscale=3)
    axis.set(xlabel="UMAP 1 (no unit)", ylabel="UMAP 2 (no unit)")
    plots.show_figure("The paper's view: all levels on one UMAP plot", run)


def _details(run: Run) -> dict[str, str]:
    return samples.details(run) | {
        "Model": f"{run.rows['encoder'].iloc[0]}, its pooled output (DINOv2's class token): our choice",
        "Judged by": "three measures on the embeddings",
    }


CHAPTER = Chapter(
    "embeddings",
    [
        Claim(
            "embeddings.approach",
            "As shapes are added, DINOv2's embedding of a drawing approaches that of its photograph.",
            "",
            lambda run: rises(run.summary, "cosine similarity to the photograph"),
            f"We measure the cosine similarity of the two embeddings. {RISES}",
            paper="a UMAP plot with the lowest levels far from the photographs",
            digits=3,
        ),
        Claim(
            "embeddings.overlap",
            f"From {OVERLAP_LEVEL} shapes on, DINOv2's embeddings of drawings overlap those of photographs.",
            "%",
            lambda run: overlap(run.summary),
            "Two clouds of points overlap if they are hard to tell apart. So it holds if the interval of the probe's"
            f" accuracy lies below {OVERLAP:g}%, halfway from guessing to certainty, at every such level. It fails if"
            f" one lies above. As a control, the probe must clearly beat {OVERLAP:g}% at the lowest level.",
            paper="a UMAP plot with 500 and 1,000 shapes among the photographs",
        ),
    ],
    _answer,
    paper=samples.PAPER_SETUP
    | {"Model": "DINOv2, of a size not stated", "Judged by": "a UMAP plot", "Hardware": "NVIDIA A100"},
    details=_details,
    scale=samples.scale,
)
