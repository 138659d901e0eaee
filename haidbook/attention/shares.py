"""The share of attention on the objects at each level, with 95% intervals."""

from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from haidlib.study.intervals import resampled_scores, tabulate
from haidlib.study.trials import predictions

from ..transfer.scores import by_level, compare
from .heat_maps import REGIONS


def summarise_shares(rows: pd.DataFrame) -> pd.DataFrame:
    """`compare` the share of attention in each `region`, and add the region's `area` and the `lift` over that."""
    arrays, tables = {level: list(map(predictions, trials)) for level, trials in by_level(rows).items()}, []
    for index, region in enumerate(REGIONS):
        inside, area = (_resampled(arrays.values(), name, index) for name in ("inside", "area"))
        table = compare(list(arrays), inside, "untrained").merge(tabulate(list(arrays), area=area, lift=inside - area))
        tables.append(table.assign(region=region, model=rows["model"].iloc[0]))
    return pd.concat(tables, ignore_index=True)


def _resampled(levels: Collection[list[dict[str, np.ndarray]]], name: str, region: int) -> np.ndarray:
    values = np.array([[one[name][:, region] for one in seeds] for seeds in levels])
    images = values.shape[-1]
    return resampled_scores([[partial(np.inner, row / images) for row in seeds] for seeds in values], images)
