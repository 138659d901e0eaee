"""Where a network starts: from a classifier's backbone at some level, or from random weights."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import torch
from torch import nn

from haidlib.study.classification import Recipe, classify
from haidlib.study.intervals import Level
from haidlib.study.models import Model, classifier
from haidlib.study.parameters import typed
from haidlib.study.stores import Source
from haidlib.study.trials import grid, weights

_HEADS = "avgpool", "pool", "fc", "classifier"


class Pretraining(NamedTuple):
    """The run of the `miniimagenet` notebook that gives the backbones. Its finished trials are not run again."""

    source: Source
    recipe: Recipe

    @classmethod
    def like_miniimagenet(cls, parameters: Mapping[str, Any]) -> "Pretraining":
        """From that notebook's parameters, less those that choose its trials. The defaults are its own."""
        source, settings = Source("demo-photos", [10, 30, 50, 100, 500, 1000]), Recipe().settings
        known = {name: getattr(source, name) for name in ("data", "levels", "mode", "effort", "classes")} | settings
        values = known | typed(parameters, known)
        recipe = Recipe(**{name: values.pop(name) for name in settings})
        return cls(source._replace(**values), recipe)

    def trials(self, starts: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """The classification trials that these starts need."""
        for level in {start["level"] for start in starts} - {"random", "raster", *self.source.levels}:
            raise ValueError(f"no backbone has the level {level!r}: add it to the `levels` of `pretraining`")
        return [{**start, "share": 1.0} for start in starts if start["level"] != "random"]

    def with_backbones(self, starts: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Each start with the `backbone` trial of its model, level and seed, which is trained if it is missing."""
        needed, store = self.trials(starts), self.source.store()
        store.original(0)  # without the originals there is no raster start; say so before the work
        found = iter(classify(store, needed, self.recipe)["trial"])
        return [{**start, "backbone": None if start["level"] == "random" else next(found)} for start in starts]


def starts(models: Sequence[Model], levels: Sequence[Level], seeds: Sequence[int]) -> list[dict[str, Any]]:
    """The trials of a comparison: each level between a random start and the raster backbone."""
    return grid(model=models, seed=seeds, level=["random", "raster", *levels])


def trunk(model: Model, backbone: str | None, stride: int = 32) -> tuple[nn.Sequential, int]:
    """A classifier's layers up to its last feature map, and the channels of that.

    It has every weight of the trial `backbone`, or else random ones, and all of them train. Beyond `stride`,
    convolutions are dilated in place of striding.
    """
    layers = _feature_layers(classifier(model, 1).eval())
    if backbone:
        layers.load_state_dict(weights(backbone))
    features, dilation = torch.zeros(1, 3, 64, 64), 1
    with torch.no_grad():
        for stage in getattr(layers, "features", layers):  # MobileNet's blocks, or ResNet's stages
            dilation = _dilate(stage, dilation, keep_strides=64 // features.shape[-1] < stride)
            features = stage(features)
    return layers.train(), features.shape[1]


@torch.no_grad()
def _feature_layers(network: nn.Module) -> nn.Sequential:
    """A classifier's parts less its head, if in a row they give the feature map that it computes itself."""
    layers = nn.Sequential(OrderedDict(part for part in network.named_children() if part[0] not in _HEADS))
    image, seen = torch.randn(1, 3, 64, 64), []
    with suppress(RuntimeError, IndexError), layers[-1].register_forward_hook(lambda *call: seen.append(call[2])):
        network(image)
        if seen[0].dim() == 4 and torch.equal(seen[0], layers(image)):
            return layers
    raise ValueError(f"a backbone must run its layers in a row, and name those of its head {', '.join(_HEADS)}")


def _dilate(stage: nn.Module, dilation: int, keep_strides: bool) -> int:
    """Dilate a stage, and return the dilation that follows it."""
    for layer in stage.modules():
        if isinstance(layer, nn.Conv2d) and not keep_strides:
            if layer.kernel_size == (3, 3):
                layer.dilation = layer.padding = dilation, dilation
                dilation *= layer.stride[0]
            layer.stride = 1, 1
    return dilation
