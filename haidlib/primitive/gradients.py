"""The gradient of the error for every shape, and the cost of removing it.

Painting from back to front gives the picture f, and its residual r from the target. Going through the shapes
again from the front, keep the transmittance T of those passed, and the part B of f that comes
from the rest. If a shape of colour k covers a pixel with the opacity a, then raising a changes f by

    D = (T k - B) / (1 - a),

and half the squared error by r.D. Summed over the shape, that gives the gradient for its opacity, and summed along
its outline, the gradient for its geometry. Removing it changes f by -a D, which gives its importance.

Both passes finish one band of tiles before they start the next, which keeps it in the processor's cache.
"""

from typing import NamedTuple

import numpy as np

from .jit import entry, inlined, kernel
from .kinds import ANGLE, POINTS, RADIUS_X, RADIUS_Y, Kind
from .lanes import WIDTH, Record, absolute, aligned_zeros, fill, load, maximum, minimum, rint, store, total, where
from .outline import MAX_SEGMENTS, trace
from .tables import Colour, dot
from .tiles import Tape, add, add_edge_gradients, cross_band, set_edge, tiled

RED, OPACITY, PARAMETERS = 8, 11, 12  # indices among a shape's parameters, after its geometry
_LAYER = np.dtype([("first", "i4"), ("stop", "i4"), ("top", "i4"), ("bottom", "i4"), ("paint", "f4", 4)])
_TILE = 4 * WIDTH  # values: three of colour, and a fourth
_SUMS = 5  # for the three channels, the opacity and the importance


class Scene(NamedTuple):
    """The images as tiles, and the buffers for one band."""

    target: np.ndarray  # red, green, blue and weight
    backdrop: np.ndarray  # what lies behind the trainable shapes
    picture: np.ndarray  # f and then B, and T; this and the next two hold one band
    residual: np.ndarray  # r times the weight, and the weight
    steps: np.ndarray  # of one shape's coverage, from each tile to the next
    points: np.ndarray  # an outline, that outline after a small change, and the gradient for each point
    section: np.ndarray  # the target and the picture as a new shape would meet them
    grid: float  # stored units per pixel


class Layers(NamedTuple):
    """What a pass keeps for each shape."""

    outlines: np.ndarray  # its edges, its bands and its paint
    sums: np.ndarray
    active: np.ndarray  # the shapes in the band


def new_scene(pixels: np.ndarray, backdrop: np.ndarray, weights: np.ndarray | None, grid: float) -> Scene:
    """Return a scene, given the uint8 pixels of the target and of what lies behind the trainable shapes."""
    weights = np.full(pixels.shape[:2], 255) if weights is None else weights
    target, behind = (tiled([*image.transpose(2, 0, 1), weights]) for image in (pixels, backdrop))
    picture, residual = aligned_zeros((2, *target.shape[1:]), np.float32)
    steps, points = aligned_zeros((len(picture) + 1, WIDTH), np.float32), np.zeros((3, MAX_SEGMENTS, 2))
    return Scene(target, behind, picture, residual, steps, points, np.array([target, behind]), grid)


def new_layers(count: int) -> Layers:
    """Return room for so many shapes."""
    return Layers(np.zeros(count, _LAYER), aligned_zeros((count, _SUMS, WIDTH), np.float32), np.zeros(count, np.int32))


@entry
def sweep(scene: Scene, layers: Layers, tape: Tape, shapes: np.ndarray, depth: int, phase: int, stride: int) -> bool:
    """Find each shape's gradient and importance, from the bands `phase::stride`. Say whether the tape sufficed.

    With a `depth` that is not negative, write the section in front of that many shapes instead.
    """
    if not _trace_all(scene, layers, tape, shapes):
        return False
    for band in range(phase, len(scene.target), stride):
        runs, crossings = _paint_band(scene, layers, tape, band)
        if runs < 0:
            return False
        for index in range(runs - 1, -1, -1):
            if tape.runs[index].shape >= depth:
                _peel(scene, layers, tape, tape.runs[index])
        if depth < 0:
            add_edge_gradients(tape, crossings)
        else:
            _cut_section(scene, band)
    for index in range(len(shapes) if depth < 0 else 0):
        shape = shapes[index]
        for which in range(4):
            shape.gradient[RED + which] = total(load(layers.sums, (_SUMS * index + which) * WIDTH))
        squares = total(load(layers.sums, (_SUMS * index + 4) * WIDTH))
        shape.importance = shape.paint[3] * (shape.paint[3] * squares - 2 * shape.gradient[OPACITY])
        _geometry_gradient(scene, tape, shape, layers.outlines[index].first)
    return True


