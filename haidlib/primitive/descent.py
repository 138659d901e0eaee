"""Gradient steps on all shapes together.

Painting from back to front gives the picture f, and its residual r from the target. Going through the shapes
again from the front, keep the transmittance T of those passed, and the part B of f that comes
from the rest. If a shape of colour k covers a pixel with the opacity a, then raising a changes f by

    D = (T k - B) / (1 - a),

and half the squared error by r.D. Summed over the shape, that gives the gradient for its opacity, and summed along
its outline, the gradient for its geometry. Removing it changes f by -a D, which gives its importance.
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

_RED, _OPACITY, _PARAMETERS = 8, 11, 12  # indices among a shape's parameters, after its geometry
TRAINABLE = np.dtype(
    [
        ("geometry", "f8", 8),  # as in a stored shape, but not rounded
        ("paint", "f8", 4),  # red, green and blue to 255, and opacity to 1
        ("gradient", "f8", _PARAMETERS),  # of half the squared error
        ("mean", "f8", _PARAMETERS),  # of recent gradients
        ("square", "f8", _PARAMETERS),  # the mean of their squares
        ("importance", "f8"),  # the squared error that removing it would add
        ("age", "i8"),  # in steps
        ("kind", "i8"),
    ]
)
MOST_OPAQUE = 254 / 255  # what lies behind a shape must leave a trace
_MOMENTUM, _MEMORY = 0.93, 0.98  # Adam's two betas


class Rates(NamedTuple):
    """Adam's learning rates."""

    pixels: float
    colour: float
    opacity: float


class Workspace(NamedTuple):
    """The target and the buffers of the forward and backward passes. All planes have the mask's layout."""

    target: np.ndarray  # red, green, blue and weight
    backdrop: np.ndarray  # what lies behind the trainable shapes
    picture: np.ndarray  # f, and then B
    residual: np.ndarray  # r, times the weight
    transmittance: np.ndarray  # T
    gradients: np.ndarray  # r.D, under the latest shape
    mask: Mask
    point_gradients: np.ndarray  # the gradient for each point of its outline
    moved: np.ndarray  # that outline, after a small change
    grid: float  # stored units per pixel


def new_workspace(pixels: np.ndarray, backdrop: np.ndarray, weights: np.ndarray | None, grid: float) -> Workspace:
    """Return a workspace, given the uint8 pixels of the target and of what lies behind the trainable shapes."""
    mask = new_mask(*pixels.shape[:2])
    target = new_planes(mask, [*pixels.transpose(2, 0, 1), 1 if weights is None else weights])
    picture, residual, transmittance, gradients = (
        aligned_zeros((n, *mask.steps.shape), np.float32) for n in (3, 3, 1, 1)
    )
    behind, (point_gradients, moved) = (
        new_planes(mask, list(backdrop.transpose(2, 0, 1))),
        np.zeros((2, MAX_SEGMENTS, 2)),
    )
    return Workspace(target, behind, picture, residual, transmittance, gradients, mask, point_gradients, moved, grid)


@entry
def descend(workspace: Workspace, shapes: np.ndarray, rates: Rates, schedule: np.ndarray) -> None:
    """Take one of Adam's steps for each factor in `schedule`."""
    for factor in schedule:
        _paint_all(workspace, shapes)
        for index in range(len(shapes) - 1, -1, -1):
            _paint_gradient(workspace, shapes[index])
            _geometry_gradient(workspace, shapes[index])
            _step(shapes[index], rates, factor, workspace.grid)


@inlined
def _paint_all(workspace: Workspace, shapes: np.ndarray) -> None:
    mask, picture, plane = workspace.mask, workspace.picture, workspace.mask.steps.size
    for at in range(0, 3 * plane, WIDTH):
        store(load(workspace.backdrop, at), picture, at)
    for index in range(len(shapes)):
        red, green, blue, opacity = shapes[index].paint
        top, bottom = cover(mask, shapes[index], 1 / workspace.grid, 1 / workspace.grid, 0.0)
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
        store(fill(1), workspace.transmittance, at)
        weight = load(workspace.target, at + 3 * plane)
        for place in at, at + plane, at + 2 * plane:
            store(weight * (load(picture, place) - load(workspace.target, place)), workspace.residual, place)


