"""Anti-aliased painting, by the exact area that a polygon covers in each pixel."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .jit import entry, inlined, kernel
from .lanes import WIDTH, Lanes, Record, absolute, fill, last, load, minimum, rint, running_sum, store
from .limits import MAX_OUTPUT_PIXELS
from .outline import MAX_SEGMENTS, trace

f32, u64 = np.float32, np.uint64  # Numba tests a signed index for wrap-around
_NOWHERE = 1 << 30


class Mask(NamedTuple):
    """One shape's coverage, as its change from each pixel to the next."""

    steps: np.ndarray  # (height, stride)
    start: np.ndarray  # each row's first column with a step
    stop: np.ndarray  # and its last
    points: np.ndarray  # room for an outline
    width: int


def new_mask(height: int, width: int) -> Mask:
    """An empty mask. Its rows are padded, so that lanes may start at any pixel."""
    stride = (width // WIDTH + 2) * WIDTH
    start, stop = np.full(height, _NOWHERE, np.int32), np.zeros(height, np.int32)
    return Mask(np.zeros((height, stride), f32), start, stop, np.empty((MAX_SEGMENTS, 2)), width)


@kernel
def cover(mask: Mask, shape: Record, scale_x: float, scale_y: float, shift: float) -> tuple[int, int]:
    """Add a shape to an empty mask, scaled to pixels and shifted. Return its range of rows."""
    points = mask.points
    count = trace(shape, max(scale_x, scale_y), points)
    x0, y0 = points[count - 1, 0] * scale_x + shift, points[count - 1, 1] * scale_y + shift
    top = bottom = y0
    for i in range(count):
        x1, y1 = points[i, 0] * scale_x + shift, points[i, 1] * scale_y + shift
        _add_edge(mask, x0, y0, x1, y1)
        top, bottom, x0, y0 = min(top, y1), max(bottom, y1), x1, y1
    return max(int(top), 0), min(int(bottom) + 1, len(mask.start))


@inlined
def _add_edge(mask: Mask, x0: float, y0: float, x1: float, y1: float) -> None:
    """Add an edge. Its parts beside the canvas move onto the canvas's sides."""
    sign = 1.0
    if y1 < y0:
        x0, y0, x1, y1, sign = x1, y1, x0, y0, -1.0
    y, bottom = max(y0, 0.0), min(y1, float(len(mask.start)))
    if bottom <= y:
        return
    slope = (x1 - x0 + 1e-9) / (y1 - y0)
    steepness = 1 / slope
    at_left, at_right = y0 - x0 * steepness, y0 + (mask.width - x0) * steepness
    for side in min(at_left, at_right), max(at_left, at_right), bottom:
        end = min(side, bottom)
        x = min(max(x0 + (y - y0) * slope, 0.0), mask.width)
        row = int(y)
        while y < end:
            y_next = min(row + 1.0, end)
            x_next = min(max(x0 + (y_next - y0) * slope, 0.0), mask.width)
            add_crossing(mask, row, min(x, x_next), max(x, x_next), sign * (y_next - y), sign * abs(steepness))
            x, y, row = x_next, y_next, row + 1


@inlined
def add_crossing(mask: Mask, row: int, left: float, right: float, rise: float, rise_per_pixel: float) -> None:
    """Add the part of an edge that lies in one row, where it runs from `left` to `right`."""
    y, column = u64(row), int(left)
    mask.start[y] = min(mask.start[y], column)
    mask.stop[y] = max(mask.stop[y], int(right) + 1)
    wall, carry = column + 1.0, 0.0
    while right > wall:
        part = rise_per_pixel * (wall - left)
        inside = part * (wall - left) / 2
        mask.steps[y, u64(column)] += f32(carry + inside)
        carry, rise = part - inside, rise - part
        left, wall, column = wall, wall + 1, column + 1
    inside = rise * (wall - (left + right) / 2)
    mask.steps[y, u64(column)] += f32(carry + inside)
    mask.steps[y, u64(column + 1)] += f32(rise - inside)


@inlined
def lanes_of_row(mask: Mask, y: int) -> range:
    """The flat indices at which to load the part of a row that has steps."""
    row = y * mask.steps.shape[1]
    return range(row + mask.start[y], row + mask.stop[y] + 1, WIDTH)


@inlined
def clear_row(mask: Mask, y: int) -> None:
    """Mark a row as empty, once its steps are zero."""
    mask.start[y], mask.stop[y] = _NOWHERE, 0


@inlined
def coverage(mask: Mask, at: int, before: Lanes) -> tuple[Lanes, Lanes]:
    """Coverage from the flat index `at` on, and the `before` of the next lanes in the row."""
    signed = before + running_sum(load(mask.steps, at))
    return minimum(absolute(signed), 1), last(signed)


@inlined
def blend(old: Lanes, colour: Lanes, alpha: Lanes) -> Lanes:
    """Paint over pixels, and round to 8 bits as a viewer does."""
    return rint(old + alpha * (colour - old))


@kernel
def paint(planes: np.ndarray, mask: Mask, top: int, bottom: int, shape: Record) -> None:
    """Blend the shape's colour into (3, height, stride) planes through the mask, and empty it."""
    plane = mask.steps.size
    colour = fill(shape.colour[0]), fill(shape.colour[1]), fill(shape.colour[2])
    opacity = fill(shape.opacity / 255)
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(mask, y):
            covered, before = coverage(mask, at, before)
            store(fill(0), mask.steps, at)
            alpha = covered * opacity
            for channel in range(3):
                index = at + channel * plane
                store(blend(load(planes, index), colour[channel], alpha), planes, index)
        clear_row(mask, y)


@entry
def _paint_all(shapes: np.ndarray, scale: tuple[float, float], planes: np.ndarray, mask: Mask, out: np.ndarray) -> None:
    for i in range(len(shapes)):
        top, bottom = cover(mask, shapes[i], scale[0], scale[1], 0.0)
        paint(planes, mask, top, bottom, shapes[i])
    for y in range(len(out)):
        red, green, blue, row = planes[0, y], planes[1, y], planes[2, y], out[y]
        for x in range(mask.width):
            row[u64(3 * x)], row[u64(3 * x + 1)], row[u64(3 * x + 2)] = red[x], green[x], blue[x]


def new_planes(mask: Mask, channels: Sequence[np.ndarray | int]) -> np.ndarray:
    """Channels of pixels, or of one value each, laid out as `paint` needs them."""
    planes = np.zeros((len(channels), *mask.steps.shape), np.uint8)
    for plane, channel in zip(planes, channels, strict=True):
        plane[:, : mask.width] = channel
    return planes


def rasterise(
    parts: Iterable[np.ndarray], background: tuple[int, int, int], size: tuple[int, int], extent: tuple[float, float]
) -> Iterator[np.ndarray]:
    """Paint arrays of `checked_shapes` on a canvas of `extent` units. Yield the pixels after each array."""
    width, height = size
    if max(width, 2 * WIDTH) * height > MAX_OUTPUT_PIXELS:  # the shortest row is padded to this length
        raise ValueError(f"{width:,} x {height:,} pixels are too many to render; give a smaller size")
    mask = new_mask(height, width)
    planes = new_planes(mask, background)
    for shapes in parts:
        out = np.empty((height, 3 * width), np.uint8)
        _paint_all(shapes, (width / extent[0], height / extent[1]), planes, mask, out)
        yield out.reshape(height, width, 3)
