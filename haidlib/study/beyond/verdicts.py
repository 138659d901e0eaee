"""The rules for our own questions. Each reads a table of named, paired differences, as `differences` makes it."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from ..claims import Verdict, decide, interval
from ..intervals import tabulate

ACCURACY_MARGIN = 3.0  # points
DINO_MARGIN = 0.03  # of cosine distance
MOST_ERROR, LEAST_SPEED = 0.80, 10  # of the best effort, against Primitive


def differences(named: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each resampled difference, with its interval."""
    values = np.column_stack(list(named.values())) if named else np.zeros((2, 0))
    return tabulate(list(named), difference=values).rename(columns={"level": "name"})


def said(table: pd.DataFrame, names: Collection[str]) -> str:
    """These differences and their intervals, in words."""
    rows = table[table["name"].isin(names)].iterrows()
    return "; ".join(f"{row['name']} is {interval(row, 'difference', digits=_digits(row['name']))}" for _, row in rows)


def _digits(name: str) -> int:
    return 3 if "DINO" in name or "tau" in name else 1


def above_zero(table: pd.DataFrame, *names: str) -> Verdict:
    """Are all these differences clearly above zero, or one clearly below?"""
    rows = table.set_index("name").loc[list(names)]
    return decide((rows["difference_low"] > 0).all(), (rows["difference_high"] < 0).any(), said(table, names))


def within(table: pd.DataFrame, names: list[str], bounds: tuple[float, float], control: str = "control") -> Verdict:
    """Do all these intervals lie within the bounds, or one wholly outside? The control must be clearly above zero."""
    rows, (least, most) = table.set_index("name").loc[names], bounds
    low, high, sees = rows["difference_low"], rows["difference_high"], above_zero(table, control).outcome == "holds"
    reason = f"{said(table, names)}, against a margin of {most:g}" + ("" if sees else "; but the control has not held")
    return decide(sees and ((low > least) & (high < most)).all(), ((high <= least) | (low >= most)).any(), reason)


def _leads(*names: str) -> list[str]:
    return [f"{name} minus primitive, in points," for name in names]


FIDELITY: dict[str, Callable[[pd.DataFrame], Verdict]] = {
    "tool": lambda table: above_zero(table, *_leads("fast", "best")),
    "loss": partial(within, names=_leads("blur", "JPEG"), bounds=(-ACCURACY_MARGIN, ACCURACY_MARGIN)),
    "size": lambda table: above_zero(table, "the gap's growth, in points,"),
    "top": partial(
        within,
        names=["fast minus primitive, in DINO loss,"],
        bounds=(-DINO_MARGIN, DINO_MARGIN),
        control="DINO control",
    ),
}


def lowers_loss(table: pd.DataFrame, rule: str) -> Verdict:
    """Does a budget's rule clearly beat the fixed number in DINO loss?"""
    return above_zero(table, f"fixed minus {rule}, in DINO loss,")


def raises_accuracy(table: pd.DataFrame, rule: str) -> Verdict:
    """Does it clearly beat the fixed number, and its own counts shuffled within each class?"""
    return above_zero(table, f"{rule} minus fixed, in points,", f"{rule} minus shuffled, in points,")


def keeps_up(table: pd.DataFrame) -> Verdict:
    """Do the convolutions lead the transformer by less than the margin at every level?"""
    return within(table, [name for name in table["name"] if name != "control"], (-np.inf, ACCURACY_MARGIN))


def best_is_worth_it(runs: pd.DataFrame) -> Verdict:
    """From the benchmark's table: does the best effort keep both limits in each mode?"""
    rows = runs.query("effort == 'best' and budget == 1")
    holds = (rows["error_ratio"] <= MOST_ERROR).all() and (rows["speed_up"] >= LEAST_SPEED).all()
    parts = (
        f"{row.error_ratio:.2f} of the error at {row.speed_up:.0f} times the speed in mode {row.mode}"
        for row in rows.itertuples()
    )
    return decide(holds, not holds, " and ".join(parts))
