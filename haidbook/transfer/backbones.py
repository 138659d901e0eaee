"""Turning a classifier into the backbone of a segmenter or a detector."""

from collections import OrderedDict
from contextlib import suppress

import torch
from torch import nn

from haidlib.study.models import Model, classifier
from haidlib.study.trials import weights

_HEADS = "avgpool", "pool", "fc", "classifier"


def backbone_layers(model: Model, backbone: str | None, stride: int = 32) -> tuple[nn.Sequential, int]:
    """Return a classifier's layers up to its last feature map, and the number of channels in that map.

    The layers have every weight of the trial `backbone`, or else random ones, and all of them train. Once the map is
    `stride` times smaller than the image, convolutions are dilated in place of striding.
    """
    layers = _without_head(classifier(model, 1).eval())
    if backbone:
        layers.load_state_dict(weights(backbone))
    features, dilation = torch.zeros(1, 3, 64, 64), 1
    with torch.no_grad():
        for stage in getattr(layers, "features", layers):  # MobileNet's blocks, or ResNet's stages
            dilation = _dilate(stage, dilation, keep_strides=64 // features.shape[-1] < stride)
            features = stage(features)
    return layers.train(), features.shape[1]


@torch.no_grad()
def _without_head(network: nn.Module) -> nn.Sequential:
    """Return a classifier's layers without its head, if running them in sequence gives its own feature map."""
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
