"""What the DeepSVG chapter plans to do, for a dry run."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from haidlib.datasets.sources import files
from haidlib.study.costs import Plan, Work
from haidlib.vector.tensors import EOS, C

from .autoencoder import Autoencoder, Design

_ICONS = 4000  # about as many as a trial trains on


def _usual_loss(paths: int, commands: int, model: nn.Module, images: Tensor) -> Tensor:
    """Return the loss on one icon for each image. Each icon has four paths of a few curves."""
    names = torch.full((len(images), paths, commands + 2), EOS, device=images.device)
    names[..., :5] = C
    is_visible = torch.arange(paths, device=images.device).expand(len(images), -1) < 4
    return model(names, images.new_ones(*names.shape, 6), is_visible, is_visible.long())


def make_plan(
    data: str, trials: Sequence[Mapping[str, Any]], paths: int, commands: int, design: Design, small_design: Design
) -> Plan:
    """Return the plan. A trial that names a `head` trains `design` on icons, and the others are the ablation's."""

    def work(trial: Mapping[str, Any]) -> Work:
        own = design._replace(classifies=trial["head"] == "classification") if "head" in trial else small_design
        model, loss = partial(Autoencoder, paths, commands, own), partial(_usual_loss, paths, commands)
        return Work(model, 8, own.batch_size, own.epochs, images=_ICONS, loss=loss)

    def found() -> str:
        return "letters of three fonts" if data == "demo" else f"{data}: {len(files(data, 'svg|ttf|otf')):,} files"

    return Plan([], trials, work, [found])
