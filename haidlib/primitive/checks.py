"""What a drawing must satisfy. The kernels check no bounds, so they are safe only within these limits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .kinds import POINTS, RADIUS_X, RADIUS_Y, SHAPE, STROKE_WIDTH, Kind

_KINDS = bytes(Kind)
_LEAST = np.full((len(POINTS), 8), np.iinfo(np.int16).min, np.int16)  # by kind: the least of each number in a geometry
_LEAST[POINTS == 1, RADIUS_X] = _LEAST[POINTS == 1, RADIUS_Y] = _LEAST[Kind.STROKE, STROKE_WIDTH] = 0


def checked_numbers(name: str, values: Any, count: int, convert: Callable, least: int, most: int) -> tuple:
    """Return a field of a drawing as a tuple of Python numbers, if it has `count` of them within the range."""
    try:
        numbers = tuple(map(convert, values))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    is_valid = len(numbers) == count
    for number in numbers:  # a generator would double the time, and a data loader makes drawings for every image
        is_valid = is_valid and least <= number <= most
    if not is_valid:
        kind = "numbers" if convert is float else "whole numbers"
        raise ValueError(f"a drawing's {name} must be {count} {kind} from {least:,} to {most:,}, not {values!r}")
    return numbers


def check_layout(shapes: object) -> None:
    """Refuse anything but a one-dimensional array of shape records."""
    if not isinstance(shapes, np.ndarray) or shapes.dtype != SHAPE or shapes.ndim != 1:
        raise ValueError(f"a drawing's shapes must be a one-dimensional array with the dtype {SHAPE}")


def checked_shapes(shapes: np.ndarray) -> np.ndarray:
    """Return a contiguous copy of valid shapes, which later changes to the original cannot reach."""
    check_layout(shapes)
    if not len(shapes):
        return shapes
    shapes = np.frombuffer(bytearray(np.asarray(shapes).tobytes()), SHAPE)  # faster than copying field by field
    kinds = shapes["kind"]
    if unknown := kinds.tobytes().translate(None, _KINDS):
        raise ValueError(f"a drawing has a shape of kind {unknown[0]}, which this version of haidlib does not know")
    if np.count_nonzero(shapes["geometry"] < _LEAST.take(kinds, 0)):
        raise ValueError("a drawing has a shape with a negative radius or width")
    return shapes
