"""The transfer chapters' plans, for the dry run."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from haidlib.study import classification
from haidlib.study.costs import Plan, Work, classifier_work
from haidlib.study.hardware import autocast
from haidlib.study.models import Model
from haidlib.study.stores import Source

from .pretraining import Trials, classifier_trials
from .scenes import Split
from .training import Recipe


def transfer_plan(
    source: Source,
    classifier_recipe: classification.Recipe,
    initialisations: Trials,
    recipes: Mapping[Model, Recipe],
    splits: Sequence[Split],
) -> Plan:
    """Plan the pretraining, and then the fine-tuning on the first of the splits. All of them must be at hand."""
    training = splits[0]

    def work(trial: Mapping[str, Any]) -> Work:
        if "on" not in trial:
            return classifier_work(classifier_recipe, trial)
        recipe = recipes[trial["model"]]
        network, side = partial(recipe.network, trial["model"], None), recipe.architecture.get("crop", recipe.size)
        loss = _segmenter_loss if training.task == "masks" else _detector_loss
        return Work(network, side, recipe.batch_size, recipe.epochs, images=training.images(), loss=loss)

    trials = [*classifier_trials(initialisations, source), *({"on": training.task, **one} for one in initialisations)]
    return Plan([source], trials, work, [partial(_describe, split) for split in splits])


def _describe(split: Split) -> str:
    return f"{split.data}, {split.name}: {len(split.read()):,} images with {split.task}"


def _segmenter_loss(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    with autocast(network):
        return network(images).float().log_softmax(1).sum()


def _detector_loss(network: nn.Module, images: torch.Tensor) -> Any:
    """Return the loss on images with VOC's usual proportions, which each have one made-up object."""
    side = images.shape[-1]
    target = {"boxes": images.new_tensor([[0, 0, side // 2, side // 2]]), "labels": images.new_ones(1).long()}
    return sum(network(list(images[:, :, : 3 * side // 4]), [target] * len(images)).values())
