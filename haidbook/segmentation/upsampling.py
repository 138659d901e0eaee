"""Bilinear upsampling as two matrix products, whose gradient is far faster than that of torch's `interpolate`."""

import torch
from torch import Tensor
from torch.nn.functional import interpolate


def upsampled(scores: Tensor, size: tuple[int, int]) -> Tensor:
    """Return scores (batch, classes, height, width) at another height and width."""
    rows, columns = (
        interpolate(torch.eye(before, device=scores.device)[None], after, mode="linear")[0]
        for before, after in zip(scores.shape[2:], size, strict=True)
    )
    return rows.T @ (scores.contiguous() @ columns)
