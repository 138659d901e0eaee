"""The greedy search: for each shape, propose, climb, polish the best candidate and place it."""

from typing import NamedTuple

import numpy as np

from .batch import BATCH, NEVER, best_lane, copy_lane, keep_better, only
from .canvas import Canvas, place, refresh_all
from .efforts import Budget, Effort
from .jit import entry, inlined, int64, kernel
from .kinds import Kind
from .lanes import WIDTH, Record, aligned_zeros, fill, first, greatest, load, store, where
from .moves import high_error_pixels, move, propose
from .rng import RNG
from .rules import Rules, constrain
from .score import best_paint, error_change, region_sums
from .spans import SPAN, SPANS_PER_CUT, cut
from .tables import Tables

_STEP, _LAST_STEP = 0.3, 0.05  # of a move, as a share of the candidate's size
_OPENING = 7  # shapes until half of the opening budget is gone
_LATE = 100  # shapes from which `Effort.late` applies
_MEMORY = 0.35  # the weight of the latest shape in the running mean that sets the size of proposals
_OPTIMISM = 1.01  # with each shape, a kind that was passed over looks this much better

_KINDS = max(Kind) + 1
_STATE = np.dtype(
    [
        ("trial", BATCH),
        ("fresh", BATCH),
        ("pools", BATCH, _KINDS),  # by kind: the best candidates that are not yet placed
        ("rng", RNG),
        ("expected_change", "f8", _KINDS),  # by kind: its best change when last tried
        ("shares", "f8", _KINDS),  # by kind: its share of the budget
        ("size", "f8"),  # of recent winners, in pixels
        ("placed", "i8"),
    ]
)


class Scorer(NamedTuple):
    """The tables, the buffer of spans and the rules that scoring a batch needs."""

    tables: Tables
    spans: np.ndarray
    rules: Rules


def new_scorer(tables: Tables, rules: Rules, effort: Effort) -> Scorer:
    """Return a scorer whose buffer holds the effort's spans, and at least one span for each row."""
    count = max(SPANS_PER_CUT * (max(effort.cuts) + 1), rules.height + 1)
    return Scorer(tables, aligned_zeros((count,), SPAN), rules)


def new_state(rules: Rules, shares: tuple[float, ...], seed: int, placed: int) -> np.ndarray:
    """Return the state that the search carries from one shape to the next."""
    state = aligned_zeros((1,), _STATE)
    state["rng"]["state"], state["expected_change"], state["placed"] = seed, -np.inf, placed
    state["shares"] = (0, *shares) + (1,) * (_KINDS - 1 - len(shares))  # a kind that the effort does not list
    state["size"] = np.sqrt(rules.width * rules.height / (4 + placed))
    return state


@entry
def search(
    canvas: Canvas, scorer: Scorer, effort: Effort, kinds: np.ndarray, states: np.ndarray, shapes: np.ndarray
) -> None:
    """Find the next `len(shapes)` shapes, and paint them."""
    state = states[0]
    refresh_all(canvas, scorer.rules)
    for index in range(len(shapes)):
        if state.placed >= _LATE and len(kinds) > 1:
            for number, share in enumerate(effort.late_mixed):
                state.shares[number + 1] = share
        kind = _choose(kinds, scorer, effort, state)
        _polish(kind, scorer, effort, state)
        area = place(canvas, kind, state.fresh, scorer.rules, scorer.spans, shapes[index])
        state.size += _MEMORY * (max(np.sqrt(area), 1.0) - state.size)
        state.placed += 1


@kernel
def score(kind: int, batch: Record, scorer: Scorer, cuts: int) -> None:
    """Bring the candidates within the rules, and find the change in error that each makes."""
    tables, spans, rules = scorer
    allowed = constrain(kind, batch, rules)
    count, band = cut(kind, batch, rules, cuts, spans)
    sums = region_sums(tables, spans, count, band, rules)
    store(where(allowed, error_change(sums, best_paint(sums, rules.opacity)), NEVER), batch.change)


@inlined
def _budget(kind: int, effort: Effort, state: Record) -> Budget:
    usual, opening, share = effort.usual, effort.opening, state.shares[kind]
    if state.placed >= _LATE:
        share *= effort.late
    early = 1 / (1 + (state.placed / _OPENING) ** 2)
    return Budget(
        usual.rounds + early * opening.rounds,
        share * (usual.proposals + early * opening.proposals),
        share * (usual.fresh_steps + early * opening.fresh_steps),
        share * (usual.pool_steps + early * opening.pool_steps),
        share * (usual.polish_steps + early * opening.polish_steps),
    )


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
    fresh, trial, pool = state.fresh, state.trial, state.pools[kind]
    budget, (rough, closer, _) = _budget(kind, effort, state), effort.cuts
    score(kind, pool, scorer, closer)
    for _ in range(round(budget.rounds)):
        store(fill(2 * NEVER), fresh.change)
        for _ in range(max(round(budget.proposals), 1)):
            x, y = high_error_pixels(scorer.tables.errors, scorer.rules, state.rng)
            propose(kind, trial, x, y, state.size, scorer.rules, state.rng)
            score(kind, trial, scorer, rough)
            keep_better(fresh, trial)
        _climb(kind, fresh, scorer, rough, round(budget.fresh_steps), _STEP, state)
        score(kind, fresh, scorer, closer)
        _merge(pool, fresh)
    _climb(kind, pool, scorer, closer, round(budget.pool_steps), _STEP, state)
    return pool.change[best_lane(pool)]


@inlined
def _polish(kind: int, scorer: Scorer, effort: Effort, state: Record) -> None:
    """Move a pool's best candidate to `state.fresh`, and try 16 ever smaller moves at a time."""
    pool, winner, cuts, everywhere = state.pools[kind], state.fresh, effort.cuts[2], fill(1) > 0
    lane = best_lane(pool)
    copy_lane(pool, lane, winner, everywhere)
    for index in range(8):  # if it only looked good, it would win again and again
        pool.geometry[index, lane] = 0
    score(kind, winner, scorer, cuts)
    steps = max(round(_budget(kind, effort, state).polish_steps), 1)
    step, cooling = _STEP, (_LAST_STEP / _STEP) ** (1 / steps)
    for _ in range(steps):
        _climb(kind, winner, scorer, cuts, int64(1), step, state)
        copy_lane(winner, best_lane(winner), winner, everywhere)
        step *= cooling


@kernel
def _climb(kind: int, batch: Record, scorer: Scorer, cuts: int, steps: int, step: float, state: Record) -> None:
    for _ in range(steps):
        move(kind, batch, state.trial, step, scorer.rules, state.rng)
        score(kind, state.trial, scorer, cuts)
        keep_better(batch, state.trial)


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
