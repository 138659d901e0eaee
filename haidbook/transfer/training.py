"""Fine-tuning a segmenter or a detector."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import nn

from haidlib.study import training
from haidlib.study.hardware import device
from haidlib.study.models import Model
from haidlib.study.parameters import check_name
from haidlib.study.trials import weights

SCHEDULES = training.SCHEDULES | {
    "decay": lambda progress: 0.95 ** int(4 * progress),  # every 5 epochs of 20
    "drops": lambda progress: 0.1 ** ((progress >= 80 / 120) + (progress >= 100 / 120)),
}


class Recipe(NamedTuple):
    """How a segmenter or a detector is built and fine-tuned."""

    network: Callable[[Model, str | None], nn.Module]  # from a model, and the trial that pretrained it or None
    size: int  # the shorter side of a test image, in pixels
    limits: tuple[int, int | None]  # training images are read with at most this shorter and longer side
    augmentation: Callable  # from an image and its mask or boxes to both, transformed
    optimiser: Callable[..., torch.optim.Optimizer]  # from the network's parameters and `lr`
    epochs: int
    batch_size: int
    learning_rate: float
    schedule: str  # one of SCHEDULES
    architecture: Mapping[str, Any] = {}  # the network's other settings, for the run's provenance

    @property
    def settings(self) -> dict[str, Any]:
        """Its plain values, for a run's provenance."""
        optimiser = self.optimiser.func if isinstance(self.optimiser, partial) else self.optimiser
        plain = {name: getattr(self, name) for name in ("size", "epochs", "batch_size", "learning_rate", "schedule")}
        return {**self.architecture, **plain, "optimiser": optimiser.__name__}


def fine_tune(network: nn.Module, data: Any, recipe: Recipe, loss: Callable[..., torch.Tensor]) -> float:
    """Train all of a network's weights in place, and return the mean loss of the last epoch."""
    check_name("schedule", recipe.schedule, SCHEDULES)
    return training.train(
        network,
        data,
        recipe.augmentation,
        partial(recipe.optimiser, lr=recipe.learning_rate),
        epochs=recipe.epochs,
        batch_size=recipe.batch_size,
        schedule=SCHEDULES[recipe.schedule],
        loss=loss,
        fixed_shapes=not recipe.limits[1],  # images with a limit on their longer side keep their proportions
    )


def trained(recipe: Recipe, model: Model, trial: str | None) -> nn.Module:
    """Return the network that a trial kept, on the device. Without a trial, it is untrained."""
    network = recipe.network(model, None)
    if trial:
        network.load_state_dict(weights(trial))
    return network.to(device(), memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
