"""Pen strokes: Quick, Draw!'s files, its simplification, and offsets with a pen state.

A stroke is an array of points, (n, 2), and a sketch's strokes are a list of them.
"""

import json
import math
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .geometry import travelled
from .graphic import Graphic
from .paths import BOX, Shape, pen_paint, polyline

Strokes = Sequence[np.ndarray]
MAX_LINE = 10_000_000  # bytes, for one sketch
_OTHER_FORMATS = {
    ".bin": "Quick, Draw!'s binary .bin file",
    ".npz": "a NumPy .npz archive, as Sketch-RNN uses",
    ".npy": "a NumPy .npy array, as Quick, Draw!'s bitmaps are",
    ".gz": "a gzip archive",
    ".zip": "a zip archive",
}
_ONLY_NDJSON = "only Quick, Draw!'s .ndjson files can be read, and not its .bin, .npz or .npy files"
SIDE = 255  # the largest coordinate of a simplified sketch


class Sketch(NamedTuple):
    """One line of a Quick, Draw! file."""

    key: str
    word: str
    strokes: list[np.ndarray]
    times: list[np.ndarray] | None = None
    """Milliseconds for each point. Only raw files have them."""


def read_quickdraw(path: str | PathLike[str]) -> Iterator[Sketch]:
    """Read the sketches of a Quick, Draw! file, one at a time.

    Args:
        path: The path of a raw or simplified `.ndjson` file.

    Returns:
        An iterator of named tuples with a `key`, a `word`, `strokes` and `times`. Each stroke is an array of shape
        (points, 2). `times` has the milliseconds of each stroke's points, or is `None` for a simplified file.

    Raises:
        ValueError: If a line is not a sketch, or the file is in another of the data set's formats, such as `.bin`.

    Example:
        >>> from pathlib import Path
        >>> from haidlib.vector import sketches
        >>> _ = Path("cat.ndjson").write_text('{"key_id": "1", "word": "cat", "drawing": [[[0, 9], [5, 7]]]}')
        >>> [(sketch.word, sketch.strokes[0].tolist()) for sketch in sketches.read_quickdraw("cat.ndjson")]
        [('cat', [[0.0, 5.0], [9.0, 7.0]])]
    """
    with open(path, "rb") as file:
        if (other := _OTHER_FORMATS.get(Path(path).suffix.lower())) and not file.peek().startswith(b'{"'):
            raise ValueError(f"{path} is {other}; {_ONLY_NDJSON}")
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), b""), 1):
            if len(line) > MAX_LINE:
                raise ValueError(f"{path}, line {number} is over the limit of {MAX_LINE:,} bytes")
            try:
                if text := line.decode("utf-8-sig").strip():
                    yield _sketch(json.loads(text))
            except UnicodeDecodeError:
                raise ValueError(f"{path}, line {number} is not UTF-8 text; {_ONLY_NDJSON}") from None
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
    """Return the strokes moved to the top-left corner, and scaled so that the largest coordinate is 255."""
    points = _points(strokes)
    low, side = points.min(0), np.ptp(points, axis=0).max()
    return [(stroke - low) / (side or 1) * SIDE for stroke in strokes]


def resampled(stroke: np.ndarray, spacing: float = 1) -> np.ndarray:
    """Return points at every `spacing` along a stroke, and its last point."""
    lengths = travelled(stroke)
    marks = np.append(np.arange(0, lengths[-1], spacing) if lengths[-1] else 0, lengths[-1])
    return np.stack([np.interp(marks, lengths, axis) for axis in stroke.T], 1)


def deviations(points: np.ndarray) -> np.ndarray:
    """Return how far each point lies from the line through the first and the last.

    As in Google's files, the line is infinite, so a stroke that doubles back along it loses its turn.
    """
    x, y = (points - points[0]).T
    length = math.hypot(x[-1], y[-1])
    return np.abs(x * y[-1] - y * x[-1]) / length if length else np.hypot(x, y)


