"""Where candidates come from: proposals where the error is, and moves from there.

Ours are in proportion to the shapes at hand. Under Primitive's rules they have its fixed sizes in
pixels, which decide what kinds and sizes of shape it ends up with.
"""

import numpy as np

from .batch import get, point, put
from .jit import inlined, kernel
from .kinds import ANGLE, POINTS, RADIUS_X, RADIUS_Y, STROKE_WIDTH, Kind, X, Y
from .lanes import (
    Lanes,
    Record,
    absolute,
    deinterleave,
    fill,
    floor,
    gather4,
    maximum,
    minimum,
    store,
    where,
)
from .rng import log_normal, normal, uniform
from .rules import Rules
from .spans import direction

_FIGURES = np.zeros((max(Kind) + 1, 4, 2), np.float32)  # by kind: the points that a proposal distorts
_FIGURES[Kind.TRIANGLE, :3] = (-1.4, -0.85), (1.4, -0.85), (0, 1.7)
_FIGURES[Kind.STROKE, :3] = (-12, 0), (0, 0), (12, 0)
_FIGURES[Kind.POLYGON] = (-1, -1), (1, -1), (1, 1), (-1, 1)
# Primitive's proposals, in pixels: the deviation of their points, or the start of their range of sizes.
_SCATTER, _LEAST = np.zeros((2, max(Kind) + 1), np.float32)
_SCATTER[[Kind.TRIANGLE, Kind.STROKE, Kind.POLYGON]] = 11, 14, 12
_LEAST[[Kind.RECTANGLE, Kind.ELLIPSE, Kind.CIRCLE, Kind.ROTATED_RECTANGLE, Kind.ROTATED_ELLIPSE]] = 2, 0.5, 0.5, -2, 1
_RANGE = 32  # the length of that range

_THIN = 0.5  # a stroke's width, in pixels
_JITTER = 0.7  # pixels added to every move, which lets a tiny shape grow
_JUMP = 40  # pixels that stand for a shape's size under Primitive's rules
_FREE, _ONE_END = 0.1, 0.1  # chances that a corner moves freely, and that each end of an edge moves alone


@inlined
def high_error_pixels(errors: np.ndarray, rules: Rules, rng: Record) -> tuple[Lanes, Lanes]:
    """Sample four pixels in each lane, and return x and y of the one with the largest error."""
    x, y, worst = fill(0), fill(0), fill(-1)
    for _ in range(4):
        u, v = uniform(rng) * rules.width, uniform(rng) * rules.height
        store(floor(v * (1 / rules.thinnest)) * errors.shape[1] + floor(u), rng.indices)
        error = deinterleave(gather4(errors, rng.indices))[0]
        x, y, worst = where(error > worst, u, x), where(error > worst, v, y), maximum(error, worst)
    return x, y


@kernel
def propose(kind: int, batch: Record, x: Lanes, y: Lanes, size: float, rules: Rules, rng: Record) -> None:
    """Fill a batch with random candidates at x, y."""
    for index in range(8):
        put(batch, index, fill(0))
    angle = 180 * uniform(rng) if kind == Kind.TRIANGLE or kind >= Kind.ROTATED_RECTANGLE else fill(0)
    if rules.primitive:
        half = 0.5 if kind == Kind.RECTANGLE or kind == Kind.ROTATED_RECTANGLE else 1.0
        rx = half * (_LEAST[kind] + _RANGE * uniform(rng))
        ry = half * (_LEAST[kind] + _RANGE * uniform(rng))
    else:  # they start smaller than recent winners, and grow as they climb
        reach, stretch = 0.23 * size * log_normal(rng, 0.45), log_normal(rng, 0.6)
        rx, ry = reach * stretch, reach / stretch
    if POINTS[kind] == 1:
        for index, values in enumerate((x, y, rx, rx if kind == Kind.CIRCLE else ry, angle)):
            put(batch, index, values)
        return
    (cos, sin), scatter = direction(angle), _SCATTER[kind] * log_normal(rng, 0.4)
    for index in range(POINTS[kind]):
        u = rx * (_FIGURES[kind, index, 0] + 0.2 * normal(rng))
        v = ry * (_FIGURES[kind, index, 1] + 0.2 * normal(rng))
        if rules.primitive:
            u, v = scatter * normal(rng), scatter * normal(rng)
        put(batch, 2 * index, x + u * cos - v * sin)
        put(batch, 2 * index + 1, y + u * sin + v * cos)
    if kind == Kind.STROKE:
        put(batch, STROKE_WIDTH, fill(_THIN))


