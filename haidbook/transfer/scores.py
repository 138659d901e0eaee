"""The scores of each initialisation and their paired differences, with 95% intervals."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from haidlib.study.intervals import Level, ordered, resampled_scores, tabulate
from haidlib.study.trials import by_seed

PEAK = 100  # the level that the paper singles out


def compare(levels: Sequence[Level], scores: np.ndarray, baseline: str = "random") -> pd.DataFrame:
    """Tabulate the resampled scores of `ordered` levels, with their differences.

    Each `score` has its `gain` over the `baseline`, its `gap` to raster, its `step` from the level below, its `rise`
    from the lowest, and its `lead` over PEAK. The `bend` is how much more the score rose up to PEAK than after it.
    """
    column = {level: scores[:, [index]] for index, level in enumerate(levels)}
    raster, peak = column.get("raster", np.nan), column.get(PEAK, np.nan)
    return tabulate(
        levels,
        score=scores,
        gain=scores - column[baseline],
        gap=raster - scores,
        step=np.diff(scores, prepend=np.nan),
        rise=scores - scores[:, :1],
        lead=scores - peak,
        bend=(peak - scores[:, :1]) - (scores - peak),
    )


def by_level(rows: pd.DataFrame) -> dict[Level, list[str]]:
    """Return one model's trials at each of the `ordered` levels, in the order of their seeds."""
    trials = by_seed(rows, "level")
    return {level: trials[level] for level in ordered(rows["level"])}


def summarise(rows: pd.DataFrame, scorer: Callable[[str], Callable], images: int) -> pd.DataFrame:
    """`compare` each model's levels. `scorer` gives a trial's score as a function of weights on the test images."""
    tables = []
    for model, group in rows.groupby("model", sort=False):
        trials = by_level(group)
        scores = resampled_scores([list(map(scorer, seeds)) for seeds in trials.values()], images)
        tables.append(compare(list(trials), scores).assign(model=model, seeds=group["seed"].nunique()))
    return pd.concat(tables, ignore_index=True)
