"""Segmentation, detection and attention: what goes into the networks, and that they learn."""

from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.metrics import jaccard_score
from torch import nn
from torchvision.models.segmentation import deeplabv3_resnet50
from torchvision.ops import FrozenBatchNorm2d, masks_to_boxes

from haidbook.attention import heat_maps as attention
from haidbook.detection import training as detection
from haidbook.detection.average_precision import mean_average_precision
from haidbook.segmentation import training as segmentation
from haidbook.transfer import starts
from haidbook.transfer.comparison import Comparison
from haidbook.transfer.scenes import Scenes, Split
from haidlib.datasets import voc
from haidlib.study import classification, models
from haidlib.study.fingerprint import fingerprint
from haidlib.study.trials import weights

DEEPLAB = segmentation.Recipe(size=48, crop=48, stride=8, width=32, learning_rate=0.004, schedule="triangle")
RCNN = detection.FasterRcnn(64, 0, 16, (16, 32), 16, 64, 32, learning_rate=0.02, schedule="triangle")
SSD = detection.SsdLite(64, batch_size=8, learning_rate=0.02, schedule="triangle")
SMALL = [(DEEPLAB, "resnet10"), (DEEPLAB, "mobilenet_v2_short"), (RCNN, "resnet10"), (SSD, "mobilenet_v2_short")]
FULL = [(DEEPLAB, "resnet50"), (DEEPLAB, "mobilenet_v2"), (RCNN, "resnet50"), (SSD, "mobilenet_v2")]
PRETRAINING = starts.Pretraining.like_miniimagenet({"levels": [2], "size": 32, "epochs": 1, "batch_size": 64})


@pytest.fixture(autouse=True)
def seeded_and_offline(monkeypatch):
    torch.manual_seed(0)
    refuse = lambda *args, **options: pytest.fail("it asked for published weights")  # noqa: E731
    monkeypatch.setattr("torchvision.models._api.load_state_dict_from_url", refuse)


def fit(recipe, network, data):
    return (segmentation if isinstance(recipe, segmentation.Recipe) else detection).fit(recipe, network, data)


def demo(recipe, images=4):
    dataset = Split("demo-voc", "masks" if isinstance(recipe, segmentation.Recipe) else "boxes", "train").read()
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
    pairs = white_patch(mask).annotated(torch.zeros(40, dtype=int), DEEPLAB._replace(size=80, crop=96).augmentation())
    for image, target in pairs:
        assert ((image[0] > 128) != (target["mask"] == 7)).float().mean() < 0.015
        assert (image[0][target["mask"] == 255] == 128).all()
    assert len({(target["mask"] == 7).sum().item() for _, target in pairs}) > 20
    assert any((target["mask"] == 255).any() for _, target in pairs)


@pytest.mark.parametrize("recipe", [RCNN, SSD])
def test_boxes_follow_the_augmentation(recipe):
    truth = {"boxes": torch.tensor([[20.0, 30, 100, 90]]), "labels": torch.tensor([7]), "difficult": torch.tensor([0])}
    pairs = white_patch(truth).annotated(torch.zeros(40, dtype=int), recipe.augmentation())
    for image, target in pairs:
        patch = masks_to_boxes(image[:1] > max(129, image.max().item() - 20)) + torch.tensor([0, 0, 1, 1])
        assert torch.allclose(target["boxes"].data, patch, atol=1.1)
    assert len({tuple(target["boxes"][0].tolist()) for _, target in pairs}) > 1


@pytest.mark.parametrize(("recipe", "model"), SMALL[1:] + FULL)
def test_every_backbone_weight_is_loaded_and_all_can_train(recipe, model, monkeypatch):
    kept = models.backbone(models.classifier(model, 3))
    kept = {name: torch.full_like(value, place + 2) for place, (name, value) in enumerate(kept.items())}
    monkeypatch.setattr(starts, "weights", {"a trial": kept}.get)
    network = recipe.network(model, "a trial")
    loaded = network.backbone.state_dict().values()
    assert all(torch.equal(ours, theirs) for ours, theirs in zip(loaded, kept.values(), strict=False))
    assert len(loaded) >= len(kept) and all(weight.requires_grad for weight in network.parameters())
    kept.popitem(), kept.popitem()
    with pytest.raises(RuntimeError, match="Missing key"):
        recipe.network(model, "a trial")


