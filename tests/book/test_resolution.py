"""The resolution chapter's rules, and the mixture of levels that it trains on."""

import numpy as np
import pandas as pd
import pytest
import torch
from worked_cases import intervals

from haidbook.resolution import CHAPTER
from haidlib.datasets import HAID
from haidlib.study.classification import Datasets, Recipe, train_and_test
from haidlib.study.intervals import tabulate_accuracy
from haidlib.study.preprocessing import centre_crop
from haidlib.study.results import Run
from haidlib.study.stores import drawn
from haidlib.study.trials import grid

UP, DOWN, UNCLEAR = (1, 2), (-2, -1), (-1, 1)


def judged(bounds, at_500=50, seeds_at_500=3):
    def curve(size):
        means = {100: 40, 500: at_500, "raster": 55}
        resampled = {level: mean + np.r_[0, np.linspace(-1, 1, 99)] * (level == 500) for level, mean in means.items()}
        return tabulate_accuracy(resampled).assign(size=size)

    trials = grid(size=[64, 224], level=[100, "raster"], seed=range(3))
    rows = pd.DataFrame(trials + grid(size=[224], level=[500], seed=range(seeds_at_500)))
    about, tests = {"data": "photos", "compared": 100}, intervals({"gap": UP} | bounds)
    return CHAPTER.judged(Run("resolution", rows, pd.concat(map(curve, [64, 224])), about, extra={"tests": tests}))


@pytest.mark.parametrize(
    ("claim", "changes", "outcome"),
    [
        ("gap_grows", {"bounds": {"gap_growth": UP}}, "holds"),
        ("gap_grows", {"bounds": {"gap_growth": DOWN}}, "fails"),
        ("near_parity", {"at_500": 52}, "holds"),
        ("near_parity", {"at_500": 52, "bounds": {"gap": UNCLEAR}}, "inconclusive"),
        ("near_parity", {"at_500": 52, "seeds_at_500": 1}, "inconclusive"),
        ("near_parity", {"at_500": 50}, "inconclusive"),
        ("near_parity", {"at_500": 47}, "fails"),
        ("only_error_matters", {"bounds": {"blurred": UNCLEAR}}, "holds"),
        ("only_error_matters", {"bounds": {"blurred": (4, 6), "gap": UNCLEAR}}, "fails"),
        ("only_error_matters", {}, "not run"),
        ("better_drawings", {"bounds": {"best": UP}}, "holds"),
        ("augmentation_helps", {"bounds": {"mixed": DOWN}}, "fails"),
    ],
)
def test_each_rule(claim, changes, outcome):
    verdicts = judged(**{"bounds": {}} | changes).extra["verdicts"]
    assert set(verdicts[verdicts["claim"] == f"resolution.{claim}"]["outcome"]) == {outcome}


def test_the_answer_says_which_questions_a_run_leaves_open():
    answer = CHAPTER.answer(judged({"best": UP}))
    assert "15.0 points at 224 pixels" in answer and "keep 91%" in answer and "blurred and mixed" in answer


def test_each_epoch_mixes_the_levels_anew(make_images):
    store, seen = (
        drawn(make_images([f"train/{c}/{n}.png" for c in "ab" for n in range(4)] + ["val/a/9.png"]), [1]),
        set(),
    )

    def augmentation(size, standardise):
        def note(images):
            seen.update(image.numpy().tobytes() for image in images)
            return torch.rand(len(images), 3, size, size)

        return note

    datasets = Datasets(store.classes, HAID(store, [1, "raster"]), HAID(store, "raster", "val", centre_crop(8)))
    train_and_test(datasets, "three_convolutions", Recipe(8, 12, 8, augmentation=augmentation), seed=0)
    assert len(seen) == 16  # each image at both levels
