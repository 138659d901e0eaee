"""The companion studies' models, searches and rules."""

import numpy as np
import pandas as pd
import pytest
import torch
from haidlib.study.companions import verdicts
from helpers import cairo, psnr
from PIL import Image
from scipy.optimize import nnls
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ttest_1samp
from svg_cases import square, svg

from haidbook.deepsvg import autoencoder, icons
from haidbook.drawing import prints
from haidbook.drawing import survey as choice
from haidbook.drawing.classifiers import check_apart, classifier, label
from haidbook.drawing.photographs import Photographs
from haidbook.similarity import spaces
from haidbook.survey.answers import read_answers
from haidlib import vector


def test_icons_keep_to_their_family_and_all_left_out_are_counted(tmp_path):
    names = ["user", "users-two", "circle-letter-a", "letter-a", *(f"thing{n}" for n in range(8))]
    bodies = {name: square(n, 0, 20) for n, name in enumerate(names)}
    bodies |= {"x-copy": square(0, 0, 20), "many": square(0, 0, 5) * 3, "word": "<text>a</text>"}
    for name, body in bodies.items():
        (tmp_path / f"{name}.svg").write_text(svg(body))
    found = icons.read_icons(str(tmp_path), 2, 6)
    assert found.left_out == {"a copy, or empty": 1, "too many paths": 1, "cannot be represented": 1}
    table = pd.DataFrame({"family": found.families, "split": found.splits})
    assert table["family"].nunique() == 10 and (table.groupby("family")["split"].nunique() == 1).all()
    graphics = found.stack.graphics()
    near = vector.read_svg(svg(square(11.2, 0, 20))).boxed()
    assert icons.nearest([near], graphics) == [graphics[found.names.index("thing7")]]


@pytest.mark.parametrize("bins", [False, True])
def test_the_autoencoder_learns_two_icons_by_heart(bins):
    bodies = [
        '<circle cx="50" cy="50" r="30"/>' + square(5, 80, 10),
        '<path d="M10 10L90 40" fill="none" stroke="red"/>',
    ]
    stack = icons.stacked(icons.prepared(vector.read_svg(svg(body)), 3, 6) for body in bodies)
    torch.manual_seed(0)
    design = autoencoder.Design(32, 1, bins, epochs=1, batch_size=2, learning_rate=0.005)
    model, _ = autoencoder.trained(stack.chosen([0, 1] * 500), design)
    back = autoencoder.decoded(model, autoencoder.encoded(model, stack))
    assert (back.visibility == stack.visibility).all() and (back.fill == stack.fill)[stack.visibility].all()
    assert all(vector.distances(*pair).worst < 1.5 for pair in zip(stack.graphics(), back.graphics(), strict=True))


def test_a_view_moves_the_print_as_pillow_moves_its_picture():
    search = prints.Search(shapes=8, size=200)
    numbers = prints.random_print(search, np.random.default_rng(0))[None]
    numbers[0, :6] = 0.92, 0.5, 0, 0.3, 0.1, 0  # over the paper's edge
    (drawing,) = prints.as_drawings(numbers, search)
    assert len(drawing) == 8 and len(np.unique(drawing.shapes["colour"], axis=0)) == 3
    assert psnr(cairo(drawing.to_svg(200)), drawing.render(200)) > 35
    seen = prints.photographed(numbers, search, [prints.View(np.radians(20), 1, -0.1, (1, 0.5, 1))])[0].permute(1, 2, 0)
    moved = Image.fromarray(drawing.render(200)).rotate(
        -20, Image.Resampling.BICUBIC, translate=(-20, 0), fillcolor="white"
    )
    assert psnr(seen.cpu(), np.asarray(moved) * [1, 0.5, 1]) > 27


def test_the_search_finds_what_a_network_wants():
    def likes_red_on_the_left(images):
        wanted = torch.full_like(images, 255)
        wanted[:, 1:, :, :8] = 0
        return -(images - wanted).abs().mean((1, 2, 3))[:, None]

    found = prints.improve([likes_red_on_the_left], 0, prints.Search(6, 1, 120, size=16), 0)
    picture = prints.as_drawings(found.end[None], prints.Search(6, 1))[0].render(16)
    assert found.scores[-1] > found.scores[0]
    assert picture[8, 3].tolist() == pytest.approx([255, 0, 0], abs=30) and (picture[8, 13] == 255).all()


def test_classes_by_name():
    assert label("French_Horn").number == label("n03394916").number == 566
    for name, cause in ("starfsh", "did you mean 'starfish'"), ("maillot", "several classes"):
        with pytest.raises(ValueError, match=cause):
            label(name)


def test_photographs_to_compare_with_are_imagenets_validation_images(make_images):
    names = [
        "train/n01440764/ILSVRC2012_val_1.png",
        "train/n01440764/a.png",
        "val/n01440764/b.png",
        "train/other/c.png",
    ]
    found = Photographs(str(make_images(names)), [label("tench"), label("starfish")], {}, 50)
    assert {number: [path.name for path in files] for number, files in found.validation.items()} == {
        0: ["ILSVRC2012_val_1.png"]
    }
    assert sorted(path.name for path in found.training["n01440764"]) == ["a.png", "b.png"]


