"""What the rules of the transfer chapters share. Each reads one model's table, as `scores.compare` makes it."""

import math
from collections.abc import Sequence

import pandas as pd

from haidlib.study.intervals import Level

from ..shared.claims import Estimate, Verdict, decide, estimate, not_run
from ..shared.rules import drawn_levels
from ..shared.tables import level_name
from .scores import PEAK

CONTROL = (
    "As a control, pretraining on photographs must clearly beat random weights. Otherwise the verdict is inconclusive."
)


def row_at(summary: pd.DataFrame, level: Level) -> pd.Series:
    """Return a level's row."""
    return summary[summary["level"] == level].iloc[0]


def with_sample_size(verdict: Verdict, unclear: Estimate) -> Verdict:
    """If a verdict is inconclusive, add how large a run would show the `unclear` difference, four times in five."""
    if verdict.outcome != "inconclusive":
        return verdict
    margin, difference = (unclear.high - unclear.low) / 2, abs(unclear.value)
    times = "over 800"
    if difference > margin / 20:
        times = f"about {max(2, math.ceil((margin * 2.8 / 1.96 / difference) ** 2))}"
    needs = f"A difference of {difference:.1f} points would take {times} times as many seeds and test images to show."
    return verdict._replace(note=f"{verdict.note} {needs}".strip())


def control(gain: Estimate) -> Verdict:
    """Judge a control, whose gain must be clearly above zero."""
    return with_sample_size(decide(gain.low > 0, gain.high < 0, [gain]), gain)


def pretraining_helps(summary: pd.DataFrame, score: str) -> Verdict:
    """Judge the control that pretraining on photographs clearly beats random weights."""
    if "raster" not in set(summary["level"]):
        return not_run("the backbone from photographs")
    label = f"Control, the gain in {score} from pretraining on photographs"
    return control(estimate(row_at(summary, "raster"), "gain", label)._replace(measure="pretraining_helps"))


def with_controls(verdict: Verdict, controls: Sequence[Verdict]) -> Verdict:
    """Add the controls' estimates to a verdict, which is inconclusive unless all of them hold."""
    estimates = [*verdict.estimates, *(one for found in controls for one in found.estimates)]
    for found in controls:
        if found.outcome != "holds":
            return Verdict("inconclusive", estimates, f"A control has not held. {found.note}".strip())
    return verdict._replace(estimates=estimates)


def controlled(verdict: Verdict, summary: pd.DataFrame, score: str) -> Verdict:
    """Let a verdict stand only if the run has shown that it can tell initialisations apart."""
    return verdict if verdict.outcome == "not run" else with_controls(verdict, [pretraining_helps(summary, score)])


def above_random(summary: pd.DataFrame) -> Verdict:
    """Hold if every level of drawings is clearly above random weights, and fail if one is clearly below."""
    drawn = drawn_levels(summary)
    least = drawn.loc[drawn["gain_low"].idxmin()]
    gain = estimate(least, "gain", f"Weakest gain over random weights, at {level_name(least['level'])}")
    return with_sample_size(decide(gain.low > 0, bool((drawn["gain_high"] < 0).any()), [gain]), gain)


def peaks(summary: pd.DataFrame, since: int = 0) -> Verdict:
    """Hold if PEAK is clearly above raster.

    Fail if another level is clearly above PEAK, or if raster is clearly above PEAK or any level from `since` on.
    """
    drawn = drawn_levels(summary)
    if PEAK not in set(drawn["level"]):
        return not_run(f"{PEAK} shapes")
    gap = estimate(row_at(drawn, PEAK), "gap", f"Lead of photographs over {PEAK} shapes")
    rivals = drawn[drawn["level"] >= since if since else drawn["level"] == PEAK]
    above, below = drawn[drawn["lead_low"] > 0]["level"], rivals[rivals["gap_low"] > 0]["level"]
    notes = [f"{level_name(level)} clearly beat {PEAK}." for level in above]
    notes += [f"Photographs clearly beat {level_name(level)}." for level in below]
    return with_sample_size(decide(gap.high < 0, bool(notes), [gap], " ".join(notes)), gap)
