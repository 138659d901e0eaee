"""Paths of lines and cubic curves, and the paint on them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.basePen import BasePen

from .gradients import Gradient

BOX = 256  # a graphic's longer side in its tensors. Tolerances and distances are in these pixels
Point = tuple[float, float]


class Paint(NamedTuple):
    """How a shape is painted, with SVG's defaults. A fill or stroke is `#rrggbb`, `none` or a `Gradient`."""

    fill: str | Gradient = "#000000"
    fill_opacity: float = 1
    fill_rule: str = "nonzero"
    stroke: str | Gradient = "none"
    stroke_opacity: float = 1
    stroke_width: float = 1
    stroke_linecap: str = "butt"
    stroke_linejoin: str = "miter"
    stroke_miterlimit: float = 4
    stroke_dasharray: tuple[float, ...] = ()
    stroke_dashoffset: float = 0
    pen_transform: tuple[float, ...] = ()  # a, b, c and d of a matrix that stretches the pen and keeps its area
    opacity: float = 1  # of the group that starts with this shape
    joins_layer: bool = False  # whether it is in the same group as the shape before it

    def with_gradients_transformed(self, matrix: Transform) -> "Paint":
        """Return the paint with its gradients moved along with paths that the matrix has been applied to."""
        fill, stroke = (
            one.transformed(matrix) if isinstance(one, Gradient) else one for one in (self.fill, self.stroke)
        )
        return self._replace(fill=fill, stroke=stroke)

    def with_stroke_scaled(self, factor: float) -> "Paint":
        """Return the paint with its stroke's width and dashes multiplied by the factor."""
        if self.stroke == "none":
            return self
        return self._replace(
            stroke_width=self.stroke_width * factor,
            stroke_dasharray=tuple(dash * factor for dash in self.stroke_dasharray),
            stroke_dashoffset=self.stroke_dashoffset * factor,
        )


def pen_paint(width: float) -> Paint:
    """Return the paint of a round black pen of this width."""
    return Paint("none", stroke="#000000", stroke_width=width, stroke_linecap="round", stroke_linejoin="round")


class Path(NamedTuple):
    """One unbroken run of lines and cubic curves. If it is closed, its last segment ends at its start."""

    points: np.ndarray
    """(1 + 3 n, 2): the start, and each segment's two control points and end. A line has them at its thirds."""
    straight: np.ndarray
    """(n,): which segments are lines."""
    closed: bool = False
    erases: bool = False
    """Whether it is a hole that is stored clockwise, and is reversed when it is drawn."""

    @property
    def segments(self) -> np.ndarray:
        """The four points of each segment, as an array of shape (n, 4, 2)."""
        return self.points[3 * np.arange(len(self.straight))[:, None] + np.arange(4)]

    def reversed(self) -> "Path":
        """Return the same path, running from its end to its start."""
        return Path(self.points[::-1], self.straight[::-1], self.closed, self.erases)

    def with_segments(self, segments: np.ndarray, straight: Iterable[bool]) -> "Path":
        """Return the path with these segments in place of its own. `straight` says which of them are lines."""
        points = np.concatenate([segments[0, :1], segments[:, 1:].reshape(-1, 2)])
        return Path(points, np.array(straight, bool), self.closed, self.erases)

    def commands(self) -> Iterator[tuple[str, list[float]]]:
        """Yield the path's M, L, C and Z, each with its coordinates. Z draws the last line of a closed path."""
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
        """Return the shape scaled about the origin and then shifted, together with its stroke and gradients."""
        paths = tuple(path._replace(points=path.points * factor + shift) for path in self.paths)
        matrix = Identity.translate(*shift).scale(factor)
        return Shape(paths, self.paint.with_stroke_scaled(factor).with_gradients_transformed(matrix))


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
    """Return the straight segments, (n, 4, 2), that join n + 1 points."""
    share = np.linspace(0, 1, 4)[:, None]
    return corners[:-1, None] * (1 - share) + corners[1:, None] * share


def polyline(corners: Any, closed: bool = False) -> Path:
    """Return a path of lines through some points. One point gives a line of no length, which shows as a dot."""
    corners = np.asarray(corners, float)
    segments = lines(np.concatenate([corners, corners[:1]]) if closed or len(corners) == 1 else corners)
    return Path(corners, np.empty(0), closed).with_segments(segments, [True] * len(segments))
