"""The DeepSVG chapter's icons, model and rules."""

from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
import torch
from svg_cases import square, svg
from worked_cases import OLD, intervals, old_run, outcome

from haidbook.deepsvg import autoencoder, icons
from haidbook.deepsvg.ablation import FACTORS, factors_of, recipe_id, squiggle
from haidbook.deepsvg.chapter import CHAPTER, exact_shapes
from haidlib import vector
from haidlib.study.results import read_run
from haidlib.study.training import train
from haidlib.vector import read_svg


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


@pytest.mark.parametrize("classifies", [False, True])
def test_the_autoencoder_learns_two_icons_by_heart(classifies):
    bodies = [
        '<circle cx="50" cy="50" r="30"/>' + square(5, 80, 10),
        '<path d="M10 10L90 40" fill="none" stroke="red"/>',
    ]
    stack = icons.stacked(icons.prepared(vector.read_svg(svg(body)), 3, 6) for body in bodies)
    torch.manual_seed(0)
    model = autoencoder.Autoencoder(*stack.capacity, autoencoder.Design(32, 1, classifies))
    data = autoencoder.as_dataset(stack.chosen([0, 1] * 500))
    adamw = partial(torch.optim.AdamW, lr=0.005, betas=(0.9, 0.98), fused=True)

    def loss(model, data, transform, indices):
        return model(*data[indices])

    train(model, data, None, adamw, epochs=1, batch_size=2, schedule="triangle", loss=loss)
    back = autoencoder.decoded(model, autoencoder.encoded(model, stack))
    assert (back.visibility == stack.visibility).all() and (back.fill == stack.fill)[stack.visibility].all()
    assert all(vector.distances(*pair).worst < 1.5 for pair in zip(stack.graphics(), back.graphics(), strict=True))


def test_augmentation_scales_about_the_centre_and_moves_an_icon_as_a_whole():
    corners = torch.tensor([28.0, 228] * 3).expand(50, 2, 4, 6)
    assert autoencoder.augmented(corners, autoencoder.Design(zoom=(0.5, 0.5))).unique().tolist() == [78, 178]
    moves = (autoencoder.augmented(corners, autoencoder.Design(shift=10)) - corners).reshape(50, -1, 2)
    assert 5 < moves.abs().max() <= 10 and (moves == moves[:, :1]).all()


@pytest.mark.parametrize(
    ("none", "every", "expected"), [(0.2, 4, "holds"), (1.1, 4, "fails"), (0.2, 0.5, "inconclusive")]
)
def test_the_rule_on_three_shapes(none, every, expected):
    full = recipe_id(FACTORS)
    rows = [("none", "circle", none), ("none", "star", 0), (full, "circle", 9), (full, "star", every)]
    assert exact_shapes(pd.DataFrame(rows, columns=["factors", "shape", "worst"])).outcome == expected


@pytest.mark.parametrize(
    ("claim", "id"), [("beats_copying", "over_nearest"), ("regression_beats_classification", "over_classification")]
)
def test_the_rules_on_unseen_icons(claim, id):
    cases = {id: (1, 2)}, {id: (-2, -1)}, {id: (-1, 2)}, {}
    outcomes = [outcome(CHAPTER, claim, tests=intervals(case)) for case in cases]
    assert outcomes == ["holds", "fails", "inconclusive", "not run"]


def test_old_recipes_get_the_factors_that_their_names_say():
    old, new = read_run(OLD, "deepsvg").extra["ablation"], old_run(CHAPTER).extra["ablation"]
    factors = dict(zip(old["suspects"], map(factors_of, new["factors"]), strict=True))
    assert (factors["all"], factors["none"], factors["only loose fit"]) == (list(FACTORS), [], ["loose_fit"])
    assert factors["all but bins"] == ["augmentation", "loose_fit", "sampling", "dropout"]
    assert factors["only augmentation and bins"] == ["augmentation", "classification"]


@pytest.mark.parametrize(("phrase", "count"), [("nothing", 0), ("too many paths, 1,200; a copy, or empty, 3", 1203)])
def test_an_old_run_keeps_its_count_of_icons_left_out(phrase, count):
    run = read_run(OLD, "deepsvg")
    assert CHAPTER.judged(replace(run, about=run.about | {"left_out": phrase})).provenance.left_out == count


@pytest.mark.parametrize(
    ("points", "degrees"),
    [
        ("0,0 100,0 100,100 0,100", 0),
        ("7,3 120,0 90,100 0,80", 0),  # moved corners
        ("0,0 100,0 100,100 50,50 0,100", 90),  # a dent with a right angle
    ],
)
def test_squiggle_counts_bends_and_not_displacement(points, degrees):
    graphic = read_svg(f'<svg viewBox="0 0 256 256"><polygon points="{points}"/></svg>')
    assert squiggle(graphic) == pytest.approx(degrees, abs=0.01)
