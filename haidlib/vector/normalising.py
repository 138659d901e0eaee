"""DeepSVG's normalisation, with every hole, corner and circle kept."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from fontTools.misc.bezierTools import splitCubicAtT

from .geometry import SAMPLE_WEIGHTS, area, flattened, travelled
from .graphic import Graphic
from .paths import BOX, Path, Shape, lines
from .schneider import directions, merged

_EPSILON = 1e-4  # pixels: less than this is rounding
_SAME_HEIGHT = 0.05  # pixels
_SNAP = 0.1  # of the tolerance: a path's end may move so far to meet its start
_MAX_PARTS = 1000  # of one segment, which can only be so long far outside the canvas


def normalise(
    graphic: Graphic,
    tolerance: float = 0.5,
    relative: float = 0.005,
    corner: float = 150,
    longest: float = BOX * 5 / 24,
) -> Graphic:
    """Normalise a graphic as DeepSVG does: simplify each path, turn it clockwise and start it at its top left.

    Paths are split at their corners, and where a line meets a curve. Runs of lines are then simplified by Ramer,
    Douglas and Peucker's method, and runs of curves by Schneider's. A dashed path keeps its start and direction, on
    which its dashes depend. Lengths are in pixels, with the graphic's longer side as 256.

    Args:
        graphic: The graphic to normalise.
        tolerance: The distance by which a line may move at most.
        relative: A second limit on that distance, as a fraction of a run's size. It keeps small circles round.
        corner: The angle in degrees below which a joint is a corner. A straight joint has 180.
        longest: The length above which a segment is subdivided. `math.inf` leaves all segments whole.

    Returns:
        A :class:`Graphic` with the same paint, whose longer side is 256 units.

    Example:
        >>> from haidlib import vector
        >>> graphic = vector.read_svg('<svg viewBox="0 0 256 256"><path d="M40 40V10H25H10Z"/></svg>')
        >>> list(vector.normalise(graphic).paths[0].commands())
        [('M', [10.0, 10.0]), ('L', [40.0, 10.0]), ('L', [40.0, 40.0]), ('Z', [])]
    """
    if not (tolerance >= 0 and relative >= 0 and 0 <= corner <= 180 and longest >= 1):
        raise ValueError("tolerance and relative cannot be negative, corner is 0 to 180, and longest is at least 1")
    graphic = graphic.boxed()
    shapes = []
    for paths, paint in (_clockwise(_with_loops_closed(shape, _SNAP * tolerance)) for shape in graphic.shapes):
        has_flat_ends = paint.stroke != "none" and paint.stroke_linecap != "round"
        keeps_start = bool(paint.stroke_dasharray)
        paths = tuple(path if keeps_start else _from_top_left(path) for path in map(_without_empty_segments, paths))
        paths = tuple(
            _subdivided(_simplified(path, (1 - _SNAP) * tolerance, relative, corner, has_flat_ends), longest)
            for path in paths
        )
        shapes.append(Shape(paths, paint))
    return replace(graphic, shapes=tuple(shapes))


def _with_loops_closed(shape: Shape, gap: float) -> Shape:
    """Close the paths that end within `gap` of their start, where a round pen makes that look the same."""
    if not shape.paint.stroke_linecap == shape.paint.stroke_linejoin == "round" or shape.paint.stroke_dasharray:
        return shape
    paths = (
        path._replace(points=np.concatenate([path.points[:-1], path.points[:1]]), closed=True)
        if len(path.straight) > 1 and math.dist(path.points[0], path.points[-1]) <= gap
        else path
        for path in shape.paths
    )
    return shape._replace(paths=tuple(paths))


def _clockwise(shape: Shape) -> Shape:
    if (paint := shape.paint).stroke_dasharray:
        return shape
    paths = [path.reversed()._replace(erases=False) if path.erases else path for path in shape.paths]
    if paint.stroke == "none":  # a fill closes a path anyway
        paths = list(map(_closed, paths))
    rings = list(map(flattened, paths))
    areas = np.array(list(map(area, rings)))
    backwards = areas < -_EPSILON
    if paint.fill == "none":
        holes = np.zeros(len(paths), bool)
        starts_last = [not path.closed and _top_left(path.points[[0, -1]]) == 1 for path in paths]
        backwards = np.where([path.closed for path in paths], backwards, starts_last)
    else:
        holes = _holes(rings, areas, backwards, paint.fill_rule)
    turned = (path.reversed() if turn else path for path, turn in zip(paths, backwards, strict=True))
    return Shape(tuple(path._replace(erases=hole) for path, hole in zip(turned, holes.tolist(), strict=True)), paint)


def _closed(path: Path) -> Path:
    if path.closed or (path.points[0] == path.points[-1]).all():
        return path._replace(closed=True)
    segments = np.concatenate([path.segments, lines(path.points[[-1, 0]])])
    return path._replace(closed=True).with_segments(segments, [*path.straight, True])


def _holes(rings: list[np.ndarray], areas: np.ndarray, backwards: np.ndarray, rule: str) -> np.ndarray:
    """Return which paths are holes. Paths that may touch are all reversed or all kept, as the nonzero rule needs."""
    if len(rings) == 1:
        return np.zeros(1, bool)
    starts = shapely.points([ring[0] for ring in rings])
    if rule == "evenodd":
        polygons = [shapely.Polygon(ring if len(ring) > 2 else None) for ring in rings]
        outer, inner = shapely.STRtree(starts).query(polygons, "contains")
        return np.bincount(inner[inner != outer], minlength=len(rings)) % 2 == 1
    boxes = [shapely.box(*ring.min(0) - _EPSILON, *ring.max(0) + _EPSILON) for ring in rings]
    clusters, members = shapely.STRtree(starts).query(shapely.get_parts(shapely.union_all(boxes)), "intersects")
    holes = np.zeros(len(rings), bool)
    for together in np.split(members, np.flatnonzero(np.diff(clusters)) + 1):
        holes[together] = backwards[together] != backwards[together[np.abs(areas[together]).argmax()]]
    return holes


def _top_left(points: np.ndarray) -> int:
    """Return the index of the leftmost of the topmost points."""
    return int(np.where(points[:, 1] <= points[:, 1].min() + _SAME_HEIGHT, points[:, 0], np.inf).argmin())


def _without_empty_segments(path: Path) -> Path:
    """Drop the segments of no length, which have no direction. A path that is a single dot keeps one."""
    segments = path.segments
    kept = np.ptp(segments, axis=1).max(1) > _EPSILON
    kept[0] |= not kept.any()
    return path if kept.all() else path.with_segments(segments[kept], path.straight[kept])


def _from_top_left(path: Path) -> Path:
    if not path.closed or not (first := _top_left(path.points[:-1:3])):
        return path
    return path.with_segments(np.roll(path.segments, -first, 0), np.roll(path.straight, -first))


def _simplified(path: Path, tolerance: float, relative: float, corner: float, has_flat_ends: bool) -> Path:
    segments, straight = path.segments, path.straight
    if len(segments) == 1 or not tolerance or not relative:
        return path
    cosines = (directions(segments[:-1, ::-1]) * directions(segments[1:])).sum(1)  # of the angle at each joint
    parts = (cosines > math.cos(math.radians(corner)) + 1e-9) | (straight[:-1] != straight[1:])
    if has_flat_ends and not path.closed:  # which would turn with the first and the last line
        parts[0], parts[-1] = parts[0] | straight[0], parts[-1] | straight[-1]
    runs, kinds = [], []
    for start, end in pairwise([0, *np.flatnonzero(parts) + 1, len(segments)]):
        run = segments[start:end]
        if len(run) > 1:
            corners = np.concatenate([run[0, :1], run[:, 3]])
            allowed = min(tolerance, relative * np.ptp(corners, axis=0).max())
            run = lines(fewer_corners(corners, allowed)) if straight[start] else merged(run, allowed)
        runs.append(run)
        kinds += [straight[start]] * len(run)
    return path.with_segments(np.concatenate(runs), kinds)


def fewer_corners(corners: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the vertices of a polyline that Ramer, Douglas and Peucker's method keeps, as GEOS implements it."""
    return shapely.get_coordinates(shapely.simplify(shapely.linestrings(corners), tolerance, preserve_topology=False))


def _subdivided(path: Path, longest: float) -> Path:
    """Return the path with each segment that is over `longest` divided into parts of equal length."""
    segments = path.segments
    samples = SAMPLE_WEIGHTS @ segments
    counts = np.ceil(np.linalg.norm(np.diff(samples, axis=1), axis=2).sum(1) / longest - 1e-9).clip(1, _MAX_PARTS)
    if counts.max() == 1:
        return path
    parts: list = []
    for segment, points, count in zip(segments.tolist(), samples, counts.astype(int), strict=True):
        lengths = travelled(points)
        parameters = np.interp(np.arange(1, count) / count * lengths[-1], lengths, np.linspace(0, 1, len(lengths)))
        parts += splitCubicAtT(*segment, *parameters) if count > 1 else [segment]
    return path.with_segments(np.array(parts), path.straight.repeat(counts.astype(int)))
