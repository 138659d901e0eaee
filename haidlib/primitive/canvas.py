"""The picture in progress, and placing a shape on it."""

from typing import NamedTuple

import numpy as np

from .jit import entry, inlined, kernel
from .kinds import ANGLE, LARGEST, PER_DEGREE, POINTS
from .lanes import WIDTH, Record, fill, greatest, load, rint, store, total, where
from .raster import Mask, add_crossing, blend, clear_row, cover, coverage, f32, lanes_of_row, new_mask, new_planes
from .rules import Rules, on_grid
from .score import RegionSums, best_paint
from .spans import cut
from .tables import Colour, Tables, new_tables, pixel_terms, refresh

_OPACITIES = np.array([255, 232, 208, 184, 160, 128, 96, 64])  # the choices of a shape whose opacity is free
_SAMPLED_ROWS = 32  # at most, from which a shape takes its colour


class Canvas(NamedTuple):
    """A target, what is painted so far, and the sums that compare them."""

    target: np.ndarray  # planes of red, green, blue and weight
    painted: np.ndarray
    replaced: np.ndarray  # the pixels that the latest shape painted over, in that order
    tables: Tables
    mask: Mask
    grid: float  # stored units per pixel


def new_canvas(
    pixels: np.ndarray, start: np.ndarray | tuple, weights: np.ndarray | None, rules: Rules, grid: float
) -> Canvas:
    """A canvas that shows `start`, pixels or a colour. `fill_tables` fills its tables."""
    mask = new_mask(rules.height, rules.width)
    target = new_planes(mask, [0, 0, 0, 1 if weights is None else weights])
    _split_channels(_rows(pixels), target)
    replaced, tables = np.empty(3 * mask.steps.size, np.uint8), new_tables(*mask.steps.shape)
    if weights is not None:  # with 1 as the target and 0 painted, u is the weight
        ones = Canvas(new_planes(mask, [1, 1, 1, weights]), new_planes(mask, [0, 0, 0]), replaced, tables, mask, grid)
        fill_tables(ones, rules)
        tables = new_tables(*mask.steps.shape)._replace(weights=tables.sums)
    return Canvas(
        target,
        new_planes(mask, start if isinstance(start, tuple) else list(start.transpose(2, 0, 1))),
        replaced,
        tables,
        mask,
        grid,
    )


def mean_colour(pixels: np.ndarray) -> tuple[int, int, int]:
    """The mean of RGB pixels, rounded."""
    red, green, blue = (round(3 * channel / pixels.size) for channel in _channel_sums(_rows(pixels)))
    return red, green, blue


def _rows(pixels: np.ndarray) -> np.ndarray:
    """Rows of bytes, of one type for any array, so that their kernels compile once."""
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    rows.flags.writeable = False
    return rows


