"""The coverage of outlines and its derivative, in tiles of 4 x 4 pixels and one band of tiles at a time.

An edge runs from t = 0 at its left end to t = 1 at its right end. The part of it that lies in a pixel, from p to q,
gives both the area that it covers there and how that area changes as either end moves.
"""

from typing import NamedTuple

import numpy as np

from .jit import inlined
from .lanes import WIDTH, Lanes, Record, aligned_zeros, fill, load, maximum, minimum, store

SIDE = 4
_ROW, _COLUMN = np.indices((SIDE, SIDE), np.float32).reshape(2, WIDTH)
_TINY = 1e-6  # keeps a level or upright edge from dividing by zero

_EDGE = np.dtype(
    [(name, "f4") for name in ("x", "y", "dx", "dy", "per_dx", "per_dy", "rise")]  # from its left end
    + [("top", "i4"), ("bottom", "i4")]  # bands
)
_RUN = np.dtype([(name, "i8") for name in ("shape", "left", "right", "origin")])  # one shape's tiles in the band
_CROSSING = np.dtype([(name, "i4") for name in ("edge", "run", "tile")])  # of one tile by one edge


class Tape(NamedTuple):
    """What the backward pass needs to know of the forward pass through a band."""

    edges: np.ndarray  # of all outlines
    edge_sums: np.ndarray  # by edge: the gradients of its length and of its right end, in lanes
    runs: np.ndarray
    coverage: np.ndarray  # signed, at a run's origin plus the tile; the backward pass leaves its gradient there
    crossings: np.ndarray
    parts: np.ndarray  # by crossing: q - p, and that times the middle of p and q


def new_tape(room: int) -> Tape:
    """Return a tape with room for so many of each thing."""
    edge_sums, coverage, parts = (aligned_zeros((room, n, WIDTH), np.float32) for n in (2, 1, 2))
    return Tape(np.zeros(room, _EDGE), edge_sums, np.zeros(room, _RUN), coverage, np.zeros(room, _CROSSING), parts)


def tiled(planes: list[np.ndarray]) -> np.ndarray:
    """Lay out uint8 planes as (band, tile, plane, lane), padded with zeros."""
    padded = np.pad(np.array(planes, np.uint8), [(0, 0), *((0, -side % SIDE) for side in planes[0].shape)])
    rows = padded.view(np.uint32).reshape(len(planes), -1, SIDE, padded.shape[2] // SIDE)
    return rows.transpose(1, 3, 0, 2).copy().view(np.uint8)


def untiled(tiles: np.ndarray, height: int, width: int) -> np.ndarray:
    """Reverse `tiled`, and put the planes last."""
    planes = tiles.view(np.uint32).transpose(2, 0, 3, 1).copy().view(np.uint8)
    return planes.reshape(len(planes), SIDE * len(tiles), -1)[:, :height, :width].transpose(1, 2, 0)


@inlined
def set_edge(edge: Record, x0: float, y0: float, x1: float, y1: float) -> None:
    """Describe the edge between two points. Coverage is positive inside a clockwise outline."""
    edge.rise = y0 - y1
    if x1 < x0:
        x0, y0, x1, y1 = x1, y1, x0, y0
    edge.x, edge.y, edge.dx, edge.dy = x0, y0, max(x1 - x0, _TINY), y1 - y0 if abs(y1 - y0) > _TINY else _TINY
    edge.per_dx, edge.per_dy = 1 / edge.dx, 1 / edge.dy
    edge.top, edge.bottom = np.floor(min(y0, y1) / SIDE), np.floor(max(y0, y1) / SIDE)


@inlined
def cross_band(tape: Tape, index: int, band: int, run: int, steps: np.ndarray, count: int) -> tuple[int, int]:
    """Add an edge to the changes in coverage from tile to tile, and to the `count` crossings. Return its tiles."""
    edge, tiles = tape.edges[index], len(steps) - 1
    x, dx, per_dx, rise, above = edge.x, edge.dx, edge.per_dx, edge.rise, np.float32(SIDE * band) - edge.y
    upper, lower = (above + load(_ROW)) * edge.per_dy, (above + (load(_ROW) + 1)) * edge.per_dy
    start, stop = _clamp(minimum(upper, lower), fill(0), fill(1)), _clamp(maximum(upper, lower), fill(0), fill(1))
    a, b = above * edge.per_dy, (above + np.float32(SIDE)) * edge.per_dy
    left = min(max(int(x + dx * max(min(a, b), np.float32(0))) // SIDE, 0), tiles - 1)
    right = min(max(int(x + dx * min(max(a, b), np.float32(1))) // SIDE, left), tiles - 1) + 1
    before = fill(0)
    for tile in range(left, right):
        wall = load(_COLUMN) + (np.float32(SIDE * tile) - x)
        p, q = _clamp(wall * per_dx, start, stop), _clamp((wall + 1) * per_dx, start, stop)
        part, moment = q - p, (q - p) * (p + q) * 0.5
        covered = rise * (p - start + part * (wall + 1) - moment * dx)
        add(covered - before, steps, tile * WIDTH)
        at = count + tile - left
        crossing, before = tape.crossings[np.uint64(at)], covered
        crossing.edge, crossing.run, crossing.tile = index, run, tile
        store(part, tape.parts, 2 * at * WIDTH)
        store(moment, tape.parts, (2 * at + 1) * WIDTH)
    add(rise * (stop - start) - before, steps, right * WIDTH)
    return left, right


@inlined
def add_edge_gradients(tape: Tape, count: int) -> None:
    """Pass the gradient of the coverage on to the edges, through the first `count` crossings."""
    for at in range(count):
        crossing = tape.crossings[at]
        edge = crossing.edge
        gradient = load(tape.coverage, (tape.runs[np.uint64(crossing.run)].origin + crossing.tile) * WIDTH)
        for which in range(2):
            add(gradient * load(tape.parts, (2 * at + which) * WIDTH), tape.edge_sums, (2 * edge + which) * WIDTH)


@inlined
def add(values: Lanes, array: np.ndarray, at: int) -> None:
    """Add to an array, from its flat index `at` on."""
    store(load(array, at) + values, array, at)


@inlined
def _clamp(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return minimum(maximum(x, low), high)
