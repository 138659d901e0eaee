"""The chapter on the size of the images: its claims and its figures."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.preprocessing import centre_crop
from haidlib.study.results import Run

from . import miniimagenet
from .miniimagenet import NEAR_PARITY
from .shared import curves, plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Estimate, Verdict, all_seeds, decide, estimate, not_run
from .shared.descriptions import listed
from .shared.pictures import show_pictures
from .shared.rules import ACCURACY_MARGIN, above_zero, drawn_levels, tested, within

PARITY_LEVEL = 500
PAPER_SIZE = 224
_PAPER = miniimagenet.PUBLISHED["resnet50", 1.0]
PUBLISHED_RATIOS = {level: 100 * accuracy / _PAPER["raster"] for level, accuracy in _PAPER.items()}
RATIO = "Share of the accuracy on photographs (%)"


def at_size(run: Run, size: int) -> dict[Level, pd.Series]:
    """Return the summary's rows for one size, by level."""
    return {row["level"]: row for _, row in run.summary[run.summary["size"] == size].iterrows()}


def _ends(run: Run) -> tuple[int, int]:
    return run.summary["size"].min(), run.summary["size"].max()


def _compared(run: Run) -> str:
    return tables.level_name(run.provenance.settings["compared"])


def _control(run: Run) -> list[Estimate]:
    return tested(run.extra["tests"], {"gap": f"As a control, lead of photographs over {_compared(run)}"})


def _gap_grows(run: Run) -> Verdict:
    level, (smallest, largest) = run.provenance.settings["compared"], _ends(run)
    label = f"Growth of the photographs' lead over {_compared(run)}, from {smallest} to {largest} pixels"
    verdict = above_zero(tested(run.extra["tests"], {"gap_growth": label}), "two sizes")
    gaps = [
        estimate(at_size(run, size)[level], "gap", f"The lead at {size} pixels")._replace(measure=f"gap@{size}px")
        for size in (smallest, largest)
    ]
    return verdict._replace(estimates=[*verdict.estimates, *gaps]) if verdict.estimates else verdict


def _near_parity(run: Run) -> Verdict:
    rows, control = at_size(run, largest := _ends(run)[1]), _control(run)
    if PARITY_LEVEL not in rows or largest < PAPER_SIZE:
        return not_run(f"{PARITY_LEVEL} shapes, at {PAPER_SIZE} pixels or more")
    label = f"Accuracy at {PARITY_LEVEL} shapes and {largest} pixels, as a share of that on photographs"
    ratio = estimate(rows[PARITY_LEVEL], "ratio", label, "%")
    holds = ratio.low >= NEAR_PARITY and control[0].low > 0
    return decide(holds, ratio.high < NEAR_PARITY, [ratio.above(NEAR_PARITY), *control])


def _only_error_matters(run: Run) -> Verdict:
    lead = tested(run.extra["tests"], {"blurred": f"Lead of blurred photographs over {_compared(run)}"})
    return within(lead, (-ACCURACY_MARGIN, ACCURACY_MARGIN), _control(run), "the blurred photographs")


def _better_drawings(run: Run) -> Verdict:
    label = f"Lead of the best effort over the primitive one, at {_compared(run)}"
    return above_zero(tested(run.extra["tests"], {"best": label}), "drawings of the best effort")


def _augmentation_helps(run: Run) -> Verdict:
    label = "Gain in accuracy on photographs from mixing drawings into the training"
    return above_zero(tested(run.extra["tests"], {"mixed": label}), "a network that is trained on the mixture")


def _gaps(run: Run) -> str:
    level = run.provenance.settings["compared"]
    gaps = (f"{at_size(run, size)[level].gap:.1f} points at {size} pixels" for size in run.summary["size"].unique())
    return f"Photographs lead drawings of {_compared(run)} in accuracy by {listed(gaps)}"


def _answer(run: Run) -> str:
    rows = at_size(run, largest := _ends(run)[1])
    sentences, tests = [_gaps(run)], run.extra["tests"].set_index("id")["difference"]
    if PARITY_LEVEL in rows:
        row = rows[PARITY_LEVEL]
        sentences.append(
            f"At {largest} pixels, {PARITY_LEVEL} shapes keep {row.ratio:.0f}% of the accuracy on photographs, with a"
            f" 95% interval of {row.ratio_low:.0f} to {row.ratio_high:.0f}; the paper found"
            f" {PUBLISHED_RATIOS[PARITY_LEVEL]:.0f}%"
        )
    changes = {
        "blurred": "Blur of the same error, in place of the drawings,",
        "best": "Drawing with the best effort",
        "mixed": "Mixing drawings into the training on photographs",
    }
    sentences += [f"{what} changes accuracy by {tests[id]:+.1f} points" for id, what in changes.items() if id in tests]
    if missing := [name for name in changes if name not in tests]:
        sentences.append(f"This run leaves out the conditions {listed(missing)}, which questions 3 and 4 need")
    return ". ".join(sentences) + "."


