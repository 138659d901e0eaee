"""The attention chapter: its claim and its answer."""

from dataclasses import replace

import pandas as pd

from haidlib.study.results import Run

from ..detection import chapter as detection
from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds, estimate
from ..shared.rules import drawn_levels
from ..shared.tables import level_name
from ..transfer import provenance
from ..transfer.rules import REVISED, control, peaks, pretraining_helps, row_at, with_controls
from ..transfer.scores import PEAK


def in_masks(run: Run) -> pd.DataFrame:
    """Return the summary's rows on the attention inside the masks."""
    return run.summary[run.summary["region"] == "masks"]


def _controls(shares: pd.DataFrame, detectors: pd.DataFrame) -> list[Verdict]:
    raster, lead = row_at(shares, "raster"), "Control, the lead of attention from photographs over"
    return [
        pretraining_helps(detectors, detection.SCORE),
        control(estimate(raster, "gain", f"{lead} an untrained network's")),
        control(estimate(raster, "lift", f"{lead} an even spread")),
    ]


def most_concentrated(shares: pd.DataFrame, detectors: pd.DataFrame) -> Verdict:
    """Judge whether the share of attention inside the masks is highest at PEAK. `detectors` has their mAP."""
    return with_controls(peaks(shares), _controls(shares, detectors))


def finding(run: Run) -> str:
    """Say how much of the images the objects cover, and how much attention they get."""
    shares = in_masks(run)
    low, high = shares[shares["level"] != "untrained"]["score"].agg(["min", "max"])
    area = shares["area"].iloc[0]
    return f"Objects cover {area:.1f}% of an image, and get {low:.1f} to {high:.1f}% of the detectors' attention"


def _answer(run: Run) -> str:
    shares = in_masks(run)
    drawn = drawn_levels(shares)
    shown = row_at(drawn, PEAK) if PEAK in set(drawn["level"]) else drawn.iloc[-1]
    raster, untrained = (row_at(shares, level)["score"] for level in ("raster", "untrained"))
    answer = (
        f"{finding(run)}. They get {shown['score']:.1f}% after pretraining on drawings of {level_name(shown['level'])},"
        f" {raster:.1f}% after pretraining on photographs, and {untrained:.1f}% from an untrained network."
    )
    if all(one.outcome == "holds" for one in _controls(shares, run.extra["detection"])):
        return answer
    return f"{answer} The run fails a control, so it may be unable to tell which pretraining gathers attention best."


def _details(run: Run) -> dict[str, str]:
    images, detections = run.rows[["images", "detections"]].iloc[0]
    measured = {"Attention": f"{images:,} held-out images with masks, for the best {detections} boxes of each"}
    return provenance.details(run, "the training of the detectors") | detection.detector_details(run) | measured


def _upgrade(run: Run) -> Run:
    """The summary of release 0.4.0 did not name the model."""
    return replace(detection.CHAPTER.upgrade(run), summary=run.summary.assign(model=run.rows["model"].iloc[0]))


CHAPTER = Chapter(
    "attention",
    [
        Claim(
            "attention.most_concentrated",
            f"Faster R-CNN's attention is most concentrated on objects after pretraining on drawings of {PEAK} shapes.",
            "points",
            lambda run: most_concentrated(in_masks(run), run.extra["detection"]),
            f"It holds if the share of attention inside the masks is clearly higher from {PEAK} shapes than from"
            " photographs. It fails if it is clearly lower, or clearly higher at another level. Three controls ask"
            " whether the run could see such a difference: the detector from photographs should clearly beat random"
            " weights in mAP, and its attention both an untrained network's and an even spread.",
            paper="pictures, without numbers",
            by="model",
            seeds=all_seeds,
            revised=REVISED,
        )
    ],
    _answer,
    paper={"Attention": "a few pictures", **detection.PAPER_SETUP, **provenance.PAPER_SETUP, "Networks": "resnet50"},
    details=_details,
    scale=lambda run: f"{provenance.scale(run)}; attention on {run.rows['images'].iloc[0]:,} images",
    upgrade=_upgrade,
)