@pytest.mark.slow
def test_a_pretrained_network_knows_a_cat_and_cannot_judge_itself(photo):
    (seen,) = classifier("resnet18.a1_in1k").probabilities([Image.fromarray(photo)])
    assert seen.argmax() in range(label("tabby").number, label("Egyptian cat").number + 1)
    with pytest.raises(ValueError, match="same weights"):
        check_apart(["resnet18.a1_in1k"], ["hf-hub:timm/resnet18.a1_in1k"])


def test_the_multiple_choice_survey(tmp_path):
    """These answers are made up."""
    survey = choice.choice_survey(
        {name: [np.full((8, 8, 3), n, np.uint8)] * 2 for n, name in enumerate(["=cat", "dog"])}
    )
    survey.save(tmp_path)
    cat, dog = (picture.code for picture in survey.forms[0])
    lines = [f"p{n},{cat},'=cat\np{n},{dog},{'Dog' if n < 8 else '=cat'}" for n in range(12)]
    (tmp_path / "answers/all.csv").write_text("\n".join(["participant,picture,answer", *lines]))
    summary = choice.summarise(read_answers(tmp_path, survey.choices), 2)
    assert summary["right"].tolist() == pytest.approx([100, 66.67, 83.33], abs=0.01)
    assert summary["right_low"][0] == pytest.approx(100 * 12 / (12 + 1.96**2), abs=0.01)
    assert verdicts.people_agree(summary).outcome == "holds"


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


def table(values, spread):
    rows = [(name, value, value - spread, value + spread) for name, value in values.items()]
    return pd.DataFrame(rows, columns=["name", "difference", "difference_low", "difference_high"])


@pytest.mark.parametrize(
    ("rule", "name", "good", "bad"),
    [
        (verdicts.more_points_help, "the step from 5 to 10", 5, -5),
        (verdicts.simplifying_is_free, verdicts.SIMPLIFYING, 0, 5),
        (verdicts.beats_copying, verdicts.OVER_COPY, 1, -1),
        (verdicts.beats_bins, verdicts.OVER_BINS, 1, -1),
        (verdicts.SIMILARITY["space"], verdicts.SPACE, 0.1, -0.1),
        (verdicts.SIMILARITY["network"], verdicts.NETWORK, 0.1, -0.1),
        (verdicts.SIMILARITY["flat"], verdicts.FLAT, 0, 0.1),
        (verdicts.SIMILARITY["features"], verdicts.RATED, 0.1, -0.1),
    ],
)
def test_a_rule_on_differences(rule, name, good, bad):
    outcomes = [
        rule(table({name: value, "control": 50}, spread)).outcome
        for value, spread in ((good, 0.01), (bad, 0.01), (good, 9))
    ]
    assert outcomes == ["holds", "fails", "inconclusive"]


def test_without_rated_features_their_claim_is_not_run():
    assert verdicts.SIMILARITY["features"](table({"control": 1}, 0)).outcome == "not run"


def test_the_rule_on_prints():
    def outcome(before, after):
        return verdicts.transfers(
            verdicts.percentage_tests(verdicts.TOP_FIVE, np.array([before, after], float).T)
        ).outcome

    assert (outcome([0] * 10, [100] * 10), outcome([0] * 10, [0] * 10)) == ("holds", "fails")
    assert outcome([0] * 2, [100] * 2) == outcome([100] * 10, [100] * 10) == "inconclusive"
    after = np.array([50, 60, 80, 70, 40])
    found = verdicts.percentage_tests("a", np.column_stack([0 * after, after])).iloc[0]
    assert [found.difference_low, found.difference_high] == pytest.approx(
        ttest_1samp(after, 0).confidence_interval(), abs=1
    )


@pytest.mark.parametrize(
    ("none", "every", "outcome"), [(0.2, 4, "holds"), (1.1, 4, "fails"), (0.2, 0.5, "inconclusive")]
)
def test_the_rule_on_three_shapes(none, every, outcome):
    rows = [("none", "circle", none), ("none", "star", 0), ("all", "circle", 9), ("all", "star", every)]
    assert verdicts.exact_shapes(pd.DataFrame(rows, columns=["suspects", "shape", "worst"])).outcome == outcome


@pytest.mark.parametrize(
    ("gaps", "said"),
    [([0.2, 0, 0.1, 0], "holds from 1,000"), ([0.2, 0.1, 0, 0], "holds from 500"), ([0, 0, 0.1, 0.1], "fails at")],
)
def test_the_rule_on_levels(gaps, said):
    rows = pd.DataFrame({"level": [10, 100, 500, 1000, "raster"], "gap": [*gaps, 0]})
    assert " ".join(verdicts.enough_shapes(rows.assign(gap_low=rows.gap - 0.01, gap_high=rows.gap + 0.01))).startswith(
        said
    )
