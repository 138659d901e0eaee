"""What a notebook plans to do, so that a dry run can estimate its cost."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import skimage.data
import torch
from PIL import Image
from torch import nn

from .classification import Recipe, training_inputs
from .hardware import autocast, device
from .models import classifier
from .stores import Source
from .training import cross_entropy

PHOTOGRAPH = 500, 375  # the usual size of one
Inputs = tuple[Any, Any, Callable[..., torch.Tensor]]  # the data, transform and loss that `train` takes


def _first_output(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    with autocast(network):
        return network(images)[0].sum()


class Work(NamedTuple):
    """The network of a trial, and how many `passes` it makes over the data, or over so many other `images`."""

    network: Callable[[], nn.Module]
    size: int
    batch_size: int
    passes: float
    trains: bool = True
    images: int = 0
    loss: Callable[[nn.Module, torch.Tensor], torch.Tensor] = _first_output  # of a batch of noise
    inputs: Callable[[list[Image.Image]], Inputs] | None = None  # in place of noise, the real pipeline on these images


class Plan(NamedTuple):
    """What a notebook will do, for `haid run --dry-run`.

    Args:
        sources: the stores that it draws. The trials run on the images of the first.
        trials: the parameters of each trial.
        work: a function from a trial's parameters to its `Work`. Without it, the trials' time is not estimated.
        needs: functions that each describe some other data, or raise an error if that is not ready.

    Example:
        >>> from functools import partial
        >>> from haidlib.study.classification import Recipe
        >>> from haidlib.study.costs import Plan, classifier_work
        >>> from haidlib.study.stores import Source
        >>> trials = [{"model": "resnet10", "level": 10}]
        >>> plan = Plan([Source("demo-photos", [10])], trials, partial(classifier_work, Recipe(size=64, epochs=5)))
        >>> plan.work(trials[0]).passes
        4.0
    """

    sources: Sequence[Source]
    trials: Sequence[Mapping[str, Any]] = ()
    work: Callable[[Any], Work] | None = None
    needs: Sequence[Callable[[], str]] = ()


def classifier_work(recipe: Recipe, trial: Mapping[str, Any]) -> Work:
    """Return the work of training a trial's `model`. About four fifths of the images are for training."""
    passes = 0.8 * trial.get("share", 1) * recipe.epochs
    network, inputs = partial(classifier, trial["model"], 100, recipe.size), partial(_classifier_inputs, recipe)
    return Work(network, recipe.size, recipe.batch_size, passes, inputs=inputs)


def _classifier_inputs(recipe: Recipe, images: list[Image.Image]) -> Inputs:
    pairs = [(image if recipe.augmentation else image.resize((recipe.size, recipe.size)), 0) for image in images]
    return *training_inputs(pairs, recipe), cross_entropy


@cache
def example_image(size: tuple[int, int]) -> Image.Image:
    """Return a photograph of this width and height."""
    return Image.fromarray(skimage.data.astronaut()).resize(size)


def example_inputs(work: Work, count: int, size: tuple[int, int] = PHOTOGRAPH) -> Inputs:
    """Return what trains a work's network on so many photographs of this size, or else on noise."""
    if work.inputs:
        return work.inputs([example_image(size)] * count)
    noise = torch.rand(max(4, min(count, work.batch_size)), work.size, work.size, 3, device=device())
    return range(count), None, lambda network, _, __, batch: work.loss(network, noise[: len(batch)].permute(0, 3, 1, 2))
