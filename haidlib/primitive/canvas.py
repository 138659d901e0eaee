"""The picture in progress, and placing a shape on it."""

from typing import NamedTuple

import numpy as np

from .jit import entry, inlined, int64
from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS
from .lanes import Record, fill, greatest, load, rint, total, where
from .raster import Mask, add_crossing, blend, cover, coverage, lanes_of_row, new_mask, new_planes, paint
from .rules import Rules, on_grid
from .score import RegionSums, best_paint
from .spans import cut
from .tables import Colour, Tables, new_tables, pixel_terms, refresh

_OPACITIES = np.array([255, 232, 208, 184, 160, 128, 96, 64])  # the choices of a shape whose opacity is free


class Canvas(NamedTuple):
    """A target, what is painted so far, and the sums that compare them."""

    target: np.ndarray  # planes of red, green, blue and weight
    painted: np.ndarray
    tables: Tables
    mask: Mask
    grid: float  # stored units per pixel


def new_canvas(
    pixels: np.ndarray, start: np.ndarray | tuple, weights: np.ndarray | None, rules: Rules, grid: float
) -> Canvas:
    """A canvas that shows `start`, pixels or a colour. `refresh_all` fills its tables."""
    mask = new_mask(rules.height, rules.width)
    target = new_planes(mask, [*pixels.transpose(2, 0, 1), 1 if weights is None else weights])
    tables = new_tables(*mask.steps.shape)
    if weights is not None:  # with 1 as the target and 0 painted, u is the weight
        ones = Canvas(new_planes(mask, [1, 1, 1, weights]), new_planes(mask, [0, 0, 0]), tables, mask, grid)
        refresh_all(ones, rules)
        tables = new_tables(*mask.steps.shape)._replace(weights=tables.sums)
    return Canvas(
        target,
        new_planes(mask, start if isinstance(start, tuple) else list(start.transpose(2, 0, 1))),
        tables,
        mask,
        grid,
    )


@entry
def refresh_all(canvas: Canvas, rules: Rules) -> None:
    """Compute the tables anew, which also clears the rounding errors of many updates."""
    zero = int64(0)
    refresh(canvas.tables, canvas.target, canvas.painted, rules, (zero, zero, rules.width, rules.height))


@inlined
def place(canvas: Canvas, kind: int, batch: Record, rules: Rules, spans: np.ndarray, shape: Record) -> float:
    """Record the batch's first candidate as `shape`, and paint it. Return the pixels covered."""
    shift = 0.5 if rules.primitive else 0.0  # Primitive's SVG moves each shape from where it was scored
    _quantise(kind, batch, shift, canvas.grid, shape)
    mask = canvas.mask
    if on_grid(kind, rules):
        top, bottom = _cover_spans(mask, spans, cut(kind, batch, rules, 2 * rules.height, spans)[0])
    else:
        top, bottom = cover(mask, shape, 1 / canvas.grid, 1 / canvas.grid, -shift)
    area = _choose_paint(canvas, rules, top, bottom, shape)
    left, right = rules.width, 0
    for y in range(top, bottom):
        left, right = min(left, mask.start[y]), max(right, mask.stop[y] - 1)
    paint(canvas.painted, mask, top, bottom, shape)
    refresh(canvas.tables, canvas.target, canvas.painted, rules, (min(left, right), top, right, bottom))
    return area


@inlined
def _quantise(kind: int, batch: Record, shift: float, grid: float, shape: Record) -> None:
    for index in range(8):
        length = batch.geometry[index, 0] + (shift if index < 2 * POINTS[kind] else 0.0)
        shape.geometry[index] = min(max(round(length * grid), -LARGEST), LARGEST)
    if POINTS[kind] == 1:  # to a quarter of a degree
        shape.geometry[ANGLE] = round(batch.geometry[ANGLE, 0] * 4) % (180 * 4) * (PER_DEGREE // 4)
    shape.kind = kind


@inlined
def _cover_spans(mask: Mask, spans: np.ndarray, count: int) -> tuple[int, int]:
    """Add the first lane's spans to the mask, in whole pixels. Return their range of rows, as `cover` does."""
    top, bottom = len(mask.start), 0
    for index in range(count):
        span = spans[index]
        y, left, right = int(span.y[0]), max(np.rint(span.left[0]), 0.0), min(np.rint(span.right[0]), mask.width)
        if span.weight[0] > 0 and left < right:
            for x, rise in (left, 1.0), (right, -1.0):
                add_crossing(mask, y, x, x, rise, 0.0)
            top, bottom = min(top, y), y + 1
    return min(top, bottom), bottom


@inlined
def _choose_paint(canvas: Canvas, rules: Rules, top: int, bottom: int, shape: Record) -> float:
    """Give the shape under the mask its best colour. One that could only do harm stays invisible."""
    best, area = 0.0, 0.0
    for choice in range(len(_OPACITIES) if rules.free_opacity else 1):
        opacity = _OPACITIES[choice] / 255 if rules.free_opacity else rules.opacity
        sums, area = _covered_sums(canvas, rules, opacity, top, bottom)
        red, green, blue = best_paint(sums, opacity)
        colour = rint(red / opacity), rint(green / opacity), rint(blue / opacity)
        change = _exact_change(canvas, colour, opacity, top, bottom)
        if change < best:
            best, shape.opacity = change, round(255 * opacity)
            for channel in range(3):
                shape.colour[channel] = greatest(colour[channel])
    return area


@inlined
def _covered_sums(canvas: Canvas, rules: Rules, opacity: float, top: int, bottom: int) -> tuple[RegionSums, float]:
    """Return the sums U and n of `score` under the mask, and its area. Coverage scales a pixel's opacity."""
    red = green = blue = pixels = area = fill(0)
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(canvas.mask, y):
            covered, before = coverage(canvas.mask, at, before)
            if rules.primitive:  # it takes the colour from every pixel that is touched, in full
                covered = where(covered > 1e-3, 1, 0)
            u, _, _, weight = pixel_terms(canvas.target, canvas.painted, at, covered * opacity)
            red, green, blue = red + covered * u[0], green + covered * u[1], blue + covered * u[2]
            pixels, area = pixels + weight * covered * covered, area + covered
    residual = fill(total(red)), fill(total(green)), fill(total(blue))
    return RegionSums(residual, fill(0), fill(total(pixels))), total(area)


@inlined
def _exact_change(canvas: Canvas, colour: Colour, opacity: float, top: int, bottom: int) -> float:
    """The change in squared error from `paint`, its rounding included."""
    plane, change = canvas.mask.steps.size, fill(0)
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(canvas.mask, y):
            covered, before = coverage(canvas.mask, at, before)
            for channel in range(3):
                old, target = load(canvas.painted, at + channel * plane), load(canvas.target, at + channel * plane)
                new = blend(old, colour[channel], covered * opacity)
                change += (new - old) * (new + old - 2 * target) * load(canvas.target, at + 3 * plane)
    return total(change)
