"""Cutting a box from each of some images, and resizing them all to one square, with antialiasing."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from .hardware import send


def resized_crops(images: Sequence[Tensor], boxes: Tensor, size: int) -> Tensor:
    """Return a uint8 batch. Each row of `boxes` has a top, a left, a height and a width."""
    if not images[0].is_cpu:
        return crops_at_once(images, boxes, size)
    crops = []  # on a processor a call costs little, and torch's kernel for uint8 with channels last is the fastest
    for image, (top, left, height, width) in zip(images, boxes.tolist(), strict=True):
        crop = image[None, :, top : top + height, left : left + width].clone(memory_format=torch.channels_last)
        crops.append(interpolate(crop, size, mode="bilinear", antialias=True))
    return torch.cat(crops).contiguous()


def crops_at_once(images: Sequence[Tensor], boxes: Tensor, size: int) -> Tensor:
    """Do the same in a fixed number of operations: resize every row of every box, and then every box's rows."""
    pixels = torch.cat([image.flatten(1).T for image in images])
    areas, strides = torch.tensor([(image.shape[1] * image.shape[2], image.shape[2]) for image in images]).T
    top, left, height, width = boxes.T
    image, row = _enumerate_runs(height)
    starts = (_starts(areas) + top * strides + left)[image] + row * strides[image]
    rows = _resample(pixels, starts, width, image, size).flatten(1)
    crops = _resample(rows, _starts(height), height, torch.arange(len(images)), size).round_().byte()
    return crops.view(len(images), size, size, -1).permute(0, 3, 1, 2).contiguous()


def _resample(values: Tensor, starts: Tensor, lengths: Tensor, images: Tensor, size: int) -> Tensor:
    """Resize runs of the rows of `values` to `size` rows each. A run has a start and an image, and an image a length.

    Each image gets only as many filter taps as it needs, so that a huge one does not slow down the others.
    """
    taps = (2 * lengths / size).clamp(min=2).ceil().long()
    places, weights = (send(table, values.device) for table in _triangle_filters(lengths, taps, size))
    run, tap = _enumerate_runs(taps[images])
    run, start, tap = send(torch.stack([run, starts[run], _starts(taps)[images[run]] + tap]), values.device)
    terms = values[places[tap].add_(start[:, None])] * weights[tap][..., None]
    return terms.new_zeros(len(starts), *terms.shape[1:]).index_add_(0, run, terms)


def _triangle_filters(lengths: Tensor, taps: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """For each tap of each image, return where each of the `size` outputs reads, and with what weight."""
    image, tap = _enumerate_runs(taps)
    length = lengths[image, None]
    centres, radius = torch.arange(0.5, size) * length / size - 0.5, (length / size).clamp(min=1)
    places = (centres - radius + 1).long().clamp(min=0) + tap[:, None]
    weights = (radius - (places - centres).abs()).clamp(min=0) * (places < length)
    totals = torch.zeros(len(lengths), size).index_add_(0, image, weights)
    return places.minimum(length - 1), weights / totals[image]


def _starts(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def _enumerate_runs(lengths: Tensor) -> tuple[Tensor, Tensor]:
    """For each item of consecutive runs with these lengths, return its run and its index in that run."""
    run = torch.repeat_interleave(lengths)
    return run, torch.arange(len(run)) - _starts(lengths)[run]
