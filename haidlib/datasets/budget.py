"""Giving each image its own number of shapes, for the same number in all.

A rule says what each further shape is worth to an image. At a level, an image gets the shapes that are worth that
level's price, and the price is set so that the mean comes to the level.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from ..primitive.drawing import scaled
from ..primitive.fit import fit
from ..primitive.images import reduced
from ..primitive.kinds import Mode
from ..primitive.limits import MAX_SHAPES
from ..primitive.stops import errors

RULES = "gain", "entropy"
MOST = 4  # times the top level: no image gets more
_MEASURED_SIZE = 256


def worths(image: Image.Image, rule: str, top_level: int, mode: Mode = 0) -> np.ndarray:
    """The falling worth of each shape. For "gain", it is the mean squared error that the `fast` effort removes with
    it. For "entropy", it makes the count proportional to 2 to the power of the entropy of the grey values.
    """
    if rule not in RULES:
        raise ValueError(f"unknown budget {rule!r}; choose from {', '.join(RULES)}")
    counts = np.arange(1, min(max(MOST * top_level, 1), MAX_SHAPES) + 1)
    if rule == "entropy":
        return 2 ** image.convert("L").entropy() / counts
    small = reduced(image, scaled(image.size, min(max(image.size), _MEASURED_SIZE)))
    ladder = np.unique(np.r_[0, np.geomspace(1, len(counts), 16).round().astype(int)])  # single shapes are too noisy
    squares = np.square(list(errors(fit(small, len(counts), mode), small, ladder.tolist())))
    gains = np.maximum.accumulate((-np.diff(squares) / np.diff(ladder))[::-1])[::-1]
    return np.exp(
        np.interp(np.log(counts), np.log((ladder[:-1] + 1 + ladder[1:]) / 2), np.log(np.maximum(gains, 1e-9)))
    )


def prices(all_worths: Sequence[np.ndarray], levels: Iterable[int]) -> list[float]:
    """For each level, the price at which these images get that many shapes on average."""
    ranked = np.sort(np.concatenate([values[1:] for values in all_worths]))[::-1]  # each has its first shape anyway
    bought = (max(level - 1, 0) * len(all_worths) for level in levels)
    return [float(ranked[min(count, len(ranked) - 1)]) if len(ranked) else 0.0 for count in bought]


def counts(values: np.ndarray, levels: Sequence[int], at_prices: Sequence[float]) -> list[int]:
    """An image's number of shapes at each level, from its `worths`."""
    return [
        min(level, 1) * (1 + int((values[1:] > price).sum())) for level, price in zip(levels, at_prices, strict=True)
    ]
