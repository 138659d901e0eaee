"""The transfer chapters' plans, for the dry run."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from PIL import Image
from torch import nn

from haidlib.study import classification
from haidlib.study.costs import Inputs, Plan, Work, classifier_work
from haidlib.study.models import Model
from haidlib.study.stores import Source

from ..detection.training import detector_loss
from ..segmentation.training import pixel_loss
from .pretraining import Trials, classifier_trials
from .scenes import Scenes, Split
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
        network, side = partial(_network, recipe, trial["model"]), recipe.architecture.get("crop", recipe.size)
        inputs = partial(_inputs, recipe, training.task)
        return Work(network, side, recipe.batch_size, recipe.epochs, images=training.images(), inputs=inputs)

    trials = [*classifier_trials(initialisations, source), *({"on": training.task, **one} for one in initialisations)]
    return Plan([source], trials, work, [partial(_describe, split) for split in splits])


def _describe(split: Split) -> str:
    return f"{split.data}, {split.name}: {len(split.read()):,} images with {split.task}"


def _network(recipe: Recipe, model: Model) -> nn.Module:
    return recipe.network(model, None)


def _inputs(recipe: Recipe, task: str, images: list[Image.Image]) -> Inputs:
    """Give each image a made-up mask or object, and return them with the real augmentation and loss."""
    width, height = images[0].size
    mask, box = torch.ones(height, width, dtype=torch.uint8), torch.tensor([[width, height, 3 * width, 3 * height]]) / 4
    objects = {"boxes": box, "labels": torch.tensor([1]), "difficult": torch.tensor([False])}
    data = Scenes([(image, mask if task == "masks" else objects) for image in images], *recipe.limits)
    return data, recipe.augmentation, pixel_loss if task == "masks" else detector_loss
