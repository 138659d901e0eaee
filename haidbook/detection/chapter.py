"""The detection chapter: its claims, and the paper's numbers."""

from functools import partial
from typing import Any

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds, decide, estimate, not_run
from ..shared.curves import family
from ..shared.rules import drawn_levels
from ..transfer import figures, provenance
from ..transfer.rules import CONTROL, REVISED, above_random, controlled, peaks, row_at
from ..transfer.scores import PEAK

SCORE = "mAP"
# Table S4 gives the random and raster initialisations only as differences from each level.
_LEVELS: tuple[Any, ...] = 10, 30, 50, 100, 500, 1000, "random", "raster"
PUBLISHED: figures.Published = {
    "resnet50": dict(zip(_LEVELS, (21.78, 23.44, 27.39, 31.36, 31.15, 30.59, 6.81, 27.05), strict=True)),
    "mobilenet_v2": dict(zip(_LEVELS, (28.23, 29.29, 30.59, 29.87, 29.56, 30.36, 23.89, 30.66), strict=True)),
}
PAPER_SETUP = {
    "Images": "5,717 training, 5,823 test (Pascal VOC 2012's lists train and val)",
    "Faster R-CNN": "SGD at 0.005, 20 epochs",
    "Its input": "not stated",
    "Its anchors": "32, 64, 128, 256, 512 pixels",
    "Its head": "not stated",
}


def beats_random(summary: pd.DataFrame) -> Verdict:
    """Judge whether every level of drawings is clearly above random weights."""
    return controlled(above_random(summary), summary, SCORE)


def levels_off(summary: pd.DataFrame) -> Verdict:
    """Judge whether the mAP clearly rises up to PEAK, and clearly less from there to the top level."""
    drawn = drawn_levels(summary)
    levels = drawn["level"].tolist()
    if PEAK not in levels[1:-1]:
        return not_run(f"{PEAK} shapes, a lower level and a higher one")
    rise = estimate(row_at(drawn, PEAK), "rise", f"Gain in mAP from {levels[0]} to {PEAK} shapes")
    bend = estimate(drawn.iloc[-1], "bend", f"Excess of that over the gain from {PEAK} to {levels[-1]:,} shapes")
    verdict = decide(rise.low > 0 and bend.low > 0, rise.high < 0 or bend.high < 0, [rise, bend])
    return controlled(verdict, summary, SCORE)


def beats_raster(summary: pd.DataFrame) -> Verdict:
    """Judge whether Faster R-CNN does better from 50 shapes on than from photographs, and best at PEAK."""
    if family(summary["model"].iloc[0]) == "mobilenet_v2":
        return not_run("Faster R-CNN, and this backbone is in SSD-Lite")
    return controlled(peaks(summary, since=50), summary, SCORE)


def detector_details(run: Run) -> dict[str, str]:
    """Describe the run's Faster R-CNN and its SSD-Lite, or say that one was not run."""
    recipes = provenance.recipes_of(run)
    rcnn, ssd = ([one for one in recipes if ("anchors" in one) == wanted] for wanted in (True, False))
    details = {"Faster R-CNN": "not run", "SSD-Lite": "not run"}
    if ssd:
        details["SSD-Lite"] = f"{provenance.training_in_words(ssd)}, at {provenance.in_words(ssd, '{size} pixels')}"
    if rcnn:
        details |= {"Faster R-CNN": provenance.training_in_words(rcnn)} | _design(rcnn[0])
    return details


def _design(settings: dict[str, Any]) -> dict[str, str]:
    sides = "at most {size} by {longest} pixels" if settings["longest"] else "squashed to {size} by {size} pixels"
    channels = "{channels} channels" if settings["channels"] else "all the backbone's channels"
    head = "{rois_per_image} regions of interest an image, " + channels + " at a stride of {stride}, {width} wide"
    return {
        "Its input": sides.format(**settings),
        "Its anchors": f"{', '.join(map(str, settings['anchors']))} pixels",
        "Its head": head.format(**settings),
    }


CHAPTER = Chapter(
    "detection",
    [
        Claim(
            "detection.beats_random",
            "In object detection, pretraining on drawings beats random weights.",
            "points",
            lambda run: beats_random(run.summary),
            "It holds if every level is clearly above random weights in mAP, and fails if one is clearly below."
            f" {CONTROL}",
            paper="by 15 to 25 points of mAP, with Faster R-CNN",
            by="model",
            seeds=all_seeds,
            revised=REVISED,
        ),
        Claim(
            "detection.levels_off",
            "Detection improves with the number of shapes in the pretraining drawings, and then levels off.",
            "points",
            lambda run: levels_off(run.summary),
            f"It holds if {PEAK} shapes are clearly above the lowest level, and gain clearly more over it than the top"
            f" level gains over {PEAK}. It fails if either is clearly the other way round. {CONTROL}",
            paper="an mAP of 21.8% from 10 shapes, 31.4% from 100 and 30.6% from 1,000, with Faster R-CNN",
            by="model",
            seeds=all_seeds,
            revised=REVISED,
        ),
        Claim(
            "detection.beats_raster",
            "Faster R-CNN does better after pretraining on drawings of 50 shapes or more than on photographs,"
            f" and best at {PEAK} shapes.",
            "points",
            lambda run: beats_raster(run.summary),
            f"It holds if {PEAK} shapes are clearly above photographs. It fails if a level from 50 on is clearly below"
            f" photographs, or if any level is clearly above {PEAK} shapes. {CONTROL}",
            paper="photographs trail 100 shapes by 4.3 points of mAP",
            by="model",
            seeds=all_seeds,
            revised=REVISED,
        ),
    ],
    partial(figures.answer, score=SCORE),
    paper={**PAPER_SETUP, "SSD-Lite": "SGD at 0.001, 120 epochs", **provenance.PAPER_SETUP},
    details=lambda run: provenance.details(run) | detector_details(run),
    scale=provenance.scale,
    upgrade=partial(provenance.upgrade, optimiser="SGD"),
)
