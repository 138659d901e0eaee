"""The scorer's running sums, and keeping them true to the canvas. `score` defines u and q."""

from typing import NamedTuple

import numpy as np

from .jit import inlined, kernel
from .lanes import WIDTH, Lanes, aligned_zeros, fill, interleave, last, load, load4, running_sum, store
from .rules import Rules

TALLEST_BAND = 32
Colour = tuple[Lanes, Lanes, Lanes]


class Tables(NamedTuple):
    """The running sums and the errors from which the search scores candidates."""

    sums: np.ndarray  # of (u, q) left of each pixel: by row, then as means over 2, 4, ... rows
    weights: np.ndarray  # the same sums of a weight mask; empty without one
    errors: np.ndarray  # squared, by pixel


def new_tables(height: int, stride: int) -> Tables:
    """Allocate the tables of a canvas without a weight mask."""
    rows = -(-height // TALLEST_BAND) * TALLEST_BAND
    sums = aligned_zeros((2 * rows, stride, 4), np.float32)
    return Tables(sums, sums[:0], aligned_zeros((height, stride), np.float32))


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
    tables: Tables, target: np.ndarray, painted: np.ndarray, rules: Rules, box: tuple[int, int, int, int]
) -> None:
    """Bring the tables up to date with a box of the canvas: left, top, right, bottom."""
    sums, stride, opacity = tables.sums, tables.sums.shape[1], fill(rules.opacity)
    left, top, right, bottom = box[0] // WIDTH * WIDTH, box[1], (box[2] // WIDTH + 1) * WIDTH, box[3]
    # Only differences along a row count, so the shorter side of the box takes up the change.
    start, stop, sign = (0, right, -1) if right < rules.width - left else (right, rules.width + 1, 1)
    for y in range(top, bottom):
        old = sums[y, left]
        red, green, blue, offset = fill(old[0]), fill(old[1]), fill(old[2]), fill(old[3])
        for at in range(y * stride + left, y * stride + right, WIDTH):
            u, q, error, _ = pixel_terms(target, painted, at, opacity)
            red, green = last(red) + running_sum(u[0]), last(green) + running_sum(u[1])
            blue, offset = last(blue) + running_sum(u[2]), last(offset) + running_sum(q)
            store(interleave(red - u[0], green - u[1], blue - u[2], offset - q), sums, 4 * at)
            store(error, tables.errors, at)
        old = sums[y, right]
        change = sign * interleave(last(red) - old[0], last(green) - old[1], last(blue) - old[2], last(offset) - old[3])
        for at in range(y * stride + start, y * stride + stop, WIDTH):
            store(load4(sums, 4 * at) + change, sums, 4 * at)
    _average_bands(sums, rules.height, (min(start, left), top, max(stop, right), bottom))


@inlined
def _average_bands(sums: np.ndarray, rows: int, box: tuple[int, int, int, int]) -> None:
    """Average the sums over bands of rows. Without that, the search would fit the texture of single rows."""
    (left, top, right, bottom), stride = box, sums.shape[1]
    halves, band = 0, 2
    while band <= TALLEST_BAND:
        means = halves + len(sums) // band
        top, bottom = top // 2, (bottom + 1) // 2
        for y in range(top, bottom):
            upper, lower = (halves + 2 * y) * stride, (halves + min(2 * y + 1, rows - 1)) * stride
            for x in range(left, right, WIDTH):
                mean = (load4(sums, 4 * (upper + x)) + load4(sums, 4 * (lower + x))) * 0.5
                store(mean, sums, 4 * ((means + y) * stride + x))
        halves, band, rows = means, 2 * band, (rows + 1) // 2
