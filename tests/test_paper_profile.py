"""The `paper` profile can be trusted before anyone pays for it."""

from functools import partial
from itertools import product
from pathlib import Path

import pytest
import torch

from haidlib.cli import main
from haidlib.study.augment import Augmentation
from haidlib.study.classification import Recipe, classify
from haidlib.study.image_cache import ImageCache
from haidlib.study.notebooks import plan, planned
from haidlib.study.stores import drawn
from haidlib.study.training import normalise, train

MODELS, SHARES, LEVELS = ["resnet50", "mobilenet_v2"], [0.2, 0.4, 0.6, 0.8, 1], [10, 30, 50, 100, 500, 1000]


@pytest.fixture(autouse=True)
def in_the_project(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])


def paper(notebook):
    return planned(plan("paper", [notebook], {})[0])


@pytest.mark.parametrize(
    ("notebook", "data", "levels", "shares", "modes"),
    [
        ("miniimagenet", "miniimagenet", [*LEVELS, "raster"], SHARES, ["0"]),
        ("caltech", "caltech256", [*LEVELS[:4], "raster"], SHARES, ["0"]),
        ("modes", "miniimagenet", LEVELS, [1], ["0", "1"]),
    ],
)
def test_the_grid_and_recipe_are_the_papers(notebook, data, levels, shares, modes):
    found = paper(notebook)
    trials = {(trial["model"], trial["share"], trial["level"]) for trial in found.trials if trial["level"] != "blurred"}
    assert trials == set(product(MODELS, shares, levels))
    assert [(s.data, s.mode, s.effort, s.classes, s.images) for s in found.sources] == [
        (data, mode, "primitive", 0, 0) for mode in modes
    ]
    assert found.work.args[0] == Recipe(224, 120, 256, 1e-4, "constant", False, Augmentation) == Recipe()


def test_the_other_chapters_have_the_papers_settings():
    assert paper("embeddings").sources[0] == ("miniimagenet", LEVELS, "0", "primitive", 0, 4000, 0, 256, "")
    settings = {job.name: job.parameters for job in plan("paper", [], {})}
    assert (settings["entropy"]["images"], settings["entropy"]["groups"]) == (4000, 20)
    assert [settings["filesize"][name] for name in ("speckle", "colour_precision", "gradient_step")] == [15, 6, 16]


@pytest.mark.parametrize(("model", "parameters"), [("resnet50", 23_712_932), ("mobilenet_v2", 2_351_972)])
def test_each_model_takes_a_step_at_the_real_resolution(model, parameters, photo):
    work = paper("miniimagenet").work({"model": model, "share": 1})
    network, shapes = work.network(), []
    assert sum(map(torch.numel, network.parameters())) == parameters  # torchvision's count, less 900 classes
    first = next(network.parameters())
    before = first.detach().clone()
    network.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    data, augment = ImageCache([(photo, 0), (photo[:99], 99)]), Augmentation(work.size, normalise([0.5] * 3, [0.5] * 3))
    loss = train(network, data, augment, partial(torch.optim.AdamW, lr=1e-4), epochs=1, batch_size=2)
    assert shapes == [(2, 3, 224, 224)] and 1 < loss < 10
    assert (first.cpu() - before).abs().max().item() == pytest.approx(1e-4, rel=0.05)  # Adam's first step is its rate


@pytest.mark.slow
def test_a_dry_run_lists_every_trial_and_names_the_missing_data(capsys, haid_home):
    assert main(["run", "--profile", "paper", "--dry-run"]) == 1
    said = capsys.readouterr().out
    assert "miniimagenet: 132 trials" in said and said.count("model mobilenet_v2, share 0.4, level 100:") == 2
    assert all(f"haid data {name}" in said for name in ("miniimagenet", "caltech256", "cifar10", "voc2012"))
    assert "detection: 90 trials" in said and said.count("on masks, model") == 48
    assert "hours of networks" in said and "GB kept" in said and not (haid_home / "stores").exists()


def test_a_dry_run_passes_with_the_data_at_hand(capsys):
    assert main(["run", "caltech", "--dry-run"]) == 0
    assert "200 images" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1.png", "2.png", "3.png"], "two class folders"),
        (["a/1.png", "b/1.png"], "no test images"),
        (["train/a/1.png", "train/b/1.png", "test/c/1.png"], "'c' has no training images"),
    ],
)
def test_data_that_cannot_be_learnt_is_refused_by_the_dry_run_and_the_real_one(make_images, capsys, names, cause):
    folder = make_images(names)
    assert main(["run", "caltech", "--dry-run", "-p", "data", str(folder)]) == 1
    assert cause in capsys.readouterr().out
    with pytest.raises(ValueError, match=cause):
        classify(drawn(folder, [1]), [], Recipe())
