"""The budget chapter's rules, and its winner."""

from dataclasses import replace

import pandas as pd
import pytest
from worked_cases import intervals, old_run, outcome

from haidbook.budget import CHAPTER, winner

UP, DOWN, UNCLEAR = (1, 2), (-2, -1), (-1, 1)


@pytest.mark.parametrize(
    ("claim", "bounds", "expected"),
    [
        ("gain_lowers_loss", {"gain.loss": UP, "entropy.loss": DOWN}, "holds"),
        ("entropy_lowers_loss", {"gain.loss": UP, "entropy.loss": DOWN}, "fails"),
        ("gain_raises_accuracy", {"gain.over_fixed": UP, "gain.over_shuffled": UP}, "holds"),
        ("gain_raises_accuracy", {"gain.over_fixed": UP, "gain.over_shuffled": UNCLEAR}, "inconclusive"),
        ("entropy_raises_accuracy", {"entropy.over_fixed": UP, "entropy.over_shuffled": DOWN}, "fails"),
    ],
)
def test_each_rule(claim, bounds, expected):
    assert outcome(CHAPTER, claim, tests=intervals(bounds)) == expected


@pytest.mark.parametrize(
    ("gain", "entropy", "expected"), [(UP, UP, "entropy"), (UP, UNCLEAR, "gain"), (DOWN, DOWN, None)]
)
def test_the_winner_has_the_least_loss_among_the_clear_gains(gain, entropy, expected):
    summary = pd.DataFrame({"level": ["fixed", "gain", "entropy"], "loss": [0.5, 0.4, 0.3], "accuracy": 50})
    tests = intervals({"gain.loss": gain, "entropy.loss": entropy})
    run = replace(old_run(CHAPTER), summary=summary, extra={"tests": tests})
    assert winner(run) == expected
    assert (f"by {expected} wins" if expected else "No rule clearly lowers") in CHAPTER.answer(run)
