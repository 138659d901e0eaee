"""Turning a classifier into the backbone of a segmenter or a detector."""

from collections import OrderedDict
from contextlib import ExitStack, suppress
from functools import partial
from itertools import takewhile
from typing import Any

import torch
from torch import nn

from haidlib.study.models import Model, classifier
from haidlib.study.trials import weights

_PROBE = 128  # pixels: the side of the image that shows a classifier's structure


def backbone_layers(model: Model, backbone: str | None, stride: int = 32) -> tuple[nn.Sequential, int]:
    """Return a classifier's layers up to its last feature map, and the number of channels in that map.

    The layers have every weight of the trial `backbone`, or else random ones, and all of them train. Once the map is
    `stride` times smaller than the image, convolutions are dilated in place of striding.
    """
    layers = _without_head(classifier(model, 1, _PROBE).eval())
    if backbone:
        needed = layers.state_dict()  # the trial also has any hidden layers of the head
        layers.load_state_dict({name: value for name, value in weights(backbone).items() if name in needed})
    features, dilation = torch.zeros(1, 3, 64, 64), 1
    with torch.no_grad():
        for stage in getattr(layers, "features", layers):  # MobileNet's blocks, or ResNet's stages
            dilation = _dilate(stage, dilation, keep_strides=64 // features.shape[-1] < stride)
            features = stage(features)
    return layers.train(), features.shape[1]


@torch.no_grad()
def _without_head(network: nn.Module) -> nn.Sequential:
    """Return the layers that a classifier runs before it pools or flattens, if in a row they give its feature map."""
    image, outputs = torch.randn(1, 3, _PROBE, _PROBE), dict[str, Any]()
    with suppress(RuntimeError, IndexError), ExitStack() as hooks:
        for name, layer in network.named_children():
            hooks.enter_context(layer.register_forward_hook(partial(_remember, outputs, name)))
        network(image)
        names = list(takewhile(lambda name: _is_feature_map(network.get_submodule(name), outputs[name]), outputs))
        layers, expected = nn.Sequential(OrderedDict((n, network.get_submodule(n)) for n in names)), outputs[names[-1]]
        if torch.equal(expected, layers(image)):
            return layers
    raise ValueError("a backbone must run its layers in a row, each from one feature map to the next")


def _remember(outputs: dict[str, Any], name: str, layer: nn.Module, inputs: Any, output: Any) -> None:
    outputs[name] = output


def _is_feature_map(layer: nn.Module, output: Any) -> bool:
    is_map = isinstance(output, torch.Tensor) and output.dim() == 4 and output.shape[-1] > 1
    return is_map and not isinstance(layer, nn.AdaptiveAvgPool2d | nn.AdaptiveMaxPool2d)


def _dilate(stage: nn.Module, dilation: int, keep_strides: bool) -> int:
    """Dilate a stage, and return the dilation that follows it."""
    for layer in stage.modules():
        if isinstance(layer, nn.Conv2d) and not keep_strides:
            if layer.kernel_size == (3, 3):
                layer.dilation = layer.padding = dilation, dilation
                dilation *= layer.stride[0]
            layer.stride = 1, 1
    return dilation
