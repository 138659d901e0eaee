"""What an SVG's element gets from those around it."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from . import svg_values as values
from .paths import Paint
from .svg_shapes import Measures

MARKERS = "marker", "marker-start", "marker-mid", "marker-end"
_INHERITED = {"color", "visibility", "paint-order", *MARKERS}
_INHERITED |= {name.replace("_", "-") for name in Paint._fields if name.startswith(("fill", "stroke"))}
_ORIGINS = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*(.*))?\)")


class Context(NamedTuple):
    """The transform to the canvas, the inherited properties, and what lengths are measured by."""

    matrix: Transform
    style: Mapping[str, str]
    measures: Measures

    @property
    def is_hidden(self) -> bool:
        """Whether a shape here is not shown."""
        return self.style.get("visibility", "").lower() in ("hidden", "collapse")

    def entered(self, element: Element) -> "Context":
        """With an element's own properties and transform."""
        own, measures = element.attrib, self.measures
        if "font-size" in own or "font" in own:
            measures = measures._replace(font_size=_font_size(own.get("font-size", ""), measures.font_size))
        style = {**self.style, **{name: value for name, value in own.items() if name.startswith("--")}}
        for name in _INHERITED & own.keys():
            value = own[name]
            if variable := _VARIABLE.fullmatch(value):
                value = style.get(variable[1], variable[2] or "inherit").strip()
            if value.endswith("em") and name.startswith("stroke"):  # of this element's font, and not of a child's
                value = " ".join(map(str, values.lengths(value, None, measures.font_size)))
            if value == "initial":
                style.pop(name, None)
            elif value not in ("inherit", "unset") and (name, value.lower()) != ("color", "currentcolor"):
                style[name] = value
        matrix = self.matrix.transform(_transform(own, measures)) if "transform" in own else self.matrix
        if not all(map(math.isfinite, matrix)):
            raise OverflowError
        return Context(matrix, style, measures)


def _font_size(text: str, outer: float) -> float:
    """Not a number if it is a keyword, which is a fault only once a length needs it."""
    try:
        return outer if text == "inherit" else values.length(text, outer, outer)
    except ValueError:
        return math.nan


def _transform(own: Mapping[str, str], measures: Measures) -> Transform:
    if own.get("transform-box", "view-box") != "view-box":
        raise ValueError("it has the property 'transform-box'")
    words = [*own.get("transform-origin", "0 0").split(), "center"][:2]
    words = words[::-1] if words[0] in ("top", "bottom") or words[1] in ("left", "right") else words
    x, y = (values.length(_ORIGINS.get(word, word), whole) for word, whole in zip(words, measures, strict=False))
    return values.about(values.transform(own["transform"]), x, y)
