"""Read the SVG that Primitive or `write_svg` wrote. Anything else is refused by name."""

import math
import re
from collections.abc import Iterator
from os import PathLike
from typing import IO, NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import ImageColor

from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS, SHAPE, Kind
from .limits import MAX_OUTPUT_PIXELS, MAX_SHAPES, MAX_SVG_BYTES

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_PAINT = {"fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width"}  # which children inherit
_ATTRIBUTES = {
    "svg": {"width", "height", "viewBox", "preserveAspectRatio", "version"},
    "g": {"transform"},
    "rect": {"transform", "x", "y", "width", "height"},
    "circle": {"transform", "cx", "cy", "r"},
    "ellipse": {"transform", "cx", "cy", "rx", "ry"},
    "polygon": {"transform", "points"},
    "path": {"transform", "d"},
}
_PATHS = {"M######Z": Kind.TRIANGLE, "M########Z": Kind.POLYGON, "M##Q####": Kind.STROKE}  # each # is a number
_UNSEEN = {"title", "desc", "metadata"}


class _Placed(NamedTuple):
    """An element, with the attributes that it inherits and its transform to the canvas."""

    tag: str
    attributes: dict[str, str]
    matrix: np.ndarray
    turned: bool

    def numbers(self, *names: str) -> list[float]:
        return [_length(self.attributes.get(name, "0")) for name in names]


class _Shape(NamedTuple):
    kind: Kind
    lengths: list[float]  # the geometry, less the angle
    degrees: float
    colour: tuple[int, int, int]
    opacity: int


class _NoEntities(ElementTree.TreeBuilder):
    def doctype(self, name: str, public: str | None, system: str | None) -> None:
        raise ValueError("it has a DOCTYPE")


