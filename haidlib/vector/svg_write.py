"""Shapes as SVG text."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape

import numpy as np

from .paths import Paint, Shape

_DIGITS = 6  # of the canvas's longer side
_LAST_ZEROS = re.compile(r"\.?0+(?= |$)")
_NOT_ATTRIBUTES = "nib", "opacity", "joins_layer"


def write_svg(shapes: Sequence[Shape], extent: tuple[float, float], size: tuple[float, float] | None) -> str:
    """SVG text for shapes on a canvas of `extent` units, shown at `size` pixels."""
    number = f"%.{max(1, _DIGITS - math.floor(math.log10(max(extent))))}f"
    shown = f' width="{size[0]:.7g}" height="{size[1]:.7g}"' if size else ""
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg"{shown} viewBox="0 0 {extent[0]:.7g} {extent[1]:.7g}">']
    for layer in layers(shapes):
        elements, opacity = "".join(_element(shape, number) for shape in layer), layer[0].paint.opacity
        parts.append(elements if opacity == 1 else f'<g opacity="{opacity:g}">{elements}</g>')
    return "".join([*parts, "</svg>"])


def layers(shapes: Sequence[Shape]) -> Iterator[Sequence[Shape]]:
    """The runs of shapes that share one `opacity`."""
    starts = [index for index, shape in enumerate(shapes) if not (index and shape.paint.joins_layer)]
    return (shapes[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _element(shape: Shape, number: str) -> str:
    paths = [path.reversed() if path.erases else path for path in shape.paths]
    if shape.paint.nib:  # the transform will squash the pen, and must leave the paths where they are
        undo = np.linalg.inv(np.reshape(shape.paint.nib, (2, 2)))
        paths = [path._replace(points=path.points @ undo) for path in paths]
    forms = {name: name + " ".join([number] * count) for name, count in zip("MLCZ", (2, 2, 6, 0), strict=True)}
    data = " ".join(forms[name] % tuple(numbers) for path in paths for name, numbers in path.commands())
    return f'<path d="{_LAST_ZEROS.sub("", data)}"{_attributes(shape.paint)}/>'


@lru_cache(1024)
def _attributes(paint: Paint) -> str:
    pairs = zip(Paint._fields, paint, Paint(), strict=True)
    said = {name: _text(value) for name, value, usual in pairs if value != usual and name not in _NOT_ATTRIBUTES}
    said |= {"transform": f"matrix({_text(paint.nib)} 0 0)"} if paint.nib else {}
    return "".join(f' {name.replace("_", "-")}="{text}"' for name, text in said.items())


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    return escape(value) if isinstance(value, str) else f"{value:.8g}"
