"""Design tools clip to the canvas, or to a frame around all the paint. Such a clip changes nothing, and can go."""

from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from fontTools.misc.transform import Identity, Transform

from .geometry import flattened
from .paths import Paint, Path, Shape
from .svg_context import Context
from .svg_document import Document
from .svg_shapes import SHAPES, Measures, outline


class Clips:
    """Checks the clips of a document. Paint may cross one by `slack`."""

    def __init__(self, document: Document, canvas: shapely.Geometry, slack: float) -> None:
        self.document, self.canvas, self.slack, self._area = document, canvas, slack, cache(self._kept)

    def check_path(self, shapes: Iterable[Shape], address: str, context: Context) -> None:
        """Refuse the `clip-path` of these shapes, unless it is sure to cut nothing."""
        clip = self.document.target(address) if address.startswith("url(") else Element("")
        if clip is not None:
            self.check(shapes, self._area(clip, context.measures), context.matrix, "a <clipPath>")

    def check(self, shapes: Iterable[Shape], area: shapely.Geometry, matrix: Transform, what: str) -> None:
        """Likewise for an area, in the units that the matrix takes to the canvas."""
        area = _placed(area, matrix).buffer(self.slack)
        seen = (painted(shape) & self.canvas for shape in shapes)
        if not area.covers(self.canvas) and not all(paint.is_empty or area.covers(paint) for paint in seen):
            raise ValueError(f"{what} may cut off some paint, and clipping cannot be represented")

    def _kept(self, clip: Element, measures: Measures) -> shapely.Geometry:
        """An area that a clip is sure to leave as it is."""
        if clip.tag != "clipPath" or "objectBoundingBox" in clip.attrib.values() or "clip-path" in clip.attrib:
            return shapely.Polygon()
        parts = self._parts(clip, Context(Identity, {}, measures).entered(clip))
        return shapely.union_all([shapely.Polygon(), *(part for part in parts if part.is_valid)])

    def _parts(self, elements: Iterable[Element], outer: Context) -> Iterator[shapely.Geometry]:
        for one in (
            one for one in elements if one.get("display", "").lower() != "none" and "clip-path" not in one.attrib
        ):
            matrix, _, measures = context = outer.entered(one)
            if one.tag == "use":
                shifted = matrix.translate(*(measures.read(one.attrib, name) for name in "xy"))
                plain = [used for used in self.document.used(one) if used.tag in SHAPES]
                yield from self._parts(plain, context._replace(matrix=shifted))
            elif one.tag in SHAPES and not context.is_hidden:
                rings = list(map(flattened, outline(one.tag, one.attrib, measures)))
                if len(rings) == 1 and len(rings[0]) > 2:
                    yield _placed(shapely.Polygon(rings[0]), matrix)


def _placed(area: shapely.Geometry, matrix: Transform) -> shapely.Geometry:
    return shapely.transform(area, lambda points: points @ np.reshape(matrix[:4], (2, 2)) + matrix[4:])


def painted(shape: Shape) -> shapely.Geometry:
    """The convex hull of a shape's paint."""
    nib = np.reshape(shape.paint.nib or np.eye(2), (2, 2))
    paths = (path._replace(points=path.points @ np.linalg.inv(nib)) for path in shape.paths)
    return shapely.linestrings(np.concatenate([_reach(path, shape.paint) for path in paths]) @ nib).convex_hull


def _reach(path: Path, paint: Paint) -> np.ndarray:
    """Each joint is widened alone, since widening a tangled line takes quadratic time."""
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
