"""Read the SVG that Primitive or `write_svg` wrote. Anything else is refused by name."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from os import PathLike
from typing import IO
from xml.etree import ElementTree

import numpy as np
from PIL import ImageColor

from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS, SHAPE, Kind
from .limits import MAX_OUTPUT_PIXELS, MAX_SHAPES, MAX_SVG_BYTES

Transform = tuple[float, float, float, float, float, float, bool]  # SVG's matrix(a b c d e f), and whether it rotates

_IDENTITY: Transform = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, False)
_NUMBER = re.compile(r"([-+]?(?=\.?\d)\d*\.?\d*(?:[eE][-+]?\d+)?)", re.ASCII)
_HEXADECIMAL = re.compile("#[0-9a-fA-F]{6}")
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
_KNOWN = {tag: names | _PAINT | {"id"} for tag, names in _ATTRIBUTES.items()}
_CENTRED = {
    "rect": ("x", "y", "width", "height"),
    "circle": ("cx", "cy", "r", "r"),
    "ellipse": ("cx", "cy", "rx", "ry"),
}
_PATHS = {"M000000Z": Kind.TRIANGLE, "M00000000Z": Kind.POLYGON, "M00Q0000": Kind.STROKE}  # each 0 is a number
_INKS = dict.fromkeys(Kind, ("fill", "fill-opacity", "stroke")) | {Kind.STROKE: ("stroke", "stroke-opacity", "fill")}
_UNSEEN = {"title", "desc", "metadata"}


@dataclass(slots=True)
class _Shape:
    kind: Kind
    lengths: list[float]  # the geometry, less the angle
    degrees: float
    colour: bytes
    opacity: float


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
    shapes = list(islice(_leaves(root, "svg", {"fill": "black", "stroke": "none"}, _IDENTITY), MAX_SHAPES + 2))
    if len(shapes) > MAX_SHAPES + 1:
        raise ValueError(f"it is over the limit of {MAX_SHAPES:,} shapes")
    if not shapes or not _covers(shapes[0], extent):
        raise ValueError("it does not start with an opaque background rectangle")
    records, units = _quantise(shapes[1:], extent)
    return records, tuple(shapes[0].colour), size, (extent[0] * units, extent[1] * units)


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
    if shape.kind != Kind.RECTANGLE or 255 * shape.opacity <= 254.5:
        return False
    x, y, rx, ry = shape.lengths
    return max(x - rx, y - ry, extent[0] - x - rx, extent[1] - y - ry) <= 1e-6


def _tag(element: ElementTree.Element) -> str:
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def _leaves(group: ElementTree.Element, tag: str, paint: dict[str, str], outer: Transform) -> Iterator[_Shape]:
    transform = _placed(group, tag, outer)
    paint = paint | {name: value for name, value in group.items() if name in _PAINT}
    for child in group:
        inner = _tag(child)
        if inner in _UNSEEN:
            continue
        if tag not in ("svg", "g") or inner not in _ATTRIBUTES or inner == "svg":
            raise ValueError(f"it has <{inner}> inside <{tag}>")
        if inner != "g":
            yield _shape(inner, paint | child.attrib, _placed(child, inner, transform))
        if inner == "g" or len(child):
            yield from _leaves(child, inner, paint, transform)


def _placed(element: ElementTree.Element, tag: str, outer: Transform) -> Transform:
    """Check an element's attributes, and return its transform to the canvas."""
    if not _KNOWN[tag].issuperset(element.attrib):
        raise ValueError(f"<{tag}> has the attribute {min(element.attrib.keys() - _KNOWN[tag])!r}")
    text = element.get("transform")
    return _transformed(outer, text) if text else outer


def _split(text: str) -> tuple[list[float], list[str]]:
    """Return the numbers in a text, and what lies around them."""
    parts = _NUMBER.split(text)
    numbers = list(map(float, parts[1::2]))
    if math.hypot(*numbers) >= 1e9:
        raise ValueError(f"{text[:40]!r} is not a list of plain numbers")
    return numbers, parts[::2]


def _numbers(text: str) -> list[float]:
    numbers, rest = _split(text)
    if "".join(rest).strip(", \t\r\n"):
        raise ValueError(f"{text[:40]!r} is not a list of plain numbers")
    return numbers


def _length(text: str) -> float:
    if len(text) < 10 and text.removeprefix("-").replace(".", "", 1).isdecimal():  # most are, and need no pattern
        return float(text)
    numbers = _numbers(text.removesuffix("px"))
    if len(numbers) != 1:
        raise ValueError(f"{text[:40]!r} is not a number")
    return numbers[0]


def _transformed(outer: Transform, text: str) -> Transform:
    a, b, c, d, e, f, turned = outer
    *calls, rest = text.split(")")
    for call in [*calls, rest] if rest.strip() else calls:
        name, _, arguments = call.partition("(")
        match name.strip(", \t\r\n"), _numbers(arguments):
            case "rotate", [degrees, *centre] if len(centre) in (0, 2):
                cos, sin, (x, y) = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), centre or (0, 0)
                x, y = x - x * cos + y * sin, y - x * sin - y * cos
                e, f, turned = a * x + c * y + e, b * x + d * y + f, True
                a, b, c, d = a * cos + c * sin, b * cos + d * sin, c * cos - a * sin, d * cos - b * sin
            case "translate", [x, *more] if len(more) < 2:
                y = more[0] if more else 0
                e, f = a * x + c * y + e, b * x + d * y + f
            case "scale", [x, *more] if len(more) < 2:
                y = more[0] if more else x
                a, b, c, d = a * x, b * x, c * y, d * y
            case _:
                raise ValueError(f"it has the transform {name.strip()[:40]!r}")
    return a, b, c, d, e, f, turned


