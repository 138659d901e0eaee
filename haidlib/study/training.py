"""Training on images that stay on the device."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..files import atomic_write
from .hardware import autocast, device
from .image_cache import ImageCache
from .parameters import check_name
from .trials import next_checkpoint

Transform = Callable[[Any], torch.Tensor]
SCHEDULES: dict[str, Callable[[float], float]] = {  # the share of the learning rate, by the share of steps taken
    "constant": lambda progress: 1.0,
    "triangle": lambda progress: min(progress / 0.2, (1 - progress) / 0.8),
}


class Tensors(NamedTuple):
    """A whole data set, on the device."""

    images: torch.Tensor  # uint8 (count, 3, height, width), channels last
    labels: torch.Tensor

    def batch(self, indices: torch.Tensor) -> torch.Tensor:
        """The images at these indices."""
        return self.images[indices.to(device(), non_blocking=True)]


def to_device(dataset: Any, transform: Callable = lambda image: image) -> Tensors:
    """Render or read each image of a data set once. After the transform, all must have the same size."""
    images = np.empty((len(dataset), *np.shape(transform(dataset[0][0]))), np.uint8)
    labels = np.empty(len(dataset), np.int64)
    for index in range(len(dataset)):
        image, labels[index] = dataset[index]
        pixels = np.asarray(transform(image))
        if pixels.shape != images.shape[1:] or pixels.dtype != np.uint8:
            found = f"image {index} is {pixels.dtype} {pixels.shape}, not uint8 {images.shape[1:]}"
            raise ValueError(f"{found}; resize the images with a transform")
        images[index] = pixels
    return Tensors(torch.from_numpy(images).to(device()).permute(0, 3, 1, 2), torch.from_numpy(labels).to(device()))


def normalise(mean: Sequence[float], deviation: Sequence[float]) -> Transform:
    """A transform from a batch of uint8 images to standardised floats."""
    centre, spread = (255 * torch.tensor(values, device=device()).view(3, 1, 1) for values in (mean, deviation))
    return lambda images: (images - centre) / spread


def cross_entropy(model: nn.Module, data: Any, transform: Transform, batch: torch.Tensor) -> torch.Tensor:
    """A classifier's loss on the images at these indices."""
    images, labels = transform(data.batch(batch)), data.labels[batch.to(device(), non_blocking=True)]
    with autocast(model):
        return functional.cross_entropy(model(images), labels)


def train(
    model: nn.Module,
    data: Tensors | ImageCache,
    transform: Callable,
    optimiser: Callable[..., torch.optim.Optimizer],
    *,
    epochs: int,
    batch_size: int,
    schedule: str | Callable[[float], float] = "constant",
    validate: Callable[[], float] | None = None,
    compiled: bool = False,
    loss: Callable[..., torch.Tensor] = cross_entropy,
) -> float:
    """Train a model in place, and return its mean loss in the last epoch.

    `optimiser` is called with the model's parameters. A model that is no classifier brings its own `loss`. With
    `validate`, the model ends with the weights of the epoch that it scored highest. Within a trial, an interrupted
    training goes on from its last finished epoch, to the same result.
    """
    if isinstance(schedule, str):
        check_name("schedule", schedule, SCHEDULES)
    share = SCHEDULES[schedule] if isinstance(schedule, str) else schedule
    model.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    stepper, forward = optimiser(model.parameters()), torch.compile(model, dynamic=False) if compiled else model
    rates = [group["lr"] for group in stepper.param_groups]
    state: dict[str, Any] = {"epochs": 0, "loss": math.nan, "score": -math.inf, "best": None}
    checkpoint = next_checkpoint()
    if checkpoint and checkpoint.exists():
        state |= _restore(torch.load(checkpoint, map_location="cpu"), model, stepper)

    def batches(epoch: int) -> Iterator[torch.Tensor]:
        order = list(torch.randperm(len(data.labels)).split(batch_size))
        if len(order[-1]) < max(2, batch_size // 8):  # so few would spoil the statistics of batch normalisation
            order[-2:] = [torch.cat(order[-2:])]
        for step, batch in enumerate(order):
            for group, rate in zip(stepper.param_groups, rates, strict=True):
                group["lr"] = rate * share((epoch + (step + 0.5) / len(order)) / epochs)
            yield batch

    for epoch in range(state["epochs"], epochs):
        model.train()
        total = _epoch(partial(loss, forward, data, transform), stepper, batches(epoch))
        state |= {"epochs": epoch + 1, "loss": total / len(data.labels)}
        if validate and (score := validate()) > state["score"]:
            state |= {"score": score, "best": deepcopy(model.state_dict())}
        if checkpoint:
            with atomic_write(checkpoint) as file:
                torch.save(state | _snapshot(model, stepper), file)
    if state["best"]:
        model.load_state_dict(state["best"])
    return state["loss"]


def _epoch(
    loss_of: Callable[[torch.Tensor], torch.Tensor], stepper: torch.optim.Optimizer, batches: Iterator[torch.Tensor]
) -> float:
    total = torch.zeros((), device=device())
    for batch in batches:
        loss = loss_of(batch)
        stepper.zero_grad()
        loss.backward()
        stepper.step()
        total += loss.detach() * len(batch)
    return total.item()


def _snapshot(model: nn.Module, stepper: torch.optim.Optimizer) -> dict[str, Any]:
    cuda = [torch.cuda.get_rng_state()] if torch.cuda.is_available() else []
    return {
        "model": model.state_dict(),
        "optimiser": stepper.state_dict(),
        "random": torch.get_rng_state(),
        "cuda": cuda,
    }


def _restore(saved: dict[str, Any], model: nn.Module, stepper: torch.optim.Optimizer) -> dict[str, Any]:
    model.load_state_dict(saved["model"])
    stepper.load_state_dict(saved["optimiser"])
    torch.set_rng_state(saved["random"])
    if saved["cuda"] and torch.cuda.is_available():
        torch.cuda.set_rng_state(saved["cuda"][0])
    return saved


def predict(model: nn.Module, data: Tensors, transform: Transform, batch_size: int = 256) -> np.ndarray:
    """The class that the model gives each image."""
    model.eval()
    with torch.inference_mode(), autocast(model):
        return torch.cat([model(transform(batch)).argmax(1) for batch in data.images.split(batch_size)]).cpu().numpy()
