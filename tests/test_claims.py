"""The intervals, and the rules that several chapters share. Each chapter's own rules are tested in book/."""

import numpy as np
import pytest
from made_up_results import answers, exact
from scipy.stats import spearmanr

from haidbook.shared import rules
from haidlib.study.intervals import resampled_correlations, summarise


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


def test_rank_correlations_and_their_spread():
    entropy, noise = np.random.default_rng(0).normal(size=(2, 400))
    found = resampled_correlations(entropy, [entropy + noise, -np.exp(entropy), noise > 0])
    assert found[0] == pytest.approx([spearmanr(entropy, other)[0] for other in (entropy + noise, -entropy, noise > 0)])
    assert found[1:, 2].std() == pytest.approx(1 / 20, rel=0.15)


@pytest.mark.parametrize(
    ("accuracy", "outcome"),
    [
        ({10: 30, 100: 50}, "holds"),
        ({10: 50, 100: 50.2}, "inconclusive"),
        ({10: 30, 30: 60, 100: 50}, "fails"),
        ({10: 30, "raster": 50}, "not run"),
    ],
)
def test_a_curve_rises_only_if_it_neither_stays_flat_nor_dips(accuracy, outcome):
    assert rules.rises(summarise(answers(accuracy))).outcome == outcome


def test_an_estimate_has_the_same_id_in_a_table_of_numbers_alone():
    table = exact([10, 100], step=[np.nan, 1], rise=[0, 1])
    assert [rules.rises(one).estimates[0].measure for one in (table, table.assign(model="resnet10"))] == [
        "rise@100"
    ] * 2


def estimates(*intervals):
    """A difference for each pair of bounds."""
    resampled = {str(n): np.r_[np.mean(ends), np.repeat(ends, 100)] for n, ends in enumerate(intervals)}
    return rules.tested(rules.differences(resampled), dict.fromkeys(resampled, "A difference"))


@pytest.mark.parametrize(
    ("intervals", "outcome"),
    [([(1, 2)], "holds"), ([(1, 2), (-1, 2)], "inconclusive"), ([(1, 2), (-2, -1)], "fails"), ([], "not run")],
)
def test_all_differences_must_be_clearly_above_zero(intervals, outcome):
    assert rules.above_zero(estimates(*intervals)).outcome == outcome


@pytest.mark.parametrize(
    ("interval", "control", "outcome"),
    [
        ((-1, 2), (5, 9), "holds"),
        ((-1, 2), (-1, 9), "inconclusive"),
        ((2, 4), (5, 9), "inconclusive"),
        ((4, 6), (-1, 9), "fails"),  # a failed control hides no clear difference
    ],
)
def test_no_difference_needs_a_margin_and_a_control(interval, control, outcome):
    assert rules.within(estimates(interval), (-3, 3), estimates(control)).outcome == outcome
