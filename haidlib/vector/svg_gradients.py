"""Resolving the gradients that an SVG's fills and strokes refer to."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from itertools import accumulate
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.bezierTools import calcCubicBounds
from fontTools.misc.transform import Identity, Transform

from . import svg_values as values
from .gradients import GEOMETRY, Gradient, Stop
from .paths import Path
from .svg_context import Context
from .svg_document import MAX_DEPTH, MAX_ELEMENTS, Document
from .svg_shapes import LengthBasis, colour_and_opacity, keyword

_DEFAULTS = {"x1": "0%", "y1": "0%", "x2": "100%", "y2": "0%", "cx": "50%", "cy": "50%", "r": "50%", "fr": "0%"}


class Gradients:
    """The gradients of a document, whose outermost element is in the context `outermost`."""

    def __init__(self, document: Document, outermost: Context) -> None:
        self.document, self.outermost, self.stops_used = document, outermost, 0
        self._definition = cache(self._read_definition)

    def resolve(self, address: str, paths: Sequence[Path], basis: LengthBasis) -> tuple[str | Gradient, float] | None:
        """Return what `url(#id)` paints on these paths, in their coordinates, and its opacity.

        As SVG specifies, a gradient with one stop or no length is a plain colour. The result is `None` where the
        fallback colour applies: the id is missing, or the gradient is relative to a bounding box that has no area.
        """
        if (element := self.document.target(address)) is None:
            return None
        if element.tag not in GEOMETRY:
            raise ValueError(f"a fill or stroke is a <{element.tag}>, which cannot be represented")
        attributes, stops, fonts = self._definition(element)
        self.stops_used += len(stops)
        if self.stops_used > MAX_ELEMENTS:
            raise ValueError(f"its shapes use more than the limit of {MAX_ELEMENTS:,} gradient stops")
        units, basis = Identity, basis._replace(fonts=fonts)
        if attributes.get("gradientUnits") != "userSpaceOnUse":
            units, basis = _bounding_box(paths), LengthBasis(1, 1, fonts)
        if not (units.xx and units.yy):
            return None
        given = {"fx": attributes["cx"], "fy": attributes["cy"], **attributes}
        geometry = tuple(basis.read(given, name) for name in GEOMETRY[element.tag])
        is_point = geometry[2] <= 0 if element.tag == "radialGradient" else geometry[:2] == geometry[2:]
        if is_point or len(stops) < 2:
            return (stops[-1].colour, stops[-1].opacity) if stops else ("none", 0)
        transform = units.transform(values.transform(attributes.get("gradientTransform", "none"), fonts))
        return Gradient(element.tag, geometry, stops, keyword(attributes, "spreadMethod"), transform), 1

    def _read_definition(self, element: Element) -> tuple[Mapping[str, str], tuple[Stop, ...], values.FontSizes]:
        """Return a gradient's attributes and stops, with those that it inherits through `href`, and its font sizes."""
        chain = [element]
        while (template := self.document.linked(chain[-1])) is not None and template.tag in GEOMETRY:
            if template in chain:
                break
            if len(chain) == MAX_DEPTH:
                raise ValueError(f"a gradient inherits from more than the limit of {MAX_DEPTH} others")
            chain.append(template)
        context = self._context(element)
        if context.style.get("color-interpolation", "").lower() == "linearrgb":
            raise ValueError("a gradient has the property 'color-interpolation'")
        owner = next((one for one in chain if one.find("stop") is not None), element)
        return dict(ChainMap(*(one.attrib for one in chain), _DEFAULTS)), self._stops(owner), context.basis.fonts

    def _stops(self, gradient: Element) -> tuple[Stop, ...]:
        """Return a gradient's own stops. An offset below an earlier one is raised to that."""
        context, elements, stops = self._context(gradient), gradient.findall("stop"), []
        offsets = accumulate((values.fraction(one.get("offset", "0")) for one in elements), max)
        for offset, element in zip(offsets, elements, strict=True):
            style = context.entered(element).style
            own = {name: value for name, value in style.items() if name in element.attrib or name == "color"}
            stops.append(Stop(offset, *colour_and_opacity(own, own.get("stop-color", "black"), "stop-opacity")))
        return tuple(stops)

    def _context(self, element: Element) -> Context:
        """Return a gradient's context. It inherits from its ancestors, and not from the shape that it paints."""
        return reduce(Context.entered, self.document.lineage(element), self.outermost)


def _bounding_box(paths: Sequence[Path]) -> Transform:
    """Return the transform from the unit square to the tightest box around the paths."""
    boxes = np.array([calcCubicBounds(*segment) for path in paths for segment in path.segments.tolist()])
    (left, top), (right, bottom) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    return Transform(right - left, 0, 0, bottom - top, left, top)
