"""What painting a region would gain, from running sums along the rows.

With canvas c, target t and opacity a, let u = t - (1 - a) c and q = |u|^2 - |t - c|^2. Painting
n pixels, whose sums are U and Q, in the colour k changes the squared error by

    Q - 2 a k.U + n a^2 |k|^2,    which is least at k = U / (a n).
"""

from typing import NamedTuple

import numpy as np

from .jit import inlined
from .lanes import Lanes, deinterleave, fill, floor, gather4, gather8, load, maximum, minimum, repeat4, rint, store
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
def region_sums(tables: Tables, spans: np.ndarray, count: int, band: Lanes, rules: Rules, smooth: bool) -> RegionSums:
    """Add up the first `count` spans, which were cut from bands of the given height.

    If `smooth`, a span takes its share of the pixels at its ends. Otherwise it is rounded to whole pixels.
    """
    shrink = 1 / minimum(maximum(band, rules.thinnest), TALLEST_BAND)
    first_row, pixels = len(tables.sums) * (1 - shrink), fill(0)
    for index in range(count):
        span = spans[index]
        left, right = _clamp(load(span.left), rules.width), _clamp(load(span.right), rules.width)
        if smooth:
            start, stop = minimum(floor(left), rules.width - 1), minimum(floor(right), rules.width - 1)
            store(left - start, span.left)
            store(right - stop, span.right)
        else:
            left, right = start, stop = rint(left), rint(right)
        row = (first_row + floor(_clamp(load(span.y), rules.height - 1) * shrink)) * tables.sums.shape[1]
        store(4 * (row + start), span.start)
        store(4 * (row + stop), span.stop)
        pixels += load(span.weight) * (right - left)
    if len(tables.weights):
        pixels = _add_up(tables.weights, spans, count, smooth)[0]
    red, green, blue, offset = _add_up(tables.sums, spans, count, smooth)
    return RegionSums((red, green, blue), offset, pixels)


@inlined
def _add_up(table: np.ndarray, spans: np.ndarray, count: int, smooth: bool) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    sums = repeat4(0)
    for index in range(count):
        span = spans[index]
        if smooth:
            inside = _between(table, span.stop, load(span.right)) - _between(table, span.start, load(span.left))
        else:
            inside = gather4(table, span.stop) - gather4(table, span.start)
        sums += repeat4(load(span.weight)) * inside
    return deinterleave(sums)


@inlined
def _between(table: np.ndarray, indices: np.ndarray, share: Lanes) -> Lanes:
    """The running sums at this share of the way from each index to the next pixel."""
    before, after = gather8(table, indices)
    return before + repeat4(share) * (after - before)
