"""The paper's augmentation, from torchvision, with each image of a batch drawing its own lots."""

from collections.abc import Sequence

import torch
from torchvision.transforms import v2

from .training import Transform


class BatchRandAugment(v2.RandAugment):
    """`RandAugment` for each image on its own. Those that drew the same operation go through it together."""

    def forward(self, images: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        """Change a uint8 batch in place."""
        for _ in range(self.num_ops):
            operations, negative = (
                torch.randint(len(self._AUGMENTATION_SPACE), [len(images)]),
                torch.rand(len(images)) < 0.5,
            )
            for number, (name, (scale, signed)) in enumerate(self._AUGMENTATION_SPACE.items()):
                magnitudes = scale(self.num_magnitude_bins, *images.shape[2:])
                magnitude = 0.0 if magnitudes is None else float(magnitudes[self.magnitude])
                drew = operations == number
                groups = (
                    [(magnitude, drew & ~negative), (-magnitude, drew & negative)] if signed else [(magnitude, drew)]
                )
                for amount, members in groups:
                    if len(rows := members.nonzero()[:, 0].to(images.device, non_blocking=True)):
                        images[rows] = self._apply_image_or_video_transform(
                            images[rows], name, amount, self.interpolation, self._fill
                        )
        return images


class Augmentation:
    """A random crop from the whole image, a flip, RandAugment, `standardise` and erasing, all at their defaults."""

    def __init__(self, size: int, standardise: Transform) -> None:
        self.crop, self.flip = v2.RandomResizedCrop(size), v2.RandomHorizontalFlip()
        self.vary, self.standardise, self.erase = BatchRandAugment(), standardise, v2.RandomErasing(inplace=True)

    def __call__(self, images: Sequence[torch.Tensor]) -> torch.Tensor:
        batch = self.vary(torch.stack([self.flip(self.crop(image)) for image in images]))
        batch = self.standardise(batch).contiguous(memory_format=torch.channels_last)
        for image in batch:
            self.erase(image)
        return batch
