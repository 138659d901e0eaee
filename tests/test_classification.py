from collections import Counter
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn
from torchvision import models

from haidbook.shared import embedding
from haidlib.datasets import HAID, build
from haidlib.study import classification
from haidlib.study.augment import Augmentation
from haidlib.study.classification import Datasets, Recipe, classify, summarise_curves, train_and_test
from haidlib.study.classifiers import load_classifier
from haidlib.study.hardware import device
from haidlib.study.image_cache import ImageCache
from haidlib.study.models import backbone, classifier
from haidlib.study.training import normalise, train
from haidlib.study.trials import grid, predictions, run_trials, weights

STANDARD = [0.5] * 3, [0.5] * 3


def test_each_image_has_its_own_crop_flip_and_erasing():
    ramp = torch.arange(28, 228, dtype=torch.uint8).expand(3, 150, 200).to(device())
    augment = Augmentation(32, normalise(*STANDARD))
    augment.vary.num_ops = 0
    torch.manual_seed(0)
    batch = augment([ramp] * 400)[:, 0].cpu()
    erased = (batch == 0).any((1, 2))
    rising = (batch[:, 0, -1] > batch[:, 0, 0])[~erased]
    assert 0.4 < erased.float().mean() < 0.6 and 0.38 < rising.float().mean() < 0.62
    assert len(batch[~erased].mean((1, 2)).unique()) > 100


@pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_cached_images_keep_their_sizes_and_order(photo, place):
    images = [(photo[: 5 + n % 7, n : 2 * n + 3], n) for n in range(130)]
    pictures, order = ImageCache(images), torch.tensor([129, 0, 64])
    pictures.pixels = pictures.pixels.to(place)
    assert pictures.labels.tolist() == list(range(130))
    for index, image in zip(order, pictures.batch(order), strict=True):
        assert image.device.type == device().type and np.array_equal(image.cpu().permute(1, 2, 0), images[index][0])


def mean_colour(num_classes):
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, num_classes))


@pytest.mark.parametrize("split", ["8:1:1", "9:1"])
def test_a_curve_learns_and_is_tested_at_every_level(tmp_path, monkeypatch, split):
    monkeypatch.setenv("HAID_CORES", "1")
    for colour in "red", "blue":
        (tmp_path / "images" / colour).mkdir(parents=True)
        for n in range(10):
            Image.new("RGB", (20 + n, 20), colour).save(tmp_path / "images" / colour / f"{n}.png")
    store = build(tmp_path / "images", tmp_path / "store", [1, 2], split=split)
    trials = grid(seed=[0, 1], model=[mean_colour], share=[1.0], level=[1, "blurred", "raster"])
    trials += grid(seed=[0], model=[mean_colour], share=[0.5], level=[1, "raster"])
    rows = classify(store, trials, Recipe(size=16, epochs=6, batch_size=8, learning_rate=0.2))
    assert (rows[["accuracy", "on_1", "on_2", "on_blurred", "on_raster"]] == 100).all(axis=None)
    assert rows["validation"].notna().all() == (split == "8:1:1") and not weights(
        rows["trial"][0]
    )  # it has only a head
    summary = summarise_curves(rows)
    assert summary[["share", "seeds"]].to_numpy().tolist() == [[1, 2]] * 3 + [[0.5, 1]] * 2
    assert summary["gain"].dropna().tolist() == [0, 0]


def test_other_levels_give_other_columns(make_images, tmp_path, monkeypatch):
    """Both stores hold the same drawings, since their top level is the same."""
    monkeypatch.setenv("HAID_CORES", "1")
    folder = make_images([f"{label}/{number}.png" for label in "ab" for number in range(5)])
    trials, recipe = grid(seed=[0], model=[mean_colour], share=[1.0], level=[9]), Recipe(size=16, epochs=1)
    for lower in 2, 5:
        rows = classify(build(folder, tmp_path / str(lower), [lower, 9], split="3:2"), trials, recipe)
        assert list(rows.filter(regex="^on_")) == [f"on_{lower}", "on_9", "on_blurred", "on_raster"]


