"""The search for prints, the photographs and the survey that they meet, and the rules."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import cairo, psnr
from PIL import Image
from scipy.stats import ttest_1samp
from worked_cases import OLD, intervals, outcome

from haidbook.drawing import prints
from haidbook.drawing import survey as choice
from haidbook.drawing.chapter import CHAPTER
from haidbook.drawing.classifiers import check_apart, classifier, distinct_names, label
from haidbook.drawing.percentages import percentage_tests
from haidbook.drawing.photographs import Photographs
from haidbook.survey.answers import read_answers
from haidlib.study.provenance import Provenance
from haidlib.study.results import read_run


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
def test_a_pretrained_network_knows_a_cat_and_cannot_be_held_out_from_itself(photo):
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
    assert outcome(CHAPTER, "people_agree", people=summary) == "holds"


def test_classes_with_one_name_get_their_codes():
    assert distinct_names([label("tench"), label("n01440764")]) == {0: "tench"}
    assert len(set(distinct_names([label("n03710637"), label("n03710721")]).values())) == 2


@pytest.mark.parametrize(("classes", "is_real"), [(["tabby"], False), (["cello"], True), (["tabby", "cello"], True)])
def test_a_class_of_ones_own_makes_no_demo_run(classes, is_real):
    found = Photographs("demo-photos", map(label, classes), {"tabby": "chelsea"}, 1)
    assert Provenance(found.name).is_real == is_real != bool(found.validation)


def test_an_old_run_that_used_none_of_the_demos_photographs_is_judged():
    run = read_run(OLD, "drawing")
    assert CHAPTER.judged(replace(run, about=run.about | {"data": "demo-photos", "validation": 0})).is_real


def top_five_tests(before, after):
    table = pd.DataFrame({"name": [*range(len(after))] * 2, "optimised": np.repeat([0, 1], len(after))})
    return percentage_tests(table, {"top_five": pd.Series([*before, *after])})


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([0] * 10, [100] * 10, "holds"),
        ([0] * 10, [0] * 10, "fails"),
        ([0] * 2, [100] * 2, "inconclusive"),
        ([100] * 10, [100] * 10, "inconclusive"),
        ([0], [100], "not run"),
    ],
)
def test_the_rule_on_prints(before, after, expected):
    assert outcome(CHAPTER, "transfers", tests=top_five_tests(before, after)) == expected


@pytest.mark.parametrize(("claim", "id"), [("amplifies", "outscored"), ("crosses_objectives", "probe")])
def test_each_claim_reads_its_own_percentage(claim, id):
    assert outcome(CHAPTER, claim, tests=intervals({id: (51, 60), f"{id}_gain": (1, 2)})) == "holds"


def test_a_percentage_has_students_interval():
    after = [50, 60, 80, 70, 40]
    found = top_five_tests([0] * 5, after).iloc[0]
    expected = ttest_1samp(after, 0).confidence_interval()
    assert [found.difference_low, found.difference_high] == pytest.approx(expected, abs=1)
