"""Shapes as SVG text."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from fontTools.misc.transform import Transform

from .gradients import GEOMETRY, Gradient
from .paths import Paint, Shape

_DIGITS = 6  # of the canvas's longer side
_LAST_ZEROS = re.compile(r"\.?0+(?= |$)")
_NOT_ATTRIBUTES = "pen_transform", "opacity", "joins_layer"


def write_svg(shapes: Sequence[Shape], extent: tuple[float, float], size: tuple[float, float] | None) -> str:
    """Return SVG text for shapes on a canvas of `extent` units, which is shown at `size` pixels."""
    number = f"%.{max(1, _DIGITS - math.floor(math.log10(max(extent))))}f"
    shown = f' width="{size[0]:.7g}" height="{size[1]:.7g}"' if size else ""
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg"{shown} viewBox="0 0 {extent[0]:.7g} {extent[1]:.7g}">']
    shapes = list(map(_in_pen_coordinates, shapes))
    used = dict.fromkeys(one for _, paint in shapes for one in (paint.fill, paint.stroke) if isinstance(one, Gradient))
    parts += ["<defs>", *map(_gradient_element, used), "</defs>"] * bool(used)
    for layer in layers(shapes):
        elements, opacity = "".join(_element(shape, number) for shape in layer), layer[0].paint.opacity
        parts.append(elements if opacity == 1 else f'<g opacity="{opacity:g}">{elements}</g>')
    return "".join([*parts, "</svg>"])


def layers(shapes: Sequence[Shape]) -> Iterator[Sequence[Shape]]:
    """Return the runs of shapes that are composited together with one `opacity`."""
    starts = [index for index, shape in enumerate(shapes) if not (index and shape.paint.joins_layer)]
    return (shapes[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _in_pen_coordinates(shape: Shape) -> Shape:
    """Return the shape with its pen's transform undone, which in an SVG also moves the paths and gradients."""
    if not shape.paint.pen_transform:
        return shape
    undo = Transform(*shape.paint.pen_transform).inverse()
    paths = tuple(path._replace(points=path.points @ np.reshape(undo[:4], (2, 2))) for path in shape.paths)
    return Shape(paths, shape.paint.with_gradients_transformed(undo))


def _gradient_element(gradient: Gradient) -> str:
    geometry = "".join(
        f' {name}="{_text(value)}"' for name, value in zip(GEOMETRY[gradient.kind], gradient.geometry, strict=True)
    )
    stop = '<stop offset="{}" stop-color="{}" stop-opacity="{}"/>'
    stops = "".join(stop.format(*map(_text, one)) for one in gradient.stops)
    return (
        f'<{gradient.kind} id="{_gradient_id(gradient)}" gradientUnits="userSpaceOnUse"{geometry}'
        f' spreadMethod="{_text(gradient.spread)}" gradientTransform="matrix({_text(tuple(gradient.transform))})">'
        f"{stops}</{gradient.kind}>"
    )


def _gradient_id(gradient: Gradient) -> str:
    """Return an id that follows from the content, so that SVGs in one web page do not take each other's gradients."""
    return "g" + hashlib.sha256(_text(tuple(gradient)).encode()).hexdigest()[:12]


def _element(shape: Shape, number: str) -> str:
    paths = [path.reversed() if path.erases else path for path in shape.paths]
    forms = {name: name + " ".join([number] * count) for name, count in zip("MLCZ", (2, 2, 6, 0), strict=True)}
    data = " ".join(forms[name] % tuple(numbers) for path in paths for name, numbers in path.commands())
    return f'<path d="{_LAST_ZEROS.sub("", data)}"{_attributes(shape.paint)}/>'


@lru_cache(1024)
def _attributes(paint: Paint) -> str:
    pairs = zip(Paint._fields, paint, Paint(), strict=True)
    attributes = {
        name: _text(value) for name, value, default in pairs if value != default and name not in _NOT_ATTRIBUTES
    }
    attributes |= {"transform": f"matrix({_text(paint.pen_transform)} 0 0)"} if paint.pen_transform else {}
    return "".join(f' {name.replace("_", "-")}="{text}"' for name, text in attributes.items())


def _text(value: Any) -> str:
    if isinstance(value, Gradient):
        return f"url(#{_gradient_id(value)})"
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    return escape(value) if isinstance(value, str) else f"{value + 0.0:.8g}"  # the sum turns -0 into 0
