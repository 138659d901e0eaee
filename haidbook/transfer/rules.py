"""What the rules of the transfer chapters share. Each reads one model's table, as `scores.compare` makes it."""

from collections.abc import Sequence

import pandas as pd

from haidlib.study.intervals import Level

from ..shared.claims import Estimate, Verdict, decide, estimate, not_run
from ..shared.rules import drawn_levels
from ..shared.tables import level_name
from .scores import PEAK

CONTROL = (
    "A control asks whether pretraining on photographs clearly beats random weights. If it does not, the run may have"
    " been unable to see a difference, but one that it does see stands."
)
REVISED = "when this run was made, a failed control withheld every verdict, also one on a clear difference."


def row_at(summary: pd.DataFrame, level: Level) -> pd.Series:
    """Return a level's row."""
    return summary[summary["level"] == level].iloc[0]


def control(gain: Estimate) -> Verdict:
    """Judge a control, whose gain must be clearly above zero."""
    return decide(gain.low > 0, gain.high < 0, [gain])


def pretraining_helps(summary: pd.DataFrame, score: str) -> Verdict:
    """Judge the control that pretraining on photographs clearly beats random weights."""
    if "raster" not in set(summary["level"]):
        return not_run("the backbone from photographs")
    label = f"Control, the gain in {score} from pretraining on photographs"
    return control(estimate(row_at(summary, "raster"), "gain", label)._replace(measure="pretraining_helps"))


def with_controls(verdict: Verdict, controls: Sequence[Verdict]) -> Verdict:
    """Add the controls' estimates to a verdict. A failed control may explain an open verdict, and changes no other."""
    verdict = verdict._replace(estimates=[*verdict.estimates, *(one for found in controls for one in found.estimates)])
    if verdict.outcome == "inconclusive" and any(found.outcome != "holds" for found in controls):
        return verdict._replace(note="A control has not held, so the run may be unable to see such a difference.")
    return verdict


def controlled(verdict: Verdict, summary: pd.DataFrame, score: str) -> Verdict:
    """Add the control that the run can tell initialisations apart."""
    return verdict if verdict.outcome == "not run" else with_controls(verdict, [pretraining_helps(summary, score)])


def above_random(summary: pd.DataFrame) -> Verdict:
    """Hold if every level of drawings is clearly above random weights, and fail if one is clearly below."""
    drawn = drawn_levels(summary)
    least = drawn.loc[drawn["gain_low"].idxmin()]
    gain = estimate(least, "gain", f"Weakest gain over random weights, at {level_name(least['level'])}")
    return decide(gain.low > 0, bool((drawn["gain_high"] < 0).any()), [gain])


def peaks(summary: pd.DataFrame, since: int = 0) -> Verdict:
    """Hold if PEAK is clearly above raster.

    Fail if another level is clearly above PEAK, or if raster is clearly above PEAK or any level from `since` on.
    """
    drawn = drawn_levels(summary)
    if PEAK not in set(drawn["level"]):
        return not_run(f"{PEAK} shapes")
    gap = estimate(row_at(drawn, PEAK), "gap", f"Lead of photographs over {PEAK} shapes")
    rivals = drawn[drawn["level"] >= since if since else drawn["level"] == PEAK]
    above, below = drawn[drawn["lead_low"] > 0], rivals[rivals["gap_low"] > 0]
    against = [estimate(row, "lead", f"Lead of {level_name(row.level)} over {PEAK}") for _, row in above.iterrows()]
    against += [
        estimate(row, "gap", f"Lead of photographs over {level_name(row.level)}")
        for _, row in below[below["level"] != PEAK].iterrows()
    ]
    return decide(gap.high < 0, len(above) + len(below) > 0, [gap.below(0), *against])
