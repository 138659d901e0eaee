"""Faster R-CNN and SSD-Lite: building, training and scoring them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torchvision import tv_tensors
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection._utils import retrieve_out_channels
from torchvision.models.detection.anchor_utils import AnchorGenerator, DefaultBoxGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.ssd import SSD
from torchvision.models.detection.ssdlite import SSDLiteFeatureExtractorMobileNet, SSDLiteHead
from torchvision.ops import Conv2dNormActivation, MultiScaleRoIAlign
from torchvision.transforms import v2

from haidlib.datasets.voc import CLASSES
from haidlib.study.costs import Work
from haidlib.study.hardware import autocast, device_name
from haidlib.study.models import Model
from haidlib.study.parameters import check_name
from haidlib.study.training import SCHEDULES, train
from haidlib.study.trials import keep_weights, predictions

from ..transfer.scenes import Scenes, Split, Target, scenes
from ..transfer.starts import trunk
from .average_precision import THRESHOLDS, match, mean_average_precision

_AS_IN_PRETRAINING = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
_LEAST_SCORE, _MOST_DETECTIONS = 0.01, 100
_SCHEDULES = SCHEDULES | {
    "decay": lambda progress: 0.95 ** int(4 * progress),  # every 5 epochs of 20
    "drops": lambda progress: 0.1 ** ((progress >= 80 / 120) + (progress >= 100 / 120)),
}


class MixedPrecision(nn.Sequential):
    """Layers that may run in bfloat16, which is too coarse for the boxes that are computed from their output."""

    def forward(self, features: torch.Tensor) -> Any:  # type: ignore[override]
        """Their output, in float32."""
        with autocast(self):
            output = super().forward(features)
        return {name: part.float() for name, part in output.items()} if isinstance(output, dict) else output.float()


class FasterRcnn(NamedTuple):
    """How Faster R-CNN is built and trained. The defaults are the paper's, or where it is silent torchvision's."""

    size: int = 800  # of the shorter side
    longest: int = 1333  # 0 squashes each image to a square: on small ones, padding would be much of what is seen
    stride: int = 32
    anchors: Sequence[int] = (32, 64, 128, 256, 512)
    channels: int = 0  # a 1 x 1 convolution narrows the feature map to so many; 0 leaves it
    width: int = 1024  # of the head
    regions: int = 512  # trained on in each image; the numbers of proposals are in proportion
    epochs: int = 20
    batch_size: int = 8
    learning_rate: float = 0.005
    schedule: str = "decay"

    @property
    def limits(self) -> tuple[int, int]:
        """The longest that an image's shorter and longer sides need be."""
        return self.size, self.longest

    def network(self, model: Model, backbone: str | None = None) -> nn.Module:
        """torchvision's Faster R-CNN, on the trunk's last feature map."""
        layers, channels = trunk(model, backbone, self.stride)
        features = MixedPrecision(layers)
        if self.channels:
            features.append(Conv2dNormActivation(channels, self.channels, 1))
        features.out_channels = channels = self.channels or channels  # type: ignore[assignment]
        proposals = self.regions * 2000 // 512
        return FasterRCNN(
            features,
            min_size=self.size,
            max_size=self.longest,
            fixed_size=None if self.longest else (self.size, self.size),
            size_divisible=self.stride,
            rpn_anchor_generator=AnchorGenerator((tuple(self.anchors),), ((0.5, 1.0, 2.0),)),
            rpn_pre_nms_top_n_train=proposals,
            rpn_post_nms_top_n_train=proposals,
            rpn_pre_nms_top_n_test=proposals,
            rpn_post_nms_top_n_test=proposals // 2,
            box_roi_pool=MultiScaleRoIAlign(["0"], output_size=7, sampling_ratio=2),
            box_head=MixedPrecision(TwoMLPHead(7 * 7 * channels, self.width)),
            box_predictor=FastRCNNPredictor(self.width, len(CLASSES)),
            box_batch_size_per_image=self.regions,
            box_score_thresh=_LEAST_SCORE,
            box_detections_per_img=_MOST_DETECTIONS,
            **_AS_IN_PRETRAINING,
        )

    def augmentation(self) -> Callable:
        """A flip."""
        return v2.RandomHorizontalFlip()


