"""One trial of detection: its loss, its detections and its mAP."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from haidlib.study.hardware import autocast, device_name
from haidlib.study.models import Model
from haidlib.study.trials import keep_weights, predictions

from ..transfer.scenes import Scenes, Split, Target, scenes
from ..transfer.training import Recipe, fine_tune
from .average_precision import THRESHOLDS, match, mean_average_precision

AS_IN_PRETRAINING = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
LEAST_SCORE, MOST_DETECTIONS = 0.01, 100  # which boxes of an image count towards the mAP


class MixedPrecision(nn.Sequential):
    """Layers that may run in bfloat16, which is too coarse for the boxes that are computed from their output."""

    def forward(self, features: torch.Tensor) -> Any:  # type: ignore[override]
        """Return their output in float32."""
        with autocast(self):
            output = super().forward(features)
        return {name: part.float() for name, part in output.items()} if isinstance(output, dict) else output.float()


def to_unit(image: torch.Tensor) -> torch.Tensor:
    """Scale a uint8 image to the range 0 to 1. The detectors standardise it themselves."""
    return image.as_subclass(torch.Tensor) / 255


def _trained_on(target: Target) -> Target:
    """Keep the objects that are neither difficult nor cropped away."""
    boxes = target["boxes"].as_subclass(torch.Tensor)
    kept = ~target["difficult"] & (boxes[:, 2:] > boxes[:, :2]).all(1)
    return {"boxes": boxes[kept], "labels": target["labels"][kept]}


def detector_loss(network: nn.Module, data: Scenes, transform: Callable, batch: torch.Tensor) -> Any:
    """Return the sum of a torchvision detector's losses on the images at the indices `batch`."""
    images, targets = zip(*data.annotated(batch, transform), strict=True)
    return sum(network(list(map(to_unit, images)), list(map(_trained_on, targets))).values())


@torch.inference_mode()
def detect(network: nn.Module, image: torch.Tensor) -> Target:
    """Return the `boxes`, `labels` and `scores` in a uint8 image (3, height, width), best first.

    Images go one by one: a batch is padded to its largest, which would change the answers.
    """
    return {name: value.cpu() for name, value in network.eval()([to_unit(image)])[0].items()}


def matches(network: nn.Module, data: Scenes) -> dict[str, np.ndarray]:
    """Match the network's detections in all the images with the true objects."""
    pairs = (data.annotated(index)[0] for index in torch.arange(len(data))[:, None])
    return match((detect(network, image), truth) for image, truth in pairs)


def train_and_test(
    training: Split, test: Split, model: Model, backbone: str | None, level: Any, seed: int, recipe: Recipe
) -> dict[str, Any]:
    """Fine-tune one detector, test its last epoch, and keep its weights. The `level` only names the trial's row.

    VOC 2007 averages precision at 11 points of recall, and VOC 2012 at all.
    """
    network = recipe.network(model, backbone)
    loss = fine_tune(network, scenes(training, *recipe.limits), recipe, detector_loss)
    keep_weights(network.state_dict())
    found, points = matches(network, scenes(test, *recipe.limits)), 11 if test.read().year == "2007" else 0
    row = {name: round(mean_average_precision(found, name, points).item(), 2) for name in THRESHOLDS}
    return row | {"loss": round(loss, 4), "device": device_name(network), "points": np.array(points)} | found


def scorer(trial: str, measure: str = "map") -> Callable[[np.ndarray], np.ndarray]:
    """Return a trial's mAP at one of THRESHOLDS, as a function of weights on the test images."""
    found = predictions(trial)
    return partial(mean_average_precision, found, measure, found["points"].item())
