"""A stored shape as a closed polygon, which is all that the rasteriser knows."""

import math

import numpy as np

from .jit import inlined, kernel
from .kinds import ANGLE, PER_DEGREE, RADIUS_X, RADIUS_Y, STROKE_WIDTH, Kind, X, Y
from .lanes import Record

MAX_SEGMENTS = 512
TOLERANCE = 0.075  # pixels between a curve and its chords, about as in Cairo

_TURN = np.linspace(0, 2 * np.pi, MAX_SEGMENTS, endpoint=False)
_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN)], axis=1)
_SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])


@kernel
def trace(shape: Record, scale: float, points: np.ndarray) -> int:
    """Write the outline to `points` and return its length. A unit will be `scale` pixels."""
    g = shape.geometry
    if shape.kind == Kind.TRIANGLE or shape.kind == Kind.POLYGON:
        for i in range(4):
            points[i, 0], points[i, 1] = g[2 * i], g[2 * i + 1]
        return 3 if shape.kind == Kind.TRIANGLE else _untwist(points)
    if shape.kind == Kind.STROKE:
        return _stroke(g, scale, points)
    if shape.kind == Kind.RECTANGLE or shape.kind == Kind.ROTATED_RECTANGLE:
        return _stretch(_SQUARE, 4, g, points)
    if (math.sqrt(2) - 1) * min(g[RADIUS_X], g[RADIUS_Y]) * scale < TOLERANCE:  # so thin that a diamond will do
        return _stretch(_CIRCLE, 4, g, points)
    radius = max(g[RADIUS_X], g[RADIUS_Y]) * scale
    return _stretch(_CIRCLE, _segments(radius * math.pi**2 / 2, 4, MAX_SEGMENTS), g, points)


@inlined
def _segments(bulge: float, fewest: int, most: int) -> int:
    """Return how many chords keep within the tolerance, if n chords have an error of bulge / n^2."""
    count = fewest
    while count < most and bulge > TOLERANCE * count * count:
        count *= 2
    return count


@kernel
def _stretch(unit: np.ndarray, count: int, g: np.ndarray, points: np.ndarray) -> int:
    """Scale, turn and move `count` evenly spaced points of a unit figure."""
    angle = math.radians(g[ANGLE] / PER_DEGREE)
    cos, sin = math.cos(angle), math.sin(angle)
    stride = len(unit) // count
    for i in range(count):
        x, y = unit[i * stride, 0] * g[RADIUS_X], unit[i * stride, 1] * g[RADIUS_Y]
        points[i, 0], points[i, 1] = g[X] + x * cos - y * sin, g[Y] + x * sin + y * cos
    return count


@kernel
def _stroke(g: np.ndarray, scale: float, points: np.ndarray) -> int:
    """Trace a stroke's outline: out along one side of the curve, and back along the other."""
    lead_x, lead_y = float(g[2] - g[0]), float(g[3] - g[1])
    bend_x, bend_y = g[4] - g[2] - lead_x, g[5] - g[3] - lead_y
    count = _segments(math.sqrt(bend_x**2 + bend_y**2) * scale / 4, 2, MAX_SEGMENTS // 4)
    for i in range(count + 1):
        t = i / count
        x, y = g[0] + t * (2 * lead_x + t * bend_x), g[1] + t * (2 * lead_y + t * bend_y)
        t = min(max(t, 1e-4), 1 - 1e-4)  # an end on the control point has no direction of its own
        dx, dy = lead_x + t * bend_x, lead_y + t * bend_y
        half = g[STROKE_WIDTH] / 2 / max(math.sqrt(dx * dx + dy * dy), 1e-9)
        back = 2 * count + 1 - i
        points[i, 0], points[i, 1] = x - dy * half, y + dx * half
        points[back, 0], points[back, 1] = x + dy * half, y - dx * half
    return 2 * count + 2


@kernel
def _untwist(p: np.ndarray) -> int:
    """Turn both halves of a bow tie the same way, or they would cancel where they meet."""
    for a in range(2):
        b, c, d = a + 1, a + 2, (a + 3) % 4
        ax, ay, bx, by = p[a, 0], p[a, 1], p[b, 0], p[b, 1]
        cx, cy, dx, dy = p[c, 0], p[c, 1], p[d, 0], p[d, 1]
        cross = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
        along_ab = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / cross
        along_cd = ((cx - ax) * (by - ay) - (cy - ay) * (bx - ax)) / cross
        if 0 < along_ab < 1 and 0 < along_cd < 1:
            x, y = ax + along_ab * (bx - ax), ay + along_ab * (by - ay)
            for i, point in enumerate(((ax, ay), (x, y), (cx, cy), (bx, by), (x, y), (dx, dy))):
                p[i, 0], p[i, 1] = point
            return 6
    return 4
