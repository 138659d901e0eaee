"""RandAugment for a whole batch, in a number of tensor operations that does not grow with it."""

import math
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import pad
from torchvision.transforms.v2 import functional

from .hardware import send

# RandAugment has fourteen operations in two directions each. The choices from 0 to 27 are, in this order: five that
# move pixels, four that blend, posterising, solarising, autocontrast, equalising, and leaving the image as it is.
_WARPS, _BLENDS, _OPERATIONS = 5, 4, 14


class BatchRandAugment:
    """torchvision's `RandAugment`, with its own random operations for each image of a uint8 batch."""

    def __init__(self, num_ops: int = 2, magnitude: int = 9) -> None:
        self.num_ops, self.magnitude = num_ops, magnitude

    def __call__(self, images: Tensor) -> Tensor:
        for _ in range(self.num_ops):
            images = self.apply(images, torch.randint(2 * _OPERATIONS, [len(images)]))
        return images

    def apply(self, images: Tensor, choices: Tensor) -> Tensor:
        """Give each image the operation of its choice. The images that get the same kind go through it together."""
        share, counts = self.magnitude / 30, (choices // 2).bincount(minlength=_OPERATIONS).tolist()
        choices, order = choices.sort(stable=True)
        choices, order, back = send(torch.stack([choices, order, order.argsort()]), images.device)
        blend_counts = counts[_WARPS : _WARPS + _BLENDS]
        sizes = [sum(counts[:_WARPS]), sum(blend_counts), *counts[_WARPS + _BLENDS :]]
        warped, blended, posterised, solarised, stretched, equalised, same = images.index_select(0, order).split(sizes)
        warps, blends, *_ = choices.split(sizes)
        sources = _sources(*images.shape[2:], share, images.device).index_select(0, warps)
        weights = _blend_weights(self.magnitude, images.device).index_select(0, blends - 2 * _WARPS)
        groups = [
            pad(warped.flatten(2), (1, 0)).gather(2, sources.expand(-1, images.shape[1], -1)).view(warped.shape),
            _blend(blended.float(), blend_counts, weights),
            functional.posterize(posterised, round(8 - 4 * share)),
            functional.solarize(solarised, math.ceil(255 * (1 - share))),
            functional.autocontrast(stretched),
            functional.equalize(equalised),
            same,
        ]
        return torch.cat(groups).index_select(0, back)


@cache
def _sources(height: int, width: int, share: float, where: torch.device) -> Tensor:
    """For each shear, shift and rotation, the number of the pixel that each pixel comes from, or 0 for black."""
    numbers = torch.arange(1.0, height * width + 1).view(1, height, width)
    shear, shift = math.degrees(math.atan(0.3 * share)), 150 / 331 * share

    def warp(shear: tuple = (0, 0), shift: tuple = (0, 0)) -> Tensor:
        return functional.affine(numbers, 0.0, list(shift), 1.0, list(shear), center=[0, 0] if any(shear) else None)

    warps = [warp(shear=(sign * shear, 0)) for sign in (1, -1)]
    warps += [warp(shear=(0, sign * shear)) for sign in (1, -1)]
    warps += [warp(shift=(sign * int(shift * width), 0)) for sign in (1, -1)]
    warps += [warp(shift=(0, sign * int(shift * height))) for sign in (1, -1)]
    warps += [functional.rotate(numbers, sign * 30 * share) for sign in (1, -1)]
    return send(torch.stack(warps).flatten(2).long(), where)


@cache
def _blend_weights(magnitude: int, where: torch.device) -> Tensor:
    """For each blend, the weights of the image and of what it is blended with."""
    change = torch.linspace(0, 0.9, 31)[magnitude].item()  # in float32, as in torchvision
    factors = 1 + change, 1 - change
    weights = 3 * [(factor, 1 - factor) for factor in factors] + [(1, 1 - factor) for factor in factors]
    return send(torch.tensor(weights).view(-1, 2, 1, 1), where)


def _blend(images: Tensor, counts: list[int], weights: Tensor) -> Tensor:
    """Change the brightness, saturation, contrast and sharpness of so many images each."""
    others = torch.zeros_like(images)
    _, grey, mean_grey, blurring = others.split(counts)
    *_, to_sharpen = images.split(counts)
    greys = functional.rgb_to_grayscale(images[counts[0] : sum(counts[:3])]).floor_()
    grey.copy_(greys[: counts[1]])
    mean_grey.copy_(greys[counts[1] :].mean((2, 3), keepdim=True))
    rows, centres = to_sharpen[:, :, :-2] + to_sharpen[:, :, 1:-1] + to_sharpen[:, :, 2:], to_sharpen[..., 1:-1, 1:-1]
    blurred = (rows[..., :-2] + rows[..., 1:-1]).add_(rows[..., 2:]).add_(centres, alpha=4).div_(13).round_()
    torch.sub(blurred, centres, out=blurring[..., 1:-1, 1:-1])
    return images.mul_(weights[:, :1]).addcmul_(others, weights[:, 1:]).clamp_(0, 255).byte()
