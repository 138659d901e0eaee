"""Candidates as horizontal spans: the one form that the scorer knows.

The canvas is cut into bands of 1/4, 1/2, 1, 2, 4, ... rows. A candidate takes the thinnest bands
that cover it in a given number of cuts, and one span from the middle of each. So a tall one costs
no more than a short one, and all 16 lanes take the same path.
"""

from typing import NamedTuple

import numpy as np

from .batch import get, point
from .jit import inlined, kernel
from .kinds import ANGLE, RADIUS_X, RADIUS_Y, STROKE_WIDTH, Kind
from .lanes import (
    WIDTH,
    Lanes,
    Record,
    fill,
    floor,
    greatest,
    maximum,
    minimum,
    power_of_two,
    rint,
    sqrt,
    store,
    trunc,
    where,
)
from .rules import Rules, on_grid

SPAN = np.dtype(
    [(name, "f4", WIDTH) for name in ("y", "left", "right", "weight")]
    + [(name, "u4", WIDTH) for name in ("start", "stop")]  # where the scorer finds its ends
)
SPANS_PER_CUT = 4  # at most
# Covering the share w of a pixel removes 2w - w^2 of what full cover would. For a thin stroke, w is about 0.4.
_STROKE_WORTH = 1.6
_TINY, _FAR = 1e-6, 1e6


class Cuts(NamedTuple):
    """The heights at which a batch is cut."""

    top: Lanes
    bottom: Lanes
    band: Lanes  # its height
    start: Lanes  # of the first band
    number: int


@kernel
def cut(kind: int, batch: Record, rules: Rules, cuts: int, spans: np.ndarray) -> tuple[int, Lanes]:
    """Write the batch's spans. Return their number, and the height of each lane's bands."""
    if kind == Kind.TRIANGLE:
        return _triangle(batch, rules, cuts, spans)
    if kind == Kind.STROKE:
        return _stroke(batch, rules, cuts, spans)
    if kind == Kind.ELLIPSE or kind == Kind.CIRCLE or kind == Kind.ROTATED_ELLIPSE:
        return _ellipse(batch, rules, on_grid(kind, rules), cuts, spans)
    return _quadrilateral(kind, batch, rules, cuts, spans)


@inlined
def _cuts(top: Lanes, bottom: Lanes, rules: Rules, whole_rows: bool, number: int) -> Cuts:
    top, bottom = maximum(top, 0), minimum(bottom, rules.height)
    band = power_of_two(maximum((bottom - top) * (2 / number), 1 if whole_rows else 0.25))
    first = floor(top / band)
    return Cuts(top, bottom, band, first * band, min(int(greatest(bottom / band - first) + 0.999), number + 1))


@inlined
def _height(cuts: Cuts, index: int, whole_rows: bool) -> tuple[Lanes, Lanes]:
    """Where to cut a band, and how much of its height the candidate fills."""
    start = cuts.start + index * cuts.band
    upper, lower = maximum(start, cuts.top), minimum(start + cuts.band, cuts.bottom)
    y = (upper + lower) * 0.5
    return floor(y) if whole_rows else y, maximum(lower - upper, 0)


@inlined
def _write(span: Record, y: Lanes, left: Lanes, right: Lanes, weight: Lanes) -> None:
    store(y, span.y)
    store(left, span.left)
    store(right, span.right)
    store(weight, span.weight)


@inlined
def _by_height(a: tuple[Lanes, Lanes], b: tuple[Lanes, Lanes]) -> tuple[tuple[Lanes, Lanes], tuple[Lanes, Lanes]]:
    swap = a[1] > b[1]
    return (where(swap, b[0], a[0]), minimum(a[1], b[1])), (where(swap, a[0], b[0]), maximum(a[1], b[1]))


@inlined
def _triangle(batch: Record, rules: Rules, number: int, spans: np.ndarray) -> tuple[int, Lanes]:
    high, low = _by_height(point(batch, 0), point(batch, 2))
    high, middle = _by_height(high, point(batch, 1))
    (x2, y2), (x3, y3) = _by_height(middle, low)
    x1, y1 = high
    across = (x3 - x1) * (y2 - y1) / maximum(y3 - y1, _TINY)  # to the long side, level with the middle corner
    top, bottom = y1, y3
    if rules.primitive:
        across, top, bottom = trunc(across), where(y1 < y2, y1, y1 + 1), y3 + 1
    left, right = minimum(x2, x1 + across), maximum(x2, x1 + across)
    above, below = 1 / maximum(y2 - y1, _TINY), 1 / maximum(y3 - y2, _TINY)
    cuts = _cuts(top, bottom, rules, rules.primitive, number)
    for index in range(cuts.number):
        y, weight = _height(cuts, index, rules.primitive)
        down = y - y2
        if rules.primitive:  # below the middle corner, it takes the span of the row above
            down = where(down > 0, down - 1, down)
        tip, share = where(down < 0, x1, x3), down * where(down < 0, 0 - above, below)
        a, b = left + share * (tip - left), right + share * (tip - right)
        if rules.primitive:  # and includes both truncated ends
            a, b = trunc(a), trunc(b) + 1
        _write(spans[index], y, a, b, weight)
    return cuts.number, cuts.band


@inlined
def direction(degrees: Lanes) -> tuple[Lanes, Lanes]:
    """Cosine and sine, up to a half turn, which leaves an ellipse or a rectangle as it is."""
    x = (degrees - 180 * rint(degrees * (1 / 180))) * (np.pi / 180)
    xx = x * x
    cos = 1 + xx * (-1 / 2 + xx * (1 / 24 + xx * (-1 / 720 + xx * (1 / 40320))))
    return cos, x * (1 + xx * (-1 / 6 + xx * (1 / 120 + xx * (-1 / 5040 + xx * (1 / 362880)))))