@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_a_random_start_is_random_and_its_normalisation_learns(recipe, model):
    network, other = recipe.network(model), recipe.network(model)
    assert not torch.equal(next(network.parameters()), next(other.parameters()))
    assert not any(isinstance(layer, FrozenBatchNorm2d) for layer in network.modules())
    fit(recipe._replace(epochs=2), network, demo(recipe))
    norms = [layer for layer in network.backbone.modules() if isinstance(layer, nn.BatchNorm2d)]
    assert norms and all(layer.num_batches_tracked == 2 and layer.running_mean.any() for layer in norms)


@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_inputs_are_standardised_as_in_pretraining(recipe, model):
    network, seen = recipe.network(model), []
    first = next(layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    first.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :, 9, 9].tolist()))
    image = torch.tensor([0, 51, 255], dtype=torch.uint8).view(3, 1, 1).repeat(1, 64, 64)
    segmentation.segment(network, image, 48, (8, 8)) if recipe is DEEPLAB else detection.detect(network, image)
    assert seen == [pytest.approx([-1, -0.6, 1], abs=1e-5)]


def test_the_full_deeplab_is_torchvisions():
    ours, theirs = segmentation.Recipe().network("resnet50"), deeplabv3_resnet50(weights_backbone=None, num_classes=21)
    theirs.load_state_dict(ours.state_dict())
    images = torch.randn(1, 3, 64, 64)
    assert repr(ours.classifier[0]) == repr(theirs.classifier[0])
    assert torch.equal(ours.eval()(images)["out"], theirs.eval()(images)["out"])


@pytest.mark.parametrize("model", ["resnet10", "mobilenet_v2"])
def test_dilation_fills_in_the_strided_map(model):
    strided, dense = (starts.trunk(model, None, stride)[0].eval() for stride in (32, 8))
    dense.load_state_dict(strided.state_dict())
    images = torch.randn(1, 3, 96, 96)
    assert torch.allclose(
        dense(images)[..., ::4, ::4], strided(images), rtol=1e-3, atol=1e-4 * strided(images).max().item()
    )


def test_miou_comes_from_one_matrix_over_all_images():
    truths, answers = torch.randint(4, (3, 9, 9)), torch.randint(5, (3, 9, 9))
    truths[0], truths[1, :4] = 1, 255
    matrices = np.array(list(map(segmentation.confusion, truths, answers)))
    for counts, drawn in ([1, 1, 1], [0, 1, 2]), ([2, 0, 1], [0, 0, 2]):
        truth, answer = truths[drawn], answers[drawn]
        expected = jaccard_score(truth[truth < 255], answer[truth < 255], labels=range(4), average="macro")
        assert segmentation.mean_iou(matrices, np.array([counts], float)) == pytest.approx(100 * expected)
    assert segmentation.mean_iou(matrices) == pytest.approx(segmentation.mean_iou(matrices, np.ones((1, 3))))


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "model"), SMALL)
def test_each_model_overfits_a_handful_of_images(recipe, model, monkeypatch):
    monkeypatch.setattr(detection.SsdLite, "augmentation", detection.FasterRcnn.augmentation)  # its own is too strong
    network, data = recipe.network(model), demo(recipe)
    fit(recipe._replace(epochs=250), network, data)
    if recipe is DEEPLAB:
        assert segmentation.mean_iou(segmentation.confusions(network, data, recipe.size)) > 80
    else:
        assert mean_average_precision(detection.matches(network, data), "map", 0) > 90