def show_examples(dataset: Callable[..., Any], levels: Sequence[Level], sizes: Sequence[int], data: str) -> None:
    """Show the first training image at some levels, as the network sees it at each size."""
    rows = {f"{size} pixels": [dataset(level, "train", centre_crop(size))[0][0] for level in levels] for size in sizes}
    show_pictures(rows, list(map(tables.level_name, levels)), "What the network sees at each size", data)


def by_size(run: Run) -> dict[str, pd.DataFrame]:
    """Return each size's rows of the summary, the largest first, under its name in a legend."""
    return {f"{size} pixels": rows for size, rows in reversed(plots.by_column(run.summary, "size").items())}


def plot_ratios(run: Run, axis: Any) -> None:
    """Plot each level's share of the accuracy on photographs at each size, beside the paper's."""
    published = {level: ratio for level, ratio in PUBLISHED_RATIOS.items() if level != "raster"}
    drawn = {name: drawn_levels(rows) for name, rows in by_size(run).items()}
    plots.plot_levels(drawn, "ratio", RATIO, axis, published)


def show_accuracy(run: Run) -> None:
    """Plot and tabulate accuracy by level and size, in itself and as a share of that on photographs."""
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 5.4))
    plots.plot_levels(by_size(run), "accuracy", plots.ACCURACY, left)
    plot_ratios(run, right)
    for axis in left, right:
        plots.legend_below(axis)
    plots.show_figure(_gaps(run), run)
    accuracies = {f"Accuracy at {name} (%)": rows for name, rows in by_size(run).items()}
    tables.show_by_level({name: tables.with_intervals(rows, "accuracy") for name, rows in accuracies.items()}, run)
    ratios = {f"Share of raster at {name} (%)": drawn_levels(rows) for name, rows in by_size(run).items()}
    columns = {name: tables.with_intervals(rows, "ratio") for name, rows in ratios.items()}
    columns["The paper, at 224 pixels (%)"] = pd.Series(PUBLISHED_RATIOS).drop("raster").map("{:.1f}".format)
    tables.show_by_level(columns, run)


def _details(run: Run) -> dict[str, str]:
    seeds = run.rows.groupby(["size", "level"], sort=False)["seed"].nunique()
    main = dict.fromkeys(map(tables.level_name, seeds[seeds == seeds.max()].index.get_level_values("level")))
    return {
        "Input size": f"{listed(map(str, run.summary['size'].unique()))} pixels",
        "Seeds": f"{seeds.max()} for {listed(main)}" + f", otherwise {seeds.min()}" * (seeds.nunique() > 1),
    }


CHAPTER = Chapter(
    "resolution",
    [
        Claim(
            "resolution.gap_grows",
            "The larger the images that a classifier sees, the further drawings fall behind photographs in accuracy.",
            "points",
            _gap_grows,
            "It holds if the photographs' lead is clearly larger at the largest size than at the smallest, and fails if"
            " it is clearly smaller.",
            seeds=all_seeds,
        ),
        Claim(
            "resolution.near_parity",
            f"At the paper's image size, drawings of {PARITY_LEVEL} shapes reach {NEAR_PARITY:g}% of the accuracy on"
            " photographs.",
            "points",
            _near_parity,
            f"At the largest size, it holds if the interval lies above {NEAR_PARITY:g}%, and fails if it lies below. To"
            " hold, the photographs must also clearly lead the compared level, as a control.",
            paper="91%, with ResNet-50 on miniImageNet at 224 pixels",
            seeds=lambda run: ((run.rows["size"] == _ends(run)[1]) & (run.rows["level"] == PARITY_LEVEL)).sum(),
        ),
        Claim(
            "resolution.only_error_matters",
            "At the largest size that we train at, blurring photographs to the pixel error of drawings gives the"
            " drawings' accuracy.",
            "points",
            _only_error_matters,
            f"At the largest size, it holds if the interval lies within {ACCURACY_MARGIN:g} points of zero, and fails"
            " if it lies wholly outside. To hold, the photographs must also clearly lead the drawings, as a control.",
            seeds=all_seeds,
        ),
        Claim(
            "resolution.better_drawings",
            "At the largest size that we train at, as many shapes with less pixel error give higher accuracy.",
            "points",
            _better_drawings,
            "At the largest size, it holds if the best effort clearly leads the primitive one, and fails if it clearly"
            " trails.",
            seeds=all_seeds,
        ),
        Claim(
            "resolution.augmentation_helps",
            "Replacing half of the training photographs by their drawings raises the accuracy on photographs.",
            "points",
            _augmentation_helps,
            "At the largest size, it holds if the mixture clearly leads training on photographs alone, and fails if it"
            " clearly trails.",
            seeds=all_seeds,
        ),
    ],
    _answer,
    paper={name: text for name, text in curves.PAPER_SETUP.items() if name != "Shares of the data"},
    details=_details,
)
