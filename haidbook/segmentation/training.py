"""DeepLabv3: building, training and scoring it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torchvision import tv_tensors
from torchvision.models._utils import IntermediateLayerGetter
from torchvision.models.segmentation.deeplabv3 import ASPP, DeepLabV3
from torchvision.transforms import v2

from haidlib.datasets.voc import CLASSES, IGNORE
from haidlib.study.classification import standardisation
from haidlib.study.costs import Work
from haidlib.study.hardware import autocast, device_name
from haidlib.study.models import Model
from haidlib.study.training import train
from haidlib.study.trials import keep_weights, predictions

from ..transfer.scenes import Scenes, Split, Target, resized_mask, scenes
from ..transfer.starts import trunk


class Recipe(NamedTuple):
    """How DeepLabv3 is built and trained. The defaults are the paper's, or where it is silent torchvision's."""

    size: int = 520  # of the shorter side: in testing, and within a factor of two in training
    crop: int = 480
    stride: int = 8
    width: int = 256  # of the head
    epochs: int = 200
    batch_size: int = 8
    learning_rate: float = 9e-4
    schedule: str = "constant"

    def network(self, model: Model, backbone: str | None = None) -> nn.Module:
        """torchvision's DeepLabv3, with atrous rates that keep their share of the crop."""
        (layers, channels), width = trunk(model, backbone, self.stride), self.width
        rates = [max(1, round(share * self.crop / self.stride)) for share in (0.2, 0.4, 0.6)]
        mixing = nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU()
        head = nn.Sequential(ASPP(channels, rates, width), *mixing, nn.Conv2d(width, len(CLASSES), 1))
        return DeepLabV3(IntermediateLayerGetter(layers, {list(dict(layers.named_children()))[-1]: "out"}), head)

    def augmentation(self) -> Callable:
        """A random size, flip and crop. Where the image is smaller than the crop, the rest is ignored."""
        crop = v2.RandomCrop(self.crop, pad_if_needed=True, fill={tv_tensors.Image: 128, tv_tensors.Mask: IGNORE})
        return v2.Compose([self._resize_at_random, v2.RandomHorizontalFlip(), crop])

    def _resize_at_random(self, image: torch.Tensor, target: Target) -> tuple[torch.Tensor, Target]:
        image = v2.functional.resize(image, torch.randint(self.size // 2, 2 * self.size, [1]).tolist())
        return image, {"mask": resized_mask(target["mask"], image.shape[1:])}


def fit(recipe: Recipe, network: nn.Module, data: Scenes) -> float:
    """Train a network in place, and return its last epoch's loss."""
    optimiser = partial(torch.optim.AdamW, lr=recipe.learning_rate, weight_decay=0.01, fused=True)
    settings = {name: getattr(recipe, name) for name in ("epochs", "batch_size", "schedule")}
    return train(network, data, recipe.augmentation(), optimiser, loss=_loss, **settings)


def work(recipe: Recipe, model: Model) -> Work:
    """What training costs for each image."""
    return Work(partial(recipe.network, model), recipe.crop, recipe.batch_size, recipe.epochs, loss=_rehearse)


def _rehearse(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    return _scores(network, images).log_softmax(1).sum()


def _scores(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    images = standardisation()(images).contiguous(memory_format=torch.channels_last)
    with autocast(network):
        return network(images)["out"].float()


def _loss(network: nn.Module, data: Scenes, transform: Callable, batch: torch.Tensor) -> torch.Tensor:
    images, targets = zip(*data.annotated(batch, transform), strict=True)
    masks = torch.stack([target["mask"] for target in targets]).long()
    total = functional.cross_entropy(_scores(network, torch.stack(images)), masks, ignore_index=IGNORE, reduction="sum")
    return total / (masks != IGNORE).sum().clamp(min=1)


@torch.inference_mode()
def segment(network: nn.Module, image: torch.Tensor, size: int, output: tuple[int, int]) -> torch.Tensor:
    """The class of each pixel of an `output` of this height and width, from a uint8 image (3, height, width)."""
    scores = _scores(network.eval(), v2.functional.resize(image, [size])[None])
    return functional.interpolate(scores, output, mode="bilinear")[0].max(0).indices.cpu()


def confusion(truth: torch.Tensor, answer: torch.Tensor) -> np.ndarray:
    """The number of pixels of each true class (rows) that were given each class (columns)."""
    counted, classes = truth != IGNORE, len(CLASSES)
    pairs = classes * truth[counted].long() + answer[counted]
    return pairs.bincount(minlength=classes**2).view(classes, classes).numpy()


def confusions(network: nn.Module, data: Scenes, size: int) -> np.ndarray:
    """`confusion` for each image, at the size of its mask's file."""
    images = (data.batch(index)[0] for index in torch.arange(len(data))[:, None])
    answers = (segment(network, image, size, output) for image, output in zip(images, data.sizes, strict=True))
    return np.array([confusion(target["mask"], answer) for target, answer in zip(data.targets, answers, strict=True)])


def mean_iou(matrices: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The mIoU in percent of the images' summed matrices: once, or for each row of `weights` over the images.

    It is the mean over the classes that occur in the true masks.
    """
    total = matrices.sum(0) if weights is None else np.tensordot(weights, matrices, 1)
    right, true, given = total.diagonal(0, -2, -1), total.sum(-1), total.sum(-2)
    return 100 * np.mean(right / np.maximum(true + given - right, 1), axis=-1, where=true > 0)


def train_and_test(
    training: Split, test: Split, model: Model, backbone: str | None, level: Any, seed: int, recipe: Recipe
) -> dict[str, Any]:
    """One trial. It tests the last epoch, and keeps the network."""
    network = recipe.network(model, backbone)
    loss = fit(recipe, network, scenes(training, 2 * recipe.size))
    keep_weights(network.state_dict())
    matrices = confusions(network, scenes(test, recipe.size), recipe.size)
    row = {"miou": round(float(mean_iou(matrices)), 2), "loss": round(loss, 4), "device": device_name(network)}
    return row | {"confusions": matrices}


def scorer(trial: str) -> Callable[[np.ndarray], np.ndarray]:
    """A trial's mIoU, as a function of weights on the test images."""
    return partial(mean_iou, predictions(trial)["confusions"])
