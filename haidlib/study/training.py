"""Training on images that stay on the device."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..files import replacing
from .hardware import autocast, device
from .trials import next_checkpoint

Transform = Callable[[torch.Tensor], torch.Tensor]


class Tensors(NamedTuple):
    """A whole data set, on the device."""

    images: torch.Tensor  # uint8 (count, 3, height, width), channels last
    labels: torch.Tensor


def to_device(dataset: Any) -> Tensors:
    """Render or read each image of a data set once. All must have the same size."""
    images = np.empty((len(dataset), *np.shape(dataset[0][0])), np.uint8)
    labels = np.empty(len(dataset), np.int64)
    for index in range(len(dataset)):
        image, labels[index] = dataset[index]
        pixels = np.asarray(image)
        if pixels.shape != images.shape[1:] or pixels.dtype != np.uint8:
            found = f"image {index} is {pixels.dtype} {pixels.shape}, not uint8 {images.shape[1:]}"
            raise ValueError(f"{found}; resize the images with a transform")
        images[index] = pixels
    return Tensors(torch.from_numpy(images).to(device()).permute(0, 3, 1, 2), torch.from_numpy(labels).to(device()))


def normalise(mean: Sequence[float], deviation: Sequence[float]) -> Transform:
    """A transform from a batch of uint8 images to standardised floats."""
    centre, spread = (255 * torch.tensor(values, device=device()).view(3, 1, 1) for values in (mean, deviation))
    return lambda images: (images - centre) / spread


def train(
    model: nn.Module,
    data: Tensors,
    transform: Transform,
    optimiser: Callable[..., torch.optim.Optimizer],
    *,
    epochs: int,
    batch_size: int,
) -> float:
    """Train a classifier in place, and return its mean loss in the last epoch.

    `optimiser` is called with the model's parameters. Within a trial, an interrupted
    training goes on from its last finished epoch, to the same result.
    """
    model.to(device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    stepper = optimiser(model.parameters())
    checkpoint, done, loss = next_checkpoint(), 0, float("nan")
    if checkpoint and checkpoint.exists():
        done, loss = _restore(torch.load(checkpoint, map_location="cpu"), model, stepper)
    for epoch in range(done, epochs):
        loss = _epoch(model, data, transform, stepper, batch_size)
        if checkpoint:
            with replacing(checkpoint) as file:
                torch.save(_snapshot(model, stepper) | {"epochs": epoch + 1, "loss": loss}, file)
    return loss


def _epoch(
    model: nn.Module, data: Tensors, transform: Transform, stepper: torch.optim.Optimizer, batch_size: int
) -> float:
    total = torch.zeros((), device=device())
    for batch in torch.randperm(len(data.labels)).to(device()).split(batch_size):
        with autocast():
            loss = functional.cross_entropy(model(transform(data.images[batch])), data.labels[batch])
        stepper.zero_grad()
        loss.backward()
        stepper.step()
        total += loss.detach() * len(batch)
    return total.item() / len(data.labels)


def _snapshot(model: nn.Module, stepper: torch.optim.Optimizer) -> dict[str, Any]:
    cuda = [torch.cuda.get_rng_state()] if torch.cuda.is_available() else []
    return {
        "model": model.state_dict(),
        "optimiser": stepper.state_dict(),
        "random": torch.get_rng_state(),
        "cuda": cuda,
    }


def _restore(saved: dict[str, Any], model: nn.Module, stepper: torch.optim.Optimizer) -> tuple[int, float]:
    model.load_state_dict(saved["model"])
    stepper.load_state_dict(saved["optimiser"])
    torch.set_rng_state(saved["random"])
    if saved["cuda"] and torch.cuda.is_available():
        torch.cuda.set_rng_state(saved["cuda"][0])
    return saved["epochs"], saved["loss"]


def predict(model: nn.Module, data: Tensors, transform: Transform, batch_size: int = 256) -> np.ndarray:
    """The class that the model gives each image."""
    model.eval()
    with torch.inference_mode(), autocast():
        return torch.cat([model(transform(batch)).argmax(1) for batch in data.images.split(batch_size)]).cpu().numpy()