def read_svg(
    source: str | PathLike[str] | IO[bytes],
) -> tuple[np.ndarray, tuple[int, int, int], tuple[int, int], tuple[float, float]]:
    """Read the fields of a `Drawing` from a path, a binary file, or the SVG's text."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        return _read(source, "the SVG")
    if isinstance(source, str | PathLike):
        with open(source, "rb") as file:
            return read_svg(file)
    return _read(source.read(MAX_SVG_BYTES + 1), str(getattr(source, "name", "the SVG")))


def _read(text: str | bytes, name: str) -> tuple:
    try:
        if len(text) > MAX_SVG_BYTES:
            raise ValueError(f"it is over the limit of {MAX_SVG_BYTES:,} bytes")
        return _drawing(ElementTree.fromstring(text.lstrip(), ElementTree.XMLParser(target=_NoEntities())))
    except RecursionError:
        raise ValueError(f"cannot read {name} as a drawing: its groups are nested too deeply") from None
    except (ValueError, LookupError, ElementTree.ParseError) as error:
        raise ValueError(f"cannot read {name} as a drawing: {error}") from None


def _drawing(root: ElementTree.Element) -> tuple:
    if _tag(root) != "svg":
        raise ValueError(f"it starts with <{_tag(root)}>, not <svg>")
    size, extent = _canvas(root)
    _drop_canvas_clip(root, extent)
    shapes = []
    for element in _leaves(root, {}, np.eye(3), False):
        shapes.append(_shape(element))
        if len(shapes) > MAX_SHAPES + 1:
            raise ValueError(f"it is over the limit of {MAX_SHAPES:,} shapes")
    if not shapes or not _covers(shapes[0], extent):
        raise ValueError("it does not start with an opaque background rectangle")
    records, units = _quantise(shapes[1:], extent)
    return records, shapes[0].colour, size, (extent[0] * units, extent[1] * units)


def _canvas(root: ElementTree.Element) -> tuple[tuple[int, int], tuple[float, float]]:
    box = _numbers(root.get("viewBox", f"0 0 {root.get('width', '')} {root.get('height', '')}".replace("px", "")))
    if len(box) != 4 or box[:2] != [0, 0] or min(box[2:]) < 1e-300:
        raise ValueError("it needs a width and height, or a viewBox that starts at 0 0")
    width, height = _length(root.get("width", str(box[2]))), _length(root.get("height", str(box[3])))
    if min(width, height) < 1 or width * height > MAX_OUTPUT_PIXELS:
        raise ValueError(f"its size, {width:g} x {height:g}, is out of range")
    if root.get("preserveAspectRatio") != "none" and abs(width * box[3] / box[2] - height) > 0.01:
        raise ValueError("its viewBox has other proportions than its width and height")
    return (round(width), round(height)), (box[2], box[3])


def _drop_canvas_clip(root: ElementTree.Element, extent: tuple[float, float]) -> None:
    """Remove a clip to the whole canvas, which every drawing has anyway. Any other stays, and is refused."""
    for clip in [child for child in root if _tag(child) == "clipPath" and child.keys() == ["id"]]:
        areas = [(_tag(area), {name: _length(value) for name, value in area.items()}) for area in clip]
        if areas == [("rect", {"width": extent[0], "height": extent[1]})]:
            root.remove(clip)
            for child in root:
                if child.get("clip-path") == f"url(#{clip.get('id')})" and not child.get("transform"):
                    del child.attrib["clip-path"]


def _covers(shape: _Shape, extent: tuple[float, float]) -> bool:
    if shape.kind != Kind.RECTANGLE or shape.opacity != 255:
        return False
    x, y, rx, ry = shape.lengths
    return max(x - rx, y - ry, extent[0] - x - rx, extent[1] - y - ry) <= 1e-6


def _tag(element: ElementTree.Element) -> str:
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def _leaves(element: ElementTree.Element, paint: dict[str, str], matrix: np.ndarray, turned: bool) -> Iterator[_Placed]:
    tag = _tag(element)
    for name in element.attrib.keys() - _ATTRIBUTES[tag] - _PAINT - {"id"}:
        raise ValueError(f"<{tag}> has the attribute {name!r}")
    if transform := element.get("transform"):
        matrix, turned = matrix @ _matrix(transform), turned or "rotate" in transform
    if tag not in ("svg", "g"):
        yield _Placed(tag, paint | element.attrib, matrix, turned)
    paint = paint | {name: value for name, value in element.items() if name in _PAINT}
    for child in element:
        if _tag(child) in _UNSEEN:
            continue
        if tag not in ("svg", "g") or _tag(child) not in _ATTRIBUTES or _tag(child) == "svg":
            raise ValueError(f"it has <{_tag(child)}> inside <{tag}>")
        yield from _leaves(child, paint, matrix, turned)


def _numbers(text: str) -> list[float]:
    numbers = [float(number) for number in re.findall(_NUMBER, text)]
    if re.sub(_NUMBER, "", text).strip(", \t\r\n") or not all(abs(number) < 1e9 for number in numbers):
        raise ValueError(f"{text[:40]!r} is not a list of plain numbers")
    return numbers


def _length(text: str) -> float:
    numbers = _numbers(text.removesuffix("px"))
    if len(numbers) != 1:
        raise ValueError(f"{text[:40]!r} is not a number")
    return numbers[0]


def _matrix(transform: str) -> np.ndarray:
    matrix = np.eye(3)
    *calls, rest = transform.split(")")
    for call in [*calls, rest] if rest.strip() else calls:
        name, _, arguments = call.partition("(")
        match name.strip(", \t\r\n"), _numbers(arguments):
            case "translate", [x, *more] if len(more) < 2:
                step = [[1, 0, x], [0, 1, more[0] if more else 0]]
            case "scale", [x, *more] if len(more) < 2:
                step = [[x, 0, 0], [0, more[0] if more else x, 0]]
            case "rotate", [degrees, *centre] if len(centre) in (0, 2):
                cos, sin, (x, y) = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), centre or (0, 0)
                step = [[cos, -sin, x - x * cos + y * sin], [sin, cos, y - x * sin - y * cos]]
            case _:
                raise ValueError(f"it has the transform {name.strip()[:40]!r}")
        matrix = matrix @ [*step, [0, 0, 1]]
    return matrix


def _shape(element: _Placed) -> _Shape:
    kind, lengths, degrees = _pointed(element) if element.tag in ("polygon", "path") else _centred(element)
    paint = {"fill": "black", "stroke": "none"} | element.attributes
    ink, unused = ("stroke", "fill") if kind == Kind.STROKE else ("fill", "stroke")
    if paint[unused] != "none":
        raise ValueError(f"a {kind.name.lower().replace('_', ' ')} has a {unused}")
    red, green, blue, *alpha = (min(value, 255) for value in ImageColor.getrgb(paint[ink]))
    if alpha:
        raise ValueError(f"the colour {paint[ink]!r} has its own opacity")
    opacity = min(max(_length(paint.get(f"{ink}-opacity", "1")), 0), 1)
    return _Shape(kind, lengths, degrees, (red, green, blue), round(255 * opacity))


def _pointed(element: _Placed) -> tuple[Kind, list[float], float]:
    data = element.attributes.get("d", f"M{element.attributes.get('points', '')}Z")
    numbers = _numbers(" ".join(re.findall(_NUMBER, data)))
    kind = _PATHS.get(re.sub(r"[\s,]", "", re.sub(_NUMBER, "#", data)).replace("##L", "##").replace("z", "Z"))
    if kind is None:
        raise ValueError(f"a <{element.tag}> is not a triangle, a four-cornered polygon or one quadratic curve")
    linear, shift = element.matrix[:2, :2], element.matrix[:2, 2]
    lengths = (np.reshape(numbers, (-1, 2)) @ linear.T + shift).ravel().tolist()
    if kind == Kind.STROKE:
        scale_x, scale_y, _ = _axes(element.matrix)
        if not math.isclose(scale_x, scale_y):
            raise ValueError("a stroke is stretched")
        lengths.append(_length(element.attributes.get("stroke-width", "1")) * scale_x)
        if lengths[-1] < 0:
            raise ValueError("a stroke has a negative width")
    return kind, lengths, 0.0


def _centred(element: _Placed) -> tuple[Kind, list[float], float]:
    if element.tag == "rect":
        left, top, width, height = element.numbers("x", "y", "width", "height")
        x, y, rx, ry = left + width / 2, top + height / 2, width / 2, height / 2
    else:
        x, y, rx, ry = element.numbers("cx", "cy", *(("r", "r") if element.tag == "circle" else ("rx", "ry")))
    if min(rx, ry) < 0:
        raise ValueError(f"a <{element.tag}> has a negative size")
    scale_x, scale_y, degrees = _axes(element.matrix)
    lengths = [*(element.matrix @ (x, y, 1))[:2], rx * scale_x, ry * scale_y]
    if element.tag == "rect":
        return Kind.ROTATED_RECTANGLE if element.turned else Kind.RECTANGLE, lengths, degrees
    if element.tag == "circle" and math.isclose(scale_x, scale_y):
        return Kind.CIRCLE, lengths, 0.0
    return Kind.ROTATED_ELLIPSE if element.turned else Kind.ELLIPSE, lengths, degrees


def _axes(matrix: np.ndarray) -> tuple[float, float, float]:
    """A transform's two scales and its angle."""
    (a, c), (b, d) = matrix[:2, :2].tolist()
    scale_x, scale_y = math.hypot(a, b), math.hypot(c, d)
    if abs(a * c + b * d) > 1e-6 * scale_x * scale_y:
        raise ValueError("a transform skews a shape")
    return scale_x, scale_y, math.degrees(math.atan2(b, a))


