"""What happens to an image before a network sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import torch
from torchvision.transforms import v2

from .hardware import send


@dataclass(frozen=True)
class Standardise:
    """A transform that standardises a batch with values from 0 to 255. Both fields are from 0 to 1."""

    mean: Sequence[float]
    deviation: Sequence[float]

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        if isinstance(images, list):
            raise ValueError("the images differ in size; resize them with the data set's transform")
        mean, deviation = (_by_channel(images.device, *values) for values in (self.mean, self.deviation))
        return (images - mean).div_(deviation)


@cache
@torch.inference_mode(False)
def _by_channel(where: torch.device, *values: float) -> torch.Tensor:
    return send(255 * torch.tensor(values).view(-1, 1, 1), where)


def centre_crop(size: int) -> Callable:
    """Return the transform of a test image: its shorter side is resized to `size`, and its centre is cut out."""
    return v2.Compose([v2.Resize(size), v2.CenterCrop(size)])
