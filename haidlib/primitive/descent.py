"""Gradient steps on all shapes together.

Painting from back to front gives the picture f, and its residual r from the target. Going through the shapes
again from the front, keep the share T of light that gets through those passed, and the part B of f that comes
from the rest. If a shape of colour k covers a pixel with the opacity a, then raising a changes f by

    D = (T k - B) / (1 - a),

and half the squared error by r.D. Summed over the shape, that gives the slope for its opacity, and summed along
its outline, the slope for moving that. Removing it changes f by -a D, which gives its worth.
"""

import math
from typing import NamedTuple

import numpy as np

from .jit import entry, inlined, kernel
from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS, RADIUS_X, RADIUS_Y, Kind
from .lanes import WIDTH, Record, aligned_zeros, fill, load, store, total
from .outline import MAX_SEGMENTS, trace
from .raster import Mask, clear_row, cover, coverage, lanes_of_row, new_mask, new_planes
from .tables import dot

_RED, _OPACITY, _NUMBERS = 8, 11, 12  # places among a shape's numbers, after its geometry
LOOSE = np.dtype(
    [
        ("geometry", "f8", 8),  # as in a stored shape, but not rounded
        ("paint", "f8", 4),  # red, green and blue to 255, and opacity to 1
        ("slope", "f8", _NUMBERS),  # of half the squared error
        ("mean", "f8", _NUMBERS),  # of recent slopes
        ("square", "f8", _NUMBERS),  # the mean of their squares
        ("worth", "f8"),  # the squared error that removing it would add
        ("age", "i8"),  # in steps
        ("kind", "i8"),
    ]
)
MOST_OPAQUE = 254 / 255  # what lies behind a shape must leave a trace
_MOMENTUM, _MEMORY = 0.93, 0.98  # Adam's two betas


class Rates(NamedTuple):
    """The usual lengths of a step."""

    pixels: float
    colour: float
    opacity: float


class Easel(NamedTuple):
    """A target, and room to compare a picture with it. All planes are laid out as the mask's."""

    target: np.ndarray  # red, green, blue and weight
    ground: np.ndarray  # what lies behind the loose shapes
    picture: np.ndarray  # f, and then B
    residual: np.ndarray  # r, times the weight
    through: np.ndarray  # T
    slopes: np.ndarray  # r.D, under the latest shape
    mask: Mask
    pulls: np.ndarray  # the slope for each point of its outline
    moved: np.ndarray  # that outline, after a small change
    grid: float  # stored units per pixel


def new_easel(pixels: np.ndarray, ground: np.ndarray, weights: np.ndarray | None, grid: float) -> Easel:
    """An easel for uint8 pixels of the target and the ground."""
    mask = new_mask(*pixels.shape[:2])
    target = new_planes(mask, [*pixels.transpose(2, 0, 1), 1 if weights is None else weights])
    picture, residual, through, slopes = (aligned_zeros((n, *mask.steps.shape), np.float32) for n in (3, 3, 1, 1))
    behind, (pulls, moved) = new_planes(mask, list(ground.transpose(2, 0, 1))), np.zeros((2, MAX_SEGMENTS, 2))
    return Easel(target, behind, picture, residual, through, slopes, mask, pulls, moved, grid)


@entry
def descend(easel: Easel, shapes: np.ndarray, rates: Rates, schedule: np.ndarray) -> None:
    """Take one of Adam's steps for each factor in `schedule`."""
    for factor in schedule:
        _paint_all(easel, shapes)
        for index in range(len(shapes) - 1, -1, -1):
            _peel(easel, shapes[index])
            _pull(easel, shapes[index])
            _step(shapes[index], rates, factor, easel.grid)


@inlined
def _paint_all(easel: Easel, shapes: np.ndarray) -> None:
    mask, picture, plane = easel.mask, easel.picture, easel.mask.steps.size
    for at in range(0, 3 * plane, WIDTH):
        store(load(easel.ground, at), picture, at)
    for index in range(len(shapes)):
        red, green, blue, opacity = shapes[index].paint
        top, bottom = cover(mask, shapes[index], 1 / easel.grid, 1 / easel.grid, 0.0)
        for y in range(top, bottom):
            before = fill(0)
            for at in lanes_of_row(mask, y):
                covered, before = coverage(mask, at, before)
                store(fill(0), mask.steps, at)
                for channel, value in enumerate((red, green, blue)):
                    old = load(picture, at + channel * plane)
                    store(old + covered * opacity * (value - old), picture, at + channel * plane)
            clear_row(mask, y)
    for at in range(0, plane, WIDTH):
        store(fill(1), easel.through, at)
        weight = load(easel.target, at + 3 * plane)
        for place in at, at + plane, at + 2 * plane:
            store(weight * (load(picture, place) - load(easel.target, place)), easel.residual, place)


