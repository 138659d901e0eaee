"""Pen strokes: Quick, Draw!'s files, its simplification, and offsets with a pen state.

A stroke is an array of points, (n, 2), and a sketch's strokes are a list of them.
"""

import json
import math
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np

from .geometry import travelled
from .graphic import Graphic
from .paths import BOX, Shape, pen_paint, polyline

Strokes = Sequence[np.ndarray]
MAX_LINE = 10_000_000  # bytes, for one sketch
SIDE = 255  # the largest coordinate of a simplified sketch


class Sketch(NamedTuple):
    """One line of a Quick, Draw! file."""

    key: str
    word: str
    strokes: list[np.ndarray]
    times: list[np.ndarray] | None = None
    """Milliseconds for each point. Only raw files have them."""


def read_quickdraw(path: str | PathLike[str]) -> Iterator[Sketch]:
    """The sketches of a raw or simplified .ndjson file, one at a time."""
    with open(path, "rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), b""), 1):
            if len(line) > MAX_LINE:
                raise ValueError(f"{path}, line {number} is over the limit of {MAX_LINE:,} bytes")
            try:
                if text := line.decode("utf-8-sig").strip():
                    yield _sketch(json.loads(text))
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise ValueError(f"{path}, line {number} is not one sketch of Quick, Draw!: {cause}") from None


def _sketch(record: dict) -> Sketch:
    rows = [np.array(stroke, float) for stroke in record["drawing"]]
    if not rows or not all(
        one.ndim == 2 and len(one) in (2, 3) and one.size and np.isfinite(one).all() for one in rows
    ):
        raise ValueError("it needs strokes, each with a list of x, a list of y, and perhaps one of times")
    times = [one[2] for one in rows] if all(len(one) == 3 for one in rows) else None
    return Sketch(str(record["key_id"]), str(record["word"]), [one[:2].T for one in rows], times)


def _points(strokes: Strokes) -> np.ndarray:
    if not len(strokes) or not all(
        len(one) and np.shape(one)[1:] == (2,) and np.isfinite(one).all() for one in strokes
    ):
        raise ValueError("a sketch is a list of strokes, each with a row of x and y for each of its points")
    return np.concatenate(strokes)


def aligned(strokes: Strokes) -> list[np.ndarray]:
    """Moved to the top-left corner, and scaled so that the largest coordinate is 255."""
    points = _points(strokes)
    low, side = points.min(0), np.ptp(points, axis=0).max()
    return [(stroke - low) / (side or 1) * SIDE for stroke in strokes]


def resampled(stroke: np.ndarray, spacing: float = 1) -> np.ndarray:
    """Points at every `spacing` along a stroke, and its end."""
    way = travelled(stroke)
    marks = np.append(np.arange(0, way[-1], spacing) if way[-1] else 0, way[-1])
    return np.stack([np.interp(marks, way, axis) for axis in stroke.T], 1)


def deviations(points: np.ndarray) -> np.ndarray:
    """How far each point lies from the line through the first and the last.

    As in Google's files, the line is endless, so a stroke that doubles back along it loses its turn.
    """
    x, y = (points - points[0]).T
    length = math.hypot(x[-1], y[-1])
    return np.abs(x * y[-1] - y * x[-1]) / length if length else np.hypot(x, y)


def ranked(stroke: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """The points that Ramer, Douglas and Peucker's method keeps, and for each the epsilon up to which it would."""
    ranks, spans = np.zeros(len(stroke)), [(0, len(stroke) - 1, math.inf)]
    ranks[[0, -1]] = math.inf
    while spans:
        first, last, most = spans.pop()
        if last - first > 1:
            gaps = deviations(stroke[first : last + 1])[1:-1]
            if gaps[farthest := int(gaps.argmax())] > epsilon:
                middle = first + 1 + farthest
                ranks[middle] = rank = min(most, gaps[farthest])
                spans += (first, middle, rank), (middle, last, rank)
    return stroke[ranks > 0], ranks[ranks > 0]


def simplified(strokes: Strokes, epsilon: float = 2) -> list[np.ndarray]:
    """As Quick, Draw! does it: aligned, scaled, resampled at a pixel, simplified, and rounded to whole numbers."""
    if not epsilon >= 0:
        raise ValueError(f"epsilon cannot be {epsilon}")
    return [ranked(resampled(stroke), epsilon)[0].round() for stroke in aligned(strokes)]


def to_offsets(strokes: Strokes) -> np.ndarray:
    """(points, 3): each point's step from the one before, or from the origin, and 1 if the pen lifts after it."""
    points = _points(strokes)
    lifts = np.zeros(len(points))
    lifts[np.cumsum([len(stroke) for stroke in strokes]) - 1] = 1
    return np.column_stack([np.diff(points, axis=0, prepend=[[0, 0]]), lifts])


def from_offsets(offsets: np.ndarray) -> list[np.ndarray]:
    """The strokes that `to_offsets` describes."""
    offsets = np.asarray(offsets, float)
    if offsets.ndim != 2 or offsets.shape[1] != 3 or not np.isin(offsets[:, 2], (0, 1)).all():
        raise ValueError("offsets are rows of three numbers: a step in x, one in y, and a pen state of 0 or 1")
    return np.split(offsets[:, :2].cumsum(0), np.flatnonzero(offsets[:-1, 2]) + 1) if len(offsets) else []


def from_strokes(strokes: Strokes, pen_width: float = 4) -> Graphic:
    """Strokes in black, centred in the 256 box and as large as the pen allows."""
    strokes = [stroke * (BOX - pen_width) / SIDE for stroke in aligned(strokes)]
    shift = (BOX - np.concatenate(strokes).max(0)) / 2
    return Graphic((Shape(tuple(polyline(stroke + shift) for stroke in strokes), pen_paint(pen_width)),))
