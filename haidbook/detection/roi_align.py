"""RoIAlign as a matrix product, which on a processor is far faster than torchvision's for small feature maps."""

import math

import torch
from torch import Tensor
from torchvision.ops import MultiScaleRoIAlign

_SMALL = 400  # cells of a feature map; the product's cost grows with them, and torchvision's does not


class RoIAlign(MultiScaleRoIAlign):
    """torchvision's pooling of regions of interest, for a detector with one feature map."""

    def __init__(self, output_size: int, sampling_ratio: int) -> None:
        super().__init__(["0"], output_size, sampling_ratio)

    def forward(self, features: dict[str, Tensor], boxes: list[Tensor], image_shapes: list[tuple[int, int]]) -> Tensor:
        """Return the features in each image's boxes: (boxes, channels, rows, columns)."""
        maps = features["0"]
        channels, height, width = maps.shape[1:]
        if not maps.is_cpu or height * width > _SMALL:
            return super().forward(features, boxes, image_shapes)
        scale = 2.0 ** round(math.log2(height / max(shape[0] for shape in image_shapes)))
        left, top, right, bottom = scale * torch.cat(boxes).T[..., None]
        rows, columns = self._weights(top, bottom, height), self._weights(left, right, width)
        weights = (rows[:, :, None, :, None] * columns[:, None, :, None, :]).flatten(3).split(list(map(len, boxes)))
        pooled = torch.cat([own @ cells.mT for own, cells in zip(weights, maps.flatten(2), strict=True)])
        return pooled.view(-1, *self.output_size, channels).permute(0, 3, 1, 2)

    def _weights(self, start: Tensor, end: Tensor, cells: int) -> Tensor:
        """Along one axis, return the share that each cell has in each bin of each box."""
        samples = self.output_size[0] * self.sampling_ratio
        places = (start + (end - start).clamp(min=1) * torch.arange(0.5, samples) / samples)[..., None]
        bilinear = (1 - (places.clamp(0, cells - 1) - torch.arange(cells)).abs()).clamp(min=0)
        return (bilinear * ((places >= -1) & (places <= cells))).unflatten(1, (-1, self.sampling_ratio)).mean(2)
