"""Drawings of triangles in few bytes, with each number quantised to a fixed count of bits."""

import math
from typing import NamedTuple

import numpy as np

from haidlib.primitive.descent import MOST_OPAQUE, Rates, Workspace, descend
from haidlib.primitive.drawing import Drawing, scaled
from haidlib.primitive.kinds import SHAPE, Kind
from haidlib.primitive.revision import as_trainable

# The header's bits: width and height; the background; `Precision`; the corners' range in x and in y; the count.
_HEADER = [14, 14, 5, 5, 5, 4, 4, 4, 5, 5, 5, 5, 13]
HEADER_BYTES = math.ceil(sum(_HEADER) / 8)  # the size of a file without triangles
_UNITS = 4096  # along the longer side of an unpacked drawing
_STEPS = 150
_RANGES = np.linspace(-1, 2, 32)  # that a range may start or end at, as shares of the longer side


class Precision(NamedTuple):
    """The bits of each coordinate, each channel and the opacity. With no bits of opacity, a shape is half opaque."""

    coordinate: int
    colour: int
    opacity: int = 0

    @property
    def widths(self) -> list[int]:
        """The bits of a triangle's numbers."""
        return [self.coordinate] * 6 + [self.colour] * 3 + [self.opacity]

    def shapes_in(self, budget: int) -> int:
        """Return how many triangles fit in a file of so many bytes."""
        return max(0, (8 * budget - sum(_HEADER)) // sum(self.widths))


class _Header(NamedTuple):
    """A file's header: the drawing without its shapes, and the grid to which a triangle's numbers are rounded."""

    fields: np.ndarray

    @property
    def precision(self) -> Precision:
        return Precision(*self.fields[5:8].tolist())

    @property
    def grid(self) -> tuple[np.ndarray, np.ndarray]:
        """The least value of each of a triangle's ten numbers, and the step from one value to the next."""
        starts, ends = (np.tile(_UNITS * _RANGES[self.fields[at : at + 2]], 3) for at in (8, 10))
        spans = np.r_[ends - starts, 255, 255, 255, 255] / np.maximum(_largest(self.precision.widths), 1)
        return np.r_[starts, 0, 0, 0, 0 if self.precision.opacity else 128], spans

    def positions(self, values: np.ndarray) -> np.ndarray:
        """Return the positions of values on the grid, before rounding."""
        return ((values - self.grid[0]) / self.grid[1]).clip(0, _largest(self.precision.widths))

    def values(self, positions: np.ndarray) -> np.ndarray:
        """Return the values at these positions on the grid."""
        return self.grid[0] + positions * self.grid[1]

    def drawing(self, positions: np.ndarray) -> Drawing:
        """Return the drawing whose triangles have these positions on the grid."""
        shapes, values = np.zeros(len(positions), SHAPE), np.rint(self.values(positions))
        shapes["geometry"][:, :6], shapes["colour"], shapes["opacity"] = values[:, :6], values[:, 6:9], values[:, 9]
        shapes["kind"], size = Kind.TRIANGLE, tuple(self.fields[:2].tolist())
        return Drawing(shapes, tuple((self.fields[2:5] * 255 // 31).tolist()), size, scaled(size, _UNITS))


def pack(drawing: Drawing, precision: Precision, image: np.ndarray | None = None) -> bytes:
    """Return the drawing's file. If the pixels of its `image` are given, the rounding stays close to them."""
    shapes = drawing.shapes
    if (shapes["kind"] != Kind.TRIANGLE).any():
        raise ValueError("only triangles can be packed")
    corners = shapes["geometry"][:, :6].reshape(-1, 3, 2) / max(drawing.extent)
    starts = (np.searchsorted(_RANGES, corners.min((0, 1), initial=0), "right") - 1).clip(0)
    ends = np.searchsorted(_RANGES, corners.max((0, 1), initial=0.1)).clip(max=len(_RANGES) - 1)
    background = np.rint(np.multiply(drawing.background, 31 / 255))
    header = _Header(np.array([*drawing.size, *background, *precision, *starts, *ends, len(shapes)], int))
    if (header.fields > _largest(_HEADER)).any():
        raise ValueError("the drawing is too large to be packed, or the precision too fine")
    positions = header.positions(
        np.column_stack([_UNITS * corners.reshape(-1, 6), shapes["colour"], shapes["opacity"]])
    )
    rounded = np.rint(positions if image is None else _settled(header, positions, image))
    numbers = np.r_[header.fields, rounded.ravel()].astype(int)
    bits = numbers[:, None] >> np.arange(16) & 1
    return np.packbits(bits[_used(_HEADER + precision.widths * len(shapes))]).tobytes()


def unpack(file: bytes) -> Drawing:
    """Return the drawing in a file."""
    bits = np.unpackbits(np.frombuffer(file, np.uint8))
    header = _Header(_numbers(bits, _HEADER))
    return header.drawing(_numbers(bits[sum(_HEADER) :], header.precision.widths * header.fields[-1]).reshape(-1, 10))


def _settled(header: _Header, positions: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Round the numbers a few at a time, the nearest first. Gradient steps on the rest make up for them."""
    start, is_fixed = header.drawing(positions), np.zeros(positions.shape, bool)
    workspace, trainable = (
        Workspace(image, start[:0].render(), None, _UNITS / max(start.size)),
        as_trainable(start.shapes),
    )
    rates = Rates(0.002 * max(start.size), 2.0, 0.01)
    for step in range(1, _STEPS + 1):
        values = header.values(positions)
        trainable["geometry"][:, :6], trainable["paint"] = values[:, :6], values[:, 6:] * [1, 1, 1, MOST_OPAQUE / 255]
        descend(workspace, trainable, rates, np.ones(1))
        moved = header.positions(
            np.column_stack([trainable["geometry"][:, :6], trainable["paint"] / [1, 1, 1, MOST_OPAQUE / 255]])
        )
        positions = np.where(is_fixed, positions, moved)
        nearest = np.where(is_fixed, -1, np.abs(positions - np.rint(positions))).argsort(axis=None, kind="stable")
        is_fixed.flat[nearest[: positions.size * step // _STEPS]] = True
        positions[is_fixed] = np.rint(positions[is_fixed])
    return positions


def _largest(widths: list[int]) -> np.ndarray:
    return 2 ** np.array(widths) - 1


def _used(widths: list[int]) -> np.ndarray:
    return np.arange(16) < np.array(widths, int)[:, None]


def _numbers(bits: np.ndarray, widths: list[int]) -> np.ndarray:
    table = np.zeros((len(widths), 16), int)
    table[_used(widths)] = bits[: sum(widths)]
    return table @ 2 ** np.arange(16)
