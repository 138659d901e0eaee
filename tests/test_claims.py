"""The intervals, and the rules that several chapters share. Each chapter's own rules are tested in book/."""

import numpy as np
import pandas as pd
import pytest
from made_up_results import answers, exact
from scipy.stats import norm, spearmanr, t

from haidbook.shared import rules
from haidbook.shared.claims import Claim, Estimate, all_seeds, decide, judge
from haidlib.study import intervals
from haidlib.study.intervals import resampled_correlations, resampled_means, summarise
from haidlib.study.results import Run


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


def test_one_seed_takes_the_pooled_variance_and_an_untrained_condition_none():
    three_seeds = np.array([[1.0], [2], [3]]).repeat(5, 1)
    found = resampled_means([three_seeds, three_seeds + 10, np.full((1, 5), 7.0), np.full(5, 7.0)])
    reach = t.ppf(0.975, 4) * np.array([3**-0.5, 3**-0.5, 1, 0])
    assert np.percentile(found[1:] - found[0], 97.5, axis=0) == pytest.approx(reach, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seeds", "own", "shared"), [(3, 0.01, 0), (3, 0.1, 0), (3, 0.05, 0.05), (2, 0.1, 0), (5, 0.1, 0)]
)
def test_the_interval_of_a_gap_covers_the_truth(seeds, own, shared, monkeypatch):
    """A network is right if its skill exceeds an image's difficulty. A seed adds `own` and `shared` noise to it."""
    monkeypatch.setattr(intervals, "RESAMPLES", 400)
    rng, skills, images, runs = np.random.default_rng(0), np.array([0.25, 0.42, 0.5, 0.55, 0.7]), 500, 1000
    truth = norm.cdf(skills / np.sqrt(1 + own**2 + shared**2))
    covered = np.zeros(2)
    for _ in range(runs):
        difficulty = rng.normal(size=images) * 0.8 + rng.normal(size=(5, 1, images)) * 0.4
        difficulty = difficulty + rng.normal(size=(5, seeds, images)) * 0.2**0.5  # its variance is 1 in all
        skill = skills[:, None] + own * rng.normal(size=(5, seeds)) + shared * rng.normal(size=seeds)
        found = resampled_means(skill[..., None] > difficulty)[1:]
        low, high = np.percentile([found[:, 4] - found[:, 3], found[:, 3]], [2.5, 97.5], axis=1)
        covered += (low <= (true := np.array([truth[4] - truth[3], truth[3]]))) & (true <= high)
    assert (covered / runs >= 0.93).all()


@pytest.mark.parametrize(("seeds", "outcome"), [(2, "inconclusive"), (3, "holds")])
def test_a_verdict_on_trained_networks_needs_three_seeds(seeds, outcome):
    claim = Claim("a.b", "It rises.", "points", lambda run: rules.rises(run.summary), "", seeds=all_seeds)
    run = Run("a", pd.DataFrame({"seed": range(seeds)}), summarise(answers({10: 30, 100: 50}, 500, seeds)), {})
    (row,) = judge([claim], run).itertuples()
    assert row.outcome == outcome and ("this run has 2" in row.caveat) == (seeds == 2)


@pytest.mark.parametrize(("bound", "times"), [(0, 8), (0.5, 32)])
def test_an_open_verdict_estimates_the_run_that_would_settle_it(bound, times):
    one = Estimate("gap", "The gap", 1, 1 - 1.96, 1 + 1.96)  # one standard error takes 2.8 squared times the run
    assert f"about {times} times" in decide(False, False, [one.above(bound)]).caveat


def test_one_estimate_on_the_wrong_side_is_enough_to_settle_a_claim():
    near_the_bound, against = (Estimate("gap", "The gap", value, value - 1.96, value + 1.96) for value in (0.01, -1))
    assert "about 8 times" in decide(False, False, [near_the_bound, against]).caveat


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


def estimates(*bounds):
    """A difference for each pair of bounds."""
    resampled = {str(n): np.r_[np.mean(ends), np.repeat(ends, 100)] for n, ends in enumerate(bounds)}
    return rules.tested(rules.differences(resampled), dict.fromkeys(resampled, "A difference"))


@pytest.mark.parametrize(
    ("bounds", "outcome"),
    [([(1, 2)], "holds"), ([(1, 2), (-1, 2)], "inconclusive"), ([(1, 2), (-2, -1)], "fails"), ([], "not run")],
)
def test_all_differences_must_be_clearly_above_zero(bounds, outcome):
    assert rules.above_zero(estimates(*bounds)).outcome == outcome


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
