"""The rules that several chapters' claims share.

"Clearly" means that the 95% interval of a paired difference leaves out zero.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from haidlib.study.intervals import tabulate
from haidlib.study.results import Run

from .claims import Estimate, Verdict, decide, estimate, not_run

ACCURACY_MARGIN = 3.0  # points of accuracy: a smaller difference counts as none
RISES = (
    "It holds if the top level is clearly above the lowest. It fails if it is clearly below, or if a step from one"
    " level to the next is clearly down."
)


def drawn_levels(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a table whose level is a number of shapes."""
    return summary.loc[[not isinstance(level, str) for level in summary["level"]]]


def rises(summary: pd.DataFrame, what: str = "accuracy") -> Verdict:
    """Judge whether a measure rises with the level, from a table with its `step` and its `rise` over the lowest.

    It holds if the top level is clearly above the lowest. It fails if any step, or that rise, is clearly down.
    """
    drawn = drawn_levels(summary)
    if len(drawn) < 2:
        return not_run("two levels")
    top, falls = drawn.iloc[-1], drawn[drawn["step_high"] < 0]["level"]
    rise = estimate(top, "rise", f"Gain in {what} from {drawn['level'].iloc[0]:,.0f} to {top.level:,.0f} shapes")
    note = f"It clearly falls at {falls.iloc[0]:,.0f} shapes." if len(falls) else "No step is clearly down."
    return decide(rise.low > 0, rise.high < 0 or len(falls) > 0, [rise], note)


def differences(resampled: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Tabulate resampled differences by their ids, with their intervals. A run keeps this as its table `tests`."""
    values = np.column_stack(list(resampled.values())) if resampled else np.zeros((2, 0))
    return tabulate(list(resampled), difference=values).rename(columns={"level": "id"})


def with_ids(run: Run, id_of: Callable[[str], str]) -> Run:
    """Upgrade a table `tests` of release 0.4.0, which named each difference in words."""
    tests = run.extra["tests"].rename(columns={"name": "id"})
    return replace(run, extra=run.extra | {"tests": tests.assign(id=tests["id"].map(id_of))})


def tested(tests: pd.DataFrame, labels: Mapping[str, str]) -> list[Estimate]:
    """Take the differences with these ids from a table of `differences`. If one is missing, take none."""
    rows = tests.set_index("id")
    if not set(labels) <= set(rows.index):
        return []
    return [estimate(rows.loc[id], "difference", label)._replace(measure=id) for id, label in labels.items()]


def above_zero(estimates: Sequence[Estimate], needs: str = "other parameters") -> Verdict:
    """Hold if all the estimates are clearly above zero, and fail if one is clearly below."""
    if not estimates:
        return not_run(needs)
    return decide(all(one.low > 0 for one in estimates), any(one.high < 0 for one in estimates), estimates)


def within(
    estimates: Sequence[Estimate],
    bounds: tuple[float, float],
    controls: Sequence[Estimate],
    needs: str = "other parameters",
) -> Verdict:
    """Hold if all intervals lie within the bounds, and fail if one lies wholly outside.

    To hold, the controls must also be clearly above zero, which shows that the run could have seen a difference.
    """
    if not estimates:
        return not_run(needs)
    (least, most), is_sensitive = bounds, above_zero(controls).outcome == "holds"
    holds = is_sensitive and all(least < one.low and one.high < most for one in estimates)
    fails = any(one.high <= least or one.low >= most for one in estimates)
    note = "" if is_sensitive else "The control has not shown that the run could see a difference."
    return decide(holds, fails, [*(one._replace(wanted=bounds) for one in estimates), *controls], note)
