"""The paths and the paint of SVG's shapes. fontTools reads path data."""

import math
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from fontTools.misc.transform import Transform
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.arc import EllipticalArc

from . import svg_values as values
from .paths import Paint, Path, Pen, Shape

SHAPES = "path", "rect", "circle", "ellipse", "line", "polyline", "polygon"
_PATH_DATA = re.compile(r"(?:[ ,MZLHVCSQTA]++|[-+]?(?:\d*+\.\d++|\d++(?:\.(?![e.]))?)(?:e[-+]?\d++)?)*+", re.I | re.A)
_BETWEEN_ARCS = re.compile(r"[MLHVCSQT][^A]*", re.I)
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_KEYWORDS = {
    "fill-rule": ("nonzero", "evenodd"),
    "stroke-linecap": ("butt", "round", "square"),
    "stroke-linejoin": ("miter", "round", "bevel"),
}
_MOST_DASHES = 100
_ROUND_ENOUGH = 0.005  # by which a nib's longest and shortest width may differ


class Measures(NamedTuple):
    """What an element's percentages and ems are of."""

    width: float
    height: float
    font_size: float = 16

    def whole(self, name: str) -> float:
        """What the attribute's 100% is."""
        if name.strip("cr12") in ("x", "width", "y", "height"):
            return self.width if name.strip("cr12") in ("x", "width") else self.height
        return math.hypot(self.width, self.height) / math.sqrt(2)

    def read(self, attributes: Mapping[str, str], name: str, usual: str = "0") -> float:
        """An attribute's length."""
        text = attributes.get(name, usual)
        return values.length(usual if text == "auto" else text, self.whole(name), self.font_size)


class _Arc(EllipticalArc):
    def __init__(self, side: float, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.side = side

    def draw(self, pen: Pen) -> None:
        """fontTools would leave out an arc without a radius, and its curves stray by 0.03% of a large one."""
        if not (self.rx and self.ry):
            pen.lineTo((self.target_point.real, self.target_point.imag))
        elif self._parametrize():
            fineness = min(max(abs(self.rx), abs(self.ry)) / self.side, 1e6) ** (1 / 6)
            parts = math.ceil(fineness * abs(self.theta_arc) / (math.pi / 2)) if fineness > 1 else 1
            self.theta_arc /= max(parts, 1)
            for _ in range(parts):
                super().draw(pen)
                self.theta1 += self.theta_arc


def outline(tag: str, attributes: Mapping[str, str], measures: Measures, side: float = math.inf) -> list[Path]:
    """The paths of one of SHAPES, in its own units, in which the canvas has this side."""
    data = " ".join(_path_data(tag, attributes, measures).split())
    if (good := _PATH_DATA.match(data)) and good.end() < len(data):  # fontTools would skip it
        raise ValueError(f"the data of a <{tag}> is broken at {values.quoted(data[good.end() :])}")
    data = _BETWEEN_ARCS.sub(lambda part: _LEADING_ZEROS.sub("", part[0]), data)  # and read 010 as 0 and 10
    try:
        parse_path(data, pen := Pen(), arc_class=partial(_Arc, side))
    except ValueError:
        raise ValueError(f"a <{tag}> lacks its first move or some numbers: {values.quoted(data)}") from None
    return pen.paths


def _path_data(tag: str, attributes: Mapping[str, str], measures: Measures) -> str:
    if tag == "path":
        return attributes.get("d", "").removeprefix("none")
    if tag.startswith("poly"):
        return f"M{attributes['points']}{'Z' * (tag == 'polygon')}" if "points" in attributes else ""
    if tag == "line":
        return "M{} {} {} {}".format(*(measures.read(attributes, name) for name in ("x1", "y1", "x2", "y2")))
    names = ("r", "r") if tag == "circle" else ("rx", "ry")
    radii = [measures.read(attributes, name) for name in names if attributes.get(name, "auto") != "auto"]
    radii = [radius for radius in radii if radius >= 0] or [0]
    rx, ry = radii[0], radii[-1]  # one stands for both
    if tag == "rect":
        x, y, width, height = (measures.read(attributes, name) for name in ("x", "y", "width", "height"))
        return _rectangle(x, y, width, height, rx, ry)
    x, y, arc = measures.read(attributes, "cx"), measures.read(attributes, "cy"), f"A{rx} {ry} 0 0 1"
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


def paint(style: Mapping[str, str], measures: Measures) -> Paint:
    """The paint that these properties give. What cannot show keeps its default."""
    (fill, fill_opacity), (stroke, stroke_opacity) = _ink(style, "fill", "black"), _ink(style, "stroke", "none")
    found = Paint(fill, fill_opacity, _keyword(style, "fill-rule")) if fill_opacity else Paint("none")
    if not stroke_opacity or (width := measures.read(style, "stroke-width", "1")) <= 0:
        return found
    pattern = style.get("stroke-dasharray", "").replace("none", "")
    dashes = values.lengths(pattern, measures.whole("dash"), measures.font_size)
    if len(dashes) > _MOST_DASHES:
        raise ValueError(f"a stroke-dasharray is over the limit of {_MOST_DASHES} lengths")
    if sum(dashes) > 0 <= min(dashes):
        found = found._replace(stroke_dasharray=dashes, stroke_dashoffset=measures.read(style, "stroke-dashoffset"))
    return found._replace(
        stroke=stroke,
        stroke_opacity=stroke_opacity,
        stroke_width=width,
        stroke_linecap=_keyword(style, "stroke-linecap"),
        stroke_linejoin=_keyword(style, "stroke-linejoin"),
        stroke_miterlimit=values.length(style.get("stroke-miterlimit", "4")),
    )


def _ink(style: Mapping[str, str], name: str, usual: str) -> tuple[str, float]:
    text = style.get(name, usual)
    colour, alpha = values.colour(style.get("color", "black") if text.lower() == "currentcolor" else text)
    return colour, alpha * values.share(style.get(f"{name}-opacity", "1"))


def _keyword(style: Mapping[str, str], name: str) -> str:
    word = style.get(name, _KEYWORDS[name][0]).lower()
    if word not in _KEYWORDS[name]:
        raise ValueError(f"it has the {name} {values.quoted(word)}")
    return word


def placed(paths: list[Path], paint: Paint, matrix: Transform) -> Shape:
    """A shape on the canvas. A transform that does not keep circles round also squashes the pen."""
    a, b, c, d, *shift = matrix
    linear = np.array([[a, b], [c, d]])
    moved = tuple(path._replace(points=path.points @ linear + shift) for path in paths)
    if paint.stroke == "none":
        return Shape(moved, paint)
    scale = math.sqrt(abs(a * d - b * c))
    is_round = min(math.hypot(a - d, b + c), math.hypot(a + d, b - c)) <= _ROUND_ENOUGH * scale
    return Shape(moved, paint.scaled(scale)._replace(nib=() if is_round else tuple(n / scale for n in matrix[:4])))