@inlined
def _trace_all(scene: Scene, layers: Layers, tape: Tape, shapes: np.ndarray) -> bool:
    points, scale, first = scene.points[0], 1 / scene.grid, 0
    for index in range(len(shapes)):
        layer, count = layers.outlines[index], trace(shapes[index], scale, points)
        if first + count > len(tape.edges):
            return False
        layer.first, layer.stop, layer.top, layer.bottom = first, first + count, len(scene.target), -1
        for end in range(count):
            edge, start = tape.edges[first + end], points[end - 1 if end else count - 1]
            set_edge(edge, start[0] * scale, start[1] * scale, points[end, 0] * scale, points[end, 1] * scale)
            layer.top, layer.bottom = min(layer.top, edge.top), max(layer.bottom, edge.bottom)
        for at in range(2 * first, 2 * (first + count)):
            store(fill(0), tape.edge_sums, at * WIDTH)
        for which in range(_SUMS):
            store(fill(0), layers.sums, (_SUMS * index + which) * WIDTH)
        for which in range(4):
            layer.paint[which] = shapes[index].paint[which]
        first += count
    return True


@inlined
def _colour(array: np.ndarray, at: int) -> Colour:
    return load(array, at), load(array, at + WIDTH), load(array, at + 2 * WIDTH)


@inlined
def _paint_band(scene: Scene, layers: Layers, tape: Tape, band: int) -> tuple[int, int]:
    """Paint a band and find its residual. Return its numbers of runs and crossings, or -1 if the tape is full."""
    picture, offset, tiles = scene.picture, band * scene.picture.size, len(scene.picture)
    for at in range(0, picture.size, WIDTH):
        store(load(scene.backdrop, offset + at), picture, at)
    runs = crossings = used = 0
    for index in range(len(layers.outlines)):  # without a branch, which could not be predicted
        layers.active[np.uint64(runs)] = index
        runs += (layers.outlines[index].top <= band) & (band <= layers.outlines[index].bottom)
    for index in range(runs):
        layer, run, left, right = layers.outlines[np.uint64(layers.active[index])], tape.runs[index], tiles, 0
        for edge in range(layer.first, layer.stop):
            if (tape.edges[np.uint64(edge)].top <= band) & (band <= tape.edges[np.uint64(edge)].bottom):
                if max(crossings, used) + tiles > len(tape.crossings):
                    scene.steps[:] = 0
                    return -1, 0
                start, stop = cross_band(tape, edge, band, index, scene.steps, crossings)
                left, right, crossings = min(left, start), max(right, stop), crossings + stop - start
        run.shape, run.left, run.right, run.origin = layers.active[index], left, right, used - left
        colour, opacity, signed = (layer.paint[0], layer.paint[1], layer.paint[2]), layer.paint[3], fill(0)
        for tile in range(left, right):
            signed += load(scene.steps, tile * WIDTH)
            store(fill(0), scene.steps, tile * WIDTH)
            store(signed, tape.coverage, (used + tile - left) * WIDTH)
            alpha = minimum(absolute(signed), 1) * opacity
            for channel in range(3):
                at = tile * _TILE + channel * WIDTH
                add(alpha * (colour[channel] - load(picture, at)), picture, at)
        store(fill(0), scene.steps, right * WIDTH)
        used += right - left
    for at in range(0, picture.size, _TILE):
        weight = load(scene.target, offset + at + 3 * WIDTH) * (1 / 255)
        for place in range(at, at + 3 * WIDTH, WIDTH):
            store(weight * (load(picture, place) - load(scene.target, offset + place)), scene.residual, place)
        store(weight, scene.residual, at + 3 * WIDTH)
        store(fill(1), picture, at + 3 * WIDTH)
    return runs, crossings


