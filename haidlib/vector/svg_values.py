"""What SVG's lengths, colours and transforms mean. tinycss2 reads their text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import tinycss2
from fontTools.misc.transform import Identity, Transform
from tinycss2.color4 import Color, parse_color

_PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16}
_DEGREES = {"deg": 1, "rad": 180 / math.pi, "grad": 0.9, "turn": 360}
_ROUND_UP = 0.5 + 1e-9  # CSS rounds a half up, and Python to the even number
_ALIGNED = {"Min": 0, "Mid": 0.5, "Max": 1}


class FontSizes(NamedTuple):
    """The pixels in an `em`, which is an element's font size, and in a `rem`, which is the outermost element's."""

    em: float = 16
    rem: float = 16


DEFAULT_FONTS = FontSizes()


def quoted(text: str) -> str:
    """Return the start of a text in quotes, for a message."""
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
def lengths(text: str, whole: float | None = None, fonts: FontSizes = DEFAULT_FONTS) -> tuple[float, ...]:
    """Parse a list of lengths into pixels. Percentages are of `whole`."""
    tokens, units = _significant(tinycss2.parse_component_value_list(text)), _PIXELS | fonts._asdict()
    values = tuple(_amount(token, units, whole) for token in tokens)
    if not all(map(math.isfinite, values)):
        raise ValueError(f"{quoted(text)} is too large, or in ems of a font of unknown size")
    return values


def length(text: str, whole: float | None = None, fonts: FontSizes = DEFAULT_FONTS) -> float:
    """Parse one length into pixels, or one plain number."""
    if len(values := lengths(text, whole, fonts)) != 1:
        raise ValueError(f"{quoted(text)} is not one number")
    return values[0]


def fraction(text: str) -> float:
    """Parse a number or a percentage, such as an opacity, and clamp it to the range from 0 to 1."""
    return min(max(length(text, 1), 0), 1)


@lru_cache(4096)
def colour(text: str) -> tuple[str, float]:
    """Parse a CSS colour into `#rrggbb` and its opacity. Values out of range are clamped."""
    if text.lower() == "none":
        return "none", 0
    parsed: Any = None if text.startswith("color(") else parse_color(text)
    if getattr(parsed, "space", None) not in ("srgb", "hsl", "hwb"):
        raise ValueError(f"{quoted(text)} is no sRGB colour")
    if parsed.space != "srgb":  # tinycss2 does not clamp; Chromium does, but caps only a saturation in percent
        hue, *rest = (coordinate or 0 for coordinate in parsed.coordinates)
        most = 100 if parsed.space == "hsl" and "%" in text.partition("/")[0] else math.inf
        parsed = Color(parsed.space, [hue, *(min(max(one, 0), most) for one in rest)], parsed.alpha)
    *channels, alpha = parsed.to("srgb")
    return "#" + bytes(int(255 * min(max(channel, 0), 1) + _ROUND_UP) for channel in channels).hex(), alpha


@lru_cache(1024)
def transform(text: str, fonts: FontSizes = DEFAULT_FONTS) -> Transform:
    """Parse a list of transforms into one matrix."""
    tokens = _significant(tinycss2.parse_component_value_list("" if text == "none" else text))
    steps = []
    for token in tokens:
        if token.type == "function":
            name, inside = token.lower_name, token.arguments
        else:  # SVG allows a space before the bracket
            name, inside = token.serialize().lower(), getattr(next(tokens, None), "content", ())
        units = _DEGREES if name.startswith(("rotate", "skew")) else _PIXELS | fonts._asdict()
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
    """Return the transform with its origin moved to (x, y)."""
    return Identity.translate(x, y).transform(change).translate(-x, -y)


def fitted(view: Sequence[float], port: Sequence[float], aspect: str) -> Transform:
    """Return the transform from a viewBox to a viewport, each x, y, width and height, by `preserveAspectRatio`."""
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