def ranked(stroke: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the points that Ramer, Douglas and Peucker's method keeps, and the largest epsilon that keeps each."""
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
    """Simplify a sketch as the Quick, Draw! data set does.

    The strokes are moved to the top-left corner, scaled to a largest coordinate of 255, resampled at every pixel,
    simplified by Ramer, Douglas and Peucker's method, and rounded.

    Args:
        strokes: A list of strokes, each an array of shape (points, 2).
        epsilon: The distance in pixels from the simplified line up to which a point is dropped.

    Returns:
        The simplified strokes, as arrays of whole numbers from 0 to 255.

    Example:
        >>> import numpy as np
        >>> from haidlib.vector import sketches
        >>> sketches.simplified([np.array([[10, 10], [30, 10], [50, 10]])])[0].tolist()
        [[0.0, 0.0], [255.0, 0.0]]
    """
    if not epsilon >= 0:
        raise ValueError(f"epsilon cannot be {epsilon}")
    return [ranked(resampled(stroke), epsilon)[0].round() for stroke in aligned(strokes)]


def to_offsets(strokes: Strokes) -> np.ndarray:
    """Encode strokes as steps with a pen state, which is Sketch-RNN's stroke-3 format.

    Args:
        strokes: A list of strokes, each an array of shape (points, 2).

    Returns:
        An array of shape (points, 3). A row has the step in x and y from the point before, and 1 if the pen lifts
        after it. The first step is from the origin.

    Example:
        >>> import numpy as np
        >>> from haidlib.vector import sketches
        >>> sketches.to_offsets([np.array([[1, 2], [4, 4]]), np.array([[0, 5]])]).tolist()
        [[1.0, 2.0, 0.0], [3.0, 2.0, 1.0], [-4.0, 1.0, 1.0]]
    """
    points = _points(strokes)
    lifts = np.zeros(len(points))
    lifts[np.cumsum([len(stroke) for stroke in strokes]) - 1] = 1
    return np.column_stack([np.diff(points, axis=0, prepend=[[0, 0]]), lifts])


def from_offsets(offsets: np.ndarray) -> list[np.ndarray]:
    """Decode steps with a pen state into strokes. It is the inverse of :func:`to_offsets`.

    Args:
        offsets: An array of shape (points, 3), with a step in x, a step in y, and 1 where the pen lifts afterwards.

    Returns:
        A list of strokes, each an array of shape (points, 2).

    Example:
        >>> import numpy as np
        >>> from haidlib.vector import sketches
        >>> [stroke.tolist() for stroke in sketches.from_offsets(np.array([[1, 2, 0], [3, 2, 1], [-4, 1, 1]]))]
        [[[1.0, 2.0], [4.0, 4.0]], [[0.0, 5.0]]]
    """
    offsets = np.asarray(offsets, float)
    if offsets.ndim != 2 or offsets.shape[1] != 3 or not np.isin(offsets[:, 2], (0, 1)).all():
        raise ValueError("offsets are rows of three numbers: a step in x, one in y, and a pen state of 0 or 1")
    return np.split(offsets[:, :2].cumsum(0), np.flatnonzero(offsets[:-1, 2]) + 1) if len(offsets) else []


def from_strokes(strokes: Strokes, pen_width: float = 4) -> Graphic:
    """Draw strokes with a round black pen, centred on a canvas of 256 by 256 and as large as fits.

    Args:
        strokes: A list of strokes, each an array of shape (points, 2), in any units.
        pen_width: The width of the pen, in the units of the canvas.

    Returns:
        A :class:`~haidlib.vector.Graphic` with a path for each stroke.

    Example:
        >>> import numpy as np
        >>> from haidlib.vector import sketches
        >>> sketches.from_strokes([np.array([[0, 0], [10, 0]]), np.array([[5, 0], [5, 10]])])
        <Graphic of 2 paths, 256 x 256 units>
    """
    strokes = [stroke * (BOX - pen_width) / SIDE for stroke in aligned(strokes)]
    shift = (BOX - np.concatenate(strokes).max(0)) / 2
    return Graphic((Shape(tuple(polyline(stroke + shift) for stroke in strokes), pen_paint(pen_width)),))
