"""The paper's augmentation. Each image of a batch gets its own random crop, flip and operations."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress

import torch
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional

from .training import Transform


def operations(height: int, width: int, magnitude: int) -> list[tuple[Transform, Transform]]:
    """Return RandAugment's fourteen operations as torchvision scales them, at a magnitude from 0 to 30.

    Each is a pair for its two directions. An operation without a direction is there twice.
    """
    affine = partial(functional.affine, angle=0.0, translate=[0, 0], scale=1.0, shear=[0.0, 0.0])
    share, change = magnitude / 30, torch.linspace(0, 0.9, 31)[magnitude].item()  # in float32, as in torchvision
    shear, shift = math.degrees(math.atan(0.3 * share)), 150 / 331 * share

    def both(operation: Callable[[int], Transform]) -> tuple[Transform, Transform]:
        return operation(1), operation(-1)

    return [
        both(lambda _: torch.clone),
        both(lambda sign: partial(affine, shear=[sign * shear, 0.0], center=[0, 0])),
        both(lambda sign: partial(affine, shear=[0.0, sign * shear], center=[0, 0])),
        both(lambda sign: partial(affine, translate=[sign * int(shift * width), 0])),
        both(lambda sign: partial(affine, translate=[0, sign * int(shift * height)])),
        both(lambda sign: partial(functional.rotate, angle=sign * 30 * share)),
        both(lambda sign: partial(functional.adjust_brightness, brightness_factor=1 + sign * change)),
        both(lambda sign: partial(functional.adjust_saturation, saturation_factor=1 + sign * change)),
        both(lambda sign: partial(functional.adjust_contrast, contrast_factor=1 + sign * change)),
        both(lambda sign: partial(functional.adjust_sharpness, sharpness_factor=1 + sign * change)),
        both(lambda _: partial(functional.posterize, bits=round(8 - 4 * share))),
        both(lambda _: partial(functional.solarize, threshold=255 * (1 - share))),
        both(lambda _: functional.autocontrast),
        both(lambda _: functional.equalize),
    ]


class BatchRandAugment:
    """torchvision's `RandAugment`, with its own random operations for each image of a batch."""

    def __init__(self, num_ops: int = 2, magnitude: int = 9) -> None:
        self.num_ops, self.magnitude = num_ops, magnitude

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        choices = list(chain.from_iterable(operations(images.shape[2], images.shape[3], self.magnitude)))
        for _ in range(self.num_ops):  # the images that get the same operation go through it together
            chosen, order = torch.randint(len(choices), [len(images)]).sort(stable=True)
            order = order.to(images.device, non_blocking=True)
            groups = images.index_select(0, order).split(chosen.bincount(minlength=len(choices)).tolist())
            changed = [operation(group) for group, operation in zip(groups, choices, strict=True) if len(group)]
            images = torch.cat(changed).index_select(0, order.argsort())
        return images


class Augmentation:
    """A random crop from the whole image, a flip, RandAugment, `standardise` and erasing, all at their defaults."""

    def __init__(self, size: int, standardise: Transform) -> None:
        self.crop, self.flip = v2.RandomResizedCrop(size), v2.RandomHorizontalFlip()
        self.vary, self.standardise, self.erase = BatchRandAugment(), standardise, v2.RandomErasing(inplace=True)

    def __call__(self, images: Sequence[torch.Tensor]) -> torch.Tensor:
        flips, erasures = (torch.rand(len(images)).lt(step.p).tolist() for step in (self.flip, self.erase))
        crops = (self.crop.transform(image, self.crop.make_params([image])) for image in images)
        batch = torch.stack([crop.flip(2) if flip else crop for crop, flip in zip(crops, flips, strict=True)])
        batch = self.standardise(self.vary(batch)).contiguous(memory_format=torch.channels_last)
        for image in compress(batch, erasures):
            self.erase.transform(image, self.erase.make_params([image]))
        return batch
