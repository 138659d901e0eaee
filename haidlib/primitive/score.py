"""What painting a region would gain, from running sums along the rows.

With canvas c, target t and opacity a, let u = t - (1 - a) c and q = |u|^2 - |t - c|^2. Painting
n pixels, whose sums are U and Q, in the colour k changes the squared error by

    Q - 2 a k.U + n a^2 |k|^2,    which is least at k = U / (a n).
"""

from typing import NamedTuple

import numpy as np

from .jit import inlined
from .lanes import Lanes, deinterleave, fill, floor, gather4, load, maximum, minimum, repeat4, rint, store
from .rules import Rules
from .tables import TALLEST_BAND, Colour, Tables, dot


class RegionSums(NamedTuple):
    """The sums U and Q over a region, and its number of pixels n."""

    residual: Colour
    offset: Lanes
    pixels: Lanes


@inlined
def best_paint(sums: RegionSums, opacity: float) -> Colour:
    """The best colour for a region, times the opacity."""
    share, most = 1 / maximum(sums.pixels, 1e-6), 255 * opacity
    red, green, blue = sums.residual
    return _clamp(red * share, most), _clamp(green * share, most), _clamp(blue * share, most)


@inlined
def error_change(sums: RegionSums, paint: Colour) -> Lanes:
    """The change in squared error from painting the region."""
    return sums.offset - 2 * dot(paint, sums.residual) + sums.pixels * dot(paint, paint)


@inlined
def _clamp(x: Lanes, most: float) -> Lanes:
    return minimum(maximum(x, 0), most)


@inlined
def region_sums(tables: Tables, spans: np.ndarray, count: int, band: Lanes, rules: Rules) -> RegionSums:
    """Add up the first `count` spans, which were cut from bands of the given height."""
    shrink = 1 / minimum(maximum(band, 1), TALLEST_BAND)
    first_row, pixels = len(tables.sums) * (1 - shrink), fill(0)
    for index in range(count):
        span = spans[index]
        left, right = rint(_clamp(load(span.left), rules.width)), rint(_clamp(load(span.right), rules.width))
        row = (first_row + floor(_clamp(load(span.y), rules.height - 1) * shrink)) * tables.sums.shape[1]
        store(4 * (row + left), span.start)
        store(4 * (row + right), span.stop)
        pixels += load(span.weight) * (right - left)
    if len(tables.weights):
        pixels = _add_up(tables.weights, spans, count)[0]
    red, green, blue, offset = _add_up(tables.sums, spans, count)
    return RegionSums((red, green, blue), offset, pixels)


@inlined
def _add_up(table: np.ndarray, spans: np.ndarray, count: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    sums = repeat4(0)
    for index in range(count):
        span = spans[index]
        sums += repeat4(load(span.weight)) * (gather4(table, span.stop) - gather4(table, span.start))
    return deinterleave(sums)