@inlined
def _paint_gradient(workspace: Workspace, shape: Record) -> None:
    """Remove the front shape from B and T. Find the gradient of its colour and opacity, and its importance."""
    mask, picture, plane = workspace.mask, workspace.picture, workspace.mask.steps.size
    colour, opacity = (fill(shape.paint[0]), fill(shape.paint[1]), fill(shape.paint[2])), fill(shape.paint[3])
    red = green = blue = raised = squares = fill(0)
    top, bottom = cover(mask, shape, 1 / workspace.grid, 1 / workspace.grid, 0.0)
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(mask, y):
            covered, before = coverage(mask, at, before)
            store(fill(0), mask.steps, at)
            alpha, transmittance = covered * opacity, load(workspace.transmittance, at)
            shown, undo = transmittance * alpha, 1 / (1 - alpha)
            b = load(picture, at), load(picture, at + plane), load(picture, at + 2 * plane)
            r = (
                load(workspace.residual, at),
                load(workspace.residual, at + plane),
                load(workspace.residual, at + 2 * plane),
            )
            d = transmittance * colour[0] - b[0], transmittance * colour[1] - b[1], transmittance * colour[2] - b[2]
            gradient = dot(r, d) * undo
            red, green, blue = red + shown * r[0], green + shown * r[1], blue + shown * r[2]
            raised += covered * gradient
            squares += (alpha * undo) * (alpha * undo) * dot(d, d) * load(workspace.target, at + 3 * plane)
            for channel in range(3):
                store(b[channel] - shown * colour[channel], picture, at + channel * plane)
            store(transmittance - shown, workspace.transmittance, at)
            store(gradient, workspace.gradients, at)
        clear_row(mask, y)
    for place, lanes in enumerate((red, green, blue, raised)):
        shape.gradient[_RED + place] = total(lanes)
    shape.importance = total(squares) - 2 * shape.paint[3] * shape.gradient[_OPACITY]


@inlined
def _geometry_gradient(workspace: Workspace, shape: Record) -> None:
    """Find the gradients of the geometry, from those of the outline's points."""
    points, point_gradients, scale = workspace.mask.points, workspace.point_gradients, 1 / workspace.grid
    count, area = trace(shape, scale, points), 0.0
    for end in range(count):
        point_gradients[end, 0] = point_gradients[end, 1] = 0.0
    for end in range(count):
        start = end - 1 if end else count - 1
        x, y = points[start, 0] * scale, points[start, 1] * scale
        dx, dy = points[end, 0] * scale - x, points[end, 1] * scale - y
        area += x * dy - y * dx
        near, far = _edge_gradient(workspace, x, y, dx, dy)
        point_gradients[start, 0] += near * dy
        point_gradients[start, 1] -= near * dx
        point_gradients[end, 0] += far * dy
        point_gradients[end, 1] -= far * dx
    for index in range(_free_parameters(shape.kind)):
        shape.gradient[index] = math.copysign(shape.paint[3] * scale, area) * _chain_rule(
            workspace, shape, index, count
        )


@inlined
def _edge_gradient(workspace: Workspace, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Return the mean of r.D along an edge, divided between its start and its end."""
    samples = int(max(abs(dx), abs(dy))) + 2
    share, whole, far = 1 / samples, 0.0, 0.0
    for sample in range(samples):
        t = (sample + 0.5) * share
        u, v = x + t * dx, y + t * dy
        if 0 <= u < workspace.mask.width and 0 <= v < len(workspace.mask.start):
            gradient = workspace.gradients[0, np.uint64(v), np.uint64(u)]
            whole, far = whole + gradient, far + t * gradient
    return (whole - far) * share, far * share


@kernel
def _chain_rule(workspace: Workspace, shape: Record, index: int, count: int) -> float:
    """Return the gradient of one parameter: that of each outline point, times how far the parameter moves it."""
    change, gradient = 1e-4, 0.0
    _shift(shape, index, change)
    if trace(shape, 1 / workspace.grid, workspace.moved) == count:
        for point in range(count):
            for axis in range(2):
                gradient += workspace.point_gradients[point, axis] * (
                    workspace.moved[point, axis] - workspace.mask.points[point, axis]
                )
    _shift(shape, index, -change)
    return gradient / change


@inlined
def _free_parameters(kind: int) -> int:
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
    for index in range(_PARAMETERS):
        shape.mean[index] += momentum * (shape.gradient[index] - shape.mean[index])
        shape.square[index] += memory * (shape.gradient[index] ** 2 - shape.square[index])
        step = -factor * shape.mean[index] / math.sqrt(shape.square[index] + 1e-9)
        if index == _OPACITY:
            shape.paint[3] = min(max(shape.paint[3] + step * rates.opacity, 0.0), MOST_OPAQUE)
        elif index >= _RED:
            shape.paint[index - _RED] = min(max(shape.paint[index - _RED] + step * rates.colour, 0.0), 255.0)
        elif index < _free_parameters(shape.kind):
            step, is_centred = step * rates.pixels * grid, POINTS[shape.kind] == 1
            if is_centred and index == ANGLE:  # so that its ends move as far
                turn = math.degrees(step / max(g[RADIUS_X], g[RADIUS_Y], grid))
                g[ANGLE] = (g[ANGLE] + turn * PER_DEGREE) % (180 * PER_DEGREE)
            else:
                least = 1.0 if is_centred and index >= RADIUS_X else -LARGEST
                _shift(shape, index, min(max(g[index] + step, least), LARGEST) - g[index])
