"""Measuring paths."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from .graphic import Graphic
from .paths import BOX, Path

CHORDS = 32  # lines that stand for a curve; they are within 0.08 pixels of a quarter circle of radius 256
_MAX_SAMPLES = 20_000  # points at which a graphic is measured, besides its vertices


class Distances(NamedTuple):
    """How far the lines of two graphics lie from each other, in pixels of the 256 box."""

    mean: float
    """The Chamfer distance, which averages over points on both graphics."""
    worst: float
    """The Hausdorff distance."""


def bernstein(parameters: np.ndarray) -> np.ndarray:
    """Return the weights of a cubic curve's four points, (n, 4), at these parameters from 0 to 1."""
    rest = 1 - parameters
    return np.stack([rest**3, 3 * rest**2 * parameters, 3 * rest * parameters**2, parameters**3], -1)


SAMPLE_WEIGHTS = bernstein(np.linspace(0, 1, CHORDS + 1))


def flattened(path: Path) -> np.ndarray:
    """Return the vertices of a polyline that follows a path."""
    kept = ~path.straight[:, None] | (np.arange(CHORDS) == CHORDS - 1)
    return np.concatenate([path.points[:1], (SAMPLE_WEIGHTS[1:] @ path.segments)[kept]])


def travelled(points: np.ndarray) -> np.ndarray:
    """Return the arc length of a polyline up to each of its points."""
    return np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])


def area(corners: np.ndarray) -> float:
    """Return a polygon's signed area, which is positive if it runs clockwise on a screen."""
    x, y = (corners - corners[0]).T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2


def distances(first: Graphic, second: Graphic) -> Distances:
    """Measure how far the outlines of two graphics lie from each other, ignoring their paint.

    Each graphic is first scaled so that its longer side is 256 pixels. A filled path counts as closed.

    Args:
        first: One graphic.
        second: The other. The order does not matter.

    Returns:
        A named tuple of `mean`, the Chamfer distance, and `worst`, the Hausdorff distance, in those pixels. If only
        one graphic is empty, both are the diagonal of a square of 256 pixels.

    Example:
        >>> from haidlib import vector
        >>> text = '<svg viewBox="0 0 256 256"><path d="M0 {}H100" stroke="black"/></svg>'
        >>> vector.distances(vector.read_svg(text.format(10)), vector.read_svg(text.format(13)))
        Distances(mean=3.0, worst=3.0)
    """
    both = [list(_polylines(one.boxed())) for one in (first, second)]
    if not all(both):
        return Distances(*[BOX * math.sqrt(2) * any(both)] * 2)
    there, back = _directed_distances(*both), _directed_distances(*both[::-1])
    return Distances((there.mean + back.mean) / 2, max(there.worst, back.worst))


def _polylines(graphic: Graphic) -> Iterator[np.ndarray]:
    for paths, paint in graphic.shapes:
        for corners in map(flattened, paths):
            yield corners if paint.fill == "none" else np.concatenate([corners, corners[:1]])


def _chords(polylines: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in polylines])


def _directed_distances(sources: list[np.ndarray], targets: list[np.ndarray]) -> Distances:
    chords = _chords(sources)
    ends = np.hypot(*(chords[:, 1] - chords[:, 0]).T).cumsum()
    marks = np.linspace(0, ends[-1], min(int(ends[-1]) + 2, _MAX_SAMPLES))  # about a pixel apart
    bounds = np.stack([np.concatenate([[0], ends[:-1]]), ends], 1).ravel()
    even = np.stack([np.interp(marks, bounds, axis) for axis in chords.reshape(-1, 2).T], 1)
    places = shapely.points(np.concatenate([even, *sources]))
    tree = shapely.STRtree(shapely.linestrings(_chords(targets)))
    gaps = tree.query_nearest(places, return_distance=True, all_matches=False)[1]
    return Distances(float(gaps[: len(even)].mean()), float(gaps.max()))
