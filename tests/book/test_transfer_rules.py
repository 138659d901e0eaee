"""The control and the intervals that the transfer chapters share."""

import numpy as np
import pytest
from scipy.stats import ttest_rel
from transfer_helpers import table

from haidbook.detection.chapter import PUBLISHED, beats_random, beats_raster, levels_off
from haidbook.segmentation.chapter import between, rises
from haidlib.study.intervals import resampled_means, resampled_scores


@pytest.mark.parametrize("rule", [between, rises, beats_random, levels_off, beats_raster])
@pytest.mark.parametrize("random", [26.9, 40])
def test_nothing_is_judged_unless_raster_beats_random(rule, random):
    verdict = rule(table(PUBLISHED["resnet50"] | {"random": random}))
    assert verdict.outcome == "inconclusive"
    assert verdict.estimates[-1].value == pytest.approx(27.05 - random)


def test_an_open_verdict_estimates_the_run_that_would_settle_it():
    summary = table({"random": 10, 100: 11, "raster": 11}, noise=0.5**0.5)  # a difference of one standard error
    assert "about 8 times" in between(summary).note  # 2.8 squared


def test_with_one_seed_a_score_that_is_a_mean_is_resampled_as_one():
    values = np.random.default_rng(0).random((2, 50))
    scorers = [[lambda weights, row=row: weights @ row / 50] for row in values]
    assert resampled_scores(scorers, 50) == pytest.approx(resampled_means(values))


def test_the_noise_of_three_seeds_gives_the_paired_t_interval():
    scores = np.array([[10.0, 14, 20], [12, 15, 24]])
    drawn = resampled_scores([[lambda weights, x=x: np.full(len(weights), x) for x in row] for row in scores], 5)
    bounds = np.percentile(drawn[1:, 1] - drawn[1:, 0], [2.5, 97.5])
    assert bounds == pytest.approx(list(ttest_rel(scores[1], scores[0]).confidence_interval()), abs=0.3)