@pytest.mark.slow
def test_a_missing_backbone_is_trained_and_is_the_classifiers():
    chosen = starts.starts(["resnet10"], [2], [0])
    splits = Split("demo-voc", "masks", "train"), Split("demo-voc", "masks", "val")
    recipes = {"resnet10": DEEPLAB._replace(epochs=1, learning_rate=0.0)}
    comparison = Comparison(segmentation, PRETRAINING, *splits, chosen, recipes)
    rows = comparison.run().set_index("level")
    trials = classification.curves(["resnet10"], ["raster", 2], [0], [1], False)
    classifiers = classification.classify(PRETRAINING.source.store(), trials, PRETRAINING.recipe)
    assert rows["backbone"].iloc[1:].tolist() == classifiers["trial"].tolist()
    stem = weights(classifiers["trial"][1])["stem.0.weight"]
    same = [torch.equal(weights(trial)["backbone.stem.0.weight"], stem) for trial in rows["trial"]]
    assert same == [False, False, True]
    summary = comparison.summarise(rows.reset_index()).set_index("level")
    assert summary["score"].to_dict() == pytest.approx(rows["miou"].to_dict(), abs=0.01)
    with pytest.raises(ValueError, match="share images"):
        comparison._replace(test=splits[0]).run()


def test_mistaken_pretraining_is_named():
    with pytest.raises(ValueError, match="did you mean 'epochs'"):
        starts.Pretraining.like_miniimagenet({"epoch": 3})
    with pytest.raises(ValueError, match="no backbone has the level 7"):
        PRETRAINING.trials(starts.starts(["resnet10"], [7], [0]))


def test_the_share_of_attention():
    mask = torch.zeros(40, 80, dtype=torch.uint8)
    mask[:, :10], mask[:, 10:12] = 3, 255
    in_mask, in_box = attention.regions(mask, torch.tensor([[0.0, 0, 40, 40], [20, 0, 40, 40]]))
    left, even = np.float32(np.arange(80) < 20)[None].repeat(40, 0), np.ones((4, 8), np.float32)
    shares = [attention.share_inside(found, region) for found in (left, even, 0 * even) for region in (in_mask, in_box)]
    assert shares == pytest.approx([50, 100, 12.5, 50, 12.5, 50])


def test_grad_cam_equals_its_definition_and_covers_no_padding():
    network, seen = RCNN._replace(longest=64).network("resnet10").eval(), []
    image = torch.randint(256, (3, 36, 64), dtype=torch.uint8)
    (found,) = attention.attention_maps(network, [image], 2)
    network.backbone[0].register_forward_hook(lambda _, inputs, output: seen.append(output))
    (gradient,) = torch.autograd.grad(network([image / 255])[0]["scores"][:2].sum(), seen)
    expected = (gradient.float().mean((2, 3), keepdim=True) * seen[0].float()).sum(1).relu().detach()
    assert found.shape == (36, 64) and np.corrcoef(expected.ravel(), found[::16, ::16].ravel())[0, 1] > 0.999


def test_a_cell_is_shown_where_it_looks():
    layers, image = starts.trunk("resnet10", None, 16)[0].eval(), torch.randn(1, 3, 320, 320, requires_grad=True)
    (gradient,) = torch.autograd.grad(layers(image)[..., 9, 11].sum(), image)
    rows, columns = gradient[0].abs().sum(0).nonzero().T.float()
    cells = np.zeros((20, 20), np.float32)
    cells[9, 11] = 1
    peak = np.unravel_index(attention.in_pixels(cells, 16, (320, 320)).argmax(), (320, 320))
    assert peak == ((rows.min() + rows.max()) / 2, (columns.min() + columns.max()) / 2)


class Skipping(nn.Module):
    def __init__(self, num_classes):
        super().__init__()
        self.first, self.second, self.fc = nn.Conv2d(3, 4, 1), nn.Conv2d(4, 4, 1), nn.Linear(4, num_classes)

    def forward(self, images):
        return self.fc(self.second(self.first(images).relu()).mean((2, 3)))


@pytest.mark.parametrize("model", [Skipping, partial(models.three_convolutions, size=64)])
def test_a_model_whose_trunk_would_be_another_network_is_refused(model):
    with pytest.raises(ValueError, match="must run its layers in a row"):
        starts.trunk(model, None)


@pytest.mark.parametrize(("recipe", "method"), [(DEEPLAB, "augmentation"), (RCNN, "network")])
def test_editing_a_recipes_code_changes_its_trials(recipe, method, monkeypatch):
    before = fingerprint(recipe)
    monkeypatch.setattr(type(recipe), method, lambda self: None)
    assert fingerprint(recipe) != before
