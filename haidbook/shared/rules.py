"""The rules that judge the paper's claims. Each reads a table with a row for each level, as `intervals` makes them."""

from typing import NamedTuple

import pandas as pd

SMALL_GAP = 4.0  # points of accuracy, between raster and drawings
SMALL_COST = 3.0  # points of accuracy, between all shapes and triangles
NEAR_PARITY = 90.0  # percent of raster accuracy
OVERLAP = 75.0  # percent that a probe gets right: halfway from guessing to certainty


class Verdict(NamedTuple):
    """The outcome is "holds", "fails", "inconclusive" or "not run"."""

    outcome: str
    reason: str


def interval(row: pd.Series, measure: str, unit: str = "", digits: int = 1) -> str:
    """A measure and its interval, in words."""
    value, low, high = (f"{row[measure + end]:.{digits}f}" for end in ("", "_low", "_high"))
    return f"{value}{unit} (95% interval {low} to {high})"


def drawings(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table that are about drawings."""
    return summary[[not isinstance(level, str) for level in summary["level"]]]


def decide(holds: bool, fails: bool, reason: str) -> Verdict:
    """Failing goes before holding."""
    return Verdict("fails" if fails else "holds" if holds else "inconclusive", reason)


def small_gap(summary: pd.DataFrame, level: int = 100) -> Verdict:
    """Does accuracy rise with the level, and end within SMALL_GAP of raster?

    It holds if every step up to `level` raises the mean, and the gap's interval lies below the margin.
    As a control, the gap at the lowest level must be clearly above zero. It fails if the gap's
    interval lies above the margin, or that of a step below zero.
    """
    drawn = drawings(summary).query("level <= @level")
    if len(drawn) < 2 or drawn["level"].iloc[-1] != level or drawn["gap"].isna().any():
        return Verdict("not run", f"it takes {level} shapes, a lower level and raster images")
    lowest, steps, top = drawn.iloc[0], drawn.iloc[1:], drawn.iloc[-1]
    gap = f"raster minus {level} shapes is {interval(top, 'gap', ' points')}"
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


def rises(summary: pd.DataFrame, what: str = "accuracy", unit: str = " points", digits: int = 1) -> Verdict:
    """Does a measure rise with the level?

    It holds if the top level is clearly above the lowest. It fails if any `step`, or that `rise`, is clearly down.
    """
    drawn = drawings(summary)
    if len(drawn) < 2:
        return Verdict("not run", "it takes two levels")
    top, falls = drawn.iloc[-1], drawn[drawn["step_high"] < 0]["level"]
    reason = (
        f"from {drawn['level'].iloc[0]} to {top.level:,.0f} shapes, {what} gains {interval(top, 'rise', unit, digits)}"
    )
    reason += f", but it clearly falls at {falls.iloc[0]:,}" if len(falls) else ", and no step is clearly down"
    return decide(top.rise_low > 0, top.rise_high < 0 or len(falls) > 0, reason)


def near_parity(summary: pd.DataFrame, levels: tuple[int, ...] = (500, 1000)) -> Verdict:
    """Do these levels reach NEAR_PARITY of raster accuracy?

    It fails if the interval of one lies below. It holds if all lie above, and raster clearly beats blurred raster.
    """
    rows = summary.set_index("level")
    if not {*levels, "raster"} <= set(rows.index):
        return Verdict("not run", f"it takes {' and '.join(map(str, levels))} shapes, and raster images")
    top = rows.loc[list(levels)]
    reason = " and ".join(f"{level:,} shapes reach {interval(row, 'ratio', '%')}" for level, row in top.iterrows())
    reason += " of raster accuracy"
    sees_detail = "blurred" in rows.index and rows.loc["blurred", "gap_low"] > 0
    if "blurred" in rows.index:
        reason += f"; blurring costs {interval(rows.loc['blurred'], 'gap', ' points')}"
        reason += "" if sees_detail else ", so the run has not shown that it can see detail"
    else:
        reason += "; the blurred control was not run"
    return decide(
        (top["ratio_low"] >= NEAR_PARITY).all() and sees_detail, (top["ratio_high"] < NEAR_PARITY).any(), reason
    )


def more_data_helps(summary: pd.DataFrame) -> Verdict:
    """Is the `gain` from the smallest share to all the data clearly above zero at every level, or below it at one?"""
    drawn = drawings(summary)
    if "gain" not in drawn or drawn["gain"].isna().any():
        return Verdict("not run", "it takes a smaller share of the data")
    least = drawn.loc[drawn["gain_low"].idxmin()]
    reason = f"against the smallest share, with one seed, all the data gains least at {least.level:,} shapes: "
    return decide(least.gain_low > 0, (drawn["gain_high"] < 0).any(), reason + interval(least, "gain", " points"))


def triangles_cost_little(summary: pd.DataFrame) -> Verdict:
    """Is the `cost` of triangles alone, as a "mean" over levels, below SMALL_COST, with `bytes` below 100% at each?

    As a control, the run must see the `rise` from the lowest level to the highest.
    """
    mean, drawn = summary.set_index("level").loc["mean"], drawings(summary)
    sees_levels = drawn["rise_low"].iloc[-1] > 0
    reason = f"over all levels, triangles alone cost {interval(mean, 'cost', ' points')} against a margin of"
    reason += (
        f" {SMALL_COST:g}, and their files have {drawn['bytes'].min():.0f} to {drawn['bytes'].max():.0f}% of the size"
    )
    reason += "" if sees_levels else "; but the run cannot tell even the levels apart"
    holds = mean.cost_high < SMALL_COST and (drawn["bytes_high"] < 100).all() and sees_levels
    return decide(holds, mean.cost_low >= SMALL_COST or (drawn["bytes_low"] >= 100).any(), reason)


def overlap(summary: pd.DataFrame, level: int = 500) -> Verdict:
    """From `level` on, does a `probe` tell drawn from raster less than OVERLAP of the time?

    As a control, it must do clearly better than that at the lowest level.
    """
    top = summary.query("level >= @level")
    if len(top) in (0, len(summary)):
        return Verdict("not run", f"it takes levels below {level} and from there on")
    scores = " and ".join(f"{interval(row, 'probe', '%')} at {row.level:,.0f} shapes" for _, row in top.iterrows())
    holds = (top["probe_high"] < OVERLAP).all() and summary["probe_low"].iloc[0] > OVERLAP
    reason = f"a probe tells drawn from raster in {scores}, against a margin of {OVERLAP:g}%"
    return decide(holds, (top["probe_low"] >= OVERLAP).any(), reason)


def correlated(summary: pd.DataFrame, measure: str, what: str) -> Verdict:
    """Is a rank correlation clearly above zero at every level, or below it at one?"""
    if summary[measure].isna().any():
        return Verdict("inconclusive", f"the rank correlation of {what} is undefined where nothing varies")
    least, most = (summary.loc[row] for row in (summary[measure].idxmin(), summary[measure].idxmax()))
    ends = (f"{interval(row, measure, digits=2)} at {row.level:,.0f} shapes" for row in (least, most))
    reason = f"the rank correlation of {what} ranges from {' to '.join(ends)}"
    return decide((summary[f"{measure}_low"] > 0).all(), (summary[f"{measure}_high"] < 0).any(), reason)


def smaller_than_vtracer(summary: pd.DataFrame, level: int = 1000) -> Verdict:
    """Are the `percent` of VTracer's bytes that Primitive's files take at this level clearly below 100, or above?"""
    for _, row in summary.query("format == 'Primitive-style SVG' and level == @level").iterrows():
        reason = (
            f"at {level:,} shapes, Primitive-style files have {interval(row, 'percent', '%', 0)} of VTracer's bytes"
        )
        return decide(row.percent_high < 100, row.percent_low >= 100, reason)
    return Verdict("not run", f"it takes {level:,} shapes")
