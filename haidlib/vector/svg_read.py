"""Any SVG as a graphic. What paths and plain paint cannot show is refused by name."""

from collections.abc import Iterable
from itertools import chain
from os import PathLike
from typing import IO, TYPE_CHECKING
from xml.etree.ElementTree import Element, ParseError

import numpy as np
import shapely
from fontTools.misc.transform import Identity

from . import svg_values as values
from .graphic import Graphic
from .paths import BOX, Paint, Shape, polyline
from .svg_clips import Clips, painted
from .svg_context import MARKERS, Context
from .svg_document import FOREIGN, MAX_BYTES, Document
from .svg_shapes import SHAPES, Measures, outline, paint, placed
from .svg_write import layers

if TYPE_CHECKING:
    from ..primitive.drawing import Drawing

_UNSEEN = {FOREIGN, "defs", "symbol", "style", "script", "title", "desc", "metadata", "view", "font", "font-face"}
_UNSEEN |= {"linearGradient", "radialGradient", "pattern", "clipPath", "mask", "marker", "filter", "color-profile"}
_REFUSED = {"mask", "mask-image", "filter", "mix-blend-mode", "animation", "animation-name", "offset-path"}
_REFUSED |= {"rotate", "scale", "translate", "systemLanguage", "background-image", "all", "padding", "border"}
_HARMLESS = "none", "normal", "0", "0px"
_NO_CANVAS = Measures(300, 150)  # as a browser assumes
_SLACK = 0.05 / BOX  # of the canvas, by which paint may cross a clip
_FARTHEST = 1e15


def read_svg(source: str | bytes | PathLike[str] | IO[bytes]) -> Graphic:
    """Read an SVG from a path, a binary file or its text. A `ValueError` names what cannot be represented."""
    if isinstance(source, bytes) or (isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<")):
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
        raise ValueError(f"cannot read {name}: it is not well-formed, uncompressed XML ({error})") from None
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
        canvas = shapely.box(0, 0, *self.extent) if self.extent else shapely.box(*[-_FARTHEST] * 2, *[_FARTHEST] * 2)
        self.clips = Clips(document, canvas, _SLACK * max(self.extent or _NO_CANVAS))

    def graphic(self) -> Graphic:
        root = self.document.root
        if not np.allclose(values.transform(root.get("transform", "none")), Identity):
            raise ValueError("it has a transform on its outermost <svg>")
        aspect = root.get("preserveAspectRatio", "")
        matrix = values.fitted(self.view, (0, 0, *self.extent), aspect) if self.view else Identity
        shapes = self.shapes(root, Context(matrix, {}, Measures(*(self.view[2:] or self.size or _NO_CANVAS))))
        if shapes and not np.abs(np.concatenate([p.points for one in shapes for p in one.paths])).max() < _FARTHEST:
            raise OverflowError
        left, top, right, bottom = (0, 0, *self.extent) if self.extent else _bounds(shapes)
        shapes = [shape.mapped(1, (-left, -top)) for shape in shapes] if left or top else shapes
        width, height = right - left, bottom - top
        ground, alpha = values.colour(root.get("background-color", root.get("background", "none")))
        corners = (0, 0), (width, 0), (width, height), (0, height)
        behind = [Shape((polyline(corners, True),), Paint(ground, alpha))] if alpha else []
        return Graphic((*behind, *shapes), (width, height), self.size)

    def shapes(self, element: Element, context: Context, use: Element | None = None) -> list[Shape]:
        """All that an element paints. `use` is the element that shows it, if any."""
        tag = "svg" if use is not None and element.tag == "symbol" else element.tag
        if _is_unseen(tag, element) or not (opacity := values.share(element.get("opacity", "1"))):
            return []
        for name in _REFUSED & element.attrib.keys():
            if element.attrib[name] not in _HARMLESS:
                raise ValueError(f"a <{tag}> has the property {name!r}")
        context = context.entered(element)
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
            self.clips.check_path(shapes, element.attrib["clip-path"], context)
        return shapes if opacity == 1 else _faded(shapes, opacity)

    def _all(self, elements: Iterable[Element], context: Context, use: Element | None = None) -> list[Shape]:
        return list(chain.from_iterable([self.shapes(element, context, use) for element in elements]))

    def _shape(self, element: Element, context: Context) -> list[Shape]:
        matrix, style, measures = context
        if context.is_hidden:
            return []
        for name in "fill", "stroke", *(() if element.tag in ("rect", "circle", "ellipse") else MARKERS):
            if style.get(name, "").startswith("url("):
                kind = getattr(self.document.target(style[name]), "tag", "missing element")
                raise ValueError(f"a {name} is a <{kind}>; gradients, patterns and markers cannot be represented")
        found = paint(style, measures)
        found = found._replace(fill="none") if element.tag == "line" else found
        side = max(self.extent or _NO_CANVAS) / max(map(abs, matrix[:4]))
        if found.fill == found.stroke == "none" or not (paths := outline(element.tag, element.attrib, measures, side)):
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

    def _viewport(self, element: Element, context: Context, use: Element | None) -> list[Shape]:
        """An inner <svg> or a <symbol>."""
        given = {} if use is None else {name: use.attrib[name] for name in ("width", "height") if name in use.attrib}
        usual = {"x": "0", "y": "0", "width": "100%", "height": "100%"}
        x, y, width, height = port = [context.measures.read(element.attrib | given, *pair) for pair in usual.items()]
        if min(width, height) <= 0:
            return []
        view = _view_box(element) or (0, 0, width, height)
        matrix = context.matrix.transform(values.fitted(view, port, element.get("preserveAspectRatio", "")))
        shapes = self._all(
            element, Context(matrix, context.style, context.measures._replace(width=view[2], height=view[3]))
        )
        if element.get("overflow", "hidden") not in ("visible", "auto"):
            self.clips.check(
                shapes, shapely.box(x, y, x + width, y + height), context.matrix, f"an inner <{element.tag}>"
            )
        return shapes


def _is_unseen(tag: str, element: Element) -> bool:
    is_blank = tag in ("text", "flowRoot") and not "".join(element.itertext()).strip()
    return (
        tag in _UNSEEN
        or element.get("display", "").lower() == "none"
        or is_blank
        or "requiredExtensions" in element.attrib
    )


def _bounds(shapes: list[Shape]) -> list[float]:
    """A canvas for a file without one: all its paint, and the origin."""
    return shapely.total_bounds([shapely.box(0, 0, 1, 1), *map(painted, shapes)]).tolist()


def _faded(shapes: list[Shape], opacity: float) -> list[Shape]:
    """Shapes as one translucent layer, so that they do not show through each other."""
    inner, paints = list(layers(shapes)), [shape.paint for shape in shapes]
    if len(inner) == 1:
        opacity *= paints[0].opacity
    elif any(layer[0].paint.opacity != 1 for layer in inner):
        raise ValueError("a group with an opacity holds another such group beside other shapes")
    if len(paints) == 1 and "none" in (paints[0].fill, paints[0].stroke):  # one colour needs no layer
        name = "stroke_opacity" if paints[0].fill == "none" else "fill_opacity"
        return [shapes[0]._replace(paint=paints[0]._replace(**{name: getattr(paints[0], name) * opacity}))]
    return [
        Shape(shape.paths, paint._replace(opacity=1 if index else opacity, joins_layer=index > 0))
        for index, (shape, paint) in enumerate(zip(shapes, paints, strict=True))
    ]
