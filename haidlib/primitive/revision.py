"""The `best` effort: add shapes greedily, improve all of them together, and replace those that matter least."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from .descent import MOST_OPAQUE, TRAINABLE, Rates, Workspace, descend
from .drawing import Drawing
from .growth import grow, on_working_grid
from .kinds import ANGLE, PER_DEGREE, POINTS, SHAPE, STROKE_WIDTH, Kind
from .settings import Settings
from .stops import Stop

# A shape's side is that of the square which it would have to itself, in pixels.
_RATE, _LEAST_RATE = 0.07, 0.15  # of a corner's steps: a share of the side, and pixels
_COARSE_SIDES = 8, 40  # between these, the share of the swaps at half the resolution rises from none to all
_MOST_COARSE = 0.85
_SPARE, _LAST_SPARE = 0.14, 0.03  # the share of the shapes that the first swap, and the last, adds and then removes
_FADED, _FADING_STEPS = 4, 6  # shapes tried for each one that is removed, and the steps that this takes
_CAREFUL = 0.5  # the share of the swaps after which the least important shapes are always among those tried
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread the depths evenly
_FINE_SIZE = 500  # pixels, beyond which twice the units seldom add a digit to a coordinate
_LEAD = 3  # about how many greedy shapes a revised one is worth
_REVIEWS = 5  # how often a stop corrects the count during the swaps


def revise(
    base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, counts: Sequence[int], settings: Settings, stop: Stop
) -> Drawing:
    """Add shapes to `base` up to each of the rising `counts`, or to the stop. Those up to each count are frozen."""
    drawing = on_working_grid(base, pixels, is_fine=not len(base) and max(pixels.shape) > _FINE_SIZE)
    for count in counts:
        most = wanted = len(base) + count - len(drawing)
        if stop.is_set:
            greedy = stop.among_prefixes(grow(drawing, pixels, weights, _LEAD * most, settings), len(drawing))
            wanted = min(math.ceil((len(greedy) - len(drawing)) / (_LEAD if stop.ends(greedy) else 1)), most)
        if wanted:
            drawing = _Stage(drawing, pixels, weights, settings, wanted).finish(stop, most)
    return drawing


class _Stage:
    """The optimisation of `count` trainable shapes on top of a frozen drawing."""

    def __init__(
        self, base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, settings: Settings, count: int
    ) -> None:
        height, width, _ = pixels.shape
        self.base, self.settings, self.plan, self.count = base, settings, settings.search.revision, count
        backdrop = replace(base, size=(width, height)).render()
        grid = max(base.extent) / max(width, height)
        self.workspaces = {1: Workspace(pixels, backdrop, weights, grid)}
        self.area, self.rng = width * height, np.random.RandomState(divmod(settings.seed, 2**32))
        is_thin = min(width, height) < _COARSE_SIDES[0] or settings.mode == [Kind.STROKE]
        self.coarse_share = 0 if is_thin else np.interp(self._side(), _COARSE_SIDES, (0, 1)).clip(max=_MOST_COARSE)
        if self.coarse_share:
            mask = None if weights is None else _halved(weights)
            self.workspaces[2] = Workspace(_halved(pixels), _halved(backdrop), mask, 2 * grid)
        self.shapes, self.reduction = np.zeros(0, TRAINABLE), max(self.workspaces)

    def finish(self, stop: Stop, most: int) -> Drawing:
        """Grow, swap and settle. A stop changes the count on the way, up to `most`."""
        rounds = min(self.plan.rounds, self.count)
        for done in range(1, rounds + 1):
            self._add(done * self.count // rounds - len(self.shapes), len(self.shapes))
            self._descend(self.plan.steps, 1.0, 0.5)
        swaps = math.ceil(self.plan.swaps * (1 + 1.4 * self.coarse_share))  # coarse ones are cheap
        for done in range(swaps):
            if stop.is_set and done % math.ceil(swaps / _REVIEWS) == 0:
                settled = self.shapes.copy()
                self._settle(settled, self.plan.steps)
                self.count = min(stop.estimate(self._drawing(settled), len(self.base)), most)
            self._swap(done / swaps, done * _GOLDEN % 1)
        self._settle(self.shapes, self.plan.last_steps)
        return self._meet(stop, most) if stop.is_set else self._drawing(self.shapes)

    def _swap(self, progress: float, depth: float) -> None:
        """Add spare shapes at a share `depth` of the way to the front, and then remove the least useful of all."""
        self.reduction, factor = 2 if progress < self.coarse_share else 1, 1 - progress / 2
        spare = math.ceil(self.count * (_SPARE + progress * (_LAST_SPARE - _SPARE)))
        self._add(self.count + spare - len(self.shapes), round((1 - depth) * len(self.shapes)))
        self._descend(self.plan.steps, factor, factor / 2)
        self._remove_by_fading(spare, 1.3 * factor, progress >= _CAREFUL)
        self._remove_weakest()
        self._descend(self.plan.steps, factor, factor / 2)

    def _remove_by_fading(self, count: int, factor: float, is_careful: bool) -> None:
        """Fade some shapes out while the rest make up for them, and remove those whose loss cost least.

        Importance alone would keep every large shape, although its neighbours could often do its work. It only
        weights the random choice of those to try.
        """
        shapes, (above, below) = self.shapes, self.rng.random_sample((2, len(self.shapes)))
        weakest = self._ranking()[:count]
        ranks = shapes["importance"].clip(1) * np.square(above / (1 - below))
        if is_careful:
            ranks[weakest] = 0
        tried = ranks.argsort(kind="stable")[: _FADED * count]
        before, cost = shapes[tried], np.zeros(len(tried))
        for step in range(_FADING_STEPS):
            shapes["geometry"][tried] = before["geometry"]
            shapes["paint"][tried] = before["paint"] * (1, 1, 1, 1 - (step + 0.5) / _FADING_STEPS)
            self._descend(1, factor, factor)
            cost -= shapes["gradient"][tried, -1] * before["paint"][:, -1]
        shapes[tried] = before
        self.shapes = np.delete(shapes, tried[cost.argsort(kind="stable")[:count]])

    def _remove_weakest(self) -> None:
        """Come down to the count a few shapes at a time, since they stand in for each other."""
        while (excess := len(self.shapes) - self.count) > 0:
            self._descend(_FADING_STEPS, 0.2, 0.2)
            self.shapes = np.delete(self.shapes, self._ranking()[: min(excess, 1 + len(self.shapes) // 16)])

    def _meet(self, stop: Stop, most: int) -> Drawing:
        """Correct the count until the drawing has just reached the stop, and drop the shapes that it can spare."""
        margin, drawing = 0.0, self._drawing(self.shapes)
        while (not margin) if stop.ends(drawing) else self.count < most:
            margin = 2 * margin or 0.005
            self.count = min(math.ceil(stop.estimate(drawing, len(self.base)) * (1 + margin)), most)
            self._add(self.count - len(self.shapes), len(self.shapes))
            self._remove_weakest()
            self._settle(self.shapes, math.ceil(self.plan.last_steps / 4))
            drawing = self._drawing(self.shapes)
        order = self._ranking()[::-1]
        order = order[drawing.shapes["opacity"][len(self.base) :][order] > 0]
        return stop.between(self.base, lambda count: self._drawing(self.shapes[np.sort(order[:count])]), len(order))

    def _ranking(self) -> np.ndarray:
        """Return the indices of the shapes, from the least important on."""
        self.workspaces[self.reduction].measure(self.shapes)
        return self.shapes["importance"].argsort(kind="stable")

    def _add(self, count: int, depth: int) -> None:
        """Insert shapes from the greedy search, in front of the first `depth`."""
        if count <= 0:
            return
        self.settings = replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        workspace = self.workspaces[self.reduction]
        target, weights, canvas = workspace.section(self.shapes, depth)
        seen, whole = self.reduction * max(workspace.size), max(self.workspaces[1].size)
        width, height = (side * seen / whole for side in self.base.extent)
        drawing = replace(self._drawing(self.shapes), extent=(width, height))
        *_, grown = grow(drawing, target, weights, count, self.settings, canvas)
        new = as_trainable(grown.shapes[-count:])
        new["geometry"][new["kind"] == Kind.STROKE, STROKE_WIDTH] /= self.reduction
        self.shapes = np.concatenate([self.shapes[:depth], new, self.shapes[depth:]])

    def _side(self) -> float:
        return math.sqrt(self.area / (len(self.base) + self.count))

    def _rates(self) -> Rates:
        pixels = (_LEAST_RATE + _RATE * self._side()) / self.reduction
        return Rates(pixels, colour=2.0, opacity=0.0 if self.settings.opacity else 0.03)

    def _descend(self, steps: int, first: float, last: float) -> None:
        """Take steps at rates from the share `first` to `last`. Large shapes need only every other band."""
        stride = 2 if self.reduction < max(self.workspaces) else 1
        descend(self.workspaces[self.reduction], self.shapes, self._rates(), np.linspace(first, last, steps), stride)

    def _settle(self, shapes: np.ndarray, steps: int) -> None:
        """Take steps that see every pixel, and that shrink to nothing."""
        self.reduction = 1
        descend(self.workspaces[1], shapes, self._rates(), np.linspace(0.5, 0, steps, endpoint=False))

    def _drawing(self, shapes: np.ndarray) -> Drawing:
        return replace(self.base, shapes=np.concatenate([self.base.shapes, _rounded(shapes, self.settings.opacity)]))


def _halved(pixels: np.ndarray) -> np.ndarray:
    """Average squares of four pixels, and leave out an odd row or column."""
    return np.asarray(Image.fromarray(pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]).reduce(2))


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
