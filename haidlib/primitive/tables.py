"""The scorer's running sums, and keeping them true to the canvas. `score` defines u and q."""

from typing import NamedTuple

import numpy as np

from .jit import inlined, kernel
from .lanes import WIDTH, Lanes, aligned_zeros, fill, interleave, last, load, load4, running_sum, store
from .raster import Mask, u64
from .rules import Rules

TALLEST_BAND = 32
Colour = tuple[Lanes, Lanes, Lanes]


class Tables(NamedTuple):
    """The running sums and the errors from which the search scores candidates."""

    sums: np.ndarray  # of (u, q) left of each pixel: by row, then as means over 2, 4, ... rows
    weights: np.ndarray  # the same sums of a weight mask; empty without one
    errors: np.ndarray  # squared, by pixel, for one row of each of the thinnest bands


def new_tables(height: int, stride: int) -> Tables:
    """Allocate the tables of a canvas without a weight mask."""
    rows = -(-height // TALLEST_BAND) * TALLEST_BAND
    sums = aligned_zeros((2 * rows, stride, 4), np.float32, np.empty)
    sums[:, 0] = 0  # `refresh` starts from there, and writes all the rest that is read
    return Tables(sums, sums[:0], aligned_zeros((height, stride), np.float32, np.empty))


@inlined
def first_row(sums: np.ndarray, band: int) -> int:
    """Where the sums over bands of this height start."""
    return len(sums) - len(sums) // band


@inlined
def dot(a: Colour, b: Colour) -> Lanes:
    """The inner product of two colours."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def pixel_terms(target: np.ndarray, painted: np.ndarray, at: int, alpha: Lanes) -> tuple[Colour, Lanes, Lanes, Lanes]:
    """u, q and the squared error, all weighted, and the weight, from the flat index `at` on."""
    plane = target.shape[1] * target.shape[2]
    red, green, blue = load(painted, at), load(painted, at + plane), load(painted, at + 2 * plane)
    error = load(target, at) - red, load(target, at + plane) - green, load(target, at + 2 * plane) - blue
    u = error[0] + alpha * red, error[1] + alpha * green, error[2] + alpha * blue
    weight, squared = load(target, at + 3 * plane), dot(error, error)
    return (weight * u[0], weight * u[1], weight * u[2]), weight * (dot(u, u) - squared), weight * squared, weight


@kernel
def refresh(
    tables: Tables, target: np.ndarray, painted: np.ndarray, rules: Rules, mask: Mask, top: int, bottom: int
) -> None:
    """Bring the tables up to date with the columns that the mask marks in a range of rows."""
    sums, stride, opacity, band = tables.sums, tables.sums.shape[1], fill(rules.opacity), rules.thinnest
    box_left, box_right = _columns(mask, top, bottom)
    # Only differences along a row count, so the shorter side of the box takes up the change.
    leftwards = box_right < rules.width - box_left
    top, bottom, first = top // band, -(-bottom // band), first_row(sums, band)
    for y in range(top, bottom):
        # A band is sampled in two rows.
        upper, lower = min(y * band + band // 4, rules.height - 1), min((y + 1) * band - band // 4, rules.height) - 1
        # Primitive's drawings depend on the rounding errors of whole boxes.
        left, right = (box_left, box_right) if rules.primitive else _columns(mask, upper, lower + 1)
        if right <= box_left:  # the shape misses these rows
            continue
        old, row = sums[first + y, left], (first + y) * stride
        red, green, blue, offset = fill(old[0]), fill(old[1]), fill(old[2]), fill(old[3])
        for x in range(left, right, WIDTH):
            u, q, error, _ = pixel_terms(target, painted, upper * stride + x, opacity)
            if band > 1:
                v, r, _, _ = pixel_terms(target, painted, lower * stride + x, opacity)
                u, q = ((u[0] + v[0]) * 0.5, (u[1] + v[1]) * 0.5, (u[2] + v[2]) * 0.5), (q + r) * 0.5
            red, green = last(red) + running_sum(u[0]), last(green) + running_sum(u[1])
            blue, offset = last(blue) + running_sum(u[2]), last(offset) + running_sum(q)
            store(interleave(red - u[0], green - u[1], blue - u[2], offset - q), sums, 4 * (row + x))
            store(error, tables.errors, y * stride + x)
        old = sums[first + y, right]
        change = interleave(last(red) - old[0], last(green) - old[1], last(blue) - old[2], last(offset) - old[3])
        start, stop, sign = (0, right, -1) if leftwards else (right, rules.width + 1, 1)
        change *= sign
        for at in range(row + start, row + stop, WIDTH):
            store(load4(sums, 4 * at) + change, sums, 4 * at)
    _average_bands(sums, rules, (0, top, box_right, bottom) if leftwards else (box_left, top, rules.width + 1, bottom))


@inlined
def _columns(mask: Mask, top: int, bottom: int) -> tuple[int, int]:
    """The range of columns that the mask marks in these rows, widened to whole lanes."""
    left, right = mask.width, 0
    for y in range(top, bottom):
        left, right = min(left, mask.start[u64(y)]), max(right, mask.stop[u64(y)] - 1)
    return min(left, right) // WIDTH * WIDTH, (right // WIDTH + 1) * WIDTH


@inlined
def _average_bands(sums: np.ndarray, rules: Rules, box: tuple[int, int, int, int]) -> None:
    """Average the sums over bands of rows. Without that, the search would fit the texture of single rows."""
    (left, top, right, bottom), stride = box, sums.shape[1]
    halves, band, rows = first_row(sums, rules.thinnest), 2 * rules.thinnest, -(-rules.height // rules.thinnest)
    while band <= TALLEST_BAND:
        means = first_row(sums, band)
        top, bottom = top // 2, (bottom + 1) // 2
        for y in range(top, bottom):
            upper, lower = (halves + 2 * y) * stride, (halves + min(2 * y + 1, rows - 1)) * stride
            for x in range(left, right, WIDTH):
                mean = (load4(sums, 4 * (upper + x)) + load4(sums, 4 * (lower + x))) * 0.5
                store(mean, sums, 4 * ((means + y) * stride + x))
        halves, band, rows = means, 2 * band, (rows + 1) // 2
