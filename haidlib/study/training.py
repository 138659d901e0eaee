"""The training loop, which every experiment shares."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.backends import cudnn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from ..files import atomic_write
from ..primitive.limits import whole_number
from .batches import Tensors, as_data, shuffled_batches, to_device
from .cpu_training import small_maps_as_products, step
from .gpu_memory import within_gpu_memory
from .hardware import autocast, device, keep_freed_memory, send
from .parameters import check_name
from .preprocessing import Standardise
from .trials import next_checkpoint

Transform = Callable[[Any], torch.Tensor]
SCHEDULES: dict[str, Callable[[float], float]] = {  # the share of the learning rate, by the share of steps taken
    "constant": lambda progress: 1.0,
    "triangle": lambda progress: min(progress / 0.2, (1 - progress) / 0.8),
}


class DivergenceError(ValueError):
    """A training whose numbers are no longer finite."""


def normalise(mean: Sequence[float], deviation: Sequence[float]) -> Transform:
    """Return a transform that standardises a batch with values from 0 to 255. Both arguments are from 0 to 1."""
    return Standardise(tuple(map(float, mean)), tuple(map(float, deviation)))


def cross_entropy(model: nn.Module, data: Any, transform: Transform | None, batch: torch.Tensor) -> torch.Tensor:
    """Return a classifier's mean loss on the images at the indices `batch`."""
    return _compare(functional.cross_entropy, model, data, transform, batch)


def _compare(criterion: Callable, model: nn.Module, data: Any, transform: Transform | None, batch: torch.Tensor) -> Any:
    inputs = transform(data.batch(batch)) if transform else data.batch(batch)
    if not isinstance(inputs, torch.Tensor):
        raise ValueError("the images differ in size; resize them with a transform")
    if inputs.dtype == torch.uint8:
        inputs = inputs / 255
    with autocast(model):
        return criterion(model(inputs), data.labels[send(batch, device())])


def train(
    model: nn.Module,
    data: Any,
    transform: Callable | None,
    optimiser: Callable[..., torch.optim.Optimizer] | torch.optim.Optimizer,
    *,
    epochs: int,
    batch_size: int = 64,
    schedule: str | Callable[[float], float] = "constant",
    validate: Callable[[], float] | None = None,
    compiled: bool = False,
    loss: Callable[..., torch.Tensor] = cross_entropy,
    on_epoch: Callable[[dict[str, Any]], object] | None = None,
    fixed_shapes: bool = False,
) -> float:
    """Train a model in place, on a GPU if there is one.

    Within a trial, an interrupted training goes on from its last finished epoch.

    Args:
        model: any torch module.
        data: a `HAID` or another torch data set of (image, label) pairs, a `DataLoader` of such pairs, or a pair of
            tensors that hold all inputs and all labels.
        transform: a function from a batch of inputs, on the device, to what the model takes, or None. Pillow images
            arrive as a uint8 tensor (batch, channels, height, width), or as a list of tensors if their sizes differ.
            What is still uint8 afterwards is scaled to the range 0 to 1.
        optimiser: a function from the model's parameters to an optimiser, or the optimiser itself.
        epochs: the number of passes through the data.
        batch_size: the number of inputs in a step. A `DataLoader` keeps its own batches.
        schedule: "constant"; "triangle", which rises for a fifth of the steps and then falls to zero; or a function
            from the share of steps taken to the share of the learning rate.
        validate: a function that scores the model after each epoch. The model ends with its best weights.
        compiled: whether to run the model through `torch.compile`.
        loss: cross-entropy by default. Give a loss module such as `nn.MSELoss()` to compare outputs with labels in
            another way. Any other loss is a function `loss(model, data, transform, indices)` that returns the mean
            over the items at those indices; `data` then needs only a length.
        on_epoch: a function that is called after each epoch, for instance to write to TensorBoard. It gets a dictionary
            of the `epoch` (from 1), its mean `loss`, its `validation` score or None, and the last `learning_rate`.
        fixed_shapes: whether all inputs have one size. cuDNN then times its algorithms, and takes the fastest.

    Returns:
        The mean loss in the last epoch.

    Raises:
        ValueError: if there is no epoch or no data, or if the training diverges.

    Example:
        >>> from functools import partial
        >>> import torch
        >>> from torchvision.transforms import v2
        >>> from haidlib.datasets import HAID
        >>> from haidlib.study.stores import drawn
        >>> from haidlib.study.training import train
        >>> images = HAID(drawn("demo-photos", [10]), level=10, transform=v2.Resize((8, 8)))
        >>> model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3 * 8 * 8, len(images.classes)))
        >>> train(model, images, None, partial(torch.optim.Adam, lr=0.01), epochs=10, batch_size=32) < 2
        True
    """
    whole_number("the number of epochs", epochs, 1, 10**9)
    whole_number("the batch size", batch_size, 1, 10**9)
    if isinstance(schedule, str):
        check_name("schedule", schedule, SCHEDULES)
    share = SCHEDULES[schedule] if isinstance(schedule, str) else schedule
    data, reads_pairs = as_data(data), loss is cross_entropy or isinstance(loss, nn.Module)
    loss_of = partial(_compare, loss.to(device())) if isinstance(loss, nn.Module) else loss
    model.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    keep_freed_memory()
    memory = within_gpu_memory(model.train(), data, partial(loss_of, model, data, transform), batch_size)
    with memory as recomputes, small_maps_as_products(model), ExitStack() as afterwards:
        afterwards.callback(setattr, cudnn, "benchmark", cudnn.benchmark)
        cudnn.benchmark |= fixed_shapes
        forward: Any = torch.compile(model, dynamic=False) if compiled and not recomputes else model
        state = _State(model, optimiser(model.parameters()) if callable(optimiser) else optimiser, epochs)
        for epoch in range(len(state.history), epochs):
            model.train()
            total, count = torch.zeros((), device=device()), 0
            for within, source, indices in shuffled_batches(data, batch_size, reads_pairs):
                is_odd = count > 0 and len(indices) != batch_size and not isinstance(data, DataLoader)
                value = loss_of(model if is_odd else forward, source, transform, indices)  # a new size compiles anew
                state.step(value, share((epoch + within) / epochs))
                total, count = total + value.detach() * len(indices), count + len(indices)
            state.finish_epoch(total.item() / count, validate)
            if on_epoch:
                on_epoch(dict(state.history[-1]))
    if state.best_weights:
        model.load_state_dict(state.best_weights)
    return state.history[-1]["loss"]


