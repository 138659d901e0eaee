"""The paths and the paint of SVG's shapes. fontTools reads path data."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from fontTools.misc.transform import Transform
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.arc import EllipticalArc

from . import svg_values as values
from .gradients import Gradient
from .paths import Paint, Path, Pen, Shape

SHAPES = "path", "rect", "circle", "ellipse", "line", "polyline", "polygon"
_PATH_DATA = re.compile(r"(?:[ ,MZLHVCSQTA]++|[-+]?(?:\d*+\.\d++|\d++(?:\.(?![e.]))?)(?:e[-+]?\d++)?)*+", re.I | re.A)
_BETWEEN_ARCS = re.compile(r"[MLHVCSQT][^A]*", re.I)
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_KEYWORDS = {
    "fill-rule": ("nonzero", "evenodd"),
    "clip-rule": ("nonzero", "evenodd"),
    "stroke-linecap": ("butt", "round", "square"),
    "stroke-linejoin": ("miter", "round", "bevel"),
    "spreadMethod": ("pad", "reflect", "repeat"),
}
_Resolver = Callable[[str], tuple[str | Gradient, float] | None]  # from `url(#id)` to its paint and opacity
_MAX_DASHES = 100
_ROUND_ENOUGH = 0.005  # the fraction by which the axes of a pen may differ while it counts as round


class LengthBasis(NamedTuple):
    """The viewport and the font sizes that an element's relative lengths refer to."""

    width: float
    height: float
    fonts: values.FontSizes = values.DEFAULT_FONTS

    def whole(self, name: str) -> float:
        """Return the length that 100% stands for in the attribute of this name."""
        sides = {"x": self.width, "width": self.width, "y": self.height, "height": self.height}
        return sides.get(name.strip("cfr12"), math.hypot(self.width, self.height) / math.sqrt(2))

    def read(self, attributes: Mapping[str, str], name: str, default: str = "0") -> float:
        """Return an attribute's length in user units."""
        text = attributes.get(name, default)
        return values.length(default if text == "auto" else text, self.whole(name), self.fonts)


