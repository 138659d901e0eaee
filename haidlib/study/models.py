"""The classifiers, by name. Each is built from its number of classes, with random weights."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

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


def builder(model: Model) -> Callable[..., nn.Module]:
    """One of MODELS, or your own function of `num_classes`."""
    if isinstance(model, str):
        check_name("model", model, MODELS)
    return MODELS[model] if isinstance(model, str) else model


def classifier(model: Model, classes: int) -> nn.Module:
    """A new network."""
    return builder(model)(num_classes=classes)


def backbone(model: nn.Module) -> dict[str, Tensor]:
    """A classifier's weights without its last layer, under torchvision's names."""
    return {name: value for name, value in model.state_dict().items() if not name.startswith(("fc.", "classifier."))}
