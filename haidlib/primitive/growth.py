"""Adding shapes to a drawing: from Python's side, the search and its set-up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .canvas import new_canvas
from .drawing import Drawing
from .efforts import EFFORTS
from .kinds import ANGLE, LARGEST, POINTS, SHAPE
from .rules import Rules
from .search import new_scorer, new_state, search
from .settings import Settings

_RUN = 250  # shapes between returns to Python, which is where Ctrl-C is heard
_FREE_OPACITY = 0.75  # at which shapes are sought when they may choose their own


def grow(
    base: Drawing, pixels: np.ndarray, weights: np.ndarray | None, count: int, settings: Settings
) -> Iterator[Drawing]:
    """Add `count` shapes to `base`. Give the drawing whenever their number has doubled, and at the end."""
    height, width, _ = pixels.shape
    effort = EFFORTS[settings.effort] if isinstance(settings.effort, str) else settings.effort
    rules = Rules(width, height, settings.opacity / 255 or _FREE_OPACITY, not settings.opacity, effort.primitive)
    base = _refined(base, (8 if max(width, height) <= 128 else 4) * max(width, height))
    painted = replace(base, size=(width, height)).render() if len(base) else base.background
    canvas = new_canvas(pixels, painted, weights, rules, max(base.extent) / max(width, height))
    scorer = new_scorer(canvas.tables, rules, effort)
    state = new_state(rules, effort.mixed if len(settings.mode) > 1 else effort.alone, settings.seed, len(base))
    shapes = np.zeros(len(base) + count, SHAPE)
    shapes[: len(base)] = base.shapes
    for run, done in enumerate(range(len(base), len(shapes), _RUN)):
        if run.bit_count() == 1:
            yield replace(base, shapes=shapes[:done])
        search(canvas, scorer, effort, np.array(settings.mode), state, shapes[done : done + _RUN])
    yield replace(base, shapes=shapes)


def _refined(drawing: Drawing, units: int) -> Drawing:
    """The same picture, with at least `units` along its longer side if its numbers allow."""
    shapes, factor = drawing.shapes, 1
    while factor * max(drawing.extent) < units:
        factor *= 2
    if len(shapes):
        shapes, lengths = shapes.copy(), np.ones((len(shapes), 8), bool)
        lengths[POINTS[shapes["kind"]] == 1, ANGLE] = False
        while factor > 1 and factor * np.abs(shapes["geometry"][lengths], dtype=int).max() > LARGEST:
            factor //= 2
        shapes["geometry"][lengths] *= factor
    return replace(drawing, shapes=shapes, extent=(drawing.extent[0] * factor, drawing.extent[1] * factor))
