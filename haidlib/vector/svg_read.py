"""Reading an SVG as a graphic. What paths, colours and gradients cannot show is refused by name."""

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
from .svg_clips import Clips, paint_hull
from .svg_context import MARKERS, Context, font_size
from .svg_document import FOREIGN, MAX_BYTES, Document
from .svg_gradients import Gradients
from .svg_shapes import SHAPES, LengthBasis, outline, paint, transformed
from .svg_write import layers

if TYPE_CHECKING:
    from ..primitive.drawing import Drawing

_NOT_DRAWN = {FOREIGN, "defs", "symbol", "style", "script", "title", "desc", "metadata", "view", "font", "font-face"}
_NOT_DRAWN |= {"linearGradient", "radialGradient", "pattern", "clipPath", "mask", "marker", "filter", "color-profile"}
_REFUSED_PROPERTIES = {"mask", "mask-image", "filter", "mix-blend-mode", "animation", "animation-name", "offset-path"}
_REFUSED_PROPERTIES |= {"rotate", "scale", "translate", "systemLanguage", "background-image", "all"}
_REFUSED_PROPERTIES |= {"padding", "border"}
_NEUTRAL_VALUES = "none", "normal", "0", "0px"
_RELATIVE_SIZES = "%", "auto", "vw", "vh"
_DEFAULT_VIEWPORT = 300, 150  # as a browser assumes
_CLIP_TOLERANCE = 0.2 / BOX  # of the canvas, by which paint may cross a clip
_MAX_COORDINATE = 1e15
_WHOLE_PLANE = shapely.box(-_MAX_COORDINATE, -_MAX_COORDINATE, _MAX_COORDINATE, _MAX_COORDINATE)


