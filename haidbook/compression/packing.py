"""Drawings of triangles in few bytes: each number cut to a fixed count of bits."""

from typing import NamedTuple

import numpy as np

from haidlib.primitive.descent import MOST_OPAQUE, Rates, descend, new_workspace
from haidlib.primitive.drawing import Drawing, scaled
from haidlib.primitive.kinds import SHAPE, Kind
from haidlib.primitive.revision import as_trainable

# The bits of the head: width and height; the background; `Precision`; the corners' range in x and in y; the count.
_HEAD = [14, 14, 5, 5, 5, 4, 4, 4, 5, 5, 5, 5, 13]
_UNITS = 4096  # along the longer side of an unpacked drawing
_STEPS = 150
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


class _Frame(NamedTuple):
    """What a file's head says: the drawing without its shapes, and the least and most of each number of a triangle."""

    head: np.ndarray

    @property
    def precision(self) -> Precision:
        return Precision(*self.head[5:8].tolist())

    @property
    def grid(self) -> tuple[np.ndarray, np.ndarray]:
        """The least value of each of a triangle's ten numbers, and the step from one value to the next."""
        starts, ends = (np.tile(_UNITS * _RANGES[self.head[at : at + 2]], 3) for at in (8, 10))
        spans = np.r_[ends - starts, 255, 255, 255, 255] / np.maximum(_largest(self.precision.widths), 1)
        return np.r_[starts, 0, 0, 0, 0 if self.precision.opacity else 128], spans

    def places(self, values: np.ndarray) -> np.ndarray:
        """Where values lie on the grid."""
        return ((values - self.grid[0]) / self.grid[1]).clip(0, _largest(self.precision.widths))

    def values(self, places: np.ndarray) -> np.ndarray:
        """The reverse of `places`."""
        return self.grid[0] + places * self.grid[1]

    def drawing(self, places: np.ndarray) -> Drawing:
        """With triangles at these places."""
        shapes, values = np.zeros(len(places), SHAPE), np.rint(self.values(places))
        shapes["geometry"][:, :6], shapes["colour"], shapes["opacity"] = values[:, :6], values[:, 6:9], values[:, 9]
        shapes["kind"], size = Kind.TRIANGLE, tuple(self.head[:2].tolist())
        return Drawing(shapes, tuple((self.head[2:5] * 255 // 31).tolist()), size, scaled(size, _UNITS))


def pack(drawing: Drawing, precision: Precision, image: np.ndarray | None = None) -> bytes:
    """The drawing's file. Given the pixels of its `image`, it rounds so as to stay close to that."""
    shapes = drawing.shapes
    if (shapes["kind"] != Kind.TRIANGLE).any():
        raise ValueError("only triangles can be packed")
    corners = shapes["geometry"][:, :6].reshape(-1, 3, 2) / max(drawing.extent)
    starts = (np.searchsorted(_RANGES, corners.min((0, 1), initial=0), "right") - 1).clip(0)
    ends = np.searchsorted(_RANGES, corners.max((0, 1), initial=0.1)).clip(max=len(_RANGES) - 1)
    background = np.rint(np.multiply(drawing.background, 31 / 255))
    frame = _Frame(np.array([*drawing.size, *background, *precision, *starts, *ends, len(shapes)], int))
    if (frame.head > _largest(_HEAD)).any():
        raise ValueError("the drawing is too large to be packed, or the precision too fine")
    places = frame.places(np.column_stack([_UNITS * corners.reshape(-1, 6), shapes["colour"], shapes["opacity"]]))
    numbers = np.r_[frame.head, np.rint(places if image is None else _settled(frame, places, image)).ravel()].astype(
        int
    )
    return np.packbits((numbers[:, None] >> np.arange(16) & 1)[_used(_HEAD + precision.widths * len(shapes))]).tobytes()


def unpack(file: bytes) -> Drawing:
    """The drawing in a file."""
    bits = np.unpackbits(np.frombuffer(file, np.uint8))
    frame = _Frame(_numbers(bits, _HEAD))
    return frame.drawing(_numbers(bits[sum(_HEAD) :], frame.precision.widths * frame.head[-1]).reshape(-1, 10))


def _settled(frame: _Frame, places: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Round the numbers a few at a time, the nearest first. Gradient steps on the rest make up for them."""
    start, is_fixed = frame.drawing(places), np.zeros(places.shape, bool)
    easel, loose = new_workspace(image, start[:0].render(), None, _UNITS / max(start.size)), as_trainable(start.shapes)
    rates = Rates(0.002 * max(start.size), 2.0, 0.01)
    for step in range(1, _STEPS + 1):
        values = frame.values(places)
        loose["geometry"][:, :6], loose["paint"] = values[:, :6], values[:, 6:] * [1, 1, 1, MOST_OPAQUE / 255]
        descend(easel, loose, rates, np.ones(1))
        moved = frame.places(np.column_stack([loose["geometry"][:, :6], loose["paint"] / [1, 1, 1, MOST_OPAQUE / 255]]))
        places = np.where(is_fixed, places, moved)
        nearest = np.where(is_fixed, -1, np.abs(places - np.rint(places))).argsort(axis=None, kind="stable")
        is_fixed.flat[nearest[: places.size * step // _STEPS]] = True
        places[is_fixed] = np.rint(places[is_fixed])
    return places


def _largest(widths: list[int]) -> np.ndarray:
    return 2 ** np.array(widths) - 1


def _used(widths: list[int]) -> np.ndarray:
    return np.arange(16) < np.array(widths, int)[:, None]


def _numbers(bits: np.ndarray, widths: list[int]) -> np.ndarray:
    table = np.zeros((len(widths), 16), int)
    table[_used(widths)] = bits[: sum(widths)]
    return table @ 2 ** np.arange(16)
