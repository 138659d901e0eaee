"""The paper's augmentation. Each image of a batch gets its own random crop, flip and operations."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torchvision.transforms import v2

from .crops import resized_crops
from .hardware import send
from .rand_augment import BatchRandAugment
from .training import Transform

_TRIES = 10  # torchvision's, at finding a box that fits


class Augmentation:
    """A random crop from the whole image, a flip, RandAugment, `standardise` and erasing, all at their defaults.

    torchvision's transforms only hold the settings. All random numbers are drawn on the processor.
    """

    def __init__(self, size: int, standardise: Transform) -> None:
        self.crop, self.flip, self.erase = v2.RandomResizedCrop(size), v2.RandomHorizontalFlip(), v2.RandomErasing()
        self.size, self.vary, self.standardise = size, BatchRandAugment(), standardise

    def __call__(self, images: Sequence[Tensor]) -> Tensor:
        if images[0].dtype != torch.uint8:
            raise ValueError(f"the augmentation takes uint8 images, not {images[0].dtype}")
        batch = resized_crops(images, self.crop_boxes(torch.tensor([image.shape[1:] for image in images])), self.size)
        flipped = send(torch.rand(len(batch)).lt(self.flip.p).nonzero()[:, 0], batch.device)
        batch.index_copy_(0, flipped, batch.index_select(0, flipped).flip(3))
        batch = self.standardise(self.vary(batch))
        corners, sides = self.erased_boxes(len(batch))[..., None].chunk(2, 1)
        is_inside = (corners <= torch.arange(self.size)) & (torch.arange(self.size) < corners + sides)
        rows, columns = send(is_inside.to(batch.dtype), batch.device).unbind(1)
        batch.mul_(1 - rows[:, None, :, None] * columns[:, None, None])
        return batch.contiguous(memory_format=torch.channels_last)

    def crop_boxes(self, shapes: Tensor) -> Tensor:
        """Return the top, left, height and width of a crop from images of these heights and widths."""
        sides, fits = _random_sides(shapes, self.crop.scale, self.crop.ratio, largest=shapes)
        longest = shapes.flip(1) * torch.tensor([1 / min(self.crop.ratio), max(self.crop.ratio)])
        central = shapes.minimum(longest.round().long())
        return _placed(sides, shapes).where(fits, torch.cat([(shapes - central) // 2, central], 1))

    def erased_boxes(self, count: int) -> Tensor:
        """Return as many boxes to erase. Those of the images that stay whole are empty."""
        shapes = torch.full((count, 2), self.size)
        sides, fits = _random_sides(shapes, self.erase.scale, self.erase.ratio, largest=shapes - 1)
        is_erased = fits & (torch.rand(count, 1) < self.erase.p)
        return _placed(sides.flip(1), shapes) * is_erased  # erasing's ratio is of height to width


def _random_sides(shapes: Tensor, scale: Sequence, ratio: Sequence, largest: Tensor) -> tuple[Tensor, Tensor]:
    """Draw a box's height and width for each image until they fit, and say whether they did."""
    areas = shapes.prod(1, keepdim=True) * torch.empty(len(shapes), _TRIES).uniform_(*scale)
    ratios = torch.empty_like(areas).uniform_(*map(math.log, ratio)).exp()
    tries = torch.stack([areas / ratios, areas * ratios], 2).sqrt().round().long()
    fits, first = ((tries > 0) & (tries <= largest[:, None])).all(2).max(1)
    return tries[torch.arange(len(shapes)), first], fits[:, None]


def _placed(sides: Tensor, shapes: Tensor) -> Tensor:
    """Put a random top and left before each height and width."""
    return torch.cat([(torch.rand(sides.shape, dtype=torch.float64) * (shapes - sides + 1)).long(), sides], 1)