@entry
def _channel_sums(rows: np.ndarray) -> tuple[int, int, int]:
    red = green = blue = 0
    for y in range(len(rows)):
        for x in range(rows.shape[1] // 3):
            red, green, blue = red + rows[y, 3 * x], green + rows[y, 3 * x + 1], blue + rows[y, 3 * x + 2]
    return red, green, blue


@entry
def _split_channels(rows: np.ndarray, planes: np.ndarray) -> None:
    for y in range(len(rows)):
        for x in range(rows.shape[1] // 3):
            planes[0, y, x], planes[1, y, x], planes[2, y, x] = rows[y, 3 * x], rows[y, 3 * x + 1], rows[y, 3 * x + 2]


@inlined
def refresh_all(canvas: Canvas, rules: Rules) -> None:
    """Compute the tables anew, which also clears the rounding errors of many updates."""
    for y in range(rules.height):
        canvas.mask.start[y], canvas.mask.stop[y] = 0, rules.width + 1
    _refresh_rows(canvas, rules, 0, rules.height)


@entry
def fill_tables(canvas: Canvas, rules: Rules) -> None:
    """Call `refresh_all` from Python."""
    refresh_all(canvas, rules)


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
    opacity = _best_opacity(canvas, rules, top, bottom) if rules.free_opacity else rules.opacity
    colour, area = _best_colour(canvas, rules, opacity, top, bottom)
    if _paint(canvas, colour, opacity, top, bottom, True) < 0:
        shape.opacity = round(255 * opacity)
        for channel in range(3):
            shape.colour[channel] = greatest(colour[channel])
    else:  # a shape that could only do harm stays invisible
        _undo(canvas, top, bottom)
    _refresh_rows(canvas, rules, top, bottom)
    return area


@inlined
def _refresh_rows(canvas: Canvas, rules: Rules, top: int, bottom: int) -> None:
    """Bring the tables up to date with the pixels under the mask, and mark its rows as empty."""
    refresh(canvas.tables, canvas.target, canvas.painted, rules, canvas.mask, top, bottom)
    for y in range(top, bottom):
        clear_row(canvas.mask, y)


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
def _best_opacity(canvas: Canvas, rules: Rules, top: int, bottom: int) -> float:
    """The choice of opacity at which the shape under the mask lowers the error most."""
    best, least = 1.0, np.inf
    for level in _OPACITIES:
        colour, _ = _best_colour(canvas, rules, level / 255, top, bottom)
        change = _paint(canvas, colour, level / 255, top, bottom, False)
        if change < least:
            best, least = level / 255, change
    return best


@kernel
def _best_colour(canvas: Canvas, rules: Rules, opacity: float, top: int, bottom: int) -> tuple[Colour, float]:
    """Return the best colour for the shape under the mask, and its area. Coverage scales a pixel's opacity."""
    red = green = blue = pixels = area = fill(0)
    every = 1 if rules.primitive else max(bottom - top, 0) // _SAMPLED_ROWS + 1
    for y in range(top + every // 2, bottom, every):
        before = fill(0)
        for at in lanes_of_row(canvas.mask, y):
            covered, before = coverage(canvas.mask, at, before)
            if rules.primitive:  # it takes the colour from every pixel that is touched, in full
                covered = where(covered > 1e-3, 1, 0)
            u, _, _, weight = pixel_terms(canvas.target, canvas.painted, at, covered * opacity)
            red, green, blue = red + covered * u[0], green + covered * u[1], blue + covered * u[2]
            pixels, area = pixels + weight * covered * covered, area + covered
    residual = fill(total(red)), fill(total(green)), fill(total(blue))
    red, green, blue = best_paint(RegionSums(residual, fill(0), fill(total(pixels))), opacity)
    return (rint(red / opacity), rint(green / opacity), rint(blue / opacity)), f32(every) * total(area)


@kernel
def _paint(canvas: Canvas, colour: Colour, opacity: float, top: int, bottom: int, keep: bool) -> float:
    """Return the change in squared error from painting through the mask. If `keep`, paint, and zero the mask."""
    plane, change, saved = canvas.mask.steps.size, fill(0), 0
    for y in range(top, bottom):
        before = fill(0)
        for at in lanes_of_row(canvas.mask, y):
            covered, before = coverage(canvas.mask, at, before)
            weight = load(canvas.target, at + 3 * plane)
            for channel in range(3):
                old, target = load(canvas.painted, at + channel * plane), load(canvas.target, at + channel * plane)
                new = blend(old, colour[channel], covered * opacity)
                change += (new - old) * (new + old - 2 * target) * weight
                if keep:
                    store(old, canvas.replaced, saved + channel * WIDTH)
                    store(new, canvas.painted, at + channel * plane)
            if keep:
                store(fill(0), canvas.mask.steps, at)
            saved += 3 * WIDTH
    return total(change)


@inlined
def _undo(canvas: Canvas, top: int, bottom: int) -> None:
    saved = 0
    for y in range(top, bottom):
        for at in lanes_of_row(canvas.mask, y):
            for channel in range(3):
                store(load(canvas.replaced, saved), canvas.painted, at + channel * canvas.mask.steps.size)
                saved += WIDTH
