"""The `best` effort: add shapes greedily, improve all of them together, and replace those that matter least."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .descent import MOST_OPAQUE, TRAINABLE, Rates, descend, new_workspace
from .drawing import Drawing
from .growth import grow, on_working_grid
from .kinds import ANGLE, PER_DEGREE, POINTS, SHAPE
from .settings import Settings

_STRIDE = 0.05  # of a corner's step, as a share of the side of the area that each shape has to itself
_LEAST_STRIDE = 0.15  # pixels
_SPARE = 0.1  # the share of the shapes that each swap adds and then prunes


def revise(
    base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, counts: Sequence[int], settings: Settings
) -> Drawing:
    """Add shapes to `base` up to each of the rising `counts`. The shapes up to each count are then frozen."""
    drawing = on_working_grid(base, pixels)
    for count in counts:
        if missing := len(base) + count - len(drawing):
            drawing = _Stage(drawing, pixels, weights, settings, missing).finish()
    return drawing


class _Stage:
    """The optimisation of `count` trainable shapes on top of a frozen drawing."""

    def __init__(
        self, base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, settings: Settings, count: int
    ) -> None:
        height, width, _ = pixels.shape
        self.base, self.images, self.settings, self.count = base, (pixels, weights), settings, count
        backdrop = replace(base, size=(width, height)).render()
        self.workspace = new_workspace(pixels, backdrop, weights, max(base.extent) / max(width, height))
        stride = _LEAST_STRIDE + _STRIDE * math.sqrt(width * height / (len(base) + count))
        self.rates = Rates(stride, colour=4.0, opacity=0.0 if settings.opacity else 0.04)
        self.shapes = np.zeros(0, TRAINABLE)

    def finish(self) -> Drawing:
        plan = self.settings.search.revision
        rounds, spare = min(plan.rounds, self.count), math.ceil(_SPARE * self.count)
        for done in range(1, rounds + 1):
            self._add(done * self.count // rounds - len(self.shapes))
            self._descend(plan.steps, 0.5)
        for _ in range(plan.swaps):
            self._add(spare)
            self._descend(plan.steps, 0.5)
            while excess := len(self.shapes) - self.count:  # a few at a time, since they stand in for each other
                self._descend(1, 0.0)
                weakest = self.shapes["importance"].argsort(kind="stable")[: min(excess, math.ceil(spare / 4))]
                self.shapes = np.delete(self.shapes, weakest)
            self._descend(plan.steps, 0.5)
        self._descend(plan.last_steps, 0.0)
        return self._drawing()

    def _add(self, count: int) -> None:
        self.settings = replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        *_, grown = grow(self._drawing(), *self.images, count, self.settings)
        self.shapes = np.concatenate([self.shapes, as_trainable(grown.shapes[-count:])])

    def _descend(self, steps: int, last: float) -> None:
        """Take gradient steps, while the learning rate falls linearly to the share `last` of its start."""
        descend(self.workspace, self.shapes, self.rates, np.linspace(last, 1, steps)[::-1].copy())

    def _drawing(self) -> Drawing:
        return replace(
            self.base, shapes=np.concatenate([self.base.shapes, _rounded(self.shapes, self.settings.opacity)])
        )


def as_trainable(shapes: np.ndarray) -> np.ndarray:
    """Convert stored shapes to the floating-point records that `descend` optimises."""
    trainable = np.zeros(len(shapes), TRAINABLE)
    trainable["geometry"], trainable["kind"] = shapes["geometry"], shapes["kind"]
    trainable["paint"] = np.column_stack([shapes["colour"], np.minimum(shapes["opacity"] / 255, MOST_OPAQUE)])
    return trainable


def _rounded(trainable: np.ndarray, opacity: int) -> np.ndarray:
    """Reverse `as_trainable`. A shape at `MOST_OPAQUE` gets this opacity, or 255 if that is 0."""
    shapes, is_centred = np.zeros(len(trainable), SHAPE), POINTS[trainable["kind"]] == 1
    shapes["geometry"], shapes["colour"] = np.rint(trainable["geometry"]), np.rint(trainable["paint"][:, :3])
    shapes["geometry"][is_centred, ANGLE] %= 180 * PER_DEGREE
    levels = np.rint(255 * trainable["paint"][:, 3])
    shapes["kind"], shapes["opacity"] = trainable["kind"], np.where(levels == 254, opacity or 255, levels)
    return shapes