class _State:
    """A training between two epochs. Within a trial, it is saved after each and restored at the start."""

    def __init__(self, model: nn.Module, optimiser: torch.optim.Optimizer, epochs: int) -> None:
        self.model, self.optimiser, self.epochs, self.checkpoint = model, optimiser, epochs, next_checkpoint()
        self.rates = [group.setdefault("initial_lr", group["lr"]) for group in optimiser.param_groups]
        self.history: list[dict[str, Any]] = []
        self.best_score = -math.inf
        self.best_weights: dict[str, torch.Tensor] | None = None
        if self.checkpoint and self.checkpoint.exists():
            self._restore(torch.load(self.checkpoint, map_location="cpu"))

    def step(self, loss: torch.Tensor, share_of_rate: float) -> None:
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * share_of_rate
        self.optimiser.zero_grad()
        loss.backward()
        step(self.optimiser)

    def finish_epoch(self, loss: float, validate: Callable[[], float] | None) -> None:
        rate = float(self.optimiser.param_groups[0]["lr"])
        self.history.append({"epoch": len(self.history) + 1, "loss": loss, "validation": None, "learning_rate": rate})
        self._check_finite([torch.tensor(loss), *self.model.parameters()])
        if validate:
            score = self.history[-1]["validation"] = float(validate())
            self._check_finite([torch.tensor(score)])
            if score > self.best_score:
                self.best_score, self.best_weights = score, deepcopy(self.model.state_dict())
        if self.checkpoint:
            with atomic_write(self.checkpoint) as file:
                torch.save(self._snapshot(), file)
            with atomic_write(
                self.checkpoint.with_name(f"history-{self.checkpoint.stem.partition('-')[2]}.json")
            ) as file:
                file.write(json.dumps({"epochs": self.epochs, "rows": self.history}).encode())

    def _check_finite(self, tensors: Iterable[torch.Tensor]) -> None:
        if not all(tensor.isfinite().all() for tensor in tensors):
            if self.checkpoint:
                self.checkpoint.unlink(missing_ok=True)
            cause = "its loss, weights or validation score are not finite"
            raise DivergenceError(
                f"the training diverged in epoch {len(self.history)}: {cause}; lower the learning rate"
            )

    def _snapshot(self) -> dict[str, Any]:
        return {
            "history": self.history,
            "score": self.best_score,
            "best": self.best_weights,
            "model": self.model.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "random": torch.get_rng_state(),
            "cuda": [torch.cuda.get_rng_state()] if torch.cuda.is_available() else [],
        }

    def _restore(self, saved: dict[str, Any]) -> None:
        self.history, self.best_score, self.best_weights = saved["history"], saved["score"], saved["best"]
        self.model.load_state_dict(saved["model"])
        self.optimiser.load_state_dict(saved["optimiser"])
        torch.set_rng_state(saved["random"])
        if saved["cuda"] and torch.cuda.is_available():
            torch.cuda.set_rng_state(saved["cuda"][0])


def predict(model: nn.Module, data: Tensors | Dataset, transform: Transform, batch_size: int = 256) -> np.ndarray:
    """Return the class that the model gives each image."""
    model.eval()
    with torch.inference_mode(), autocast(model):
        scores = torch.cat([model(transform(batch)) for batch in to_device(data).images.split(batch_size)])
    if scores.isnan().any() or not scores.amax(1).isfinite().all():
        raise DivergenceError("the training diverged: the model's scores are not finite; lower the learning rate")
    return scores.argmax(1).cpu().numpy()
