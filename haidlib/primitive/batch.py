"""Sixteen candidates of one kind, side by side, in working pixels and degrees."""

import numpy as np

from .jit import inlined
from .lanes import WIDTH, Lanes, Record, absolute, fill, first, least, load, store, where

BATCH = np.dtype(
    [
        ("geometry", "f4", (8, WIDTH)),  # in the order that `Kind` gives
        ("change", "f4", WIDTH),  # in squared error, from painting the candidate
    ]
)
NEVER = 1e30  # the change of a candidate that must not be chosen
_ONWARD, _BACK = 1.8, -0.75  # times a move that helped, and times one that did harm
_LANE = np.arange(WIDTH, dtype=np.float32)


@inlined
def get(batch: Record, index: int) -> Lanes:
    """One number of every candidate's geometry."""
    return load(batch.geometry, index * WIDTH)


@inlined
def put(batch: Record, index: int, values: Lanes) -> None:
    """The reverse of `get`."""
    store(values, batch.geometry, index * WIDTH)


@inlined
def point(batch: Record, index: int) -> tuple[Lanes, Lanes]:
    """One x, y pair of every candidate's geometry."""
    return get(batch, 2 * index), get(batch, 2 * index + 1)


@inlined
def best_lane(batch: Record) -> int:
    """The candidate that lowers the error most."""
    change = load(batch.change)
    return first(change <= least(change))


@inlined
def keep_better(batch: Record, rival: Record) -> None:
    """Take the rival's candidates in the lanes where they are better."""
    better = load(rival.change) < load(batch.change)
    for index in range(8):
        put(batch, index, where(better, get(rival, index), get(batch, index)))
    store(where(better, load(rival.change), load(batch.change)), batch.change)


@inlined
def follow_up(batch: Record, moves: Record, trial: Record) -> None:
    """Repeat each lane's last move in `trial`, times the factor in `moves.change`. With 0, the trial stays."""
    factor = load(moves.change)
    for index in range(8):
        put(
            trial, index, where(absolute(factor) > 0, get(batch, index) + factor * get(moves, index), get(trial, index))
        )


@inlined
def note_moves(batch: Record, moves: Record, trial: Record) -> None:
    """Record the moves to `trial`. One that helped will go further, and a new one that did harm will be reversed."""
    for index in range(8):
        put(moves, index, get(trial, index) - get(batch, index))
    failed = where(absolute(load(moves.change)) > 0, 0, _BACK)
    store(where(load(trial.change) < load(batch.change), _ONWARD, failed), moves.change)


@inlined
def only(lane: int) -> Lanes:
    """A condition that holds in one lane."""
    return absolute(load(_LANE) - lane) < 0.5


@inlined
def copy_lane(source: Record, lane: int, batch: Record, lanes: Lanes) -> None:
    """Copy one candidate to the lanes of a batch where the condition `lanes` holds."""
    for index in range(8):
        put(batch, index, where(lanes, fill(source.geometry[index, lane]), get(batch, index)))
    store(where(lanes, fill(source.change[lane]), load(batch.change)), batch.change)