@inlined
def _peel(scene: Scene, layers: Layers, tape: Tape, run: Record) -> None:
    """Remove the front shape from B and T, add to its sums, and leave the gradient of its coverage on the tape."""
    picture, paint, origin = scene.picture, layers.outlines[np.uint64(run.shape)].paint, run.origin
    colour, opacity = (fill(paint[0]), fill(paint[1]), fill(paint[2])), fill(paint[3])
    red = green = blue = raised = squares = fill(0)
    for tile in range(run.left, run.right):
        at, signed = tile * _TILE, load(tape.coverage, (origin + tile) * WIDTH)
        covered, transmittance = minimum(absolute(signed), 1), load(picture, at + 3 * WIDTH)
        alpha, b, r = covered * opacity, _colour(picture, at), _colour(scene.residual, at)
        shown, undo = transmittance * alpha, 1 / (1 - alpha)
        d = transmittance * colour[0] - b[0], transmittance * colour[1] - b[1], transmittance * colour[2] - b[2]
        gradient = dot(r, d) * undo
        red, green, blue = red + shown * r[0], green + shown * r[1], blue + shown * r[2]
        raised += covered * gradient
        squares += (covered * undo) * (covered * undo) * dot(d, d) * load(scene.residual, at + 3 * WIDTH)
        for channel in range(3):
            store(b[channel] - shown * colour[channel], picture, at + channel * WIDTH)
        store(transmittance - shown, picture, at + 3 * WIDTH)
        store(where(signed < -1e-5, 0 - gradient, gradient), tape.coverage, (origin + tile) * WIDTH)
    for which, lanes in enumerate((red, green, blue, raised, squares)):
        add(lanes, layers.sums, (_SUMS * run.shape + which) * WIDTH)


@inlined
def _cut_section(scene: Scene, band: int) -> None:
    """Write the problem that a shape would face here: the canvas B / T, the target (B - r) / T, the weight T^2."""
    for at in range(0, scene.picture.size, _TILE):
        transmittance, place = maximum(load(scene.picture, at + 3 * WIDTH), 1e-4), band * scene.picture.size + at
        weight = maximum(rint(255 * load(scene.residual, at + 3 * WIDTH) * transmittance * transmittance), 1)
        store(weight, scene.section, place + 3 * WIDTH)
        for channel in range(0, 3 * WIDTH, WIDTH):
            canvas = minimum(maximum(rint(load(scene.picture, at + channel) / transmittance), 0), 255)
            target = canvas - load(scene.residual, at + channel) * transmittance * 255 / weight
            store(minimum(maximum(rint(target), 0), 255), scene.section, place + channel)
            store(canvas, scene.section, scene.target.size + place + channel)


@inlined
def _geometry_gradient(scene: Scene, tape: Tape, shape: Record, first: int) -> None:
    """Find the gradients of the geometry, from those of the edges that begin at `first`."""
    points, gradients = scene.points[0], scene.points[2]
    count, scale = trace(shape, 1 / scene.grid, points), shape.paint[3] / scene.grid**2
    for end in range(count):
        gradients[end, 0] = gradients[end, 1] = 0.0
    for end in range(count):
        start, at = end - 1 if end else count - 1, 2 * (first + end) * WIDTH
        dx, dy = (points[end, 0] - points[start, 0]) * scale, (points[end, 1] - points[start, 1]) * scale
        whole, right = total(load(tape.edge_sums, at)), total(load(tape.edge_sums, at + WIDTH))
        far = whole - right if dx < 0 else right
        for point, share in (start, whole - far), (end, far):
            gradients[point, 0] += share * dy
            gradients[point, 1] -= share * dx
    for index in range(free_parameters(shape.kind)):
        is_point = count == POINTS[shape.kind]  # a triangle, or a polygon that is no bow tie
        shape.gradient[index] = (
            gradients[index // 2, index % 2] if is_point else _chain_rule(scene, shape, index, count)
        )


@kernel
def _chain_rule(scene: Scene, shape: Record, index: int, count: int) -> float:
    """Return the gradient of one parameter: that of each outline point, times how far the parameter moves it."""
    points, moved, gradients, change, gradient = scene.points[0], scene.points[1], scene.points[2], 1e-4, 0.0
    shift(shape, index, change)
    if trace(shape, 1 / scene.grid, moved) == count:
        for point in range(count):
            for axis in range(2):
                gradient += gradients[point, axis] * (moved[point, axis] - points[point, axis])
    shift(shape, index, -change)
    return gradient / change


@inlined
def free_parameters(kind: int) -> int:
    """Return how many numbers of a kind's geometry may change."""
    if POINTS[kind] > 1:
        return 2 * POINTS[kind]
    return RADIUS_Y if kind == Kind.CIRCLE else ANGLE + int(kind >= Kind.ROTATED_RECTANGLE)


@inlined
def shift(shape: Record, index: int, change: float) -> None:
    """Change one number of the geometry. A circle stays round."""
    shape.geometry[index] += change
    if shape.kind == Kind.CIRCLE:
        shape.geometry[RADIUS_Y] = shape.geometry[RADIUS_X]
