import numpy as np
import pytest
from haidlib.study.published import DETECTION, SEGMENTATION
from scipy.stats import ttest_rel

from haidbook.transfer import rules as verdicts
from haidlib.study.intervals import ordered, resampled_means, resampled_scores

RCNN, DEEPLAB = DETECTION["resnet50"], SEGMENTATION["resnet50"]


def table(scores, noise=0.2, floor="random"):
    levels = ordered(scores)
    errors = noise * np.random.default_rng(0).normal(size=(2001, len(levels))) * (np.arange(2001) > 0)[:, None]
    return verdicts.compare(levels, np.array([scores[level] for level in levels]) + errors, floor)


def backwards(scores):
    """The levels in reverse, between the same bounds."""
    levels = [level for level in scores if isinstance(level, int)]
    return scores | dict(zip(levels, [scores[level] for level in reversed(levels)], strict=True))


@pytest.mark.parametrize(
    ("rule", "scores", "outcome"),
    [
        (verdicts.between, DEEPLAB, "holds"),
        (verdicts.between, DEEPLAB | {10: 30}, "fails"),
        (verdicts.between, DEEPLAB | {1000: 55}, "fails"),
        (verdicts.between, DEEPLAB | {10: 38.6}, "inconclusive"),
        (verdicts.rises, DEEPLAB, "holds"),
        (verdicts.rises, SEGMENTATION["mobilenet_v2"] | {"raster": 41}, "holds"),
        (verdicts.rises, backwards(DEEPLAB), "fails"),
        (verdicts.rises, {"random": 1, 100: 2, "raster": 3}, "not run"),
        (verdicts.beat_random, RCNN, "holds"),
        (verdicts.beat_random, DETECTION["mobilenet_v2"], "holds"),
        (verdicts.beat_random, RCNN | {10: 2}, "fails"),
        (verdicts.levels_off, RCNN, "holds"),
        (verdicts.levels_off, DETECTION["mobilenet_v2"], "holds"),
        (verdicts.levels_off, backwards(RCNN), "fails"),
        (verdicts.levels_off, RCNN | {1000: 50}, "fails"),
        (verdicts.levels_off, {"random": 1, 100: 2, "raster": 3}, "not run"),
        (verdicts.beats_raster, RCNN, "holds"),
        (verdicts.beats_raster, backwards(RCNN), "fails"),
        (verdicts.beats_raster, DETECTION["mobilenet_v2"], "fails"),
        (verdicts.beats_raster, RCNN | {1000: 35}, "fails"),
        (verdicts.beats_raster, {"random": 1, 100: 3.1, "raster": 3}, "inconclusive"),
    ],
)
def test_each_rule(rule, scores, outcome):
    assert rule(table(scores)).outcome == outcome


@pytest.mark.parametrize("rule", ["between", "rises", "beat_random", "levels_off", "beats_raster"])
@pytest.mark.parametrize("random", [26.9, 40])
def test_nothing_is_judged_unless_raster_beats_random(rule, random):
    assert getattr(verdicts, rule)(table(RCNN | {"random": random})).outcome == "inconclusive"


def test_an_open_verdict_estimates_the_run_that_would_settle_it():
    summary = table({"random": 10, 100: 11, "raster": 11}, noise=0.5**0.5)  # a difference of one standard error
    assert "about 8 times" in verdicts.between(summary).reason  # 2.8 squared


@pytest.mark.parametrize(
    ("change", "lift", "detection", "outcome"),
    [
        ({}, 5, RCNN, "holds"),
        ({100: 35}, 5, RCNN, "fails"),
        ({1000: 50}, 5, RCNN, "fails"),
        ({100: 40.1}, 5, RCNN, "inconclusive"),
        ({"untrained": 40}, 5, RCNN, "inconclusive"),
        ({}, -0.1, RCNN, "inconclusive"),
        ({}, 5, RCNN | {"random": 27}, "inconclusive"),
    ],
)
def test_the_rule_for_attention(change, lift, detection, outcome):
    shares = table({10: 30, 100: 45, 1000: 40, "raster": 40, "untrained": 25} | change, floor="untrained")
    shares = shares.assign(lift=lift + 1, lift_low=lift, lift_high=lift + 2)
    assert verdicts.most_concentrated(shares, table(detection)).outcome == outcome


def test_with_one_seed_a_score_that_is_a_mean_is_resampled_as_one():
    values = np.random.default_rng(0).random((2, 50))
    scorers = [[lambda weights, row=row: weights @ row / 50] for row in values]
    assert resampled_scores(scorers, 50) == pytest.approx(resampled_means(values))


def test_the_noise_of_three_seeds_gives_the_paired_t_interval():
    scores = np.array([[10.0, 14, 20], [12, 15, 24]])
    drawn = resampled_scores([[lambda weights, x=x: np.full(len(weights), x) for x in row] for row in scores], 5)
    bounds = np.percentile(drawn[1:, 1] - drawn[1:, 0], [2.5, 97.5])
    assert bounds == pytest.approx(list(ttest_rel(scores[1], scores[0]).confidence_interval()), abs=0.3)
