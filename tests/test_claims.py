import numpy as np
import pytest
from scipy.stats import spearmanr

from haidbook.shared import rules as claims
from haidbook.shared.rules import small_gap
from haidlib.study import published
from haidlib.study.intervals import resampled_correlations, summarise, tabulate

PAPER = published.CIFAR10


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


def nested(accuracy, images=6000):
    """Answers with exactly these accuracies, where a better level gets the same images right, and more."""
    return {level: np.arange(images)[None] < percent * images / 100 for level, percent in accuracy.items()}


def backwards(accuracy):
    return dict(zip(accuracy, reversed(accuracy.values()), strict=True))


def exact(levels, **measures):
    """A table whose intervals have no width."""
    return tabulate(levels, **{name: np.array([values] * 2, float) for name, values in measures.items()})


@pytest.mark.parametrize("model", ["resnet50", "mobilenet_v2"])
def test_the_rules_accept_the_papers_miniimagenet_and_reject_it_reversed(model):
    full, least = (published.MINIIMAGENET[model, share] for share in (1.0, 0.2))
    assert claims.rises(summarise(answers(full, 6000))).outcome == "holds"
    assert claims.rises(summarise(answers(backwards(full), 6000))).outcome == "fails"
    assert claims.near_parity(summarise(nested(full | {"blurred": 50}))).outcome == "holds"
    turned = backwards({level: value for level, value in full.items() if level != "raster"})
    assert claims.near_parity(summarise(nested(full | turned | {"blurred": 50}))).outcome == "fails"
    gain = np.subtract(list(full.values()), list(least.values()))
    assert [claims.more_data_helps(exact(list(full), gain=sign * gain)).outcome for sign in (1, -1)] == [
        "holds",
        "fails",
    ]


def test_parity_needs_a_run_that_sees_detail():
    level = {500: 70, 1000: 70, "raster": 70}
    outcomes = [claims.near_parity(summarise(nested(level | control))).outcome for control in ({}, {"blurred": 70})]
    assert outcomes == ["inconclusive"] * 2
    assert claims.near_parity(summarise(nested({500: 70, 1000: 70}))).outcome == "not run"


def test_a_flat_or_dipping_curve_does_not_rise():
    assert claims.rises(summarise(answers({10: 50, 100: 50.2}))).outcome == "inconclusive"
    assert claims.rises(summarise(answers({10: 30, 30: 60, 100: 50}))).outcome == "fails"


@pytest.mark.parametrize(
    ("cost", "size", "rise", "outcome"),
    [(1, 70, 20, "holds"), (5, 70, 20, "fails"), (1, 140, 20, "fails"), (0, 70, 0, "inconclusive")],
)
def test_the_rule_for_triangles(cost, size, rise, outcome):
    table = exact([10, 100, "mean"], cost=[cost] * 3, bytes=[size] * 3, rise=[0, rise, rise / 2])
    assert claims.triangles_cost_little(table).outcome == outcome


@pytest.mark.parametrize(
    ("probe", "outcome"), [([100, 60, 55], "holds"), ([55, 60, 100], "fails"), ([60, 60, 55], "inconclusive")]
)
def test_the_rule_for_overlap(probe, outcome):
    assert claims.overlap(exact([10, 500, 1000], probe=probe)).outcome == outcome


def test_the_rule_for_correlations_and_their_intervals():
    random = np.random.default_rng(0)
    entropy, noise = random.normal(size=(2, 400))
    found = resampled_correlations(entropy, [entropy + noise, -np.exp(entropy), noise > 0])
    assert found[0] == pytest.approx([spearmanr(entropy, other)[0] for other in (entropy + noise, -entropy, noise > 0)])
    assert found[1:, 2].std() == pytest.approx(1 / 20, rel=0.15)
    outcomes = [claims.correlated(tabulate([10], r=found[:, [n]]), "r", "it").outcome for n in range(3)]
    assert outcomes == ["holds", "fails", "inconclusive"]


def test_the_rule_for_file_sizes():
    tables = (
        exact([n], percent=[p]).assign(format="Primitive-style SVG") for n, p in ((1000, 30), (1000, 300), (10, 1))
    )
    assert [claims.smaller_than_vtracer(table).outcome for table in tables] == ["holds", "fails", "not run"]
