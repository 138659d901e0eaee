"""Segmentation, detection and attention: what goes into the networks, and that they learn."""

from functools import partial
from itertools import product

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torchvision.ops import FrozenBatchNorm2d, masks_to_boxes
from transfer_helpers import method

from haidbook.detection import training as detection
from haidbook.detection.average_precision import mean_average_precision
from haidbook.segmentation import training as segmentation
from haidbook.transfer import backbones
from haidbook.transfer.pretraining import classifier_trials, like_miniimagenet, with_backbones
from haidbook.transfer.scenes import Scenes, Split, checked
from haidbook.transfer.scores import summarise
from haidbook.transfer.training import fine_tune
from haidlib.datasets import voc
from haidlib.identity.fingerprint import fingerprint, identify
from haidlib.study import models
from haidlib.study.classification import classify
from haidlib.study.trials import grid, run_trials, weights

CHAPTERS = "segmentation", "detection", "attention"
DEEPLAB = method("segmentation", stride=8, learning_rate=0.004).recipe
RCNN = method("detection").rcnn_recipe
SSD = method("detection", ssd_size=64, ssd_batch_size=8, ssd_learning_rate=0.02, ssd_schedule="triangle").ssd_recipe
SMALL = [(DEEPLAB, "resnet10"), (DEEPLAB, "mobilenet_v2_short"), (RCNN, "resnet10"), (SSD, "mobilenet_v2_short")]
FULL = [(DEEPLAB, "resnet50"), (DEEPLAB, "mobilenet_v2"), (RCNN, "resnet50"), (SSD, "mobilenet_v2")]
SOURCE, CLASSIFIER_RECIPE = like_miniimagenet({"levels": [2], "size": 32, "epochs": 1, "batch_size": 64})


@pytest.fixture(autouse=True)
def seeded_and_offline(monkeypatch):
    torch.manual_seed(0)
    refuse = lambda *args, **options: pytest.fail("it asked for published weights")  # noqa: E731
    monkeypatch.setattr("torchvision.models._api.load_state_dict_from_url", refuse)


def segments(recipe):
    return "crop" in recipe.architecture


def fit(recipe, network, data):
    return fine_tune(network, data, recipe, segmentation.pixel_loss if segments(recipe) else detection.detector_loss)


def demo(recipe, images=4):
    dataset = Split("demo-voc", "masks" if segments(recipe) else "boxes", "train").read()
    return Scenes([dataset[index] for index in range(images)], 96)


def test_the_demo_has_vocs_layout_and_its_boxes_fit_its_masks():
    masks, boxes = voc.masks("demo-voc", "train"), voc.boxes("demo-voc", "train")
    assert (len(masks), len(voc.boxes("demo-voc", "val"))) == (32, 16)
    for index in range(0, 32, 2):  # those with one object
        mask, found = masks[index][1], boxes[index][1]
        assert mask.unique().tolist() == [0, found["labels"].item(), 255]
        assert (masks_to_boxes(mask[None] > 0) + torch.tensor([0, 0, 1, 1])).tolist() == found["boxes"].tolist()


def white_patch(target):
    pixels = np.zeros((150, 200, 3), np.uint8)
    pixels[30:90, 20:100] = 255
    return Scenes([(Image.fromarray(pixels), target)], 120)


def test_masks_follow_the_augmentation():
    mask = torch.zeros(150, 200, dtype=torch.uint8)
    mask[30:90, 20:100] = 7
    augmentation = method("segmentation", size=80, crop=96).recipe.augmentation
    pairs = white_patch(mask).annotated(torch.zeros(40, dtype=int), augmentation)
    for image, target in pairs:
        assert ((image[0] > 128) != (target["mask"] == 7)).float().mean() < 0.015
        assert (image[0][target["mask"] == 255] == 128).all()
    assert len({(target["mask"] == 7).sum().item() for _, target in pairs}) > 20
    assert any((target["mask"] == 255).any() for _, target in pairs)


@pytest.mark.parametrize("recipe", [RCNN, SSD])
def test_boxes_follow_the_augmentation(recipe):
    truth = {"boxes": torch.tensor([[20.0, 30, 100, 90]]), "labels": torch.tensor([7]), "difficult": torch.tensor([0])}
    pairs = white_patch(truth).annotated(torch.zeros(40, dtype=int), recipe.augmentation)
    for image, target in pairs:
        patch = masks_to_boxes(image[:1] > max(129, image.max().item() - 20)) + torch.tensor([0, 0, 1, 1])
        assert torch.allclose(target["boxes"].data, patch, atol=1.1)
    assert len({tuple(target["boxes"][0].tolist()) for _, target in pairs}) > 1


