"""Comparing ways to simplify a stroke with the simplified sketches that Google published."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from haidlib.vector.sketches import Sketch, aligned, resampled

from .doodles import is_one_outcome

Method = Callable[[np.ndarray], np.ndarray]  # from an aligned stroke to its simplified points


class Agreement(NamedTuple):
    """How often each method gives Google's points exactly, and the counts behind the first method's row."""

    table: pd.DataFrame
    counts: dict[str, int]


def compare(methods: Mapping[str, Method], raw: Sequence[Sketch], published: Mapping[str, Sketch]) -> Agreement:
    """Apply each method to the raw sketches that have a published version, which `published` holds by their keys.

    The counts are of the `matched` sketches, their `strokes`, those that `differ` under the first method, and those of
    them that exact `ties` explain.
    """
    matched = [sketch for sketch in raw if sketch.key in published]
    owners = [sketch.key for sketch in matched for _ in sketch.strokes]
    pairs = [pair for one in matched for pair in zip(aligned(one.strokes), published[one.key].strokes, strict=True)]
    results = {
        name: [np.array_equal(method(ours), theirs) for ours, theirs in pairs] for name, method in methods.items()
    }
    is_same = pd.DataFrame(results, owners, dtype=bool)
    shares = {
        "Identical sketches (%)": 100 * is_same.groupby(level=0).all().mean(),
        "Identical strokes (%)": 100 * is_same.mean(),
    }
    differing = [pairs[index] for index in np.flatnonzero(~is_same.iloc[:, 0])]
    ties = sum(is_one_outcome(resampled(ours), theirs) for ours, theirs in differing)
    counts = {"matched": len(matched), "strokes": len(pairs), "differ": len(differing), "ties": ties}
    return Agreement(pd.DataFrame(shares).reset_index(names="Method"), counts)
