"""Ways around two slow paths that torch has when it trains a convolutional network on a processor."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn import functional

from .models import replacing_forward

_PIXELS_PER_FILTER = 8  # up to so many output pixels in a batch, the matrix product is faster


def small_maps_as_products(model: nn.Module) -> AbstractContextManager:
    """Let a model's convolutions of small feature maps train as matrix products.

    In bfloat16, oneDNN rearranges a layer's weights in every call. On a small map that outlasts the arithmetic.
    """
    layers = [layer for layer in model.modules() if type(layer) is nn.Conv2d and layer.weight.is_cpu]
    plain = [layer for layer in layers if layer.groups == 1 and layer.padding_mode == "zeros"]
    return replacing_forward([layer for layer in plain if isinstance(layer.padding, tuple)], _convolve)


def _convolve(layer: nn.Conv2d, maps: Tensor) -> Tensor:
    pixels = maps.numel() / (layer.in_channels * layer.stride[0] * layer.stride[1])
    is_small = maps.dim() == 4 and 0 < pixels <= _PIXELS_PER_FILTER * layer.out_channels
    if not (is_small and layer.training and torch.is_autocast_enabled("cpu")):
        return nn.Conv2d.forward(layer, maps)
    windows = _windows(layer, maps.shape[2], maps.shape[3])
    patches = functional.pad(maps.flatten(2).mT, (0, 0, 1, 0)).index_select(1, windows.flatten())
    filters = layer.weight.permute(0, 2, 3, 1).flatten(1)
    return functional.linear(patches.view(len(maps), *windows.shape[:2], -1), filters, layer.bias).permute(0, 3, 1, 2)


def _windows(layer: nn.Conv2d, height: int, width: int) -> Tensor:
    """Number the pixels from 1 and the padding 0, and return the numbers under the kernel for each output pixel."""
    numbers = torch.arange(1, height * width + 1).view(height, width)
    above, beside = map(int, layer.padding)
    windows = functional.pad(numbers, (beside, beside, above, above))
    for axis, kernel, dilation, stride in zip((0, 1), layer.kernel_size, layer.dilation, layer.stride, strict=True):
        windows = windows.unfold(axis, dilation * (kernel - 1) + 1, stride)[..., ::dilation]
    return windows


def step(optimiser: torch.optim.Optimizer) -> None:
    """Take an optimiser's step.

    A fused optimiser works in the order of memory, but first makes a slow and needless contiguous copy of each gradient
    that has its channels last. It therefore gets such weights with their axes in that order.
    """
    fused = (weight for group in optimiser.param_groups if group.get("fused") for weight in group["params"])
    weights = [weight for weight in fused if weight.is_cpu and weight.dim() == 4 and weight.grad is not None]
    _permute(weights, 0, 2, 3, 1)
    try:
        optimiser.step()
    finally:
        _permute(weights, 0, 3, 1, 2)


def _permute(weights: list, *axes: int) -> None:
    for weight in weights:
        weight.data, weight.grad = weight.data.permute(axes), weight.grad.permute(axes)
