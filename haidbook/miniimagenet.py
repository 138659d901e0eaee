"""The miniImageNet chapter: its claims, the paper's numbers, and its figures."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidlib.study.intervals import Level, ordered
from haidlib.study.results import Run

from .shared import curves, plots
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, decide, estimate, not_run
from .shared.rules import RISES, drawn_levels
from .shared.tables import level_name

NEAR_PARITY = 90.0  # percent of the accuracy on photographs
PARITY_LEVELS = 500, 1000
_DISCARDED = (
    "Our recorded MobileNet was chosen post hoc: an earlier one barely learnt, and we discarded its run, whose verdict"
    ' here was "{}".'
)

_LEVELS: tuple[Level, ...] = 10, 30, 50, 100, 500, 1000, "raster"
_TABLES_S1_AND_S2 = {
    ("resnet50", 0.2): (17.00, 25.98, 27.67, 32.43, 39.90, 40.10, 42.67),
    ("resnet50", 0.4): (22.67, 33.80, 38.62, 42.82, 51.52, 53.62, 55.78),
    ("resnet50", 0.6): (26.27, 38.40, 43.23, 49.67, 59.27, 61.25, 63.88),
    ("resnet50", 0.8): (27.87, 41.78, 46.90, 53.72, 62.75, 65.42, 67.92),
    ("resnet50", 1.0): (29.40, 43.75, 50.42, 57.07, 65.63, 68.58, 72.12),
    ("mobilenet_v2", 0.2): (18.67, 23.30, 26.30, 28.90, 34.38, 34.18, 34.12),
    ("mobilenet_v2", 0.4): (22.52, 31.12, 33.42, 37.93, 43.85, 45.70, 49.00),
    ("mobilenet_v2", 0.6): (24.78, 34.63, 39.02, 43.73, 51.33, 51.22, 55.72),
    ("mobilenet_v2", 0.8): (27.32, 38.53, 41.97, 47.93, 55.13, 56.87, 61.05),
    ("mobilenet_v2", 1.0): (28.98, 40.00, 44.85, 50.77, 58.93, 61.48, 64.42),
}
PUBLISHED = {key: dict(zip(_LEVELS, row, strict=True)) for key, row in _TABLES_S1_AND_S2.items()}  # by model and share


def near_parity(summary: pd.DataFrame) -> Verdict:
    """Judge whether the PARITY_LEVELS reach NEAR_PARITY. The control is that photographs beat blurred ones."""
    rows = {row["level"]: row for _, row in summary.iterrows()}
    if not {*PARITY_LEVELS, "raster"} <= set(rows):
        return not_run("500 shapes, 1,000 shapes and the photographs")
    label = "Accuracy at {}, as a share of that on photographs"
    ratios = [
        estimate(rows[level], "ratio", label.format(level_name(level))).above(NEAR_PARITY) for level in PARITY_LEVELS
    ]
    fails = any(ratio.high < NEAR_PARITY for ratio in ratios)
    if "blurred" not in rows:
        return decide(False, fails, ratios, "The blurred control was not run.")
    control = estimate(rows["blurred"], "gap", "Lead of photographs over blurred ones", "points")
    holds = control.low > 0 and all(ratio.low >= NEAR_PARITY for ratio in ratios)
    note = "" if control.low > 0 else "The run has not shown that the network gains from detail."
    return decide(holds, fails, [*ratios, control], note)


def more_data_helps(summary: pd.DataFrame) -> Verdict:
    """Judge whether the `gain` from the smallest share to all the data is clearly above zero at every level."""
    drawn = drawn_levels(summary)
    if "gain" not in drawn or drawn["gain"].isna().any():
        return not_run("this network on a smaller share of the data")
    ends = drawn.loc[[drawn["gain_low"].idxmin(), drawn["gain"].idxmax()]].drop_duplicates("level")
    gains = [estimate(row, "gain", f"Gain from more data at {level_name(row.level)}") for _, row in ends.iterrows()]
    note = "Shown are the gain with the lowest bound and the largest gain, over the smallest share."
    return decide((drawn["gain_low"] > 0).all(), (drawn["gain_high"] < 0).any(), gains, note)


def _fewest_shapes(run: Run) -> str:
    """Say which is the first model's lowest level with NEAR_PARITY, if the run had photographs."""
    drawn = drawn_levels(curves.first_curve(run))
    if drawn["gap"].isna().any():
        return "The run had no photographs to compare with."
    enough = drawn[drawn["ratio_low"] >= NEAR_PARITY]["level"]
    keeps = f"clearly keeps {NEAR_PARITY:g}% of the accuracy on photographs"
    if enough.empty:
        return f"None of the run's drawings {keeps}."
    return f"Of the drawings that we tried, the simplest that {keeps} has {level_name(enough.iloc[0])}."