def test_a_process_renders_a_test_set_once_for_all_its_trials(make_images, tmp_path, monkeypatch):
    monkeypatch.setenv("HAID_CORES", "1")
    names = [f"{label}/{number}.png" for label in ("once", "only") for number in range(5)]
    store, read, reads = build(make_images(names), tmp_path / "store", [3], split="3:2"), HAID.__getitem__, Counter()
    monkeypatch.setattr(HAID, "__getitem__", lambda self, index: reads.update([self.split]) or read(self, index))
    trials = grid(seed=[0, 1, 2], model=[mean_colour], share=[1.0], level=[3])
    rows = classify(store, trials, Recipe(size=16, epochs=1))
    assert reads == {"train": 3 * 6, "test": 3 * 4}  # three trials, and three kinds of test image
    network, transform, _ = load_classifier(rows["trial"][2])
    images = torch.stack([transform(image) for image, _ in HAID(store, 3, "test")])
    assert network.cpu()(images).argmax(1).tolist() == predictions(rows["trial"][2])["predicted"].tolist()


@pytest.mark.parametrize(
    ("epochs", "model", "has_compiler", "compiled"),
    [
        (10**9, "resnet10", True, True),
        (10**9, "resnet10", False, False),
        (15, "resnet10", True, False),
        (10**9, mean_colour, True, False),
    ],
)
def test_only_a_long_training_of_a_known_model_is_compiled(monkeypatch, photo, epochs, model, has_compiler, compiled):
    asked, images = [], [(photo[:32, :32], 0)] * 2
    monkeypatch.setattr(classification, "can_compile", lambda: has_compiler)
    monkeypatch.setattr(classification, "train", lambda *_, **settings: asked.append(settings["compiled"]) or 0.0)
    train_and_test(Datasets("ab", images, images), model, Recipe(size=32, epochs=epochs), seed=0)
    assert asked == [compiled]


def test_an_interrupted_classifier_resumes_to_the_same_weights(photo, tmp_path):
    def experiment(fuse):
        def interrupt(row):
            if row["epoch"] == 2 and fuse.exists():
                fuse.unlink()
                raise KeyboardInterrupt

        data, network = ImageCache([(photo[n:, n:], n % 2) for n in range(16)]), classifier("resnet10", 2)
        augment, adamw = Augmentation(32, normalise(*STANDARD)), partial(torch.optim.AdamW, fused=True)
        train(network, data, augment, adamw, epochs=4, batch_size=8, on_epoch=interrupt)
        return {name: value.cpu().numpy() for name, value in network.state_dict().items()}

    if device().type != "cpu":
        pytest.skip("CUDA does not repeat its results exactly")
    (tmp_path / "fuse").touch()
    with pytest.raises(KeyboardInterrupt):
        run_trials(experiment, [{"fuse": tmp_path / "fuse"}])
    rows = run_trials(experiment, grid(fuse=[tmp_path / "fuse", tmp_path / "absent"]), workers=1)
    np.testing.assert_equal(*map(predictions, rows["trial"]))


def test_a_backbone_loads_into_torchvisions_model():
    for name, head in ("resnet18", "fc"), ("mobilenet_v2", "classifier.1"):
        result = models.get_model(name).load_state_dict(backbone(classifier(name, 7)), strict=False)
        assert (result.missing_keys, result.unexpected_keys) == ([f"{head}.weight", f"{head}.bias"], [])


def test_a_probe_is_never_asked_about_an_image_that_it_has_seen():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(100, 200)), random.integers(2, size=100)
    twice = partial(embedding.probe, targets=np.tile(labels, 2), images=np.tile(np.arange(100), 2))
    assert twice(np.tile(vectors, (2, 1))).mean() < 0.65
    assert twice(np.tile(vectors + labels[:, None], (2, 1))).mean() == 1
