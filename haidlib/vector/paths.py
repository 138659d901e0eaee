"""Paths of lines and cubic curves, and the paint on them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from fontTools.pens.basePen import BasePen

BOX = 256  # a graphic's longer side in its tensors. Tolerances and distances are in these pixels
Point = tuple[float, float]


class Paint(NamedTuple):
    """How a shape is painted, in SVG's terms and with its defaults. Colours are `#rrggbb` or `none`."""

    fill: str = "#000000"
    fill_opacity: float = 1
    fill_rule: str = "nonzero"
    stroke: str = "none"
    stroke_opacity: float = 1
    stroke_width: float = 1
    stroke_linecap: str = "butt"
    stroke_linejoin: str = "miter"
    stroke_miterlimit: float = 4
    stroke_dasharray: tuple[float, ...] = ()
    stroke_dashoffset: float = 0
    nib: tuple[float, ...] = ()  # a, b, c and d of a transform that has squashed the pen, and keeps areas
    opacity: float = 1  # of the layer that this shape starts
    joins_layer: bool = False  # that of the shape before it

    def scaled(self, factor: float) -> "Paint":
        """For a shape that is so many times as large."""
        if self.stroke == "none":
            return self
        return self._replace(
            stroke_width=self.stroke_width * factor,
            stroke_dasharray=tuple(dash * factor for dash in self.stroke_dasharray),
            stroke_dashoffset=self.stroke_dashoffset * factor,
        )


def pen_paint(width: float) -> Paint:
    """A round black pen."""
    return Paint("none", stroke="#000000", stroke_width=width, stroke_linecap="round", stroke_linejoin="round")


class Path(NamedTuple):
    """One unbroken line. If it is closed, its last segment ends at its start."""

    points: np.ndarray
    """(1 + 3 n, 2): the start, and each segment's two control points and end. A line has them at its thirds."""
    straight: np.ndarray
    """(n,): which segments are lines."""
    closed: bool = False
    erases: bool = False
    """It counts as running the other way, so that a hole can run clockwise."""

    @property
    def segments(self) -> np.ndarray:
        """(n, 4, 2): the four points of each."""
        return self.points[3 * np.arange(len(self.straight))[:, None] + np.arange(4)]

    def reversed(self) -> "Path":
        """From its end to its start."""
        return Path(self.points[::-1], self.straight[::-1], self.closed, self.erases)

    def with_segments(self, segments: np.ndarray, straight: Iterable[bool]) -> "Path":
        """With these segments in place of its own."""
        points = np.concatenate([segments[0, :1], segments[:, 1:].reshape(-1, 2)])
        return Path(points, np.array(straight, bool), self.closed, self.erases)

    def commands(self) -> Iterator[tuple[str, list[float]]]:
        """M, L, C and Z, each with its numbers. Z draws the last line of a closed path."""
        numbers, straight = self.points.ravel().tolist(), self.straight.tolist()
        yield "M", numbers[:2]
        for index, is_line in enumerate(straight[:-1] if self.closed and straight[-1:] == [True] else straight):
            end = 6 * index + 8
            yield ("L", numbers[end - 2 : end]) if is_line else ("C", numbers[end - 6 : end])
        if self.closed:
            yield "Z", []


class Shape(NamedTuple):
    """Paths that are painted together, so that one can be a hole in another."""

    paths: tuple[Path, ...]
    paint: Paint = Paint()

    def mapped(self, factor: float, shift: Point = (0, 0)) -> "Shape":
        """Scaled about the origin, and then shifted."""
        paths = tuple(path._replace(points=path.points * factor + shift) for path in self.paths)
        return Shape(paths, self.paint.scaled(factor))


class Pen(BasePen):
    """A fontTools pen that collects `paths`. Its base turns quadratic curves into cubic ones."""

    def __init__(self, glyphs: Any = None) -> None:
        super().__init__(glyphs)
        self.paths: list[Path] = []
        self._numbers: list[float] = []
        self._straight: list[bool] = []

    def _moveTo(self, point: Point) -> None:
        self._endPath()
        self._numbers = [*point]

    def _lineTo(self, point: Point) -> None:
        (x, y), (end_x, end_y) = self._numbers[-2:], point
        third_x, third_y = (end_x - x) / 3, (end_y - y) / 3
        self._numbers += x + third_x, y + third_y, end_x - third_x, end_y - third_y, end_x, end_y
        self._straight.append(True)

    def _curveToOne(self, first: Point, second: Point, end: Point) -> None:
        self._numbers += *first, *second, *end
        self._straight.append(False)

    def _closePath(self) -> None:
        if not self._straight or self._numbers[-2:] != self._numbers[:2]:
            self._lineTo((self._numbers[0], self._numbers[1]))
        self._endPath(closed=True)

    def _endPath(self, closed: bool = False) -> None:
        if self._straight:  # a move alone draws nothing
            self.paths.append(Path(np.array(self._numbers, float).reshape(-1, 2), np.array(self._straight), closed))
        self._numbers, self._straight = [], []


def lines(corners: np.ndarray) -> np.ndarray:
    """The segments, (n, 4, 2), that join n + 1 points."""
    share = np.linspace(0, 1, 4)[:, None]
    return corners[:-1, None] * (1 - share) + corners[1:, None] * share


def polyline(corners: Any, closed: bool = False) -> Path:
    """Lines through some points. One point gives a line of no length, which a round pen shows as a dot."""
    corners = np.asarray(corners, float)
    segments = lines(np.concatenate([corners, corners[:1]]) if closed or len(corners) == 1 else corners)
    return Path(corners, np.empty(0), closed).with_segments(segments, [True] * len(segments))
