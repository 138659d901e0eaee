"""Removing the clips that a graphic can do without.

Design tools clip to the canvas or to a frame around all the paint, which changes nothing. They also write a filled
outline as a larger rectangle that is clipped to that outline.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from fontTools.misc.transform import Identity, Transform

from .geometry import flattened
from .paths import Paint, Path, Shape
from .svg_context import Context
from .svg_document import Document
from .svg_shapes import SHAPES, LengthBasis, keyword, outline, transformed


class Clips:
    """The clips of a document. Paint that crosses one by at most `tolerance` counts as uncut."""

    def __init__(self, document: Document, canvas: shapely.Geometry, tolerance: float) -> None:
        self.document, self.canvas, self.tolerance = document, canvas, tolerance
        self._clip = cache(self._read_clip)

    def clipped(self, shapes: list[Shape], address: str, context: Context) -> list[Shape]:
        """Return the shapes as their `clip-path` shows them. Raise a `ValueError` if it may cut a part off one."""
        clip = self.document.target(address) if address.lower().startswith("url(") else Element("")
        if clip is None:
            return shapes
        outlines, area = self._clip(clip, context.basis)
        window = transformed(*outlines[0], context.matrix) if len(outlines) == 1 else Shape(())
        pairs = [(shape, bool(window.paths) and self._fills(shape, window)) for shape in shapes]
        self.check([shape for shape, fills in pairs if not fills], area, context.matrix, "a <clipPath>")
        rule = window.paint.fill_rule
        return [Shape(window.paths, shape.paint._replace(fill_rule=rule)) if fills else shape for shape, fills in pairs]

    def check(self, shapes: Iterable[Shape], area: shapely.Geometry, matrix: Transform, what: str) -> None:
        """Raise a `ValueError` if visible paint may lie outside an area, which the matrix takes to the canvas."""
        area = _transformed(area, matrix).buffer(self.tolerance)
        seen = (paint_hull(shape) & self.canvas for shape in shapes)
        if not area.covers(self.canvas) and not all(paint.is_empty or area.covers(paint) for paint in seen):
            raise ValueError(f"{what} may cut off some paint, and clipping cannot be represented")

    def _fills(self, shape: Shape, window: Shape) -> bool:
        """Return whether a shape's fill is sure to cover all that a clip shows, as it is the same or surrounds it."""
        if shape.paint.stroke != "none":
            return False
        rings = [shapely.MultiLineString([flattened(path) for path in one.paths]) for one in (shape, window)]
        is_same = shape.paint.fill_rule in ("nonzero", window.paint.fill_rule) and shapely.equals_exact(
            *rings, self.tolerance
        )
        return is_same or _interior(shape.paths).buffer(self.tolerance).covers(rings[1])

    def _read_clip(self, clip: Element, basis: LengthBasis) -> tuple[list[Shape], shapely.Geometry]:
        """Return a clip's outlines, and an area that it is sure to keep. Both are empty for a clip of another kind."""
        if clip.tag != "clipPath" or "objectBoundingBox" in clip.attrib.values() or "clip-path" in clip.attrib:
            return [], shapely.Polygon()
        outlines = list(self._outlines(clip, Context(Identity, {}, basis).entered(clip)))
        return outlines, shapely.union_all([shapely.Polygon(), *(_interior(one.paths) for one in outlines)])

    def _outlines(self, elements: Iterable[Element], outer: Context) -> Iterator[Shape]:
        for one in (one for one in elements if one.get("display", "").lower() != "none"):
            matrix, style, basis = context = outer.entered(one)
            if one.tag == "text" or "clip-path" in one.attrib:
                yield Shape(())  # an outline that is not known
            elif one.tag == "use":
                shifted = matrix.translate(*(basis.read(one.attrib, name) for name in "xy"))
                plain = [used for used in self.document.used(one) if used.tag != "use"]
                yield from self._outlines(plain, context._replace(matrix=shifted))
            elif one.tag in SHAPES and not context.is_hidden and (paths := outline(one.tag, one.attrib, basis)):
                yield transformed(paths, Paint(fill_rule=keyword(style, "clip-rule")), matrix)


def _interior(paths: Sequence[Path]) -> shapely.Geometry:
    """Return the area inside one simple outline. For anything else it is empty, which never overstates it."""
    corners = flattened(paths[0]) if len(paths) == 1 else ()
    polygon = shapely.Polygon(corners if len(corners) > 2 else None)
    return polygon if polygon.is_valid else shapely.Polygon()


def _transformed(area: shapely.Geometry, matrix: Transform) -> shapely.Geometry:
    return shapely.transform(area, lambda points: points @ np.reshape(matrix[:4], (2, 2)) + matrix[4:])


def paint_hull(shape: Shape) -> shapely.Geometry:
    """Return the convex hull of all that a shape paints, with its stroke."""
    pen_transform = np.reshape(shape.paint.pen_transform or np.eye(2), (2, 2))
    paths = (path._replace(points=path.points @ np.linalg.inv(pen_transform)) for path in shape.paths)
    return shapely.linestrings(
        np.concatenate([_painted_points(path, shape.paint) for path in paths]) @ pen_transform
    ).convex_hull


def _painted_points(path: Path, paint: Paint) -> np.ndarray:
    """Return points around a path's paint. Each joint is widened alone, as a whole line can take quadratic time."""
    corners = flattened(path)
    if paint.stroke == "none":
        return corners
    chain = np.concatenate([corners, corners[1:2] if path.closed else corners[-1:]])
    joints = shapely.linestrings(np.stack([chain[:-2], chain[1:-1], chain[2:]], 1))
    join = paint.stroke_linejoin.replace("miter", "mitre")
    wide = [
        *shapely.buffer(
            joints, paint.stroke_width / 2, cap_style="flat", join_style=join, mitre_limit=paint.stroke_miterlimit
        )
    ]
    if paint.stroke_linecap != "butt" and not path.closed:
        ends = shapely.linestrings([corners[:2], corners[-2:]])
        wide += [*shapely.buffer(ends, paint.stroke_width / 2, cap_style=paint.stroke_linecap)]
    return np.concatenate([corners, shapely.get_coordinates(wide)])