def _answer(run: Run) -> str:
    paper = PUBLISHED["resnet50", 1.0]
    return (
        f"{curves.accuracy_in_words(run)}. {_fewest_shapes(run)} On miniImageNet's 100 classes, the paper's ResNet-50"
        f" gets {paper[10]:.1f}% at 10 shapes, {paper[1000]:.1f}% at 1,000 and {paper['raster']:.1f}% on photographs."
    )


def show_accuracy(run: Run) -> None:
    """Plot and tabulate accuracy by level and share for each model, beside the paper's."""
    curves.show_curves(run, curves.accuracy_in_words(run), PUBLISHED)


def accuracy_matrix(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the first model's mean accuracy on all the data, by training level (rows) and test level (columns)."""
    full = rows[(rows["model"] == rows["model"].iloc[0]) & (rows["share"] == 1)]
    levels = ordered(full["level"])
    means = full.groupby("level", sort=False)[[f"on_{level}" for level in levels]].mean()
    return means.loc[levels].set_axis(levels, axis=1)


def show_accuracy_matrix(run: Run) -> None:
    """Show `accuracy_matrix` as a heat map."""
    matrix = accuracy_matrix(run.rows)
    _, axis = plt.subplots(figsize=(7.5, 5.4))
    sns.heatmap(matrix, annot=True, fmt=".0f", cmap="rocket_r", cbar_kws={"label": "Test accuracy (%)"}, ax=axis)
    axis.set(xlabel="Level of the test images (shapes)", ylabel="Level of the training images (shapes)")
    axis.tick_params(axis="y", rotation=0)
    last_column = matrix.iloc[:, -1].drop("blurred", errors="ignore").dropna()
    found = (
        f"{accuracy:.0f}% right if trained on {curves.images_name(level)}"
        for level, accuracy in last_column.iloc[::-1].head(2).items()
    )
    tested = f"Tested on {curves.images_name(matrix.columns[-1])}, {run.rows['model'].iloc[0]}"
    plots.show_figure(f"{tested} gets {', and '.join(found)}", run)


CHAPTER = Chapter(
    "miniimagenet",
    [
        Claim(
            "miniimagenet.rises",
            "On miniImageNet, a classifier that is trained and tested on drawings gains accuracy with more shapes.",
            "points",
            curves.accuracy_rises,
            RISES,
            paper="29% at 10 shapes, 69% at 1,000 and 72% on photographs, with ResNet-50",
            context=_DISCARDED.format("fails"),
            by="model",
            seeds=curves.seeds_on_all_data,
        ),
        Claim(
            "miniimagenet.near_parity",
            f"On miniImageNet, drawings of 500 and 1,000 shapes reach {NEAR_PARITY:g}% of the accuracy on photographs.",
            "%",
            lambda run: near_parity(curves.on_all_data(run)),
            f"With all the training data, it holds if both intervals lie above {NEAR_PARITY:g}%, and fails if one lies"
            " below. As a control, photographs must clearly beat blurred ones: a network that gains nothing from"
            " detail would not miss it in a drawing either.",
            paper="91% at 500 shapes, with ResNet-50",
            context="Small images flatter drawings, so the chapter on resolution tests this at 224 pixels. "
            + _DISCARDED.format("inconclusive"),
            by="model",
            seeds=curves.seeds_on_all_data,
        ),
        Claim(
            "miniimagenet.more_data_helps",
            "On miniImageNet, more training drawings raise accuracy, whatever their number of shapes.",
            "points",
            lambda run: more_data_helps(curves.on_all_data(run)),
            "It holds if all the data clearly beats the smallest share at every level, and fails if it is clearly"
            " behind at one.",
            paper="a gain of 12 to 28 points, with ResNet-50",
            by="model",
            seeds=lambda run: run.summary[run.summary["share"] == run.summary["share"].min()]["seeds"].min(),
        ),
    ],
    _answer,
    paper=curves.PAPER_SETUP,
    details=curves.details,
)
