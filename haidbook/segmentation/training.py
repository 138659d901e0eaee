"""One trial of segmentation: its loss, its predictions and its mIoU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torchvision.transforms import v2

from haidlib.datasets.voc import CLASSES, IGNORE
from haidlib.study.classification import STANDARDISE
from haidlib.study.hardware import autocast, device_name
from haidlib.study.models import Model
from haidlib.study.trials import keep_weights, predictions

from ..transfer.scenes import Scenes, Split, scenes
from ..transfer.training import Recipe, fine_tune


def _scores(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    images = STANDARDISE(images).contiguous(memory_format=torch.channels_last)
    with autocast(network):
        return network(images).float()


def pixel_loss(network: nn.Module, data: Scenes, transform: Callable, batch: torch.Tensor) -> torch.Tensor:
    """Return the mean cross-entropy over the labelled pixels of the images at the indices `batch`."""
    images, targets = zip(*data.annotated(batch, transform), strict=True)
    masks = torch.stack([target["mask"] for target in targets]).long()
    total = functional.cross_entropy(_scores(network, torch.stack(images)), masks, ignore_index=IGNORE, reduction="sum")
    return total / (masks != IGNORE).sum().clamp(min=1)


@torch.inference_mode()
def segment(network: nn.Module, image: torch.Tensor, size: int, output: tuple[int, int]) -> torch.Tensor:
    """Classify each pixel of an `output` of this height and width, from a uint8 image (3, height, width)."""
    scores = _scores(network.eval(), v2.functional.resize(image, [size])[None])
    return functional.interpolate(scores, output, mode="bilinear")[0].max(0).indices.cpu()


def confusion(truth: torch.Tensor, answer: torch.Tensor) -> np.ndarray:
    """Count the pixels of each true class (rows) that were given each class (columns)."""
    counted, classes = truth != IGNORE, len(CLASSES)
    pairs = classes * truth[counted].long() + answer[counted]
    return pairs.bincount(minlength=classes**2).view(classes, classes).numpy()


def confusions(network: nn.Module, data: Scenes, size: int) -> np.ndarray:
    """Return the `confusion` matrix of each image, at the size of its mask's file."""
    images = (data.batch(index)[0] for index in torch.arange(len(data))[:, None])
    answers = (segment(network, image, size, output) for image, output in zip(images, data.sizes, strict=True))
    return np.array([confusion(target["mask"], answer) for target, answer in zip(data.targets, answers, strict=True)])


def mean_iou(matrices: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the mIoU in percent of the images' summed matrices: once, or for each row of `weights` over the images.

    It is the mean over the classes that occur in the true masks.
    """
    total = matrices.sum(0) if weights is None else np.tensordot(weights, matrices, 1)
    right, true, given = total.diagonal(0, -2, -1), total.sum(-1), total.sum(-2)
    return 100 * np.mean(right / np.maximum(true + given - right, 1), axis=-1, where=true > 0)


def train_and_test(
    training: Split, test: Split, model: Model, backbone: str | None, level: Any, seed: int, recipe: Recipe
) -> dict[str, Any]:
    """Fine-tune one segmenter, test its last epoch, and keep its weights. The `level` only names the trial's row."""
    network = recipe.network(model, backbone)
    loss = fine_tune(network, scenes(training, *recipe.limits), recipe, pixel_loss)
    keep_weights(network.state_dict())
    matrices = confusions(network, scenes(test, recipe.size), recipe.size)
    row = {"miou": round(float(mean_iou(matrices)), 2), "loss": round(loss, 4), "device": device_name(network)}
    return row | {"confusions": matrices}


def scorer(trial: str) -> Callable[[np.ndarray], np.ndarray]:
    """Return a trial's mIoU, as a function of weights on the test images."""
    return partial(mean_iou, predictions(trial)["confusions"])
