"""The budget chapter: its claims, its answer and its figures."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from haidlib.datasets.budget import RULES
from haidlib.study.results import Run

from .shared import plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, all_seeds
from .shared.pictures import show_captioned
from .shared.rules import above_zero, tested, with_ids

_SUBJECTS = {
    "gain": "Giving each further shape to the image whose error it lowers most",
    "entropy": "Giving more shapes to images of higher entropy",
}


def _lowers_loss(run: Run, rule: str) -> Verdict:
    return above_zero(tested(run.extra["tests"], {f"{rule}.loss": "Fall in DINO loss from that of a fixed number"}))


def _raises_accuracy(run: Run, rule: str) -> Verdict:
    labels = {
        f"{rule}.over_fixed": "Lead in accuracy over a fixed number",
        f"{rule}.over_shuffled": "Lead over the same counts, shuffled within each class",
    }
    return above_zero(tested(run.extra["tests"], labels))


def winner(run: Run) -> str | None:
    """Return the rule with the lowest DINO loss, among those that clearly beat the fixed number."""
    losses = run.summary.set_index("level")["loss"]
    return min((rule for rule in RULES if _lowers_loss(run, rule).outcome == "holds"), key=losses.get, default=None)


def _answer(run: Run) -> str:
    rows = run.summary.set_index("level")
    fixed, best = rows.loc["fixed"], winner(run)
    others = ", and ".join(f"{rows['loss'][rule]:.3f} and {rows['accuracy'][rule]:.1f}% by {rule}" for rule in RULES)
    raising = " and by ".join(rule for rule in RULES if _raises_accuracy(run, rule).outcome == "holds")
    sentences = [
        f"With a mean of {tables.level_name(run.provenance.settings['level'])}, a fixed number gives a DINO loss of"
        f" {fixed.loss:.3f} and an accuracy of {fixed.accuracy:.1f}%, against {others}.",
        f"The rule by {best} wins: it clearly lowers the DINO loss."
        if best
        else "No rule clearly lowers the DINO loss, so none wins.",
        f"Accuracy clearly rises by {raising}." if raising else "No rule clearly raises accuracy.",
    ]
    return " ".join(sentences)


def show_examples(test_images: Mapping[str, Any], data: str) -> None:
    """Show the images with the fewest, the median and the most shapes, from each rule's data set with its `counts`."""
    examples = {}
    for rule, images in test_images.items():
        order = images.counts.argsort()
        for name, index in {"fewest": order[0], "median": order[len(order) // 2], "most": order[-1]}.items():
            examples[f"By {rule}, {name}: {tables.level_name(images.counts[index])}"] = images[index][0]
    show_captioned(examples, "The test images with the fewest, the median and the most shapes", data)


def show_rules(run: Run) -> None:
    """Plot and tabulate DINO loss and accuracy by rule."""
    summary = run.summary
    _, axes = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
    for axis, (measure, label) in zip(
        axes, {"loss": "DINO loss", "accuracy": "Test accuracy (%)"}.items(), strict=True
    ):
        axis.hlines(summary["level"], summary[f"{measure}_low"], summary[f"{measure}_high"])
        axis.plot(summary[measure], summary["level"], "o")
        axis.set(xlabel=f"{label}, with 95% intervals")
    axes[0].set(ylabel="Rule")
    axes[0].invert_yaxis()
    loss, accuracy = np.ptp(summary[["loss", "accuracy"]].to_numpy(), axis=0)
    plots.show_figure(f"The rules differ by up to {loss:.3f} in DINO loss, and {accuracy:.1f} points in accuracy", run)
    table = {
        "Rule": summary["level"],
        "Mean shapes": summary["shapes"].map("{:.1f}".format),
        "Middle 90% of the counts": summary["range"],
        "RMSE": summary["rmse"].map("{:.1f}".format),
        "DINO loss": summary["loss"].map("{:.3f}".format),
        "Accuracy (%)": summary["accuracy"].map("{:.1f}".format),
        "Accuracy from the count alone (%)": summary["by_count"].map("{:.1f}".format),
    }
    tables.show_table(pd.DataFrame(table), run)


def _details(run: Run) -> dict[str, str]:
    settings = run.provenance.settings
    return {
        "Mean shapes": f"{settings['level']:,}",
        "DINO loss": f"by {settings['encoder']}, on {settings['embedded']:,} test images",
    }


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the differences in words, and had one phrase for both networks."""
    ids = {}
    for rule in RULES:
        ids[f"fixed minus {rule}, in DINO loss,"] = f"{rule}.loss"
        ids |= {f"{rule} minus {other}, in points,": f"{rule}.over_{other}" for other in ("fixed", "shuffled")}
    model, encoder, embedded = re.findall(r"(.*?), and (.*) on ([\d,]+) test images", run.about["model"])[0]
    about = run.about | {"model": model, "encoder": encoder, "embedded": int(embedded.replace(",", ""))}
    return with_ids(replace(run, about=about), ids.__getitem__)


CHAPTER = Chapter(
    "budget",
    [
        *(
            Claim(
                f"budget.{rule}_lowers_loss",
                f"{_SUBJECTS[rule]} brings drawings closer to their photographs in DINOv2's embedding.",
                "in cosine distance",
                partial(_lowers_loss, rule=rule),
                "It holds if the DINO loss is clearly below that of a fixed number of shapes, with as many in all. It"
                " fails if it is clearly above.",
                digits=3,
            )
            for rule in RULES
        ),
        *(
            Claim(
                f"budget.{rule}_raises_accuracy",
                f"{_SUBJECTS[rule]} raises the accuracy of a classifier.",
                "points",
                partial(_raises_accuracy, rule=rule),
                "It holds if accuracy is clearly above that of a fixed number, and also above that of the shuffled"
                " counts. It fails if it is clearly below either.",
                seeds=all_seeds,
            )
            for rule in RULES
        ),
    ],
    _answer,
    details=_details,
    upgrade=_upgrade,
)