class _Arc(EllipticalArc):
    def __init__(self, side: float, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.side = side

    def draw(self, pen: Pen) -> None:
        """Draw the arc. fontTools alone would skip one without a radius, and stray by 0.03% of a large radius."""
        if not (self.rx and self.ry):
            pen.lineTo((self.target_point.real, self.target_point.imag))
        elif self._parametrize():
            fineness = min(max(abs(self.rx), abs(self.ry)) / self.side, 1e6) ** (1 / 6)
            parts = math.ceil(fineness * abs(self.theta_arc) / (math.pi / 2)) if fineness > 1 else 1
            self.theta_arc /= max(parts, 1)
            for _ in range(parts):
                super().draw(pen)
                self.theta1 += self.theta_arc


def outline(tag: str, attributes: Mapping[str, str], basis: LengthBasis, side: float = math.inf) -> list[Path]:
    """Return the paths of a shape element in its own units. `side` is the canvas's, and sets the precision of arcs."""
    data = " ".join(_path_data(tag, attributes, basis).split())
    if (good := _PATH_DATA.match(data)) and good.end() < len(data):  # fontTools would skip it
        raise ValueError(f"the data of a <{tag}> is broken at {values.quoted(data[good.end() :])}")
    data = _BETWEEN_ARCS.sub(lambda part: _LEADING_ZEROS.sub("", part[0]), data)  # and read 010 as 0 and 10
    try:
        parse_path(data, pen := Pen(), arc_class=partial(_Arc, side))
    except ValueError:
        raise ValueError(f"a <{tag}> lacks its first move or some numbers: {values.quoted(data)}") from None
    return pen.paths


def _path_data(tag: str, attributes: Mapping[str, str], basis: LengthBasis) -> str:
    if tag == "path":
        return attributes.get("d", "").removeprefix("none")
    if tag.startswith("poly"):
        return f"M{attributes['points']}{'Z' * (tag == 'polygon')}" if "points" in attributes else ""
    if tag == "line":
        return "M{} {} {} {}".format(*(basis.read(attributes, name) for name in ("x1", "y1", "x2", "y2")))
    names = ("r", "r") if tag == "circle" else ("rx", "ry")
    radii = [basis.read(attributes, name) for name in names if attributes.get(name, "auto") != "auto"]
    radii = [radius for radius in radii if radius >= 0] or [0]
    rx, ry = radii[0], radii[-1]  # one stands for both
    if tag == "rect":
        x, y, width, height = (basis.read(attributes, name) for name in ("x", "y", "width", "height"))
        return _rectangle(x, y, width, height, rx, ry)
    x, y, arc = basis.read(attributes, "cx"), basis.read(attributes, "cy"), f"A{rx} {ry} 0 0 1"
    quarters = f"{arc} {x} {y + ry}{arc} {x - rx} {y}{arc} {x} {y - ry}{arc} {x + rx} {y}"
    return f"M{x + rx} {y}{quarters}Z" if min(rx, ry) > 0 else ""


def _rectangle(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    right, bottom, rx, ry = x + width, y + height, min(rx, width / 2), min(ry, height / 2)
    if min(width, height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{x} {y}H{right}V{bottom}H{x}Z"
    arc = f"A{rx} {ry} 0 0 1"
    return (
        f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        f"H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}Z"
    )


def paint(style: Mapping[str, str], basis: LengthBasis, resolve: _Resolver) -> Paint:
    """Return the paint that these properties give. Properties without a visible effect keep their defaults."""
    fill, fill_opacity = _fill_or_stroke(style, style.get("fill", "black"), "fill-opacity", resolve)
    stroke, stroke_opacity = _fill_or_stroke(style, style.get("stroke", "none"), "stroke-opacity", resolve)
    found = Paint(fill, fill_opacity, keyword(style, "fill-rule")) if fill_opacity else Paint("none")
    if not stroke_opacity or (width := basis.read(style, "stroke-width", "1")) <= 0:
        return found
    pattern = style.get("stroke-dasharray", "").replace("none", "")
    dashes = values.lengths(pattern, basis.whole("dash"), basis.fonts)
    if len(dashes) > _MAX_DASHES:
        raise ValueError(f"a stroke-dasharray is over the limit of {_MAX_DASHES} lengths")
    if sum(dashes) > 0 <= min(dashes):
        found = found._replace(stroke_dasharray=dashes, stroke_dashoffset=basis.read(style, "stroke-dashoffset"))
    return found._replace(
        stroke=stroke,
        stroke_opacity=stroke_opacity,
        stroke_width=width,
        stroke_linecap=keyword(style, "stroke-linecap"),
        stroke_linejoin=keyword(style, "stroke-linejoin"),
        stroke_miterlimit=values.length(style.get("stroke-miterlimit", "4")),
    )


def _fill_or_stroke(
    style: Mapping[str, str], text: str, opacity: str, resolve: _Resolver
) -> tuple[str | Gradient, float]:
    """Return the colour or gradient that a text names, and its opacity. A fallback colour may follow `url(#id)`."""
    if text.lower().startswith("url("):
        if found := resolve(text):
            return found[0], found[1] * values.fraction(style.get(opacity, "1"))
        text = text.partition(")")[2].strip() or "none"
    return colour_and_opacity(style, text, opacity)


def colour_and_opacity(style: Mapping[str, str], text: str, opacity: str) -> tuple[str, float]:
    """Return the colour that a text names, and its alpha times the style's property of the name `opacity`."""
    colour, alpha = values.colour(style.get("color", "black") if text.lower() == "currentcolor" else text)
    return colour, alpha * values.fraction(style.get(opacity, "1"))


def keyword(style: Mapping[str, str], name: str) -> str:
    """Return the value of a property that takes one of a few words, or its default."""
    word = style.get(name, _KEYWORDS[name][0]).lower()
    if word not in _KEYWORDS[name]:
        raise ValueError(f"it has the {name} {values.quoted(word)}")
    return word


def transformed(paths: Sequence[Path], paint: Paint, matrix: Transform) -> Shape:
    """Return a shape with the matrix applied. One that does not keep circles round also stretches the pen."""
    a, b, c, d, *shift = matrix
    linear = np.array([[a, b], [c, d]])
    moved = tuple(path._replace(points=path.points @ linear + shift) for path in paths)
    paint = paint.with_gradients_transformed(matrix)
    if paint.stroke == "none":
        return Shape(moved, paint)
    scale = math.sqrt(abs(a * d - b * c))
    is_round = min(math.hypot(a - d, b + c), math.hypot(a + d, b - c)) <= _ROUND_ENOUGH * scale
    pen_transform = () if is_round else tuple(n / scale for n in matrix[:4])
    return Shape(moved, paint.with_stroke_scaled(scale)._replace(pen_transform=pen_transform))
