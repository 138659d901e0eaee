"""The segmentation chapter: its claims, and the paper's numbers."""

from functools import partial

import pandas as pd

from haidlib.study.results import Run

from ..shared import rules
from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds, decide, estimate
from ..shared.tables import level_name
from ..transfer import figures, provenance
from ..transfer.rules import CONTROL, above_random, controlled

SCORE = "mIoU"
# Table S3 gives the random and raster initialisations only as differences from each level. Its differences from
# MobileNetV2's raster backbone repeat ResNet-50's, so that score is unknown.
PUBLISHED: figures.Published = {
    "resnet50": {
        10: 45.09,
        30: 46.09,
        50: 46.85,
        100: 47.90,
        500: 49.43,
        1000: 49.97,
        "random": 38.53,
        "raster": 50.52,
    },
    "mobilenet_v2": {10: 36.40, 30: 38.20, 50: 39.10, 100: 39.01, 500: 40.54, 1000: 40.63, "random": 34.52},
}


def between(summary: pd.DataFrame) -> Verdict:
    """Judge whether every level of drawings is clearly above random weights, and clearly below raster."""
    lower, drawn = above_random(summary), rules.drawn_levels(summary)
    least = drawn.sort_values("gap_low").iloc[0]
    gap = estimate(least, "gap", f"Least lead of photographs, over {level_name(least['level'])}")
    holds, fails = lower.outcome == "holds" and gap.low > 0, lower.outcome == "fails" or (drawn["gap_high"] < 0).any()
    return controlled(decide(holds, fails, [*lower.estimates, gap]), summary, SCORE)


def rises(summary: pd.DataFrame) -> Verdict:
    """Judge whether the mIoU rises with the level."""
    return controlled(rules.rises(summary, SCORE), summary, SCORE)


def _details(run: Run) -> dict[str, str]:
    recipes = provenance.recipes_of(run)
    return provenance.details(run) | {
        "Crops": provenance.in_words(recipes, "{crop} pixels, from {size}"),
        "Head": provenance.in_words(recipes, "{width} channels, at a stride of {stride}"),
        "Training": provenance.training_in_words(recipes),
    }


CHAPTER = Chapter(
    "segmentation",
    [
        Claim(
            "segmentation.between",
            "In segmentation, pretraining on drawings lands between random weights and pretraining on photographs.",
            "points",
            lambda run: between(run.summary),
            "It holds if every level is clearly above random weights in mIoU, and clearly below photographs."
            f" It fails if a level is clearly below random weights, or clearly above photographs. {CONTROL}",
            paper="an mIoU of 45.1% from 10 shapes and 50.0% from 1,000, between 38.5% from random weights and"
            " 50.5% from photographs",
            by="model",
            seeds=all_seeds,
            revised="when this run was made, it was enough that no level was clearly above photographs, and by that"
            " rule the claim held.",
        ),
        Claim(
            "segmentation.rises",
            "Segmentation improves with the number of shapes in the drawings that the backbone was pretrained on.",
            "points",
            lambda run: rises(run.summary),
            f"{rules.RISES} {CONTROL}",
            paper="a gain of 4.9 points of mIoU from 10 to 1,000 shapes",
            by="model",
            seeds=all_seeds,
        ),
    ],
    partial(figures.answer, score=SCORE),
    paper={
        "Images": "1,464 training, 1,449 test (Pascal VOC 2012's lists train and val)",
        "Crops": "480 pixels, from 520",
        "Head": "not stated",
        "Training": "AdamW at 0.0009, batches of 8, 200 epochs",
        **provenance.PAPER_SETUP,
    },
    details=_details,
    scale=provenance.scale,
    upgrade=partial(provenance.upgrade, optimiser="AdamW"),
)
