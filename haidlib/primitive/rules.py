"""The limits that candidates keep: ours, or Primitive's."""

from typing import NamedTuple

import numpy as np

from .batch import get, point, put
from .jit import inlined
from .kinds import ANGLE, POINTS, RADIUS_X, RADIUS_Y, Kind, X, Y
from .lanes import Lanes, Record, absolute, fill, maximum, minimum, rint

_MARGIN = 16  # how far Primitive lets a corner leave the canvas
_SHARPEST = np.cos(np.radians(15)) ** 2


class Rules(NamedTuple):
    """The canvas that candidates compete on."""

    width: int
    height: int
    opacity: float  # at which candidates are scored
    free_opacity: bool  # the winner is placed at the opacity that suits it
    primitive: bool  # Primitive's grid, limits and way of scoring apply
    thinnest: int = 1  # rows in the thinnest band of the tables, a power of two


@inlined
def on_grid(kind: int, rules: Rules) -> bool:
    """Whether the kind has whole-pixel coordinates, and no anti-aliasing."""
    return rules.primitive and kind <= Kind.ROTATED_RECTANGLE


@inlined
def constrain(kind: int, batch: Record, rules: Rules) -> Lanes:
    """Move candidates into the limits and onto the grid. Say in which lanes they are allowed."""
    if not rules.primitive:
        _keep_near(kind, batch, rules)
    elif kind == Kind.RECTANGLE:
        _snap_sides(batch, X, RADIUS_X, rules.width)
        _snap_sides(batch, Y, RADIUS_Y, rules.height)
    else:
        _keep_as_primitive(kind, batch, rules)
    if kind == Kind.STROKE or (kind == Kind.TRIANGLE and rules.primitive):
        a, b, c = _side(batch, 1, 2), _side(batch, 0, 2), _side(batch, 0, 1)
        if kind == Kind.STROKE:  # no hairpins
            return (b > a) & (b > c)
        return _wide_enough(a, b, c) & _wide_enough(b, c, a) & _wide_enough(c, a, b)
    return fill(1) > 0


@inlined
def _keep_near(kind: int, batch: Record, rules: Rules) -> None:
    longer = float(max(rules.width, rules.height))
    for index in range(POINTS[kind]):
        _limit(batch, 2 * index, -longer / 2, rules.width + longer / 2, 0.0)
        _limit(batch, 2 * index + 1, -longer / 2, rules.height + longer / 2, 0.0)
    if POINTS[kind] == 1:
        for index in RADIUS_X, RADIUS_Y:
            _limit(batch, index, 0.25, longer, 0.0)


@inlined
def _keep_as_primitive(kind: int, batch: Record, rules: Rules) -> None:
    grid = 1.0 if on_grid(kind, rules) else 0.0
    margin, right, bottom = 0.0 if POINTS[kind] == 1 else _MARGIN, rules.width - 1, rules.height - 1
    for index in range(POINTS[kind]):
        _limit(batch, 2 * index, -margin, right + margin, grid)
        _limit(batch, 2 * index + 1, -margin, bottom + margin, grid)
    if POINTS[kind] == 1:
        if kind == Kind.CIRCLE:
            right = bottom = max(right, bottom)
        elif kind == Kind.ROTATED_ELLIPSE:
            bottom = right
        unit = 0.5 if kind == Kind.ROTATED_RECTANGLE else 1.0  # Primitive counts its sides, not their halves
        for index, most in enumerate((right, bottom)):
            _limit(batch, RADIUS_X + index, unit, unit * max(most, 1), grid / unit)
        if grid:
            put(batch, ANGLE, rint(get(batch, ANGLE)))


@inlined
def _limit(batch: Record, index: int, low: float, high: float, per_pixel: float) -> None:
    values = minimum(maximum(get(batch, index), low), high)
    put(batch, index, rint(values * per_pixel) * (1 / per_pixel) if per_pixel else values)


@inlined
def _snap_sides(batch: Record, centre: int, radius: int, length: int) -> None:
    middle, half = get(batch, centre), absolute(get(batch, radius))
    start = minimum(maximum(rint(middle - half), 0), length - 1)
    stop = minimum(maximum(rint(middle + half), start + 1), length)
    put(batch, centre, (start + stop) * 0.5)
    put(batch, radius, (stop - start) * 0.5)


@inlined
def _side(batch: Record, start: int, end: int) -> Lanes:
    """The squared distance between two points."""
    (x0, y0), (x1, y1) = point(batch, start), point(batch, end)
    return (x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)


@inlined
def _wide_enough(opposite: Lanes, left: Lanes, right: Lanes) -> Lanes:
    """Whether a corner exceeds 15 degrees, by the law of cosines on squared sides."""
    product = left + right - opposite
    return product * absolute(product) < 4 * _SHARPEST * left * right
