"""The companion studies' rules. Most read a table of named, paired differences, as `differences` makes it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ..beyond.verdicts import ACCURACY_MARGIN, above_zero, differences, said, within
from ..claims import Verdict, decide, drawings, interval
from ..intervals import student_means

EXACT = 1.0  # pixels of 256
TAU_MARGIN = 0.02
MOST = 50.0  # percent
_GAIN = "the gain over unoptimised prints in "


def _given(judge: Callable[[pd.DataFrame], Verdict], name: str, lack: str) -> Callable[[pd.DataFrame], Verdict]:
    """A rule that is not run without a difference of this name."""
    return lambda tests: judge(tests) if name in set(tests["name"]) else Verdict("not run", lack)


def _leads(name: str, lack: str) -> Callable[[pd.DataFrame], Verdict]:
    return _given(lambda tests: above_zero(tests, name), name, lack)


# strokes
SIMPLIFYING = "raw minus epsilon 2, in points of accuracy,"


def more_points_help(tests: pd.DataFrame) -> Verdict:
    """Is every step from one number of points to the next clearly up, or one clearly down?"""
    steps = [name for name in tests["name"] if name.startswith("the step")]
    return above_zero(tests, *steps) if steps else Verdict("not run", "it takes two numbers of points")


simplifying_is_free = partial(within, names=[SIMPLIFYING], bounds=(-np.inf, ACCURACY_MARGIN))

# deepsvg
OVER_COPY, OVER_BINS = "the nearest training icon minus the model, in pixels,", "bins minus numbers, in pixels,"
beats_copying = _leads(OVER_COPY, "it takes the model with numbers")
beats_bins = _leads(OVER_BINS, "it takes both models")


def exact_shapes(ablation: pd.DataFrame) -> Verdict:
    """Without any suspect, is every shape within EXACT in every seed?

    As a control, with all of them the square or the star is not. The circle is bent by the loose fit alone.
    """
    worst = ablation.query("suspects == 'none' or shape != 'circle'").groupby("suspects")["worst"].max()
    if not {"none", "all"} <= set(worst.index):
        return Verdict("not run", "it takes the recipes with none of the suspects and with all")
    reason = f"no shape strays over {worst['none']:.2f} pixels without the suspects;"
    reason += f" with all of them, the square or the star strays {worst['all']:.1f}"
    return decide(worst["all"] > EXACT, worst["none"] > EXACT, reason)


# drawing
def percentage_tests(name: str, by_class: np.ndarray) -> pd.DataFrame:
    """A percentage and its gain, from its value for each class before and after the search, with Student's intervals.

    Where no class differs from another, those would have no width. They then get the binomial bounds for so many alike.
    """
    before, after = student_means(by_class).T
    table = differences({name: after.clip(0, 100), _GAIN + name: (after - before).clip(-100, 100)})
    alike, kept = table["difference_high"] - table["difference_low"] < 1e-9, 0.025 ** (1 / len(by_class))
    table.loc[alike, "difference_low"] = kept * table["difference"] + (1 - kept) * np.array([0, -100])
    table.loc[alike, "difference_high"] = kept * table["difference"] + (1 - kept) * 100
    return table


def _mostly(name: str, lack: str) -> Callable[[pd.DataFrame], Verdict]:
    """Is a percentage clearly above half, or below? Its control, for the unoptimised prints, must be clearly lower."""

    def judge(tests: pd.DataFrame) -> Verdict:
        row, gain = tests.set_index("name").loc[name], _GAIN + name
        sees = above_zero(tests, gain).outcome == "holds"
        more = interval(tests.set_index("name").loc[gain], "difference", " points")
        reason = f"{said(tests, [name])}, which is {more} above the unoptimised prints"
        return decide(row.difference_low > MOST and sees, row.difference_high < MOST, reason)

    return _given(judge, name, lack)


TOP_FIVE, RANK, PROBE = (
    "the percentage in the top 5",
    "the percentage of photographs outscored",
    "the probe's percentage right",
)
transfers = _mostly(TOP_FIVE, "it takes a judge and two classes")
amplifies = _mostly(RANK, "it takes photographs of two classes")
crosses_objectives = _mostly(PROBE, "it takes photographs of two classes")


def people_agree(summary: pd.DataFrame) -> Verdict:
    """Do people pick the right class clearly more often than by `chance`, or clearly less?"""
    row = summary.set_index("level").loc["all"]
    reason = f"{interval(row, 'right', '%')} of the answers are right, against {row.chance:.0f}% by chance"
    return decide(row.right_low > row.chance, row.right_high < row.chance, reason)


# similarity
SPACE, NETWORK = "two dimensions minus the best network, in tau,", "the worst network minus pixels, in tau,"
FLAT, RATED = "ten dimensions minus five, in tau,", "five dimensions minus rated features, in tau,"
_PEOPLE = "it takes two people, and spaces of 1, 2, 5 and 10 dimensions"
SIMILARITY = {
    "space": _leads(SPACE, _PEOPLE),
    "network": _leads(NETWORK, "it takes a network"),
    "flat": _given(partial(within, names=[FLAT], bounds=(-np.inf, TAU_MARGIN)), FLAT, _PEOPLE),
    "features": _leads(RATED, "the images have no rated features, or only one person has judged them"),
}


def enough_shapes(levels: pd.DataFrame) -> Verdict:
    """Is there a level from which on a network's `gap` to the originals is clearly below TAU_MARGIN?

    It fails if the gap at the top level is clearly above that. As a control, the gap at the lowest must be clearly
    above zero.
    """
    drawn = drawings(levels)
    enough = drawn[(drawn["gap_high"] < TAU_MARGIN)[::-1].cummin()[::-1]]
    row, sees = (enough.iloc[0] if len(enough) else drawn.iloc[-1]), drawn["gap_low"].iloc[0] > 0
    reason = f"{'from' if len(enough) else 'at'} {row.level:,} shapes, the originals lead by"
    reason += f" {interval(row, 'gap', ' in tau', 3)}, against a margin of {TAU_MARGIN:g}"
    reason += "" if sees else f"; the run cannot tell even {drawn['level'].iloc[0]} shapes from the originals"
    return decide(len(enough) > 0 and sees, drawn["gap_low"].iloc[-1] >= TAU_MARGIN, reason)
