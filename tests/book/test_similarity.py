"""The similarity chapter's spaces, distances and rules."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.optimize import nnls
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from worked_cases import intervals, old_run, outcome

from haidbook.similarity import spaces
from haidbook.similarity.chapter import CHAPTER, enough_shapes
from haidbook.similarity.inputs import judged_name
from haidlib.study.provenance import Provenance


def test_a_space_recovers_points_from_the_order_of_their_distances():
    points = np.random.default_rng(0).random((30, 2))
    assert procrustes(points, spaces.space(squareform(pdist(points) ** 4), 2))[2] < 0.01


def test_a_space_may_have_more_dimensions_than_the_judgements_need():
    line = np.arange(16.0)[:, None]
    assert np.isfinite(spaces.space(squareform(pdist(line)), 10)).all()


def test_tau_counts_ties_as_neither_right_nor_wrong():
    assert spaces.tau(np.array([0, 0, 1, 1]), np.array([1, 2, 3, 4])) == pytest.approx(4 / 6)
    assert spaces.tau(np.zeros(4), np.arange(4)) == 0


def test_weights_of_many_dimensions_fit_as_well_as_scipys():
    random = np.random.default_rng(0)
    features, wanted = random.random((30, 600)), random.random(435)
    terms = np.column_stack([pdist(column[:, None]) for column in features.T])
    misses = terms @ spaces.fitted_weights(features, "Manhattan", squareform(wanted)) - wanted
    best = nnls(terms - terms.mean(0), wanted - wanted.mean())[1]
    assert np.linalg.norm(misses - misses.mean()) == pytest.approx(best, rel=1e-4)


def test_block_minima():
    found = spaces.block_minima([Image.fromarray(np.array([[9, 8, 7], [6, 5, 4], [3, 2, 1]], np.uint8))])
    assert [found[size][0].tolist() for size in (2, 3)] == [[5, 4, 2, 1], [1]] and len(found) == 3


@pytest.mark.parametrize("metric", spaces.METRICS)
def test_weights_are_recovered(metric):
    features, weights = np.random.default_rng(0).random((12, 3)), np.array([2, 0, 0.5])
    first, second = features[:, None], features[None]
    matrix = {
        "Euclidean": np.sqrt((first - second) ** 2 @ weights),
        "Manhattan": np.abs(first - second) @ weights,
        "inner product": -(first * second) @ weights,
    }[metric]
    assert spaces.fitted_weights(features, metric, matrix) == pytest.approx(weights)
    assert spaces.distances(features, metric, weights) == pytest.approx(squareform(matrix, checks=False))


def test_nothing_is_fitted_or_chosen_on_the_scored_people_or_images():
    random = np.random.default_rng(0)
    features = random.random((24, 4))
    people = np.stack([squareform(pdist(features[:, :2] * [3, 1], "cityblock"))] * 4)
    ways, settings = spaces.splits(4, 24), {"noise": random.random((24, 4)), "right": features}
    found = spaces.compete(settings, people, ways[0])
    assert (found["setting"], found["chosen"], found["Manhattan, weighted"]) == ("right", "Manhattan, weighted", 1)
    taus = spaces.resampled_taus({"a": [spaces.among(people[0], way.scored_images) for way in ways]}, people, ways, 5)
    assert taus["a"] == pytest.approx([1] * 6, abs=0.03)
    people[ways[0].scored_people] = squareform(random.random(276))
    people[:, ways[0].scored_images] = people[:, :, ways[0].scored_images] = 7
    assert (spaces.compete(settings, people, ways[0])["distances"] == found["distances"]).all()


def test_ones_own_judgements_of_the_demos_images_make_no_demo_run():
    assert not Provenance(judged_name("demo-planted", "")).is_real
    assert Provenance(judged_name("demo-planted", "study/mine.csv")).is_real


@pytest.mark.parametrize(
    ("claim", "id", "good", "bad"),
    [
        ("space_beats_networks", "space_over_networks", (0.1, 0.2), (-0.2, -0.1)),
        ("networks_beat_pixels", "networks_over_pixels", (0.1, 0.2), (-0.2, -0.1)),
        ("five_dimensions", "ten_over_five", (-0.1, 0.019), (0.02, 0.1)),
        ("space_beats_features", "space_over_features", (0.1, 0.2), (-0.2, -0.1)),
    ],
)
def test_a_rule_on_differences(claim, id, good, bad):
    cases = {id: good}, {id: bad}, {id: (-1, 1)}, {}
    outcomes = [outcome(CHAPTER, claim, tests=intervals(case | {"control": (1, 2)})) for case in cases]
    assert outcomes == ["holds", "fails", "inconclusive", "not run"]


@pytest.mark.parametrize(
    ("gaps", "expected", "measure"),
    [
        ([0.2, 0, 0.1, 0], "holds", "gap@1000"),
        ([0.2, 0.1, 0, 0], "holds", "gap@500"),
        ([0, 0, 0, 0], "inconclusive", "gap@10"),
        ([0, 0, 0.1, 0.1], "fails", "gap@1000"),
    ],
)
def test_the_rule_on_levels(gaps, expected, measure):
    rows = pd.DataFrame({"level": [10, 100, 500, 1000, "raster"], "gap": [*gaps, 0]})
    verdict = enough_shapes(rows.assign(gap_low=rows.gap - 0.01, gap_high=rows.gap + 0.01))
    assert (verdict.outcome, verdict.estimates[0].measure) == (expected, measure)


def test_each_network_gets_a_verdict_on_the_levels():
    verdicts = old_run(CHAPTER).extra["verdicts"].query("claim == 'similarity.enough_shapes'")
    verdicts = verdicts[verdicts["measure"] != "control"]
    assert verdicts["condition"].tolist() == ["facebook/dinov2-small", "microsoft/resnet-50"]
