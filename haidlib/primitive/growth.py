"""Setting up the greedy search, and running it to add shapes to a drawing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .canvas import new_canvas
from .checks import checked_shapes
from .drawing import Drawing
from .kinds import ANGLE, LARGEST, POINTS, SHAPE
from .rules import Rules
from .search import new_scorer, new_state, search
from .settings import Settings

_RUN = 250  # shapes between returns to Python, which is where Ctrl-C takes effect
_FREE_OPACITY = 0.75  # at which candidates are scored if each shape then chooses its own opacity
_REVISED_OPACITY = 0.6  # the same, if gradient steps follow


def grow(
    base: Drawing,
    pixels: np.ndarray,
    weights: np.ndarray | None,
    count: int,
    settings: Settings,
    shown: np.ndarray | None = None,
) -> Iterator[Drawing]:
    """Add `count` shapes to `base`. Yield the drawing whenever their number has doubled, and at the end.

    The search paints on the pixels `shown`, if they are given, in place of those of `base`.
    """
    height, width, _ = pixels.shape
    effort = settings.search
    opacity = settings.opacity / 255 or (_REVISED_OPACITY if effort.revision.rounds else _FREE_OPACITY)
    rules = Rules(width, height, opacity, not settings.opacity, effort.primitive)
    base = on_working_grid(base, pixels)
    painted = replace(base, size=(width, height)).render() if len(base) and shown is None else base.background
    canvas = new_canvas(
        pixels, painted if shown is None else shown, weights, rules, max(base.extent) / max(width, height)
    )
    scorer = new_scorer(canvas.tables, rules, effort)
    state = new_state(rules, effort.mixed if len(settings.mode) > 1 else effort.alone, settings.seed, len(base))
    if effort.revision.rounds:  # what a revised drawing lacks is mostly thin
        state["thinnest"] = 1
    shapes = np.zeros(len(base) + count, SHAPE)
    if len(base):
        shapes[: len(base)] = base.shapes
    for run, done in enumerate(range(len(base), len(shapes), _RUN)):
        if run.bit_count() == 1:
            yield replace(base, shapes=shapes[:done])
        search(canvas, scorer, effort, np.array(settings.mode), state, shapes[done : done + _RUN])
    yield Drawing(shapes, base.background, base.size, base.extent)


def on_working_grid(drawing: Drawing, pixels: np.ndarray, is_fine: bool = False) -> Drawing:
    """Refine a drawing's units to at least 4 per pixel, or 8 if fine or small, as far as its coordinates allow."""
    shapes, factor, side = checked_shapes(drawing.shapes), 1, max(pixels.shape[:2])
    while factor * max(drawing.extent) < (8 if is_fine or side <= 128 else 4) * side:
        factor *= 2
    if len(shapes):
        lengths = np.ones((len(shapes), 8), bool)
        lengths[POINTS[shapes["kind"]] == 1, ANGLE] = False
        while factor > 1 and factor * np.abs(shapes["geometry"][lengths], dtype=int).max() > LARGEST:
            factor //= 2
        shapes["geometry"][lengths] *= factor
    return Drawing(shapes, drawing.background, drawing.size, (drawing.extent[0] * factor, drawing.extent[1] * factor))
