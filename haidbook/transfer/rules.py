"""The rules that judge the transfer claims. Each reads one model's table, as `compare` makes it."""

import math
from collections.abc import Callable, Sequence
from functools import wraps

import numpy as np
import pandas as pd

from haidlib.study.intervals import Level, tabulate

from ..shared import rules as claims
from ..shared.rules import Verdict, decide, drawings, interval

PEAK = 100  # the level that the paper singles out
Rule = Callable[[pd.DataFrame], Verdict]


def compare(levels: Sequence[Level], scores: np.ndarray, floor: str = "random") -> pd.DataFrame:
    """From resampled scores of `ordered` levels: each `score`, its `gain` over the `floor`, its `gap` to raster, its
    `step` from the level below, its `rise` from the lowest, and its `lead` over PEAK. The `bend` is how much more
    a score rose up to PEAK than after it.
    """
    column = {level: scores[:, [place]] for place, level in enumerate(levels)}
    raster, peak = column.get("raster", np.nan), column.get(PEAK, np.nan)
    return tabulate(
        levels,
        score=scores,
        gain=scores - column[floor],
        gap=raster - scores,
        step=np.diff(scores, prepend=np.nan),
        rise=scores - scores[:, :1],
        lead=scores - peak,
        bend=(peak - scores[:, :1]) - (scores - peak),
    )


def to_settle(row: pd.Series, measure: str) -> str:
    """The size of the run that would show a difference of the measured size, four times in five."""
    margin, difference = (row[f"{measure}_high"] - row[f"{measure}_low"]) / 2, abs(row[measure])
    if difference <= margin / 20:
        return "a difference so near zero would take over 800 times as many seeds and test images to show"
    times = max(2, math.ceil((margin * 2.8 / 1.96 / difference) ** 2))
    return f"a difference of this size would take about {times} times as many seeds and test images to show"


def _least_clear(rows: pd.DataFrame, measure: str) -> pd.Series:
    return rows.loc[rows[f"{measure}_low"].idxmin()]


def _judge(holds: bool, fails: bool, reason: str, row: pd.Series, measure: str) -> Verdict:
    return decide(holds, fails, reason if holds or fails else f"{reason}; {to_settle(row, measure)}")


def pretraining_helps(summary: pd.DataFrame) -> Verdict:
    """The control: does the raster backbone clearly beat a random start?"""
    rows = summary.set_index("level")
    if "raster" not in rows.index:
        return Verdict("not run", "it takes the raster backbone")
    raster = rows.loc["raster"]
    reason = f"the raster backbone beats a random start by {interval(raster, 'gain', ' points')}"
    return _judge(raster.gain_low > 0, raster.gain_high < 0, reason, raster, "gain")


def _controlled(rule: Rule) -> Rule:
    """Abstract starts are judged only in a run that has shown that it can tell starts apart."""

    @wraps(rule)
    def controlled(summary: pd.DataFrame) -> Verdict:
        verdict, control = rule(summary), pretraining_helps(summary)
        if verdict.outcome == "not run" or control.outcome == "holds":
            return verdict
        return Verdict("inconclusive", f"the control has not held: {control.reason}")

    return controlled


@_controlled
def beat_random(summary: pd.DataFrame) -> Verdict:
    """Is every abstract backbone clearly above a random start, or one clearly below?"""
    drawn = drawings(summary)
    least = _least_clear(drawn, "gain")
    reason = f"against a random start, the least clear gain is {interval(least, 'gain', ' points')}"
    return _judge(
        least.gain_low > 0, (drawn["gain_high"] < 0).any(), f"{reason}, at {least.level:,} shapes", least, "gain"
    )


@_controlled
def between(summary: pd.DataFrame) -> Verdict:
    """Do the abstract backbones `beat_random`, with none clearly above raster?"""
    above_random, least = beat_random(summary), drawings(summary).sort_values("gap_high").iloc[0]
    reason = f"{above_random.reason}; raster's least lead is {interval(least, 'gap', ' points')}, at {least.level:,}"
    return Verdict("fails" if least.gap_high < 0 else above_random.outcome, reason)


@_controlled
def rises(summary: pd.DataFrame) -> Verdict:
    """`claims.rises`, for the score."""
    outcome, reason = claims.rises(summary, "the score")
    if outcome == "not run":
        return Verdict(outcome, reason)
    return _judge(outcome == "holds", outcome == "fails", reason, drawings(summary).iloc[-1], "rise")


@_controlled
def levels_off(summary: pd.DataFrame) -> Verdict:
    """Does the score clearly rise up to PEAK, and clearly less from there to the top level?"""
    drawn = drawings(summary)
    if PEAK not in drawn["level"].iloc[1:-1].tolist():
        return Verdict("not run", f"it takes {PEAK} shapes, a lower level and a higher one")
    peak, top = drawn.set_index("level").loc[PEAK], drawn.iloc[-1]
    reason = f"from {drawn['level'].iloc[0]} to {PEAK} shapes the score gains {interval(peak, 'rise', ' points')}"
    reason += f", which is {interval(top, 'bend', ' points')} more than from there to {top.level:,}"
    unclear = (top, "bend") if peak.rise_low > 0 else (peak, "rise")
    return _judge(peak.rise_low > 0 and top.bend_low > 0, peak.rise_high < 0 or top.bend_high < 0, reason, *unclear)


def peaks(summary: pd.DataFrame, since: int = 0) -> Verdict:
    """Is PEAK clearly above raster, with no other level clearly above it, and none from `since` on clearly below
    raster? It fails if one of those is clearly otherwise.
    """
    drawn = drawings(summary).set_index("level")
    if PEAK not in drawn.index:
        return Verdict("not run", f"it takes {PEAK} shapes")
    peak, rivals = drawn.loc[PEAK], drawn[drawn.index >= since if since else drawn.index == PEAK]
    above, below = drawn.index[drawn["lead_low"] > 0], rivals.index[rivals["gap_low"] > 0]
    reason = f"raster minus {PEAK} shapes is {interval(peak, 'gap', ' points')}"
    reason += f"; {above[0]:,} shapes clearly beat {PEAK}" if len(above) else ""
    reason += f"; raster clearly beats {below[-1]:,} shapes" if len(below) else ""
    return _judge(peak.gap_high < 0, len(above) + len(below) > 0, reason, peak, "gap")


@_controlled
def beats_raster(summary: pd.DataFrame) -> Verdict:
    """Faster R-CNN's claim: above raster from 50 shapes on, and most at PEAK."""
    return peaks(summary, since=50)


def most_concentrated(summary: pd.DataFrame, detection: pd.DataFrame) -> Verdict:
    """Does attention inside the masks peak? As controls, `pretraining_helps` the detectors, and the raster one
    clearly has more inside than the objects' area, and than an untrained network.
    """
    raster, helps = summary.set_index("level").loc["raster"], pretraining_helps(detection)
    if helps.outcome != "holds":
        return Verdict("inconclusive", f"the control has not held: in mAP, {helps.reason}")
    for measure, floor in ("gain", "an untrained network"), ("lift", "an even spread"):
        if raster[f"{measure}_low"] <= 0:
            found = f"the raster detector beats {floor} by {interval(raster, measure, ' points')}"
            return Verdict("inconclusive", f"the control has not held: {found}; {to_settle(raster, measure)}")
    return peaks(summary)
