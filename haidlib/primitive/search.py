"""The greedy search: for each shape, propose, climb, polish the best candidate and place it."""

import math
from typing import NamedTuple

import numpy as np

from .batch import BATCH, NEVER, best_lane, copy_lane, follow_up, keep_better, note_moves, only
from .canvas import Canvas, place, refresh_all
from .efforts import Budget, Effort
from .jit import entry, inlined, kernel
from .kinds import Kind
from .lanes import WIDTH, Record, aligned_zeros, fill, first, greatest, load, store, where
from .moves import high_error_pixels, move, propose
from .rng import RNG
from .rules import Rules, constrain
from .score import best_paint, error_change, region_sums
from .spans import SPAN, SPANS_PER_CUT, cut
from .tables import Tables

_SMALL, _LARGE = 10, 64  # sizes in pixels, from which shapes get the whole budget, and all cuts
_FEWEST_CUTS = 9  # of the winner
_COARSE_SIDE = 160  # from this longer side on, the thinnest bands start at two rows, and they double with it
_COARSE_SIZE = 2.6  # bands of n rows serve shapes from the size of this times n squared
_REFRESH, _PRIMITIVE_REFRESH = 1000, 250  # shapes after which the tables are computed anew
_OPENING = 7  # shapes until half of the opening budget is gone
_LATE = 100  # shapes from which `Effort.late` applies
_MEMORY = 0.35  # the weight of the latest shape in the running mean that sets the size of proposals
_OPTIMISM = 1.01  # with each shape, a kind that was passed over looks this much better

_KINDS = max(Kind) + 1
_STATE = np.dtype(
    [
        ("trial", BATCH),
        ("fresh", BATCH),
        ("moves", BATCH),  # the latest in each lane
        ("pools", BATCH, _KINDS),  # by kind: the best candidates that are not yet placed
        ("rng", RNG),
        ("expected_change", "f8", _KINDS),  # by kind: its best change when last tried
        ("shares", "f8", _KINDS),  # by kind: its share of the budget
        ("size", "f8"),  # of recent winners, in pixels
        ("placed", "i8"),
        ("refresh_at", "i8"),  # the number of shapes at which the tables are next computed anew
        ("thinnest", "i8"),  # as in `Rules`
    ]
)


class Scorer(NamedTuple):
    """The tables, the buffer of spans and the rules that scoring a batch needs."""

    tables: Tables
    spans: np.ndarray
    rules: Rules


class Detail(NamedTuple):
    """How closely a batch is scored."""

    cuts: int  # at most
    smooth: bool  # spans take their share of the pixels at their ends


def new_scorer(tables: Tables, rules: Rules, effort: Effort) -> Scorer:
    """Return a scorer whose buffer holds the effort's spans, and at least one span for each row."""
    count = max(SPANS_PER_CUT * (max(*effort.cuts, _FEWEST_CUTS) + 1), rules.height + 1)
    return Scorer(tables, aligned_zeros((count,), SPAN), rules)