def read_svg(source: str | bytes | PathLike[str] | IO[bytes]) -> Graphic:
    """Read an SVG as a graphic whose paths have only the commands M, L, C and Z.

    Args:
        source: The path of an SVG file, a file that is open in binary mode, or the SVG's text or bytes.

    Returns:
        A :class:`Graphic` with the SVG's shapes, colours and gradients, and with its transforms applied.

    Raises:
        ValueError: If the SVG is broken, or uses what paths cannot represent, such as text or a filter.

    Example:
        >>> from haidlib import vector
        >>> graphic = vector.read_svg('<svg viewBox="0 0 24 24"><circle cx="12" cy="12" r="9" fill="red"/></svg>')
        >>> [name for name, numbers in graphic.paths[0].commands()]
        ['M', 'C', 'C', 'C', 'C', 'Z']
        >>> graphic.shapes[0].paint.fill
        '#ff0000'
    """
    if isinstance(source, bytes) or (isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<")):
        return _read(source, "the SVG")
    if isinstance(source, str | PathLike):
        with open(source, "rb") as file:
            return read_svg(file)
    return _read(source.read(MAX_BYTES + 1), str(getattr(source, "name", "the SVG")))


def from_drawing(drawing: "Drawing") -> Graphic:
    """Convert a drawing of primitive shapes to a graphic.

    Args:
        drawing: A :class:`haidlib.Drawing`, as :func:`haidlib.fit` returns it.

    Returns:
        A :class:`Graphic` whose first shape is the drawing's background.

    Example:
        >>> import numpy as np
        >>> import haidlib
        >>> from haidlib import vector
        >>> image = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
        >>> len(vector.from_drawing(haidlib.fit(image, 5)).shapes)
        6
    """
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


def _pixel_size(root: Element, view: tuple[float, ...], fonts: values.FontSizes) -> tuple[float, float] | None:
    """Return the width and height in pixels that a file asks for, if it asks for any."""
    texts = (root.get(name, "auto") for name in ("width", "height"))
    width, height = (None if text.endswith(_RELATIVE_SIZES) else values.length(text, None, fonts) for text in texts)
    if any(side is not None and side <= 0 for side in (width, height)):
        raise ValueError("its width or height is not positive")
    if view and (width or height):
        scale = width / view[2] if width else (height or 0) / view[3]
        return width or scale * view[2], height or scale * view[3]
    return (width, height) if width and height else None


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.view = document, _view_box(document.root)
        rem = font_size(document.root.attrib.pop("font-size", "inherit"), values.DEFAULT_FONTS)
        fonts = values.FontSizes(rem, rem)
        self.size = _pixel_size(document.root, self.view, fonts)
        width, height = self.view[2:] or self.size or _DEFAULT_VIEWPORT
        self.outermost = Context(Identity, {}, LengthBasis(width, height, fonts))
        self.gradients = Gradients(document, self.outermost)
        self.extent = self.size or self.view[2:]
        canvas = shapely.box(0, 0, *self.extent) if self.extent else _WHOLE_PLANE
        self.clips = Clips(document, canvas, _CLIP_TOLERANCE * max(self.extent or _DEFAULT_VIEWPORT))

    def graphic(self) -> Graphic:
        root = self.document.root
        if not np.allclose(values.transform(root.get("transform", "none")), Identity):
            raise ValueError("it has a transform on its outermost <svg>")
        aspect = root.get("preserveAspectRatio", "")
        matrix = values.fitted(self.view, (0, 0, *self.extent), aspect) if self.view else Identity
        shapes = self.shapes(root, self.outermost._replace(matrix=matrix))
        points = [path.points for shape in shapes for path in shape.paths]
        if points and not np.abs(np.concatenate(points)).max() < _MAX_COORDINATE:
            raise OverflowError
        left, top, right, bottom = (0, 0, *self.extent) if self.extent else _bounds(shapes)
        shapes = [shape.mapped(1, (-left, -top)) for shape in shapes] if left or top else shapes
        width, height = right - left, bottom - top
        background, alpha = values.colour(root.get("background-color", root.get("background", "none")))
        corners = (0, 0), (width, 0), (width, height), (0, height)
        behind = [Shape((polyline(corners, True),), Paint(background, alpha))] if alpha else []
        return Graphic((*behind, *shapes), (width, height), self.size)

    def shapes(self, element: Element, context: Context, use: Element | None = None) -> list[Shape]:
        """Return all the shapes that an element paints. `use` is the <use> element that shows it, if any."""
        tag = "svg" if use is not None and element.tag == "symbol" else element.tag
        if _is_not_drawn(tag, element) or not (opacity := values.fraction(element.get("opacity", "1"))):
            return []
        for name in _REFUSED_PROPERTIES & element.attrib.keys():
            if element.attrib[name] not in _NEUTRAL_VALUES:
                raise ValueError(f"a <{tag}> has the property {name!r}")
        context = context.entered(element)
        if not context.matrix.xx * context.matrix.yy - context.matrix.xy * context.matrix.yx:
            return []
        if tag in SHAPES:
            shapes = self._shape(element, context)
        elif tag == "use":
            shift = (context.basis.read(element.attrib, name) for name in "xy")
            context = context._replace(matrix=context.matrix.translate(*shift))
            shapes = self._shapes_of_all(self.document.used(element), context, element)
        elif tag == "svg" and element is not self.document.root:
            shapes = self._viewport(element, context, use)
        elif tag == "switch":
            usable = [one for one in element if one.tag not in _NOT_DRAWN and "requiredExtensions" not in one.attrib]
            shapes = self._shapes_of_all(usable[:1], context)
        elif tag in ("g", "a", "svg"):
            shapes = self._shapes_of_all(element, context)
        else:
            raise ValueError(f"it has {'an' if tag[0] in 'aeiou' else 'a'} <{tag}>, which paths cannot represent")
        if shapes and element.get("clip-path", "none") != "none":
            shapes = self.clips.clipped(shapes, element.attrib["clip-path"], context)
        return shapes if opacity == 1 else _with_opacity(shapes, opacity)

    def _shapes_of_all(self, elements: Iterable[Element], context: Context, use: Element | None = None) -> list[Shape]:
        return list(chain.from_iterable([self.shapes(element, context, use) for element in elements]))

    def _shape(self, element: Element, context: Context) -> list[Shape]:
        matrix, style, basis = context
        if context.is_hidden:
            return []
        for name in () if element.tag in ("rect", "circle", "ellipse") else MARKERS:
            if style.get(name, "").startswith("url("):
                raise ValueError(f"a <{element.tag}> has a <marker>, which cannot be represented")
        side = max(self.extent or _DEFAULT_VIEWPORT) / max(map(abs, matrix[:4]))
        if not (paths := outline(element.tag, element.attrib, basis, side)):
            return []
        found = paint(style, basis, lambda address: self.gradients.resolve(address, paths, basis))
        found = found._replace(fill="none") if element.tag == "line" else found
        if found.fill == found.stroke == "none":
            return []
        if found.stroke != "none" and element.get("vector-effect", "none") != "none":
            raise ValueError(f"a <{element.tag}> has the property 'vector-effect'")
        if found.stroke_dasharray and "pathLength" in element.attrib:
            raise ValueError(f"a dashed <{element.tag}> has the property 'pathLength'")
        shape = transformed(paths, found, matrix)
        order = style.get("paint-order", "").replace("markers", "").split()
        if order[:1] == ["stroke"] and "none" not in (found.fill, found.stroke):
            return [Shape(shape.paths, shape.paint._replace(fill="none")), Shape(shape.paths, Paint(*found[:3]))]
        return [shape]

    def _viewport(self, element: Element, context: Context, use: Element | None) -> list[Shape]:
        """Return the shapes of an inner <svg> or a <symbol>, fitted into its viewport."""
        given = {} if use is None else {name: use.attrib[name] for name in ("width", "height") if name in use.attrib}
        usual = {"x": "0", "y": "0", "width": "100%", "height": "100%"}
        x, y, width, height = port = [context.basis.read(element.attrib | given, *pair) for pair in usual.items()]
        if min(width, height) <= 0:
            return []
        view = _view_box(element) or (0, 0, width, height)
        matrix = context.matrix.transform(values.fitted(view, port, element.get("preserveAspectRatio", "")))
        shapes = self._shapes_of_all(
            element, Context(matrix, context.style, context.basis._replace(width=view[2], height=view[3]))
        )
        if element.get("overflow", "hidden") not in ("visible", "auto"):
            self.clips.check(
                shapes, shapely.box(x, y, x + width, y + height), context.matrix, f"an inner <{element.tag}>"
            )
        return shapes


def _is_not_drawn(tag: str, element: Element) -> bool:
    is_blank = tag in ("text", "flowRoot") and not "".join(element.itertext()).strip()
    return (
        tag in _NOT_DRAWN
        or element.get("display", "").lower() == "none"
        or is_blank
        or "requiredExtensions" in element.attrib
    )


def _bounds(shapes: list[Shape]) -> list[float]:
    """Return the bounds of a canvas for a file without one, which holds all its paint and the origin."""
    return shapely.total_bounds([shapely.box(0, 0, 1, 1), *map(paint_hull, shapes)]).tolist()


def _with_opacity(shapes: list[Shape], opacity: float) -> list[Shape]:
    """Return the shapes as one translucent layer, so that they do not show through each other."""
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
