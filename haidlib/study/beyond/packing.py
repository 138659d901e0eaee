"""Drawings of triangles in few bytes: each number cut to a fixed count of bits."""

from typing import NamedTuple

import numpy as np

from ...primitive.drawing import Drawing, scaled
from ...primitive.kinds import SHAPE, Kind

# The bits of the head: width and height; the background; `Precision`; the corners' range in x and in y; the count.
_HEAD = [14, 14, 5, 5, 5, 4, 4, 4, 5, 5, 5, 5, 13]
_UNITS = 4096  # along the longer side of an unpacked drawing
_RANGES = np.linspace(-1, 2, 32)  # that a range may start or end at, as shares of the longer side


class Precision(NamedTuple):
    """The bits of each coordinate, each channel and the opacity. Without any, a shape is half opaque."""

    place: int
    colour: int
    opacity: int = 0

    @property
    def widths(self) -> list[int]:
        """The bits of a triangle's numbers."""
        return [self.place] * 6 + [self.colour] * 3 + [self.opacity]

    def shapes_in(self, budget: int) -> int:
        """How many triangles fit in so many bytes."""
        return max(0, (8 * budget - sum(_HEAD)) // sum(self.widths))


def pack(drawing: Drawing, precision: Precision) -> bytes:
    """The drawing's file."""
    shapes = drawing.shapes
    if (shapes["kind"] != Kind.TRIANGLE).any():
        raise ValueError("only triangles can be packed")
    corners = shapes["geometry"][:, :6].reshape(-1, 3, 2) / max(drawing.extent)
    starts = (np.searchsorted(_RANGES, corners.min((0, 1), initial=0), "right") - 1).clip(0)
    ends = np.searchsorted(_RANGES, corners.max((0, 1), initial=0.1)).clip(max=len(_RANGES) - 1)
    places = (corners - _RANGES[starts]) / (_RANGES[ends] - _RANGES[starts])
    shares = np.column_stack([places.reshape(-1, 6), shapes["colour"] / 255, shapes["opacity"] / 255]).clip(0, 1)
    background = np.rint(np.multiply(drawing.background, 31 / 255))
    head = [*drawing.size, *background, *precision, *starts, *ends, len(shapes)]
    numbers = np.r_[head, np.rint(shares * _largest(precision.widths)).ravel()].astype(int)
    widths = _HEAD + precision.widths * len(shapes)
    if (numbers > _largest(widths)).any():
        raise ValueError("the drawing is too large to be packed, or the precision too fine")
    return np.packbits((numbers[:, None] >> np.arange(16) & 1)[_used(widths)]).tobytes()


def unpack(file: bytes) -> Drawing:
    """The drawing in a file."""
    bits = np.unpackbits(np.frombuffer(file, np.uint8))
    size, background, sizes, starts, ends, (count,) = np.split(_numbers(bits, _HEAD), [2, 5, 8, 10, 12])
    precision, shapes = Precision(*sizes.tolist()), np.zeros(count, SHAPE)
    numbers = _numbers(bits[sum(_HEAD) :], precision.widths * count).reshape(count, 10)
    shares = numbers / np.maximum(_largest(precision.widths), 1)
    corners = _RANGES[starts] + shares[:, :6].reshape(-1, 3, 2) * (_RANGES[ends] - _RANGES[starts])
    shapes["geometry"][:, :6], shapes["colour"] = (
        np.rint(_UNITS * corners.reshape(-1, 6)),
        np.rint(255 * shares[:, 6:9]),
    )
    shapes["kind"], shapes["opacity"] = Kind.TRIANGLE, np.rint(255 * shares[:, 9]) if precision.opacity else 128
    ground, shown = tuple(np.rint(background * 255 / 31).astype(int).tolist()), tuple(size.tolist())
    return Drawing(shapes, ground, shown, scaled(shown, _UNITS))


def _largest(widths: list[int]) -> np.ndarray:
    return 2 ** np.array(widths) - 1


def _used(widths: list[int]) -> np.ndarray:
    return np.arange(16) < np.array(widths, int)[:, None]


def _numbers(bits: np.ndarray, widths: list[int]) -> np.ndarray:
    table = np.zeros((len(widths), 16), int)
    table[_used(widths)] = bits[: sum(widths)]
    return table @ 2 ** np.arange(16)
