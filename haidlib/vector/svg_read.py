"""Any SVG as a graphic. What paths and plain paint cannot show is refused by name."""

import math
from collections.abc import Iterable, Mapping
from itertools import chain
from os import PathLike
from typing import IO, TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
import shapely
from fontTools.misc.transform import Identity, Transform

from . import svg_values as values
from .geometry import flattened, painted
from .graphic import Graphic
from .paths import BOX, Paint, Shape, polyline
from .svg_document import FOREIGN, MAX_BYTES, Document
from .svg_shapes import SHAPES, Measures, outline, paint, placed
from .svg_write import layers

if TYPE_CHECKING:
    from ..primitive.drawing import Drawing

_INHERITED = {"color", "visibility", "paint-order", "marker", "marker-start", "marker-mid", "marker-end"}
_INHERITED |= {name.replace("_", "-") for name in Paint._fields if name.startswith(("fill", "stroke"))}
_UNSEEN = {FOREIGN, "defs", "symbol", "style", "script", "title", "desc", "metadata", "view", "font", "font-face"}
_UNSEEN |= {"linearGradient", "radialGradient", "pattern", "clipPath", "mask", "marker", "filter", "color-profile"}
_ANIMATIONS = {"animate", "animateColor", "animateMotion", "animateTransform", "set"}
_REFUSED = {"mask", "mask-image", "filter", "mix-blend-mode", "animation", "animation-name", "offset-path"}
_REFUSED |= {"rotate", "scale", "translate", "transform-box", "systemLanguage", "background-image"}
_HARMLESS = "none", "normal", "view-box"
_ORIGINS = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_NO_CANVAS = Measures(300, 150)  # as a browser assumes
_SLACK = 0.05 / BOX  # of the canvas, by which paint may cross a clip
_FARTHEST = 1e15


class _Context(NamedTuple):
    """What an element gets from those around it."""

    matrix: Transform
    style: Mapping[str, str]
    measures: Measures


def read_svg(source: str | PathLike[str] | IO[bytes]) -> Graphic:
    """Read an SVG from a path, a binary file or its text. A `ValueError` names what cannot be represented."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        return _read(source, "the SVG")
    if isinstance(source, str | PathLike):
        with open(source, "rb") as file:
            return read_svg(file)
    return _read(source.read(MAX_BYTES + 1), str(getattr(source, "name", "the SVG")))


def from_drawing(drawing: "Drawing") -> Graphic:
    """One of `haidlib.fit`'s drawings. Its background is the first shape."""
    return read_svg(drawing.to_svg())


def _read(text: str | bytes, name: str) -> Graphic:
    try:
        with np.errstate(all="raise", under="ignore"):
            return _Reader(Document(text)).graphic()
    except ParseError as error:
        raise ValueError(f"cannot read {name}: it is not well-formed XML ({error})") from None
    except ArithmeticError:
        raise ValueError(f"cannot read {name}: it has numbers that are too large or too small") from None
    except RecursionError:
        raise ValueError(f"cannot read {name}: its CSS is nested too deeply") from None
    except (ValueError, LookupError) as error:
        raise ValueError(f"cannot read {name}: {error}") from None


def _view_box(element: Element) -> tuple[float, ...]:
    view = values.lengths(text := element.get("viewBox", ""))
    if view and (len(view) != 4 or min(view[2:]) <= 0):
        raise ValueError(f"the viewBox {values.quoted(text)} is not x, y, and a positive width and height")
    return view


