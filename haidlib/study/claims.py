"""The paper's numbers, and the rules that judge its claims."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

# Top-1 accuracy in percent, from section 4.2 of the paper.
PUBLISHED: dict[str, dict[int | str, float]] = {
    "cifar10": {10: 60.01, 30: 67.02, 50: 68.48, 100: 70.17, "raster": 72.10},
}
SMALL_GAP = 4.0  # points of accuracy
_RESAMPLES = 2000


class Verdict(NamedTuple):
    """The outcome is "holds", "fails", "inconclusive" or "not run"."""

    outcome: str
    reason: str


def summarise(correct: Mapping[int | str, np.ndarray]) -> pd.DataFrame:
    """Accuracy by level, its gap to raster and its step from the level below, with 95% intervals.

    `correct[level]` says for each seed and test image whether the answer was right. All levels are
    resampled with the same seeds and images, so the differences are paired.
    """
    levels = [*sorted(level for level in correct if level != "raster"), "raster"]
    hits = 100 * np.stack([correct[level] for level in levels], dtype=float)
    _, seeds, images = hits.shape
    random = np.random.default_rng(0)
    shares = (
        [np.bincount(random.integers(n, size=n), minlength=n) / n for n in (images, seeds)] for _ in range(_RESAMPLES)
    )
    accuracy = np.array([hits.mean((1, 2)), *(hits @ by_image @ by_seed for by_image, by_seed in shares)])
    measures = {"accuracy": accuracy, "gap": accuracy[:, -1:] - accuracy, "step": np.diff(accuracy, prepend=np.nan)}
    table = pd.DataFrame({"level": levels})
    for name, values in measures.items():
        table[name] = values[0]
        table[f"{name}_low"], table[f"{name}_high"] = np.percentile(values[1:], [2.5, 97.5], axis=0)
    return table


def small_gap(summary: pd.DataFrame, level: int = 100) -> Verdict:
    """Does accuracy rise with the level, and end within SMALL_GAP of raster?

    It holds if every step up to `level` raises the mean, and the gap's interval lies below the margin.
    As a control, the gap at the lowest level must be clearly above zero. It fails if the gap's
    interval lies above the margin, or that of a step below zero.
    """
    drawn = summary[summary["level"].map(lambda other: other != "raster" and other <= level)]
    if len(drawn) < 2 or drawn["level"].iloc[-1] != level:
        return Verdict("not run", f"it takes {level} shapes and a lower level")
    lowest, steps, top = drawn.iloc[0], drawn.iloc[1:], drawn.iloc[-1]
    gap = f"raster minus {level} shapes is {top.gap:.1f} points (95% interval {top.gap_low:.1f} to {top.gap_high:.1f})"
    if (steps["step_high"] < 0).any():
        return Verdict("fails", f"accuracy falls from one level to the next; {gap}")
    if top.gap_low >= SMALL_GAP:
        return Verdict("fails", f"{gap}, above the margin of {SMALL_GAP:g}")
    if (steps["step"] <= 0).any():
        return Verdict("inconclusive", f"accuracy does not rise at every level; {gap}")
    if top.gap_high >= SMALL_GAP:
        return Verdict("inconclusive", f"{gap}, which includes the margin of {SMALL_GAP:g}")
    if lowest.gap_low <= 0:
        return Verdict("inconclusive", f"the run cannot tell even {lowest.level} shapes from raster; {gap}")
    return Verdict("holds", f"accuracy rises at every level, and {gap}, below the margin of {SMALL_GAP:g}")
