"""The paper's augmentation, from torchvision, with each image of a batch drawing its own lots."""

from collections.abc import Sequence
from itertools import compress

import torch
from torchvision.transforms import v2

from .training import Transform


class BatchRandAugment(v2.RandAugment):
    """`RandAugment` for each image on its own. Those that drew the same operation go through it together."""

    def forward(self, images: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        """The changed copy of a uint8 batch."""
        choices = []  # each operation twice: with both signs, or with the same
        for name, (scale, signed) in self._AUGMENTATION_SPACE.items():
            magnitudes = scale(self.num_magnitude_bins, *images.shape[2:])
            magnitude = 0.0 if magnitudes is None else float(magnitudes[self.magnitude])
            choices += [(name, magnitude), (name, -magnitude if signed else magnitude)]
        first = torch.tensor([choices.index(choice) for choice in choices])
        for _ in range(self.num_ops):
            drawn, order = first[torch.randint(len(choices), [len(images)])].sort(stable=True)
            order = order.to(images.device, non_blocking=True)
            groups = images.index_select(0, order).split(drawn.bincount(minlength=len(choices)).tolist())
            changed = [
                self._apply_image_or_video_transform(group, *choice, self.interpolation, self._fill)
                for group, choice in zip(groups, choices, strict=True)
                if len(group)
            ]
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


def no_augmentation(size: int, standardise: Transform) -> Transform:
    """For images that have the size already."""
    return lambda images: standardise(torch.stack(images)).contiguous(memory_format=torch.channels_last)