@inlined
def move(kind: int, batch: Record, moved: Record, step: float, rules: Rules, rng: Record) -> None:
    """Write a neighbour of each candidate to `moved`, about `step` of its size away."""
    for index in range(8):
        put(moved, index, get(batch, index))
    stride = step * log_normal(rng, 0.3)
    # Beyond the size of its proposals, Primitive grows an ellipse by one radius and a rectangle from one corner.
    stretches = max(rules.width, rules.height) > _RANGE and (kind == Kind.RECTANGLE or kind == Kind.ELLIPSE)
    if rules.primitive and not stretches:
        _jump(kind, batch, moved, stride, rng)
    elif POINTS[kind] > 1:
        _move_edge(kind, batch, moved, stride, rng)
    else:
        _move_axis(kind, batch, moved, stride, rng)


@inlined
def _move_edge(kind: int, batch: Record, moved: Record, stride: Lanes, rng: Record) -> None:
    """Slide the ends of one edge along their other edges, which may already lie on contours."""
    points, style = POINTS[kind], uniform(rng)
    free = 1.0 if kind == Kind.STROKE else _FREE
    leader = floor(uniform(rng) * points)
    follower = where(leader < points - 1.5, leader + 1, 0)
    a, b = stride * normal(rng), stride * normal(rng)
    back, forth = where(style > 1 - _ONE_END, 0, a), where(style < free + _ONE_END, 0, b)
    across = where(style < free, 0.5 * b, 0)
    jitter_x, jitter_y = _JITTER * normal(rng), _JITTER * normal(rng)
    (x0, y0), (x, y) = point(batch, points - 1), point(batch, 0)
    for index in range(points):
        x1, y1 = point(batch, index + 1 if index + 1 < points else 0)
        leads, follows = absolute(leader - index) < 0.5, absolute(follower - index) < 0.5
        dx = where(leads, back * (x0 - x) - across * (y0 - y) + jitter_x, where(follows, forth * (x1 - x), 0))
        dy = where(leads, back * (y0 - y) + across * (x0 - x) + jitter_y, where(follows, forth * (y1 - y), 0))
        put(moved, 2 * index, x + dx)
        put(moved, 2 * index + 1, y + dy)
        x0, y0, x, y = x, y, x1, y1


@inlined
def _move_axis(kind: int, batch: Record, moved: Record, stride: Lanes, rng: Record) -> None:
    """Move one end of an axis, and leave the other. Sideways, that turns or shifts the shape."""
    (x, y), rx, ry = point(batch, 0), get(batch, RADIUS_X), get(batch, RADIUS_Y)
    along_x, end = uniform(rng) < 0.5, where(uniform(rng) < 0.5, -1, 1)
    radius = where(along_x, rx, ry)
    grow = normal(rng) * (stride * radius + _JITTER / 2)
    aside = where(uniform(rng) < 0.55, normal(rng) * (0.8 * stride * minimum(rx, ry) + _JITTER / 2), 0)
    if kind >= Kind.ROTATED_RECTANGLE:
        put(moved, ANGLE, get(batch, ANGLE) + where(along_x, aside, 0 - aside) / radius * end * (180 / np.pi))
    cos, sin = direction(get(batch, ANGLE))
    u, v = where(along_x, grow * end, aside), where(along_x, aside, grow * end)
    put(moved, X, x + u * cos - v * sin)
    put(moved, Y, y + u * sin + v * cos)
    put(moved, RADIUS_X, rx + (grow if kind == Kind.CIRCLE else where(along_x, grow, 0)))
    put(moved, RADIUS_Y, ry + (grow if kind == Kind.CIRCLE else where(along_x, 0, grow)))


@inlined
def _jump(kind: int, batch: Record, moved: Record, stride: Lanes, rng: Record) -> None:
    """Move one corner, or the centre, the radii or the angle, by a distance that ignores the shape's size."""
    rotates = kind == Kind.ROTATED_RECTANGLE or kind == Kind.ROTATED_ELLIPSE
    pairs = POINTS[kind] if POINTS[kind] > 1 else 2 + rotates
    pair = floor(uniform(rng) * pairs)
    dx, dy = _JUMP * stride * normal(rng), _JUMP * stride * normal(rng)
    for index in range(pairs):
        (x, y), chosen = point(batch, index), absolute(pair - index) < 0.5
        put(moved, 2 * index, where(chosen, x + dx, x))
        if 2 * index != ANGLE or not rotates:
            put(moved, 2 * index + 1, where(chosen, y + dy, y))
    if kind == Kind.CIRCLE:
        put(moved, RADIUS_Y, get(moved, RADIUS_X))