def _own_size(root: Element, view: tuple[float, ...]) -> tuple[float, float] | None:
    """The size in pixels that a file asks for."""
    texts = (root.get(name, "auto") for name in ("width", "height"))
    width, height = (None if text.endswith(("%", "auto", "vw", "vh")) else values.length(text) for text in texts)
    if any(side is not None and side <= 0 for side in (width, height)):
        raise ValueError("its width or height is not positive")
    if view and (width or height):
        scale = width / view[2] if width else (height or 0) / view[3]
        return width or scale * view[2], height or scale * view[3]
    return (width, height) if width and height else None


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.view = document, _view_box(document.root)
        self.size = _own_size(document.root, self.view)
        self.extent = self.size or self.view[2:]
        self.canvas = shapely.box(0, 0, *self.extent) if self.extent else shapely.box(0, 0, _FARTHEST, _FARTHEST)

    def graphic(self) -> Graphic:
        root = self.document.root
        for element in (one for one in root.iter() if one.tag in _ANIMATIONS):
            raise ValueError(f"it has an animation, <{element.tag}>")
        if root.get("transform", "none") != "none":
            raise ValueError("it has a transform on its outermost <svg>")
        aspect = root.get("preserveAspectRatio", "")
        matrix = values.fitted(self.view, (0, 0, *self.extent), aspect) if self.view else Identity
        shapes = self.shapes(root, _Context(matrix, {}, Measures(*(self.view[2:] or self.size or _NO_CANVAS))))
        if shapes and not np.abs(np.concatenate([p.points for one in shapes for p in one.paths])).max() < _FARTHEST:
            raise OverflowError
        width, height = self.extent or np.max([(1, 1), *(painted(one).bounds[2:] for one in shapes)], 0).tolist()
        ground, alpha = values.colour(root.get("background-color", root.get("background", "none")))
        corners = (0, 0), (width, 0), (width, height), (0, height)
        behind = [Shape((polyline(corners, True),), Paint(ground, alpha * _opacity(root)))] if alpha else []
        return Graphic((*behind, *shapes), (width, height), self.size)

    def shapes(self, element: Element, context: _Context, use: Element | None = None) -> list[Shape]:
        """All that an element paints. `use` is the element that shows it, if any."""
        tag = "svg" if use is not None and element.tag == "symbol" else element.tag
        if tag in _UNSEEN or element.get("display", "").lower() == "none" or not (opacity := _opacity(element)):
            return []
        for name in _REFUSED & element.attrib.keys():
            if element.attrib[name] not in _HARMLESS:
                raise ValueError(f"a <{tag}> has the property {name!r}")
        context = _entered(element, context)
        if not context.matrix.xx * context.matrix.yy - context.matrix.xy * context.matrix.yx:
            return []
        if tag in SHAPES:
            shapes = self._shape(element, context)
        elif tag == "use":
            shift = (context.measures.read(element.attrib, name) for name in "xy")
            context = context._replace(matrix=context.matrix.translate(*shift))
            shapes = self._all(self.document.used(element), context, element)
        elif tag == "svg" and element is not self.document.root:
            shapes = self._viewport(element, context, use)
        elif tag == "switch":
            usable = [one for one in element if one.tag not in _UNSEEN and "requiredExtensions" not in one.attrib]
            shapes = self._all(usable[:1], context)
        elif tag in ("g", "a", "svg"):
            shapes = self._all(element, context)
        else:
            raise ValueError(f"it has {'an' if tag[0] in 'aeiou' else 'a'} <{tag}>, which paths cannot represent")
        if shapes and element.get("clip-path", "none") != "none":
            self._check_clip(shapes, self._clip(element.attrib["clip-path"], context), "a <clipPath>")
        return shapes if opacity == 1 else _faded(shapes, opacity)

    def _all(self, elements: Iterable[Element], context: _Context, use: Element | None = None) -> list[Shape]:
        return list(chain.from_iterable([self.shapes(element, context, use) for element in elements]))

    def _shape(self, element: Element, context: _Context) -> list[Shape]:
        matrix, style, measures = context
        if style.get("visibility", "visible").lower() != "visible":
            return []
        for name in "fill", "stroke", "marker", "marker-start", "marker-mid", "marker-end":
            if style.get(name, "").startswith("url("):
                kind = getattr(self.document.target(style[name]), "tag", "missing element")
                raise ValueError(f"a {name} is a <{kind}>; gradients, patterns and markers cannot be represented")
        found = paint(style, measures)
        found = found._replace(fill="none") if element.tag == "line" else found
        if found.fill == found.stroke == "none" or not (paths := outline(element.tag, element.attrib, measures)):
            return []
        if found.stroke != "none" and element.get("vector-effect", "none") != "none":
            raise ValueError(f"a <{element.tag}> has the property 'vector-effect'")
        if found.stroke_dasharray and "pathLength" in element.attrib:
            raise ValueError(f"a dashed <{element.tag}> has the property 'pathLength'")
        shape = placed(paths, found, matrix)
        order = style.get("paint-order", "").replace("markers", "").split()
        if order[:1] == ["stroke"] and "none" not in (found.fill, found.stroke):
            return [Shape(shape.paths, shape.paint._replace(fill="none")), Shape(shape.paths, Paint(*found[:3]))]
        return [shape]

    def _viewport(self, element: Element, context: _Context, use: Element | None) -> list[Shape]:
        """An inner <svg> or a <symbol>."""
        given = {} if use is None else {name: use.attrib[name] for name in ("width", "height") if name in use.attrib}
        usual = {"x": "0", "y": "0", "width": "100%", "height": "100%"}
        x, y, width, height = port = [context.measures.read(element.attrib | given, *pair) for pair in usual.items()]
        if min(width, height) <= 0:
            return []
        view = _view_box(element) or (0, 0, width, height)
        matrix = context.matrix.transform(values.fitted(view, port, element.get("preserveAspectRatio", "")))
        shapes = self._all(
            element, _Context(matrix, context.style, context.measures._replace(width=view[2], height=view[3]))
        )
        if element.get("overflow", "hidden") not in ("visible", "auto"):
            corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
            self._check_clip(
                shapes, shapely.Polygon(context.matrix.transformPoints(corners)), f"an inner <{element.tag}>"
            )
        return shapes

    def _clip(self, address: str, context: _Context) -> shapely.Geometry:
        """An area that a clip is sure to leave as it is."""
        clip = self.document.target(address) if address.startswith("url(") else Element("")
        if clip is None:
            return self.canvas
        if clip.tag != "clipPath" or "objectBoundingBox" in clip.attrib.values():
            return shapely.Polygon()
        if any("clip-path" in one.attrib for one in clip.iter()):
            return shapely.Polygon()
        inside = _entered(clip, context._replace(style={}))
        plain = [one for one in clip if one.tag in SHAPES or (one.tag == "use" and self._is_plain(one))]
        areas = [shapely.Polygon(_ring(one)) for one in self._all(plain, inside) if len(one.paths) == 1]
        return shapely.union_all([area for area in areas if area.is_valid])

    def _is_plain(self, use: Element) -> bool:
        return all(one.tag in SHAPES and "clip-path" not in one.attrib for one in self.document.used(use))

    def _check_clip(self, shapes: list[Shape], clip: shapely.Geometry, what: str) -> None:
        """Design tools clip to the canvas, or to a frame around all the paint. Such a clip changes nothing."""
        clip = clip.buffer(_SLACK * max(self.extent or _NO_CANVAS))
        seen = (painted(shape) & self.canvas for shape in shapes)
        if not clip.covers(self.canvas) and not all(area.is_empty or clip.covers(area) for area in seen):
            raise ValueError(f"{what} cuts off some paint, and clipping cannot be represented")