class SsdLite(NamedTuple):
    """How SSD-Lite is built and trained. The defaults are the paper's, or where it is silent the usual ones."""

    size: int = 320  # of both sides
    epochs: int = 120
    batch_size: int = 32
    learning_rate: float = 0.001
    schedule: str = "drops"

    @property
    def limits(self) -> tuple[int, None]:
        """The longest that an image's shorter side need be, since training zooms in."""
        return 2 * self.size, None

    def network(self, model: Model, backbone: str | None = None) -> nn.Module:
        """torchvision's SSD-Lite, on six maps. The first is the expansion in MobileNet's last strided block."""
        blocks: Any = trunk(model, backbone)[0].features
        last = max(place for place, block in enumerate(blocks) if getattr(block, "stride", 1) == 2)
        blocks[last].block = blocks[last].conv  # its name in MobileNetV3, which torchvision expects
        features = MixedPrecision(SSDLiteFeatureExtractorMobileNet(blocks, last, nn.BatchNorm2d))
        anchors, size = DefaultBoxGenerator([[2, 3]] * 6, min_ratio=0.2, max_ratio=0.95), (self.size, self.size)
        channels = retrieve_out_channels(features, size)
        head = SSDLiteHead(channels, anchors.num_anchors_per_location(), len(CLASSES), nn.BatchNorm2d)
        limits = {"score_thresh": _LEAST_SCORE, "detections_per_img": _MOST_DETECTIONS}
        return SSD(features, anchors, size, len(CLASSES), head=head, **limits, **_AS_IN_PRETRAINING)

    def augmentation(self) -> Callable:
        """SSD's: changes of colour, a zoom out, a crop that keeps some objects, and a flip."""
        zoom_out = v2.RandomZoomOut({tv_tensors.Image: 128, "others": 0})
        return v2.Compose([v2.RandomPhotometricDistort(), zoom_out, v2.RandomIoUCrop(), v2.RandomHorizontalFlip()])


Recipe = FasterRcnn | SsdLite


def fit(recipe: Recipe, network: nn.Module, data: Scenes) -> float:
    """Train a detector in place, and return its last epoch's loss."""
    check_name("schedule", recipe.schedule, _SCHEDULES)
    optimiser = partial(torch.optim.SGD, lr=recipe.learning_rate, momentum=0.9, weight_decay=5e-4, fused=True)
    settings: dict[str, Any] = {"epochs": recipe.epochs, "batch_size": recipe.batch_size, "loss": _loss}
    return train(network, data, recipe.augmentation(), optimiser, schedule=_SCHEDULES[recipe.schedule], **settings)


def to_unit(image: torch.Tensor) -> torch.Tensor:
    """A uint8 image as the detectors take it. They standardise it themselves."""
    return image.as_subclass(torch.Tensor) / 255


def _trained_on(target: Target) -> Target:
    """The objects that are neither difficult nor cropped away."""
    boxes = target["boxes"].as_subclass(torch.Tensor)
    kept = ~target["difficult"] & (boxes[:, 2:] > boxes[:, :2]).all(1)
    return {"boxes": boxes[kept], "labels": target["labels"][kept]}


def _loss(network: nn.Module, data: Scenes, transform: Callable, batch: torch.Tensor) -> Any:
    images, targets = zip(*data.annotated(batch, transform), strict=True)
    return sum(network(list(map(to_unit, images)), list(map(_trained_on, targets))).values())


def work(recipe: Recipe, model: Model) -> Work:
    """What training costs for each image."""
    return Work(partial(recipe.network, model), recipe.size, recipe.batch_size, recipe.epochs, loss=_rehearse)


def _rehearse(network: nn.Module, images: torch.Tensor) -> Any:
    side = images.shape[-1]
    target = {"boxes": images.new_tensor([[0, 0, side // 2, side // 2]]), "labels": images.new_ones(1).long()}
    return sum(network(list(images[:, :, : 3 * side // 4]), [target] * len(images)).values())


@torch.inference_mode()
def detect(network: nn.Module, image: torch.Tensor) -> Target:
    """The `boxes`, `labels` and `scores` in a uint8 image (3, height, width), best first.

    Images go one by one: a batch is padded to its largest, which would change the answers.
    """
    return {name: value.cpu() for name, value in network.eval()([to_unit(image)])[0].items()}


def matches(network: nn.Module, data: Scenes) -> dict[str, np.ndarray]:
    """What `match` makes of the network's detections in all the images."""
    pairs = (data.annotated(index)[0] for index in torch.arange(len(data))[:, None])
    return match((detect(network, image), truth) for image, truth in pairs)


def train_and_test(
    training: Split, test: Split, model: Model, backbone: str | None, level: Any, seed: int, recipe: Recipe
) -> dict[str, Any]:
    """One trial. It tests the last epoch, and keeps the network. VOC 2007 has its own kind of average precision."""
    network = recipe.network(model, backbone)
    loss = fit(recipe, network, scenes(training, *recipe.limits))
    keep_weights(network.state_dict())
    found, points = matches(network, scenes(test, *recipe.limits)), 11 if test.read().year == "2007" else 0
    row = {name: round(mean_average_precision(found, name, points).item(), 2) for name in THRESHOLDS}
    return row | {"loss": round(loss, 4), "device": device_name(network), "points": np.array(points)} | found


def scorer(trial: str, measure: str = "map") -> Callable[[np.ndarray], np.ndarray]:
    """One of a trial's THRESHOLDS, as a function of weights on the test images."""
    found = predictions(trial)
    return partial(mean_average_precision, found, measure, found["points"].item())
