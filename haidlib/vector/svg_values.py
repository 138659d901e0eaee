"""What SVG's lengths, colours and transforms mean. tinycss2 reads their text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any

import tinycss2
from fontTools.misc.transform import Identity, Transform
from tinycss2.color4 import parse_color

_PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16, "rem": 16}
_DEGREES = {"deg": 1, "rad": 180 / math.pi, "grad": 0.9, "turn": 360}
_ALIGNED = {"Min": 0, "Mid": 0.5, "Max": 1}


def quoted(text: str) -> str:
    """The start of a file's text, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _significant(tokens: Iterable[Any]) -> Iterator[Any]:
    return (token for token in tokens if token.type not in ("whitespace", "comment") and token != ",")


def _amount(token: Any, units: dict[str, float], whole: float | None = None) -> float:
    if token.type == "number":
        return float(token.value)
    if token.type == "percentage" and whole is not None:
        return token.value * whole / 100
    if token.type == "dimension" and token.lower_unit in units:
        return token.value * units[token.lower_unit]
    raise ValueError(f"{quoted(token.serialize())} is no number or length that can be used")


@lru_cache(4096)
def lengths(text: str, whole: float | None = None, font_size: float = 16) -> tuple[float, ...]:
    """A list of lengths, in pixels. Percentages are of `whole`."""
    tokens, units = _significant(tinycss2.parse_component_value_list(text)), _PIXELS | {"em": font_size}
    values = tuple(_amount(token, units, whole) for token in tokens)
    if not all(map(math.isfinite, values)):
        raise ValueError(f"{quoted(text)} is too large, or in ems of a font of unknown size")
    return values


def length(text: str, whole: float | None = None, font_size: float = 16) -> float:
    """One length, or a plain number."""
    if len(values := lengths(text, whole, font_size)) != 1:
        raise ValueError(f"{quoted(text)} is not one number")
    return values[0]


def share(text: str) -> float:
    """An opacity, from 0 to 1."""
    return min(max(length(text, 1), 0), 1)


@lru_cache(4096)
def colour(text: str) -> tuple[str, float]:
    """`#rrggbb` and its opacity."""
    if text.lower() == "none":
        return "none", 0
    parsed: Any = None if text.startswith("color(") else parse_color(text)
    if getattr(parsed, "space", None) not in ("srgb", "hsl", "hwb"):
        raise ValueError(f"{quoted(text)} is no sRGB colour")
    *channels, alpha = parsed.to("srgb")
    return "#" + bytes(round(255 * min(max(channel or 0, 0), 1)) for channel in channels).hex(), alpha


@lru_cache(1024)
def transform(text: str) -> Transform:
    """A list of transforms, as one."""
    tokens = _significant(tinycss2.parse_component_value_list("" if text == "none" else text))
    steps = []
    for token in tokens:
        if token.type == "function":
            name, inside = token.lower_name, token.arguments
        else:  # SVG allows a space before the bracket
            name, inside = token.serialize().lower(), getattr(next(tokens, None), "content", ())
        units = _DEGREES if name.startswith(("rotate", "skew")) else _PIXELS
        steps.append(_step(name, [_amount(one, units) for one in _significant(inside)]))
    return reduce(Transform.transform, steps, Identity)


def _step(name: str, numbers: list[float]) -> Transform:
    match name, numbers:
        case "matrix", [_, _, _, _, _, _]:
            return Transform(*numbers)
        case ("translate", [_] | [_, _]) | ("translatex", [_]):
            return Identity.translate(*numbers)
        case "translate3d", [x, y, _]:
            return Identity.translate(x, y)
        case "translatey", [y]:
            return Identity.translate(0, y)
        case "scale", [_] | [_, _]:
            return Identity.scale(*numbers)
        case "scalex" | "scaley", [factor]:
            return Identity.scale(factor, 1) if name == "scalex" else Identity.scale(1, factor)
        case "rotate", [angle]:
            return Identity.rotate(math.radians(angle))
        case "rotate", [angle, x, y]:
            return about(Identity.rotate(math.radians(angle)), x, y)
        case "skewx" | "skewy", [angle]:
            return Identity.skew(**{name[-1]: math.radians(angle)})
    raise ValueError(f"{quoted(name)} with {len(numbers)} numbers is no transform in the plane")


def about(change: Transform, x: float, y: float) -> Transform:
    """A transform with another origin."""
    return Identity.translate(x, y).transform(change).translate(-x, -y)


def fitted(view: Sequence[float], port: Sequence[float], aspect: str) -> Transform:
    """From a viewBox into a viewport, each as x, y, width and height. `aspect` is `preserveAspectRatio`."""
    align, *rest = aspect.removeprefix("defer").split() or ["xMidYMid"]
    scale_x, scale_y = port[2] / view[2], port[3] / view[3]
    if align == "none":
        return Identity.translate(*port[:2]).scale(scale_x, scale_y).translate(-view[0], -view[1])
    if not {align[1:4], align[5:]} <= set(_ALIGNED):
        raise ValueError(f"{quoted(aspect)} is no preserveAspectRatio")
    scale = (max if rest == ["slice"] else min)(scale_x, scale_y)
    x = port[0] + _ALIGNED[align[1:4]] * (port[2] - scale * view[2])
    y = port[1] + _ALIGNED[align[5:]] * (port[3] - scale * view[3])
    return Identity.translate(x, y).scale(scale).translate(-view[0], -view[1])