@inlined
def _ellipse(batch: Record, rules: Rules, whole: bool, number: int, spans: np.ndarray) -> tuple[int, Lanes]:
    (x, y), rx, ry = point(batch, 0), get(batch, RADIUS_X), get(batch, RADIUS_Y)
    cos, sin = direction(get(batch, ANGLE))
    reach_squared = rx * rx * sin * sin + ry * ry * cos * cos
    reach = sqrt(reach_squared)
    lean, aspect = (rx * rx - ry * ry) * sin * cos / reach_squared, rx * ry / reach_squared
    cuts = _cuts(y - reach + whole, y + reach, rules, whole, number)
    for index in range(cuts.number):
        level, weight = _height(cuts, index, whole)
        down = level - y
        middle, half = x + lean * down, aspect * sqrt(maximum(reach_squared - down * down, 0))
        if whole:
            half = floor(half + 1e-4)
        _write(spans[index], level, middle - half, middle + half + whole, weight)
    return cuts.number, cuts.band


@inlined
def _corners(kind: int, batch: Record, rules: Rules) -> tuple:
    if kind == Kind.POLYGON:
        return point(batch, 0), point(batch, 1), point(batch, 2), point(batch, 3)
    (x, y), (u, v) = point(batch, 0), point(batch, 1)
    cos, sin = direction(get(batch, ANGLE))
    ax, ay, bx, by = u * cos - v * sin, u * sin + v * cos, u * cos + v * sin, u * sin - v * cos
    if rules.primitive and kind == Kind.ROTATED_RECTANGLE:
        ax, ay, bx, by = trunc(ax), trunc(ay), trunc(bx), trunc(by)
    return (x + ax, y + ay), (x + bx, y + by), (x - ax, y - ay), (x - bx, y - by)


@inlined
def _edge(a: tuple[Lanes, Lanes], b: tuple[Lanes, Lanes]) -> tuple:
    return a[0], a[1], b[1], (b[0] - a[0]) / (b[1] - a[1])


@inlined
def _crossing(edge: tuple, y: Lanes) -> Lanes:
    x0, y0, y1, slope = edge
    return where((y0 <= y) ^ (y1 <= y), x0 + (y - y0) * slope, _FAR)


@inlined
def _crossings(edges: tuple, y: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Where four edges cross a height, from left to right. Those that miss it lie far right."""
    a, b, c, d = _crossing(edges[0], y), _crossing(edges[1], y), _crossing(edges[2], y), _crossing(edges[3], y)
    a, b, c, d = minimum(a, b), maximum(a, b), minimum(c, d), maximum(c, d)
    a, c, b, d = minimum(a, c), maximum(a, c), minimum(b, d), maximum(b, d)
    return a, minimum(b, c), maximum(b, c), d


@inlined
def _quadrilateral(kind: int, batch: Record, rules: Rules, number: int, spans: np.ndarray) -> tuple[int, Lanes]:
    a, b, c, d = _corners(kind, batch, rules)
    edges = _edge(a, b), _edge(b, c), _edge(c, d), _edge(d, a)
    top = minimum(minimum(a[1], b[1]), minimum(c[1], d[1]))
    bottom = maximum(maximum(a[1], b[1]), maximum(c[1], d[1]))
    whole = on_grid(kind, rules)
    touched = whole and kind == Kind.ROTATED_RECTANGLE  # Primitive takes every pixel that its outline enters
    cuts = _cuts(top, bottom + touched, rules, whole, number)
    count = 0
    for index in range(cuts.number):
        y, weight = _height(cuts, index, whole)
        left, right, second_left, second_right = _crossings(edges, minimum(y, bottom - 1e-3))
        if touched:
            next_left, next_right, _, _ = _crossings(edges, minimum(y + 0.9, bottom - 1e-3))
            left, right = trunc(minimum(left, next_left) + 0.02), trunc(maximum(right, next_right) + 0.02) + 1
        _write(spans[count], y, left, right, weight)
        count += 1
        if kind == Kind.POLYGON and greatest(_FAR - second_left) > 0:  # it is concave, or a bow tie
            _write(spans[count], y, second_left, second_right, weight)
            count += 1
    return count, cuts.band


@inlined
def _stroke(batch: Record, rules: Rules, number: int, spans: np.ndarray) -> tuple[int, Lanes]:
    """Single pixels along the curve, each weighing the area of its stretch of the stroke."""
    (x0, y0), (x1, y1), (x2, y2) = point(batch, 0), point(batch, 1), point(batch, 2)
    lead_x, lead_y = x1 - x0, y1 - y0
    bend_x, bend_y = x2 - x1 - lead_x, y2 - y1 - lead_y
    count = SPANS_PER_CUT * number
    for index in range(count):
        t = (index + 0.5) / count
        x, y = x0 + t * (2 * lead_x + t * bend_x), y0 + t * (2 * lead_y + t * bend_y)
        dx, dy = lead_x + t * bend_x, lead_y + t * bend_y
        area = sqrt(dx * dx + dy * dy) * (2 * _STROKE_WORTH / count) * get(batch, STROKE_WIDTH)
        _write(spans[index], y, floor(x), floor(x) + 1, where((y > 0) & (y < rules.height), area, 0))
    return count, fill(1)
