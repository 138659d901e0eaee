"""The control and the intervals that the transfer chapters share."""

import numpy as np
import pytest
from scipy.stats import ttest_ind
from transfer_helpers import table

from haidbook.detection.chapter import PUBLISHED, beats_random, beats_raster, levels_off
from haidbook.segmentation.chapter import between, rises
from haidlib.study.intervals import resampled_means, resampled_scores


def test_a_failed_control_hides_no_clear_difference():
    summary = table({10: 14, 100: 16.3, 1000: 17.5, "random": 16.2, "raster": 16.3})
    assert [rule(summary).outcome for rule in (beats_random, between, rises)] == ["fails", "fails", "holds"]
    assert beats_random(summary).estimates[-1].value == pytest.approx(0.1)


@pytest.mark.parametrize("rule", [between, rises, beats_random, levels_off, beats_raster])
def test_a_failed_control_explains_an_open_verdict(rule):
    verdict = rule(table(dict.fromkeys(PUBLISHED["resnet50"], 20)))
    assert verdict.outcome == "inconclusive" and "A control has not held" in verdict.note


def test_with_one_seed_a_score_that_is_a_mean_is_resampled_as_one():
    values = np.random.default_rng(0).random((2, 50))
    scorers = [[lambda weights, row=row: weights @ row / 50] for row in values]
    assert resampled_scores(scorers, 50) == pytest.approx(resampled_means(values))


def test_the_noise_of_three_seeds_gives_the_pooled_t_interval():
    scores = np.array([[10.0, 14, 20], [12, 15, 24]])
    drawn = resampled_scores([[lambda weights, x=x: np.full(len(weights), x) for x in row] for row in scores], 5)
    bounds = np.percentile(drawn[1:, 1] - drawn[1:, 0], [2.5, 97.5])
    assert bounds == pytest.approx(list(ttest_ind(scores[1], scores[0]).confidence_interval()), abs=0.3)