@inlined
def _peel(easel: Easel, shape: Record) -> None:
    """Take the front shape off B and T, and find the slopes of its paint, and its worth."""
    mask, picture, plane = easel.mask, easel.picture, easel.mask.steps.size
    colour, opacity = (fill(shape.paint[0]), fill(shape.paint[1]), fill(shape.paint[2])), fill(shape.paint[3])
    red = green = blue = raised = squares = fill(0)
    top, bottom = cover(mask, shape, 1 / easel.grid, 1 / easel.grid, 0.0)
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(mask, y):
            covered, before = coverage(mask, at, before)
            store(fill(0), mask.steps, at)
            alpha, through = covered * opacity, load(easel.through, at)
            shown, undo = through * alpha, 1 / (1 - alpha)
            b = load(picture, at), load(picture, at + plane), load(picture, at + 2 * plane)
            r = load(easel.residual, at), load(easel.residual, at + plane), load(easel.residual, at + 2 * plane)
            d = through * colour[0] - b[0], through * colour[1] - b[1], through * colour[2] - b[2]
            slope = dot(r, d) * undo
            red, green, blue = red + shown * r[0], green + shown * r[1], blue + shown * r[2]
            raised += covered * slope
            squares += (alpha * undo) * (alpha * undo) * dot(d, d) * load(easel.target, at + 3 * plane)
            for channel in range(3):
                store(b[channel] - shown * colour[channel], picture, at + channel * plane)
            store(through - shown, easel.through, at)
            store(slope, easel.slopes, at)
        clear_row(mask, y)
    for place, lanes in enumerate((red, green, blue, raised)):
        shape.slope[_RED + place] = total(lanes)
    shape.worth = total(squares) - 2 * shape.paint[3] * shape.slope[_OPACITY]


@inlined
def _pull(easel: Easel, shape: Record) -> None:
    """Find the slopes of the geometry, from those of the outline's points."""
    points, pulls, scale = easel.mask.points, easel.pulls, 1 / easel.grid
    count, area = trace(shape, scale, points), 0.0
    for end in range(count):
        pulls[end, 0] = pulls[end, 1] = 0.0
    for end in range(count):
        start = end - 1 if end else count - 1
        x, y = points[start, 0] * scale, points[start, 1] * scale
        dx, dy = points[end, 0] * scale - x, points[end, 1] * scale - y
        area += x * dy - y * dx
        near, far = _along(easel, x, y, dx, dy)
        pulls[start, 0] += near * dy
        pulls[start, 1] -= near * dx
        pulls[end, 0] += far * dy
        pulls[end, 1] -= far * dx
    for index in range(_free_numbers(shape.kind)):
        shape.slope[index] = math.copysign(shape.paint[3] * scale, area) * _chain(easel, shape, index, count)


@inlined
def _along(easel: Easel, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The mean of r.D along an edge, shared between its start and its end."""
    samples = int(max(abs(dx), abs(dy))) + 2
    share, whole, far = 1 / samples, 0.0, 0.0
    for sample in range(samples):
        t = (sample + 0.5) * share
        u, v = x + t * dx, y + t * dy
        if 0 <= u < easel.mask.width and 0 <= v < len(easel.mask.start):
            slope = easel.slopes[0, np.uint64(v), np.uint64(u)]
            whole, far = whole + slope, far + t * slope
    return (whole - far) * share, far * share


@kernel
def _chain(easel: Easel, shape: Record, index: int, count: int) -> float:
    """The pulls on an outline, times how far its points move with one number of the geometry."""
    change, slope = 1e-4, 0.0
    _shift(shape, index, change)
    if trace(shape, 1 / easel.grid, easel.moved) == count:
        for point in range(count):
            for axis in range(2):
                slope += easel.pulls[point, axis] * (easel.moved[point, axis] - easel.mask.points[point, axis])
    _shift(shape, index, -change)
    return slope / change


@inlined
def _free_numbers(kind: int) -> int:
    if POINTS[kind] > 1:
        return 2 * POINTS[kind]
    return RADIUS_Y if kind == Kind.CIRCLE else ANGLE + int(kind >= Kind.ROTATED_RECTANGLE)


@inlined
def _shift(shape: Record, index: int, change: float) -> None:
    shape.geometry[index] += change
    if shape.kind == Kind.CIRCLE:
        shape.geometry[RADIUS_Y] = shape.geometry[RADIUS_X]


@inlined
def _step(shape: Record, rates: Rates, factor: float, grid: float) -> None:
    shape.age += 1
    g, momentum, memory = shape.geometry, max(1 - _MOMENTUM, 1 / shape.age), max(1 - _MEMORY, 1 / shape.age)
    for index in range(_NUMBERS):
        shape.mean[index] += momentum * (shape.slope[index] - shape.mean[index])
        shape.square[index] += memory * (shape.slope[index] ** 2 - shape.square[index])
        step = -factor * shape.mean[index] / math.sqrt(shape.square[index] + 1e-9)
        if index == _OPACITY:
            shape.paint[3] = min(max(shape.paint[3] + step * rates.opacity, 0.0), MOST_OPAQUE)
        elif index >= _RED:
            shape.paint[index - _RED] = min(max(shape.paint[index - _RED] + step * rates.colour, 0.0), 255.0)
        elif index < _free_numbers(shape.kind):
            step, is_centred = step * rates.pixels * grid, POINTS[shape.kind] == 1
            if is_centred and index == ANGLE:  # so that its ends move as far
                turn = math.degrees(step / max(g[RADIUS_X], g[RADIUS_Y], grid))
                g[ANGLE] = (g[ANGLE] + turn * PER_DEGREE) % (180 * PER_DEGREE)
            else:
                least = 1.0 if is_centred and index >= RADIUS_X else -LARGEST
                _shift(shape, index, min(max(g[index] + step, least), LARGEST) - g[index])