def _ring(shape: Shape) -> np.ndarray:
    corners = flattened(shape.paths[0])
    return corners if len(corners) > 2 else corners[:0]


def _opacity(element: Element) -> float:
    return values.share(element.get("opacity", "1"))


def _entered(element: Element, context: _Context) -> _Context:
    """With an element's own properties and transform."""
    (matrix, style, measures), own = context, element.attrib
    said = {name: own[name] for name in _INHERITED & own.keys() if own[name] not in ("inherit", "unset")}
    if said.get("color", "").lower() == "currentcolor":
        del said["color"]
    if (font := own.get("font-size", ""))[:1].isdigit():
        measures = measures._replace(font_size=values.length(font, measures.font_size, measures.font_size))
    if "transform" in own:
        words = [*own.get("transform-origin", "0 0").split(), "center"][:2]
        words = words[::-1] if words[0] in ("top", "bottom") or words[1] in ("left", "right") else words
        x, y = (values.length(_ORIGINS.get(word, word), whole) for word, whole in zip(words, measures, strict=False))
        matrix = matrix.transform(values.about(values.transform(own["transform"]), x, y))
        if not all(map(math.isfinite, matrix)):
            raise OverflowError
    return _Context(matrix, {**style, **said}, measures)


def _faded(shapes: list[Shape], opacity: float) -> list[Shape]:
    """Shapes as one translucent layer, so that they do not show through each other."""
    inner = list(layers(shapes))
    if len(inner) == 1:
        opacity, paints = opacity * shapes[0].paint.opacity, [shape.paint for shape in shapes]
    elif all(layer[0].paint.opacity == 1 for layer in inner):
        paints = [shape.paint for shape in shapes]
    else:
        raise ValueError("a group with an opacity holds another such group beside other shapes")
    if len(paints) == 1 and "none" in (paints[0].fill, paints[0].stroke):  # one colour needs no layer
        name = "stroke_opacity" if paints[0].fill == "none" else "fill_opacity"
        return [shapes[0]._replace(paint=paints[0]._replace(**{name: getattr(paints[0], name) * opacity}))]
    return [
        Shape(shape.paths, paint._replace(opacity=1 if index else opacity, joins_layer=index > 0))
        for index, (shape, paint) in enumerate(zip(shapes, paints, strict=True))
    ]
