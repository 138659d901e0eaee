"""The `best` effort: add shapes greedily, improve all of them together, and replace those that matter least."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .descent import LOOSE, MOST_OPAQUE, Rates, descend, new_easel
from .drawing import Drawing
from .growth import grow, on_working_grid
from .kinds import ANGLE, PER_DEGREE, POINTS, SHAPE
from .settings import Settings

_STRIDE = 0.05  # of a corner's step, as a share of the side of the area that each shape has to itself
_LEAST_STRIDE = 0.15  # pixels
_SPARE = 0.1  # shapes that a trade adds and takes away, as a share of all


def revise(
    base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, counts: Sequence[int], settings: Settings
) -> Drawing:
    """Add shapes to `base` up to each of the rising `counts`. Those up to one count stay as they are from then on."""
    drawing = on_working_grid(base, pixels)
    for count in counts:
        if missing := len(base) + count - len(drawing):
            drawing = _Stage(drawing, pixels, weights, settings, missing).finish()
    return drawing


class _Stage:
    """So many loose shapes, on top of a drawing that stays as it is."""

    def __init__(
        self, base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, settings: Settings, count: int
    ) -> None:
        height, width, _ = pixels.shape
        self.base, self.images, self.settings, self.count = base, (pixels, weights), settings, count
        ground = replace(base, size=(width, height)).render()
        self.easel = new_easel(pixels, ground, weights, max(base.extent) / max(width, height))
        stride = _LEAST_STRIDE + _STRIDE * math.sqrt(width * height / (len(base) + count))
        self.rates = Rates(stride, colour=4.0, opacity=0.0 if settings.opacity else 0.04)
        self.shapes = np.zeros(0, LOOSE)

    def finish(self) -> Drawing:
        plan = self.settings.search.revision
        rounds, spare = min(plan.rounds, self.count), math.ceil(_SPARE * self.count)
        for done in range(1, rounds + 1):
            self._add(done * self.count // rounds - len(self.shapes))
            self._descend(plan.steps, 0.5)
        for _ in range(plan.trades):
            self._add(spare)
            self._descend(plan.steps, 0.5)
            while excess := len(self.shapes) - self.count:  # a few at a time, since they stand in for each other
                self._descend(1, 0.0)
                weakest = self.shapes["worth"].argsort(kind="stable")[: min(excess, math.ceil(spare / 4))]
                self.shapes = np.delete(self.shapes, weakest)
            self._descend(plan.steps, 0.5)
        self._descend(plan.last_steps, 0.0)
        return self._drawing()

    def _add(self, count: int) -> None:
        self.settings = replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        *_, grown = grow(self._drawing(), *self.images, count, self.settings)
        self.shapes = np.concatenate([self.shapes, loosened(grown.shapes[-count:])])

    def _descend(self, steps: int, last: float) -> None:
        """Steps that shrink from their usual length to the share `last` of it."""
        descend(self.easel, self.shapes, self.rates, np.linspace(last, 1, steps)[::-1].copy())

    def _drawing(self) -> Drawing:
        return replace(
            self.base, shapes=np.concatenate([self.base.shapes, _rounded(self.shapes, self.settings.opacity)])
        )


def loosened(shapes: np.ndarray) -> np.ndarray:
    """Stored shapes, ready for `descend`."""
    loose = np.zeros(len(shapes), LOOSE)
    loose["geometry"], loose["kind"] = shapes["geometry"], shapes["kind"]
    loose["paint"] = np.column_stack([shapes["colour"], np.minimum(shapes["opacity"] / 255, MOST_OPAQUE)])
    return loose


def _rounded(loose: np.ndarray, opacity: int) -> np.ndarray:
    """The reverse of `loosened`. Shapes that are as opaque as loose ones can be take this opacity, or else 255."""
    shapes, is_centred = np.zeros(len(loose), SHAPE), POINTS[loose["kind"]] == 1
    shapes["geometry"], shapes["colour"] = np.rint(loose["geometry"]), np.rint(loose["paint"][:, :3])
    shapes["geometry"][is_centred, ANGLE] %= 180 * PER_DEGREE
    levels = np.rint(255 * loose["paint"][:, 3])
    shapes["kind"], shapes["opacity"] = loose["kind"], np.where(levels == 254, opacity or 255, levels)
    return shapes
