import numpy as np
import pytest

from haidlib.study.claims import PUBLISHED, small_gap, summarise

PAPER = PUBLISHED["cifar10"]


def answers(accuracy, images=10_000, seeds=1):
    """Answers with exactly these accuracies, wrong on unrelated images at each level."""
    random = np.random.default_rng(0)
    return {
        level: np.array([random.permutation(images) < percent * images / 100 for _ in range(seeds)])
        for level, percent in accuracy.items()
    }


@pytest.mark.parametrize(
    ("accuracy", "images", "outcome"),
    [
        (PAPER, 10_000, "holds"),
        (dict(zip(PAPER, reversed(PAPER.values()), strict=True)), 10_000, "fails"),
        (PAPER | {"raster": 80}, 10_000, "fails"),
        (PAPER | {"raster": 74}, 10_000, "inconclusive"),
        (PAPER | {50: 70.3}, 10_000, "inconclusive"),
        (PAPER, 300, "inconclusive"),
        ({10: 70, 30: 70.1, 50: 70.2, 100: 70.3, "raster": 70.4}, 10_000, "inconclusive"),  # blind to any gap
        ({10: 60, 30: 67, "raster": 72}, 1000, "not run"),
    ],
)
def test_the_rule(accuracy, images, outcome):
    assert small_gap(summarise(answers(accuracy, images))).outcome == outcome


def test_intervals_agree_with_the_normal_approximation():
    row = summarise(answers({100: 60, "raster": 70})).iloc[0]
    assert (row.accuracy, row.gap) == pytest.approx((60, 10))
    assert row.accuracy_high - row.accuracy_low == pytest.approx(2 * 1.96 * np.sqrt(0.24), rel=0.08)
    assert row.gap_high - row.gap_low == pytest.approx(2 * 1.96 * np.sqrt(0.24 + 0.21), rel=0.08)


def test_differences_are_paired_and_seeds_count():
    same = answers({100: 60}, 2000)[100]
    paired = summarise({100: same, "raster": same}).iloc[0]
    assert (paired.gap_low, paired.gap_high) == (0, 0)
    unsteady = np.concatenate([answers({0: percent}, 2000)[0] for percent in (50, 60, 70)])
    row = summarise({100: unsteady, "raster": unsteady}).iloc[0]
    assert row.accuracy_high - row.accuracy_low > 14