@pytest.mark.parametrize(("recipe", "model"), SMALL[1:] + FULL)
def test_every_backbone_weight_is_loaded_and_all_can_train(recipe, model, monkeypatch):
    kept = models.backbone(models.classifier(model, 3))
    kept = {name: torch.full_like(value, place + 2) for place, (name, value) in enumerate(kept.items())}
    monkeypatch.setattr(backbones, "weights", {"a trial": kept}.get)
    network = recipe.network(model, "a trial")
    loaded = network.backbone.state_dict().values()
    assert all(torch.equal(ours, theirs) for ours, theirs in zip(loaded, kept.values(), strict=False))
    assert len(loaded) >= len(kept) and all(weight.requires_grad for weight in network.parameters())
    kept.popitem(), kept.popitem()
    with pytest.raises(RuntimeError, match="Missing key"):
        recipe.network(model, "a trial")


@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_random_weights_are_random_and_their_normalisation_learns(recipe, model):
    network, other = recipe.network(model, None), recipe.network(model, None)
    assert not torch.equal(next(network.parameters()), next(other.parameters()))
    assert not any(isinstance(layer, FrozenBatchNorm2d) for layer in network.modules())
    fit(recipe._replace(epochs=2), network, demo(recipe))
    norms = [layer for layer in network.backbone.modules() if isinstance(layer, nn.BatchNorm2d)]
    assert norms and all(layer.num_batches_tracked == 2 and layer.running_mean.any() for layer in norms)


@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_inputs_are_standardised_as_in_pretraining(recipe, model):
    network, seen = recipe.network(model, None), []
    first = next(layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    first.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :, 9, 9].tolist()))
    image = torch.tensor([0, 51, 255], dtype=torch.uint8).view(3, 1, 1).repeat(1, 64, 64)
    segmentation.segment(network, image, 48, (8, 8)) if recipe is DEEPLAB else detection.detect(network, image)
    assert seen == [pytest.approx([-1, -0.6, 1], abs=1e-5)]


@pytest.mark.parametrize("model", ["resnet10", "mobilenet_v2"])
def test_dilation_fills_in_the_strided_map(model):
    strided, dense = (backbones.backbone_layers(model, None, stride)[0].eval() for stride in (32, 8))
    dense.load_state_dict(strided.state_dict())
    images = torch.randn(1, 3, 96, 96)
    assert torch.allclose(
        dense(images)[..., ::4, ::4], strided(images), rtol=1e-3, atol=1e-4 * strided(images).max().item()
    )


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_each_model_overfits_a_handful_of_images(recipe, model, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)  # a seed fixes a training only for one number of threads
    if recipe is SSD:  # its own augmentation is too strong
        recipe = recipe._replace(augmentation=RCNN.augmentation)
    network, data = recipe.network(model, None), demo(recipe)
    fit(recipe._replace(epochs=600 if (recipe, model) == SMALL[0] else 250), network, data)
    if recipe is DEEPLAB:
        assert segmentation.mean_iou(segmentation.confusions(network, data, recipe.size)) > 80
    else:
        assert mean_average_precision(detection.matches(network, data), "map", 0) > 90


class Skipping(nn.Module):
    def __init__(self, num_classes):
        super().__init__()
        self.first, self.second, self.fc = nn.Conv2d(3, 4, 1), nn.Conv2d(4, 4, 1), nn.Linear(4, num_classes)

    def forward(self, images):
        return self.fc(self.second(self.first(images).relu()).mean((2, 3)))


@pytest.mark.parametrize("model", [Skipping, partial(models.three_convolutions, size=64)])
def test_a_model_whose_backbone_would_be_another_network_is_refused(model):
    with pytest.raises(ValueError, match="must run its layers in a row"):
        backbones.backbone_layers(model, None)


@pytest.mark.slow
def test_a_missing_backbone_is_trained_and_is_the_classifiers():
    chosen, store = grid(model=["resnet10"], seed=[0], level=["random", "raster", 2]), SOURCE.store()
    calls = with_backbones(chosen, classify(store, classifier_trials(chosen, SOURCE), CLASSIFIER_RECIPE))
    training, test = checked(Split("demo-voc", "masks", "train"), Split("demo-voc", "masks", "val"))
    recipe = DEEPLAB._replace(epochs=1, learning_rate=0.0)
    rows = run_trials(segmentation.train_and_test, calls, recipe=recipe, training=training, test=test)
    trials = grid(seed=[0], model=["resnet10"], share=[1.0], level=["raster", 2])
    classifiers = classify(store, trials, CLASSIFIER_RECIPE)
    assert rows["backbone"].iloc[1:].tolist() == classifiers["trial"].tolist()
    stem = weights(classifiers["trial"][1])["stem.0.weight"]
    same = [torch.equal(weights(trial)["backbone.stem.0.weight"], stem) for trial in rows["trial"]]
    assert same == [False, False, True]
    summary = summarise(rows, segmentation.scorer, test.images()).set_index("level")
    assert summary["score"].to_dict() == pytest.approx(rows.set_index("level")["miou"].to_dict(), abs=0.01)


