"""What a notebook plans to do, so that a dry run can estimate its cost."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import nn

from .classification import Recipe
from .hardware import autocast
from .models import classifier
from .stores import Source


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
    return Work(partial(classifier, trial["model"], 100, recipe.size), recipe.size, recipe.batch_size, passes)
