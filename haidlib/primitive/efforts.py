"""The efforts: which rules the search follows, and how many candidates it may score."""

import math
from typing import Any, NamedTuple


class Budget(NamedTuple):
    """Batches of 16 candidates, for one shape."""

    rounds: float  # of proposing and climbing
    proposals: float  # in each round
    fresh_steps: float  # of each round's climb
    pool_steps: float  # of the runners-up
    polish_steps: float  # of the winner


class Revision(NamedTuple):
    """How much the shapes of a level are improved together. By default they are not."""

    rounds: int = 0  # in which they are added
    swaps: int = 0  # of the least useful shapes for new ones
    steps: int = 0  # down the gradient, after each change
    last_steps: int = 0


class Effort(NamedTuple):
    """A setting of the search."""

    primitive: bool  # Primitive's grid, limits and way of scoring apply
    usual: Budget
    opening: Budget  # is added for the first shapes, whose mistakes last longest
    cuts: tuple[int, int, int]  # the most spans for fresh candidates, runners-up and the winner
    strides: tuple[float, float, float, float]  # of their moves, as shares of their size; two for the winner
    mixed: tuple[float, ...]  # each kind's share of the budget, beside other kinds
    alone: tuple[float, ...]  # and on its own
    late: Budget  # takes the place of `usual` beyond 100 shapes, which are small and cheap to score
    late_mixed: tuple[float, ...]  # takes the place of `mixed` there
    discount: tuple[float, float]  # a kind is tried if this share of its last gain would win: early, and late
    revision: Revision = Revision()

    def scaled(self, factor: float) -> "Effort":
        """Return this effort with `factor` times as many candidates and swaps."""
        names = "mixed", "alone", "late_mixed"
        shares: dict[str, Any] = {name: tuple(float(share * factor) for share in getattr(self, name)) for name in names}
        rounds, swaps, steps, last_steps = self.revision
        root = math.sqrt(factor)  # a short run still has to grow and to settle
        revision = Revision(math.ceil(rounds * root), math.ceil(swaps * factor), steps, math.ceil(last_steps * root))
        return self._replace(**shares, revision=revision)


# The shares are in the order of `Kind`. The mixed ones of `primitive` give it Primitive's mix of kinds.
EFFORTS = {
    "fast": Effort(
        primitive=False,
        usual=Budget(1.0, 4.0, 3.4, 2.0, 8.8),
        opening=Budget(0.0, 5.0, 12.0, 22.0, 21.0),
        cuts=(3, 12, 56),
        strides=(0.38, 0.35, 0.33, 0.042),
        mixed=(0.7, 0.4, 0.4, 0.4, 0.5, 0.3, 0.5, 1.2),
        alone=(1.0, 2.7, 2.2, 1.7, 2.8, 10.0, 1.8, 2.4),
        late=Budget(1.0, 5.4, 5.4, 4.6, 12.0),
        late_mixed=(0.7, 0.4, 0.4, 0.4, 0.5, 0.3, 0.5, 1.2),
        discount=(0.91, 0.91),
    ),
    "primitive": Effort(
        primitive=True,
        usual=Budget(1.0, 120.0, 45.0, 5.0, 9.0),
        opening=Budget(0.0, 0.0, 8.0, 8.0, 20.0),
        cuts=(8, 16, 32),
        strides=(0.3, 0.3, 0.3, 0.05),
        mixed=(1.2, 0.35, 0.4, 0.6, 0.8, 2.2, 1.1, 1.2),
        alone=(1.15, 1.0, 1.2, 1.0, 1.2, 2.5, 1.2, 1.3),
        late=Budget(1.0, 120.0, 45.0, 5.0, 9.0),
        late_mixed=(1.0, 0.11, 0.3, 0.2, 0.35, 2.2, 0.5, 0.7),  # Primitive seldom finds rectangles of one pixel
        discount=(0.4, 0.8),
    ),
}
EFFORTS["best"] = EFFORTS["fast"]._replace(
    usual=Budget(1.0, 16.0, 24.0, 12.0, 20.0),
    late=Budget(1.0, 14.0, 20.0, 12.0, 16.0),
    cuts=(8, 16, 32),
    strides=(0.35, 0.3, 0.3, 0.05),
    mixed=(1.0,) * 8,
    late_mixed=(1.0,) * 8,
    revision=Revision(8, 31, 13, 110),
)