def _quantise(shapes: list[_Shape], extent: tuple[float, float]) -> tuple[np.ndarray, float]:
    """Return shape records in the coarsest units that keep every length exact, or else in the finest that fit."""
    lengths = np.array([shape.lengths + [0.0] * (8 - len(shape.lengths)) for shape in shapes]).reshape(-1, 8)
    reach = max(np.abs(lengths).max(initial=0), 2 * max(extent))  # with room for shapes added later
    if not reach <= 100 * max(extent):
        raise ValueError("a shape reaches too far outside the canvas")
    finest = 2.0 ** math.floor(math.log2(LARGEST / reach))
    units = min(1.0, finest)
    while units * min(extent) < 1:
        units *= 2
    if units > finest:
        raise ValueError("its viewBox is too narrow for its length")
    while units < finest and not np.allclose(lengths * units, np.rint(lengths * units), rtol=0, atol=1e-6):
        units *= 2
    records = np.zeros(len(shapes), SHAPE)
    records["geometry"] = np.rint(lengths * units)
    for record, shape in zip(records, shapes, strict=True):
        record["kind"], record["colour"], record["opacity"] = shape.kind, shape.colour, shape.opacity
        if POINTS[shape.kind] == 1:
            record["geometry"][ANGLE] = round(shape.degrees * PER_DEGREE) % (180 * PER_DEGREE)
    return records, units