def test_mistaken_pretraining_and_overlapping_lists_are_named():
    with pytest.raises(ValueError, match="did you mean 'epochs'"):
        like_miniimagenet({"epoch": 3})
    with pytest.raises(ValueError, match="no backbone has the level 7"):
        classifier_trials([{"level": 7}], SOURCE)
    with pytest.raises(ValueError, match="share images"):
        checked(*[Split("demo-voc", "masks", "train")] * 2)


def test_editing_a_model_in_the_notebook_changes_its_trials():
    edited = method("segmentation")
    assert fingerprint(edited.recipe) == fingerprint(method("segmentation").recipe)
    edited.head.__code__ = (lambda channels: None).__code__
    assert fingerprint(edited.recipe) != fingerprint(method("segmentation").recipe)


def test_trials_depend_on_no_claim_figure_or_plan():
    trial_code = [segmentation.train_and_test, detection.train_and_test, DEEPLAB, RCNN, SSD]
    modules = {one.module for one in identify(trial_code).dependencies}
    assert "haidbook.detection.faster_rcnn" in modules
    assert not {name for name in modules if {"shared", "chapter", "figures", "rules", "plan"} & set(name.split("."))}


def test_the_grids_and_recipes_of_the_paper_profile_are_the_papers():
    masks, boxes, maps = (method(name, "paper") for name in CHAPTERS)
    names, levels = ["resnet50", "mobilenet_v2"], [10, 30, 50, 100, 500, 1000, "random", "raster"]
    for one, expected in (masks, names), (boxes, names), (maps, names[:1]):
        assert {(trial["model"], trial["level"]) for trial in one.initialisations} == set(product(expected, levels))
        assert (one.training_set.data, one.training_set.name, one.test_set.name) == ("voc2012", "train", "val")
    recipes = [masks.recipe, *boxes.recipes.values()]
    fields = "optimiser", "size", "epochs", "batch_size", "learning_rate", "schedule"
    assert [[recipe.settings[name] for name in fields] for recipe in recipes] == [
        ["AdamW", 520, 200, 8, 0.0009, "constant"],
        ["SGD", 800, 20, 8, 0.005, "decay"],
        ["SGD", 320, 120, 32, 0.001, "drops"],
    ]
    assert masks.recipe.architecture == {"crop": 480, "stride": 8, "width": 256}
    assert boxes.design == (800, 1333, 32, (32, 64, 128, 256, 512), 0, 1024, 512)


@pytest.mark.parametrize("profile", ["demo", "cpu", "gpu", "paper"])
def test_chapters_share_their_backbones_and_detectors(profile):
    classifiers = method("miniimagenet", profile)
    masks, boxes, maps = (method(name, profile) for name in CHAPTERS)
    for one in masks, boxes, maps:
        assert one.source == classifiers.plan.sources[0]
        assert fingerprint(one.classifier_recipe) == fingerprint(classifiers.recipe)
        assert all(trial in classifiers.plan.trials for trial in one.to_pretrain)
    assert fingerprint(maps.recipe) == fingerprint(boxes.recipes[maps.model])
    assert (maps.training_set, maps.test_set) == (boxes.training_set, boxes.test_set)
    assert maps.initialisations == boxes.initialisations[: len(maps.initialisations)]


@pytest.mark.parametrize(
    ("model", "epochs", "rates"),
    [
        ("resnet50", [0, 4, 5, 10, 19], [0.005, 0.005, 0.00475, 0.0045125, 0.004286875]),
        ("mobilenet_v2", [0, 79, 80, 99, 100], [1e-3, 1e-3, 1e-4, 1e-4, 1e-5]),
    ],
)
def test_the_detectors_rates_fall_when_the_papers_do(model, epochs, rates):
    seen, network, recipe = [], nn.Linear(1, 1), method("detection", "paper").recipes[model]
    with register_optimizer_step_pre_hook(lambda optimiser, *args: seen.append(dict(optimiser.param_groups[0]))):
        fine_tune(network, range(recipe.batch_size), recipe, lambda *args: network.weight.sum())
    assert [seen[epoch]["lr"] for epoch in epochs] == pytest.approx(rates)
    assert (seen[0]["momentum"], seen[0]["weight_decay"]) == (0.9, 0.0005)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "model", "shape"),
    [
        ("segmentation", "resnet50", (480, 480)),
        ("segmentation", "mobilenet_v2", (480, 480)),
        ("detection", "resnet50", (800, 1088)),
        ("detection", "mobilenet_v2", (320, 320)),
    ],
)
def test_each_model_takes_a_step_at_the_real_resolution(notebook, model, shape):
    paper, shapes = method(notebook, "paper", data="demo-voc"), []
    recipe, dataset = paper.recipes[model]._replace(epochs=1), paper.training_set.read()
    network = recipe.network(model, None)
    first = next(layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    before = first.weight.detach().clone()
    first.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    loss = fit(recipe, network, Scenes([dataset[1], dataset[2]], 96))
    assert shapes == [(2, 3, *shape)] and 0 < loss < 100 and not torch.equal(first.weight.cpu(), before)
