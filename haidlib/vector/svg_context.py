"""What an SVG element inherits from its ancestors."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from . import svg_values as values
from .paths import Paint
from .svg_shapes import LengthBasis

MARKERS = "marker", "marker-start", "marker-mid", "marker-end"
_INHERITED = {"color", "visibility", "paint-order", "color-interpolation", "clip-rule", *MARKERS}
_INHERITED |= {"stop-color", "stop-opacity"}  # only for a stop that asks to inherit them
_INHERITED |= {name.replace("_", "-") for name in Paint._fields if name.startswith(("fill", "stroke"))}
_LENGTHS = "stroke-width", "stroke-dasharray", "stroke-dashoffset"
_ORIGINS = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*(.*))?\)")


class Context(NamedTuple):
    """An element's transform to the canvas, its inherited properties, and the basis of its relative lengths."""

    matrix: Transform
    style: Mapping[str, str]
    basis: LengthBasis

    @property
    def is_hidden(self) -> bool:
        """Whether `visibility` hides the shapes in this context."""
        return self.style.get("visibility", "").lower() in ("hidden", "collapse")

    def entered(self, element: Element) -> "Context":
        """Return the context inside an element, which adds its own properties and transform."""
        own, basis = element.attrib, self.basis
        if "font-size" in own:
            basis = basis._replace(fonts=basis.fonts._replace(em=font_size(own["font-size"], basis.fonts)))
        style = {**self.style, **{name: value for name, value in own.items() if name.startswith("--")}}
        for name in _INHERITED & own.keys():
            value = own[name]
            if variable := _VARIABLE.fullmatch(value):
                value = style.get(variable[1], variable[2] or "inherit").strip()
            if "em" in value.lower() and name in _LENGTHS:  # of this element's font, and not of a child's
                value = " ".join(map(str, values.lengths(value, basis.whole(name), basis.fonts)))
            if value == "initial":
                style.pop(name, None)
            elif value not in ("inherit", "unset") and (name, value.lower()) != ("color", "currentcolor"):
                style[name] = value
        matrix = self.matrix.transform(_transform(own, basis)) if "transform" in own else self.matrix
        if not all(map(math.isfinite, matrix)):
            raise OverflowError
        return Context(matrix, style, basis)


def font_size(text: str, outer: values.FontSizes) -> float:
    """Return a font size in pixels. A keyword gives NaN, which is an error only once a length needs it."""
    try:
        return outer.em if text in ("inherit", "unset") else values.length(text, outer.em, outer)
    except ValueError:
        return math.nan


def _transform(own: Mapping[str, str], basis: LengthBasis) -> Transform:
    if own.get("transform-box", "view-box") != "view-box":
        raise ValueError("it has the property 'transform-box'")
    words = [*own.get("transform-origin", "0 0").split(), "center"][:2]
    words = words[::-1] if words[0] in ("top", "bottom") or words[1] in ("left", "right") else words
    origin = {axis: _ORIGINS.get(word, word) for axis, word in zip("xy", words, strict=True)}
    return values.about(values.transform(own["transform"], basis.fonts), *(basis.read(origin, axis) for axis in "xy"))
