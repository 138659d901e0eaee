"""Adam's steps on all shapes together."""

import math
from typing import NamedTuple

import numpy as np

from .gradients import OPACITY, PARAMETERS, RED, free_parameters, new_layers, new_scene, shift, sweep
from .jit import entry, inlined
from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS, RADIUS_X, RADIUS_Y
from .lanes import Record
from .tiles import new_tape, untiled

TRAINABLE = np.dtype(
    [
        ("geometry", "f8", 8),  # as in a stored shape, but not rounded
        ("paint", "f8", 4),  # red, green and blue to 255, and opacity to 1
        ("gradient", "f8", PARAMETERS),  # of half the squared error
        ("mean", "f8", PARAMETERS),  # of recent gradients
        ("square", "f8", PARAMETERS),  # the mean of their squares
        ("product", "f8", 4),  # and of x times y, for each corner
        ("importance", "f8"),  # the squared error that removing it would add
        ("age", "i8"),  # in steps
        ("kind", "i8"),
    ]
)
MOST_OPAQUE = 254 / 255  # what lies behind a shape must leave a trace
_MOMENTUM, _MEMORY = 0.9, 0.92  # Adam's two betas
_ROUNDNESS = 0.003  # the least share of a corner's squared gradient that any direction is taken to have


class Rates(NamedTuple):
    """Adam's learning rates."""

    pixels: float
    colour: float
    opacity: float


class Workspace:
    """A target, what lies behind the trainable shapes, and the buffers of the passes through them."""

    def __init__(self, pixels: np.ndarray, backdrop: np.ndarray, weights: np.ndarray | None, grid: float) -> None:
        self.scene, self.size = new_scene(pixels, backdrop, weights, grid), pixels.shape[:2]
        self.layers, self.tape, self.passes = new_layers(0), new_tape(1024), 0

    def measure(self, shapes: np.ndarray, stride: int = 1, depth: int = -1) -> None:
        """Fill in the gradients and the importance, from every `stride`th band in turn. See `sweep` for `depth`."""
        self.passes += stride > 1
        if len(self.layers.outlines) != len(shapes):
            self.layers = new_layers(len(shapes))
        while not sweep(self.scene, self.layers, self.tape, shapes, depth, self.passes % stride, stride):
            self.tape = new_tape(2 * len(self.tape.edges))

    def section(self, shapes: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a target, weights and a canvas, on top of which a shape gains what it would gain at this depth."""
        self.measure(shapes, depth=depth)
        target, canvas = (untiled(tiles, *self.size) for tiles in self.scene.section)
        return target[..., :3], target[..., 3], canvas[..., :3]


def descend(workspace: Workspace, shapes: np.ndarray, rates: Rates, schedule: np.ndarray, stride: int = 1) -> None:
    """Take one of Adam's steps for each factor in `schedule`."""
    grid = workspace.scene.grid
    for factor in schedule:
        workspace.measure(shapes, stride)
        _step_all(shapes, rates, factor, grid, stride * grid * grid)


@entry
def _step_all(shapes: np.ndarray, rates: Rates, factor: float, grid: float, area: float) -> None:
    """Step every shape. Each pixel stands for an `area`, so that the means outlast a change of resolution."""
    for number in range(len(shapes)):
        shape = shapes[number]
        shape.age += 1
        momentum, memory = max(1 - _MOMENTUM, 1 / shape.age), max(1 - _MEMORY, 1 / shape.age)
        for index in range(PARAMETERS):
            shape.mean[index] += momentum * (area * shape.gradient[index] - shape.mean[index])
            shape.square[index] += memory * ((area * shape.gradient[index]) ** 2 - shape.square[index])
        for index in range(RED, PARAMETERS):
            rate, most = (rates.opacity, MOST_OPAQUE) if index == OPACITY else (rates.colour, 255.0)
            shape.paint[index - RED] = min(max(shape.paint[index - RED] + factor * rate * _way(shape, index), 0), most)
        if POINTS[shape.kind] == 1:
            _step_centred(shape, factor * rates.pixels * grid, grid)
            continue
        for corner in range(POINTS[shape.kind]):
            product = area * area * shape.gradient[2 * corner] * shape.gradient[2 * corner + 1]
            shape.product[corner] += memory * (product - shape.product[corner])
            _step_corner(shape, corner, factor * rates.pixels * grid)


@inlined
def _way(shape: Record, index: int) -> float:
    return -shape.mean[index] / math.sqrt(shape.square[index] + 1e-9)


@inlined
def _step_corner(shape: Record, corner: int, rate: float) -> None:
    """Divide by the root of the 2 x 2 matrix of squares, so that a corner slides freely along a slanted contour."""
    x, y, xy = 2 * corner, 2 * corner + 1, shape.product[corner]
    least = _ROUNDNESS * (shape.square[x] + shape.square[y]) + 1e-9
    xx, yy = shape.square[x] + least, shape.square[y] + least
    root = math.sqrt(xx * yy - xy * xy)
    scale = rate / (root * math.sqrt(xx + yy + 2 * root))
    for index, other, square in (x, y, yy), (y, x, xx):
        step = scale * (xy * shape.mean[other] - (square + root) * shape.mean[index])
        shape.geometry[index] = min(max(shape.geometry[index] + step, -LARGEST), LARGEST)


@inlined
def _step_centred(shape: Record, rate: float, grid: float) -> None:
    g = shape.geometry
    for index in range(free_parameters(shape.kind)):
        step = rate * _way(shape, index)
        if index == ANGLE:  # so that its ends move as far
            turn = math.degrees(step / max(g[RADIUS_X], g[RADIUS_Y], grid))
            g[ANGLE] = (g[ANGLE] + turn * PER_DEGREE) % (180 * PER_DEGREE)
        else:
            shift(shape, index, min(max(g[index] + step, 1.0 if index >= RADIUS_X else -LARGEST), LARGEST) - g[index])
