"""The classifiers, by name. Each is built from its number of classes, with random weights."""

import os
import pkgutil
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torchvision import models
from torchvision.models.resnet import BasicBlock

from .parameters import check_name

Model = str | Callable[..., nn.Module]


def three_convolutions(num_classes: int, size: int = 32) -> nn.Module:
    """The paper's network for CIFAR-10."""
    layers: list[nn.Module] = []
    for before, after in (3, 32), (32, 64), (64, 128):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(128 * (size // 8) ** 2, num_classes))


def resnet10(num_classes: int, width: int = 32) -> nn.Module:
    """A ResNet for processors: one basic block in each stage, half as wide, and a stem without pooling."""

    def stage(before: int, after: int) -> nn.Module:
        return BasicBlock(
            before, after, 2, nn.Sequential(nn.Conv2d(before, after, 1, 2, bias=False), nn.BatchNorm2d(after))
        )

    layers = OrderedDict[str, nn.Module](
        stem=nn.Sequential(nn.Conv2d(3, width, 7, 4, 3, bias=False), nn.BatchNorm2d(width), nn.ReLU(inplace=True)),
        layer1=BasicBlock(width, width),
        **{f"layer{n + 2}": stage(width * 2**n, width * 2 ** (n + 1)) for n in range(3)},
        pool=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        fc=nn.Linear(8 * width, num_classes),
    )
    return nn.Sequential(layers)


# In place of seventeen: expansion, channels before halving, repeats and stride.
_FIVE_BLOCKS = [[1, 48, 1, 2], [4, 96, 2, 2], [4, 192, 2, 2]]
MODELS: dict[str, Callable[..., nn.Module]] = {
    "three_convolutions": three_convolutions,
    "resnet50": models.resnet50,
    "resnet18": models.resnet18,
    "resnet10": resnet10,
    "mobilenet_v2": models.mobilenet_v2,
    "mobilenet_v2_short": partial(models.MobileNetV2, width_mult=0.5, inverted_residual_setting=_FIVE_BLOCKS),
}


def builder(model: Model, size: int | None = None) -> Callable[..., nn.Module]:
    """Return the function of `num_classes` that builds a model, for images of this side if that matters to it.

    A model is one of MODELS, one of timm's by its name, "module:function", or such a function itself.
    """
    if not isinstance(model, str):
        return model
    if model in MODELS:
        return partial(three_convolutions, size=size) if size and model == "three_convolutions" else MODELS[model]
    if ":" in model:
        return imported(model)
    import timm

    name = model.removeprefix("timm/")
    check_name("model", name.partition(".")[0], [*MODELS, *timm.list_models()])
    has_one_size = size and getattr(timm.models.get_pretrained_cfg(name), "fixed_input_size", False)
    options: dict[str, Any] = {"img_size": size} if has_one_size else {}
    return partial(timm.create_model, name, pretrained=False, **options)


def imported(name: str) -> Callable:
    """Return what "module:function" names. The module may lie in the working directory, as for `python -m`."""
    if "" not in sys.path and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import {name} ({error}); write module:function, without .py or a path") from None


def classifier(model: Model, classes: int, size: int | None = None) -> nn.Module:
    """Return a new network."""
    return builder(model, size)(num_classes=classes)


def check_models(models: Iterable[Model], size: int) -> None:
    """Refuse a model that cannot be built, or that does not give a score for each class from images of this side."""
    for model in models:
        name = getattr(model, "__name__", model)
        try:
            with torch.no_grad():
                shape = classifier(model, 7, size).eval()(torch.zeros(2, 3, size, size)).shape
        except (AssertionError, AttributeError, RuntimeError, TypeError) as error:
            raise ValueError(f"the model {name} must take num_classes, and images of {size} pixels: {error}") from None
        if shape != (2, 7):
            raise ValueError(f"the model {name} gives scores of the shape {tuple(shape)} for 2 images and 7 classes")


@contextmanager
def replacing_forward(layers: Sequence[nn.Module], forward: Callable) -> Iterator[None]:
    """Let some layers run `forward(layer, ...)` for a while. Their classes and weights stay as they are."""
    layers = [layer for layer in dict.fromkeys(layers) if "forward" not in vars(layer)]
    for layer in layers:
        layer.forward = partial(forward, layer)
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def backbone(model: nn.Module, twin: nn.Module | None = None) -> dict[str, Tensor]:
    """Return a classifier's weights without its head.

    The head is each layer whose weights have another shape in `twin`, the same model for another number of classes.
    Without a twin that differs, it is the last linear or convolutional layer.
    """
    weights, others = model.state_dict(), twin.state_dict() if twin is not None else {}
    differing = [name for name in weights.keys() & others.keys() if weights[name].shape != others[name].shape]
    layers = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    head = {name.rpartition(".")[0] or name for name in differing} or set(layers[-1:])
    return {name: value for name, value in weights.items() if head.isdisjoint([name, name.rpartition(".")[0]])}
