"""Measuring paths."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from .graphic import Graphic
from .paths import BOX, Path

CHORDS = 32  # for a curve. Those of a quarter circle that spans the box stray 0.08 pixels from it
_MEASURED = 20_000  # places on a graphic at most, besides the ends of its chords


class Distances(NamedTuple):
    """How far the lines of two graphics lie from each other, in pixels of the 256 box."""

    mean: float
    """Over all places on the one and all on the other: the Chamfer distance."""
    worst: float
    """The Hausdorff distance."""


def bernstein(shares: np.ndarray) -> np.ndarray:
    """The weights of a segment's four points, (n, 4), at these shares of its way."""
    rest = 1 - shares
    return np.stack([rest**3, 3 * rest**2 * shares, 3 * rest * shares**2, shares**3], -1)


ALONG = bernstein(np.linspace(0, 1, CHORDS + 1))


def flattened(path: Path) -> np.ndarray:
    """The corners of a polyline that follows a path."""
    kept = ~path.straight[:, None] | (np.arange(CHORDS) == CHORDS - 1)
    return np.concatenate([path.points[:1], (ALONG[1:] @ path.segments)[kept]])


def travelled(points: np.ndarray) -> np.ndarray:
    """The length of a polyline up to each of its points."""
    return np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])


def area(corners: np.ndarray) -> float:
    """That of a polygon: positive if it runs clockwise on a screen."""
    x, y = (corners - corners[0]).T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2


def distances(first: Graphic, second: Graphic) -> Distances:
    """How far the lines of two graphics lie from each other, in pixels of the 256 box. A fill closes an open path.

    If only one of them is empty, both distances are the box's diagonal.
    """
    both = [list(_edges(one.boxed())) for one in (first, second)]
    if not all(both):
        return Distances(*[BOX * math.sqrt(2) * any(both)] * 2)
    there, back = _one_way(*both), _one_way(*both[::-1])
    return Distances((there.mean + back.mean) / 2, max(there.worst, back.worst))


def _edges(graphic: Graphic) -> Iterator[np.ndarray]:
    for paths, paint in graphic.shapes:
        for corners in map(flattened, paths):
            yield corners if paint.fill == "none" else np.concatenate([corners, corners[:1]])


def _chords(polylines: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in polylines])


def _one_way(sources: list[np.ndarray], targets: list[np.ndarray]) -> Distances:
    chords = _chords(sources)
    ends = np.hypot(*(chords[:, 1] - chords[:, 0]).T).cumsum()
    marks = np.linspace(0, ends[-1], min(int(ends[-1]) + 2, _MEASURED))  # about a pixel apart
    bounds = np.stack([np.concatenate([[0], ends[:-1]]), ends], 1).ravel()
    even = np.stack([np.interp(marks, bounds, axis) for axis in chords.reshape(-1, 2).T], 1)
    places = shapely.points(np.concatenate([even, *sources]))
    tree = shapely.STRtree(shapely.linestrings(_chords(targets)))
    gaps = tree.query_nearest(places, return_distance=True, all_matches=False)[1]
    return Distances(float(gaps[: len(even)].mean()), float(gaps.max()))
