"""Intervals of a percentage over the classes, and of its gain over the unoptimised prints."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from haidlib.study.intervals import student_means

from ..shared.rules import differences


def percentage_tests(prints: pd.DataFrame, percentages: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Return the table `tests`, with the rows `<id>` and `<id>_gain` for each percentage that two classes have.

    A percentage has a value for each row of `prints`, whose columns give the class's `name` and whether the print is
    `optimised`. A missing value is left out.
    """
    tables = [differences({})]
    for id, values in percentages.items():
        by_class = prints.assign(value=values.astype(float)).pivot_table("value", "name", "optimised")
        if len(by_class) > 1:
            tables.append(_with_gain(id, by_class.to_numpy()))
    return pd.concat(tables, ignore_index=True)


def _with_gain(id: str, by_class: np.ndarray) -> pd.DataFrame:
    """Give Student's intervals, from each class's value before and after the search.

    If all classes agree, such an interval has no width. It then gets the binomial bounds for so many equal results.
    """
    before, after = student_means(by_class).T
    table = differences({id: after.clip(0, 100), f"{id}_gain": (after - before).clip(-100, 100)})
    all_agree, kept = table["difference_high"] - table["difference_low"] < 1e-9, 0.025 ** (1 / len(by_class))
    table.loc[all_agree, "difference_low"] = kept * table["difference"] + (1 - kept) * np.array([0, -100])
    table.loc[all_agree, "difference_high"] = kept * table["difference"] + (1 - kept) * 100
    return table