def new_state(rules: Rules, shares: tuple[float, ...], seed: int, placed: int) -> np.ndarray:
    """Return the state that the search carries from one shape to the next."""
    state = aligned_zeros((1,), _STATE)
    state["rng"]["state"], state["expected_change"], state["placed"] = seed, -np.inf, placed
    state["shares"] = (0, *shares) + (1,) * (_KINDS - 1 - len(shares))  # a kind that the effort does not list
    state["size"] = np.sqrt(rules.width * rules.height / (4 + placed))
    state["thinnest"] = 1 if rules.primitive else 1 << (max(rules.width, rules.height) // _COARSE_SIDE).bit_length()
    return state


@entry
def search(
    canvas: Canvas, scorer: Scorer, effort: Effort, kinds: np.ndarray, states: np.ndarray, shapes: np.ndarray
) -> None:
    """Find the next `len(shapes)` shapes, and paint them."""
    state = states[0]
    for index in range(len(shapes)):
        scorer = _with_current_tables(canvas, scorer, kinds, state)
        if state.placed >= _LATE and len(kinds) > 1:
            for number, share in enumerate(effort.late_mixed):
                state.shares[number + 1] = share
        kind = _choose(kinds, scorer, effort, state)
        pool, lane = state.pools[kind], best_lane(state.pools[kind])
        copy_lane(pool, lane, state.fresh, fill(1) > 0)
        _polish(kind, scorer, effort, state)
        area = place(canvas, kind, state.fresh, scorer.rules, scorer.spans, shapes[index])
        copy_lane(state.fresh, 0, pool, only(lane))  # a translucent shape leaves error for another like it
        if effort.primitive or not shapes[index].opacity:  # if it only looked good, it would win again and again
            for number in range(8):
                pool.geometry[number, lane] = 0
        state.size += _MEMORY * (max(np.sqrt(area), 1.0) - state.size)
        state.placed += 1


@inlined
def _with_current_tables(canvas: Canvas, scorer: Scorer, kinds: np.ndarray, state: Record) -> Scorer:
    """While shapes are large, the tables do without their thinnest bands, which cost most to keep up."""
    while state.thinnest > 1 and (state.size < _COARSE_SIZE * state.thinnest**2 or kinds[0] == Kind.STROKE):
        state.thinnest, state.refresh_at = state.thinnest // 2, state.placed
    width, height, opacity, free_opacity, primitive, _ = scorer.rules
    rules = Rules(width, height, opacity, free_opacity, primitive, state.thinnest)
    if state.placed >= state.refresh_at:
        refresh_all(canvas, rules)
        state.refresh_at = state.placed + (_PRIMITIVE_REFRESH if primitive else _REFRESH)
    return Scorer(scorer.tables, scorer.spans, rules)


@kernel
def score(kind: int, batch: Record, scorer: Scorer, detail: Detail) -> None:
    """Bring the candidates within the rules, and find the change in error that each makes."""
    tables, spans, rules = scorer
    allowed = constrain(kind, batch, rules)
    count, band = cut(kind, batch, rules, detail.cuts, spans)
    sums = region_sums(tables, spans, count, band, rules, detail.smooth)
    store(where(allowed, error_change(sums, best_paint(sums, rules.opacity)), NEVER), batch.change)


@inlined
def _budget(kind: int, effort: Effort, state: Record) -> Budget:
    usual, opening, share = effort.usual, effort.opening, state.shares[kind]
    if state.placed >= _LATE:
        usual = effort.late
    if not effort.primitive:  # a shape of a few pixels has few places to go
        share *= min(0.5 + 0.5 * state.size / _SMALL, 1)
    early = 1 / (1 + (state.placed / _OPENING) ** 2)
    return Budget(
        usual.rounds + early * opening.rounds,
        share * (usual.proposals + early * opening.proposals),
        share * (usual.fresh_steps + early * opening.fresh_steps),
        share * (usual.pool_steps + early * opening.pool_steps),
        share * (usual.polish_steps + early * opening.polish_steps),
    )


@inlined
def _share_of_cuts(effort: Effort, state: Record) -> float:
    """Smaller shapes need fewer cuts."""
    return 1.0 if effort.primitive else min(np.sqrt(state.size / _LARGE), 1.0)


@inlined
def _choose(kinds: np.ndarray, scorer: Scorer, effort: Effort, state: Record) -> int:
    """Try kinds in the order of their expected gain, until none of the rest is likely to win."""
    winner, best, tried = kinds[0], np.inf, 0
    for _ in kinds:
        kind = -1
        for other in kinds:
            if not tried >> other & 1 and (kind < 0 or state.expected_change[other] < state.expected_change[kind]):
                kind = other
        if effort.discount[int(state.placed >= _LATE)] * state.expected_change[kind] >= best:
            break
        tried |= 1 << kind
        state.expected_change[kind] = _explore(kind, scorer, effort, state)
        if state.expected_change[kind] < best:
            winner, best = kind, state.expected_change[kind]
    for kind in kinds:
        state.expected_change[kind] *= _OPTIMISM
    return winner


@inlined
def _explore(kind: int, scorer: Scorer, effort: Effort, state: Record) -> float:
    """Add fresh candidates to a kind's runners-up, climb, and return their best change."""
    fresh, trial, pool, budget = state.fresh, state.trial, state.pools[kind], _budget(kind, effort, state)
    share = np.sqrt(_share_of_cuts(effort, state))
    rough, closer = Detail(math.ceil(share * effort.cuts[0]), False), Detail(math.ceil(share * effort.cuts[1]), False)
    score(kind, pool, scorer, closer)
    for _ in range(round(budget.rounds)):
        store(fill(2 * NEVER), fresh.change)
        for _ in range(max(round(budget.proposals), 1)):
            x, y = high_error_pixels(scorer.tables.errors, scorer.rules, state.rng)
            propose(kind, trial, x, y, state.size, scorer.rules, state.rng)
            score(kind, trial, scorer, rough)
            keep_better(fresh, trial)
        _climb(kind, fresh, scorer, rough, round(budget.fresh_steps), effort.strides[0], state)
        score(kind, fresh, scorer, closer)
        _merge(pool, fresh)
    _climb(kind, pool, scorer, closer, round(budget.pool_steps), effort.strides[1], state)
    return pool.change[best_lane(pool)]


@inlined
def _climb(kind: int, batch: Record, scorer: Scorer, detail: Detail, steps: int, stride: float, state: Record) -> None:
    store(fill(0), state.moves.change)
    for _ in range(steps):
        _step(kind, batch, scorer, detail, stride, False, state)


@inlined
def _polish(kind: int, scorer: Scorer, effort: Effort, state: Record) -> None:
    """Try 16 ever smaller moves at a time on `state.fresh`. Our own rules score them in ever more detail."""
    winner, steps = state.fresh, max(round(_budget(kind, effort, state).polish_steps), 1)
    detail, (_, _, stride, last) = Detail(effort.cuts[2], False), effort.strides
    cooling = (last / stride) ** (1 / steps)
    store(fill(0), state.moves.change)
    if effort.primitive:
        score(kind, winner, scorer, detail)
    for step in range(steps):
        if not effort.primitive:
            share = _share_of_cuts(effort, state) * (0.25 + 0.75 * ((step + 1) / steps) ** 2)
            detail = Detail(max(round(share * effort.cuts[2]), _FEWEST_CUTS), True)
        _step(kind, winner, scorer, detail, stride, not effort.primitive, state)
        copy_lane(winner, best_lane(winner), winner, fill(1) > 0)
        stride *= cooling


@kernel
def _step(
    kind: int, batch: Record, scorer: Scorer, detail: Detail, stride: float, rescore: bool, state: Record
) -> None:
    """Try a move in each lane. With `rescore`, all hold one candidate, and the first stays to score it anew."""
    trial, rules = state.trial, scorer.rules
    move(kind, batch, trial, stride, rules, state.rng)
    if not rules.primitive:
        follow_up(batch, state.moves, trial)
    if rescore:
        copy_lane(batch, 0, trial, only(0))
    score(kind, trial, scorer, detail)
    if rescore:
        store(fill(trial.change[0]), batch.change)
    note_moves(batch, state.moves, trial)
    keep_better(batch, trial)


@inlined
def _merge(pool: Record, fresh: Record) -> None:
    """Keep the best 16 of both in the pool."""
    for _ in range(WIDTH):
        lane, change = best_lane(fresh), load(pool.change)
        worst = greatest(change)
        if fresh.change[lane] >= worst:
            break
        copy_lane(fresh, lane, pool, only(first(fill(worst) <= change)))
        fresh.change[lane] = NEVER
