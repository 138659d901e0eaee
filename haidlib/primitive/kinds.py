"""The kinds of shape, and the record that holds one shape."""

from collections.abc import Iterable
from enum import IntEnum
from numbers import Integral

import numpy as np


class Kind(IntEnum):
    """Primitive's shapes, by its mode numbers. Each comment lists the kind's geometry."""

    TRIANGLE = 1  # x, y of three corners
    RECTANGLE = 2  # x, y of the centre; half width, half height
    ELLIPSE = 3  # x, y of the centre; x radius, y radius
    CIRCLE = 4  # as an ellipse
    ROTATED_RECTANGLE = 5  # as a rectangle; angle
    STROKE = 6  # x, y of a quadratic curve's start, control point and end; width
    ROTATED_ELLIPSE = 7  # as an ellipse; angle
    POLYGON = 8  # x, y of four corners


X, Y, RADIUS_X, RADIUS_Y, ANGLE = range(5)
STROKE_WIDTH = 6
PER_DEGREE = 100  # a stored angle counts hundredths of a degree, clockwise

# By kind: how many x, y points its geometry starts with. One point is a centre, with radii.
POINTS = np.array([0, 3, 1, 1, 1, 1, 3, 1, 4])
MIXED = range(Kind.TRIANGLE, Kind.POLYGON + 1)  # mode 0: Primitive's kinds

SHAPE = np.dtype([("geometry", "<i2", 8), ("colour", "u1", 3), ("opacity", "u1"), ("kind", "u1")])

LARGEST = 2**15 - 1  # number in a geometry

Mode = int | str | Iterable[int | str]

_KINDS = tuple(Kind)
_MODES = {"mixed": 0} | {kind.name.lower(): kind.value for kind in Kind}
_SPELLINGS = _MODES | {str(number): number for number in _MODES.values()}


def parse_mode(mode: Mode) -> tuple[Kind, ...]:
    """The kinds that a mode allows: a number, a name, or a list of them (commas will do)."""
    if isinstance(mode, str):
        mode = mode.split(",")
    numbers = {_mode_number(item) for item in (mode if isinstance(mode, Iterable) else [mode])}
    if not numbers:
        raise ValueError("mode names no kind of shape")
    return tuple(kind for kind in _KINDS if kind in numbers or (0 in numbers and MIXED.start <= kind < MIXED.stop))


def _mode_number(item: int | str) -> int:
    if isinstance(item, (int, str, Integral)):
        word = str(item).strip().lower().replace("-", "_").replace(" ", "_")
        if word in _SPELLINGS:
            return _SPELLINGS[word]
    choices = ", ".join(f"{number} {name}" for name, number in _MODES.items())
    raise ValueError(f"unknown mode {item!r}; choose from {choices}")
