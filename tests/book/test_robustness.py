"""The robustness chapter's measures, classifiers and choice of images."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import cohen_kappa_score
from worked_cases import intervals

from haidbook.robustness import conflicts, networks
from haidbook.robustness.chapter import CHAPTER
from haidlib.study.results import Run
from haidlib.study.stores import Source, drawn

FILES = ["cat/cat1-dog1.png", "cat/cat1-bird2.png", "cat/cat2-cat1.png", "dog/dog1-oven3.png", "dog/dog2-cat1.png"]
UP, DOWN = (1, 2), (-2, -1)


def test_the_shape_bias_counts_only_answers_that_follow_a_cue_in_conflict():
    images = conflicts.cues(FILES)
    score = conflicts.shape_bias(np.array(["cat", "bird", "knife", "dog"]), images)
    assert len(images) == 4 and score(np.array([[1, 1, 1, 1], [0, 3, 9, 1]])) == pytest.approx([200 / 3, 25])


def test_images_of_one_source_are_resampled_together():
    found = conflicts.resampled_by_source([lambda weights: weights[:, 0] - weights[:, 1]], conflicts.cues(FILES))
    assert not found.any()


def test_error_consistency_is_cohens_kappa():
    images = conflicts.cues(f"cat{n}-dog1.png" for n in range(50))
    ours, *people = np.random.default_rng(0).choice(["cat", "dog", "oven"], (4, 50))
    expected = np.mean([cohen_kappa_score(ours == "cat", one == "cat") for one in people])
    assert conflicts.error_consistency(ours, people, images)(np.ones((1, 50))) == pytest.approx([expected])


def test_answers_are_matched_by_name_and_a_missing_one_is_named(tmp_path):
    (folder := tmp_path / "raw-data/style-transfer-512-nomask-experiment").mkdir(parents=True)
    lines = ["object_response,imagename", "na,01_s5n_cat_00_cat1-bird2.png", "dog,02_s5n_cat_00_cat1-dog1.png"]
    for name in "x_subject-01.csv", "x_alexnet.csv":
        (folder / name).write_text("\n".join(lines))
    assert np.array(conflicts.peoples_answers(tmp_path, conflicts.cues(FILES[:2]))).tolist() == [["dog", "na"]]
    with pytest.raises(ValueError, match="no answer for dog1-oven3"):
        conflicts.peoples_answers(tmp_path, conflicts.cues(FILES))


def test_a_file_that_does_not_name_its_cues_is_refused():
    with pytest.raises(ValueError, match="must be named like"):
        conflicts.cues(["cat/IMG_1.png"])


def test_a_category_scores_the_mean_probability_of_its_classes():
    class Fixed(torch.nn.Module):
        def forward(self, images):
            scores = torch.full((len(images), 1000), -99.0)
            scores[:, conflicts.CATEGORIES["dog"][:3]], scores[:, 499] = 1, 0  # three of 109 dogs, and the knife
            return scores

    network, _, classes = networks.category_classifier(Fixed())
    assert classes[network(torch.zeros(1, 3, 8, 8)).argmax()] == "knife"
    assert sum(map(len, conflicts.CATEGORIES.values())) == 207


def test_only_files_with_the_prefix_are_evaluated_and_the_probe_gets_the_others(make_images):
    folder = make_images([f"train/{label}/{name}.png" for label in "ab" for name in ("val_1", "x1", "x2", "x3")])
    store = drawn(folder, [1], prefix="val_")
    assert [one.path for one in store.samples(store.rows(None))] == ["train/a/val_1.png", "train/b/val_1.png"]
    spare = networks.spare_photographs(Source(folder, [1], prefix="val_"), 9)
    assert set(spare["a"]) == {path.read_bytes() for path in folder.glob("train/a/x*")}
    with pytest.raises(ValueError, match="needs a photograph of 'a'"):
        networks.spare_photographs(Source(folder, [1], prefix="no such file"), 9)


@pytest.mark.parametrize(
    ("claim", "bounds", "outcome"),
    [
        ("worse_than_blur", {"blur_lead": UP}, "holds"),
        ("better_drawings", {"best_lead": DOWN}, "fails"),
        ("turns_to_shape", {"bias_gain": UP}, "holds"),
        ("turns_to_shape", {"blur_lead": UP}, "not run"),
        ("blur_does_as_much", {"bias_over_blur": (-5, 9), "bias_gain": UP}, "holds"),
        ("blur_does_as_much", {"bias_over_blur": (-5, 9), "bias_gain": (-1, 1)}, "inconclusive"),
        ("blur_does_as_much", {"bias_over_blur": (11, 20), "bias_gain": UP}, "fails"),
        ("closer_to_people", {"consistency_gain": DOWN}, "fails"),
    ],
)
def test_each_rule(claim, bounds, outcome):
    summary = pd.DataFrame({"model": "m", "level": [10, "raster"]})
    run = Run("robustness", summary, summary, {"data": "photos"}, extra={"tests": intervals(bounds).assign(model="m")})
    verdicts = CHAPTER.judged(run).extra["verdicts"]
    assert set(verdicts[verdicts["claim"] == f"robustness.{claim}"]["outcome"]) == {outcome}
