"""The kinds of data that the training loop takes, and their batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader

from .hardware import device, send


@dataclass(frozen=True)
class Tensors:
    """A whole data set, or one batch of it, on the device."""

    images: Any  # one tensor, or a list of tensors if their sizes differ
    labels: torch.Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def batch(self, indices: torch.Tensor) -> Any:
        """Return the images at these indices."""
        if isinstance(self.images, list):
            return [self.images[index] for index in indices.tolist()]
        return self.images[send(indices, device())]


def _as_tensor(image: Any) -> torch.Tensor:
    """Put the channels of a Pillow image or an RGB array first. Other inputs keep their layout."""
    if isinstance(image, Image.Image) or (isinstance(image, np.ndarray) and image.shape[2:] == (3,)):
        return torch.from_numpy(np.atleast_3d(np.array(image))).permute(2, 0, 1)
    return torch.as_tensor(image)


def to_device(dataset: Any) -> Tensors:
    """Read each pair of an image and a label once, into tensors. All images must have one size.

    Tensors are returned as they are.
    """
    if isinstance(dataset, Tensors):
        return dataset
    first, labels = _as_tensor(dataset[0][0]), []
    layout = torch.channels_last if first.dim() == 3 else torch.contiguous_format
    images = torch.empty(len(dataset), *first.shape, dtype=first.dtype, memory_format=layout)
    for index in range(len(dataset)):
        image, label = dataset[index]
        if (image := _as_tensor(image)).shape != first.shape:
            sizes = f"image {index} has the shape {tuple(image.shape)}, and the first {tuple(first.shape)}"
            raise ValueError(f"{sizes}; resize the images with a transform")
        images[index] = image
        labels.append(label)
    return Tensors(images.to(device()), torch.as_tensor(labels, device=device()))


def _on_device(images: Any, labels: Any) -> Tensors:
    return Tensors(*(torch.as_tensor(values).to(device(), non_blocking=True) for values in (images, labels)))


def _collate(pairs: Sequence[tuple[Any, Any]]) -> Tensors:
    images = [_as_tensor(image).to(device(), non_blocking=True) for image, _ in pairs]
    labels = torch.stack([torch.as_tensor(label) for _, label in pairs]).to(device(), non_blocking=True)
    return Tensors(torch.stack(images) if len({image.shape for image in images}) == 1 else images, labels)


def as_data(data: Any) -> Any:
    """Turn a pair of tensors or arrays into `Tensors`, and refuse data without a length. Leave the rest as it is."""
    if isinstance(data, tuple | list) and len(data) == 2 and all(hasattr(part, "shape") for part in data):
        if len(data[0]) != len(data[1]):
            raise ValueError(f"there are {len(data[0]):,} inputs, but {len(data[1]):,} labels")
        data = _on_device(*data)
    if not len(data):
        raise ValueError("there is no data to train on")
    return data


def shuffled_batches(data: Any, batch_size: int, reads_pairs: bool) -> Iterator[tuple[float, Any, torch.Tensor]]:
    """Go once through the data. For each batch, give the share of the epoch at its middle, data, and its indices.

    A `DataLoader` makes its own batches. With `reads_pairs`, a torch data set is read here, batch by batch, so that
    its random transforms differ in each epoch.
    """
    if isinstance(data, DataLoader):
        return _numbered(data, lambda pair: _whole(_on_device(*pair)))
    order = list(torch.randperm(len(data)).split(batch_size))
    if len(order[-1]) < max(2, batch_size // 8):  # so few would spoil the statistics of batch normalisation
        order[-2:] = [torch.cat(order[-2:])]
    if reads_pairs and not hasattr(data, "batch"):
        return _numbered(order, lambda indices: _whole(_collate([data[index] for index in indices.tolist()])))
    return _numbered(order, lambda indices: (data, indices))


def _whole(batch: Tensors) -> tuple[Tensors, torch.Tensor]:
    return batch, torch.arange(len(batch))


def _numbered(batches: Any, read: Callable[[Any], tuple[Any, torch.Tensor]]) -> Iterator[tuple]:
    return (((step + 0.5) / len(batches), *read(batch)) for step, batch in enumerate(batches))