def _shape(tag: str, attributes: dict[str, str], transform: Transform) -> _Shape:
    kind, lengths, degrees = (_pointed if tag in ("polygon", "path") else _centred)(tag, attributes, transform)
    ink, ink_opacity, unused = _INKS[kind]
    if attributes[unused] != "none":
        raise ValueError(f"a {kind.name.lower().replace('_', ' ')} has a {unused}")
    opacity = _length(attributes.get(ink_opacity, "1"))
    return _Shape(kind, lengths, degrees, _colour(attributes[ink]), opacity)


def _colour(text: str) -> bytes:
    if _HEXADECIMAL.fullmatch(text):
        return bytes.fromhex(text[1:])
    colour = bytes(min(value, 255) for value in ImageColor.getrgb(text))
    if len(colour) > 3:
        raise ValueError(f"the colour {text!r} has its own opacity")
    return colour


def _pointed(tag: str, attributes: dict[str, str], transform: Transform) -> tuple[Kind, list[float], float]:
    lengths, rest = _split(attributes["d"] if "d" in attributes else f"M{attributes.get('points', '')}Z")
    kind = _kind_of_path(tag, *rest)
    if transform is not _IDENTITY:
        lengths = _moved(lengths, transform)
    if kind == Kind.STROKE:
        scale_x, scale_y, _ = _axes(transform)
        if not math.isclose(scale_x, scale_y):
            raise ValueError("a stroke is stretched")
        lengths.append(_length(attributes.get("stroke-width", "1")) * scale_x)
        if lengths[-1] < 0:
            raise ValueError("a stroke has a negative width")
    return kind, lengths, 0.0


@lru_cache(64)  # a file spells its paths in only a few ways
def _kind_of_path(tag: str, *between_numbers: str) -> Kind:
    commands = re.sub(r"[\s,]", "", "0".join(between_numbers)).replace("00L", "00").replace("z", "Z")
    if commands not in _PATHS:
        raise ValueError(f"a <{tag}> is not a triangle, a four-cornered polygon or one quadratic curve")
    return _PATHS[commands]


def _centred(tag: str, attributes: dict[str, str], transform: Transform) -> tuple[Kind, list[float], float]:
    x, y, rx, ry = [_length(attributes.get(name, "0")) for name in _CENTRED[tag]]
    if tag == "rect":
        x, y, rx, ry = x + rx / 2, y + ry / 2, rx / 2, ry / 2
    if rx < 0 or ry < 0:
        raise ValueError(f"a <{tag}> has a negative size")
    scale_x, scale_y, degrees, turned = 1.0, 1.0, 0.0, transform[-1]
    if transform is not _IDENTITY:
        (scale_x, scale_y, degrees), (x, y) = _axes(transform), _moved([x, y], transform)
    lengths = [x, y, rx * scale_x, ry * scale_y]
    if tag == "rect":
        return Kind.ROTATED_RECTANGLE if turned else Kind.RECTANGLE, lengths, degrees
    if tag == "circle" and math.isclose(scale_x, scale_y):
        return Kind.CIRCLE, lengths, 0.0
    return Kind.ROTATED_ELLIPSE if turned else Kind.ELLIPSE, lengths, degrees


def _moved(points: list[float], transform: Transform) -> list[float]:
    """Transform a list of x, y, x, y, ... in place."""
    a, b, c, d, e, f, _ = transform
    for index in range(0, len(points), 2):
        x, y = points[index], points[index + 1]
        points[index], points[index + 1] = a * x + c * y + e, b * x + d * y + f
    return points


def _axes(transform: Transform) -> tuple[float, float, float]:
    """A transform's two scales and its angle."""
    a, b, c, d, _, _, _ = transform
    scale_x, scale_y = math.hypot(a, b), math.hypot(c, d)
    if abs(a * c + b * d) > 1e-6 * scale_x * scale_y:
        raise ValueError("a transform skews a shape")
    return scale_x, scale_y, math.degrees(math.atan2(b, a))


def _quantise(shapes: list[_Shape], extent: tuple[float, float]) -> tuple[np.ndarray, float]:
    """Return shape records in the coarsest units that keep every length exact, or else in the finest that fit."""
    lengths, counts = np.zeros((len(shapes), 8)), np.array([len(shape.lengths) for shape in shapes])
    lengths[np.arange(8) < counts[:, None]] = np.fromiter(chain.from_iterable(shape.lengths for shape in shapes), float)
    reach = max(np.abs(lengths).max(initial=0), 2 * max(extent))  # with room for shapes added later
    if not reach <= 100 * max(extent):
        raise ValueError("a shape reaches too far outside the canvas")
    finest = 2.0 ** math.floor(math.log2(LARGEST / reach))
    units = min(1.0, finest)
    while units * min(extent) < 1:
        units *= 2
    if units > finest:
        raise ValueError("its viewBox is too narrow for its length")
    while units < finest and np.abs(lengths * units - np.rint(lengths * units)).max(initial=0) > 1e-6:
        units *= 2
    records = np.zeros(len(shapes), SHAPE)
    records["geometry"] = np.rint(lengths * units)
    records["kind"] = bytearray([shape.kind for shape in shapes])
    records["colour"] = np.frombuffer(b"".join([shape.colour for shape in shapes]), np.uint8).reshape(-1, 3)
    records["opacity"] = np.rint(255 * np.clip([shape.opacity for shape in shapes], 0, 1))
    angles = np.rint(np.array([shape.degrees for shape in shapes]) * PER_DEGREE) % (180 * PER_DEGREE)
    np.copyto(records["geometry"][:, ANGLE], angles, "unsafe", POINTS[records["kind"]] == 1)
    return records, units
