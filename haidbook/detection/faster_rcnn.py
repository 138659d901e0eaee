"""Faster R-CNN and its recipe, which the detection and attention chapters share."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.ops import Conv2dNormActivation
from torchvision.transforms import v2

from haidlib.datasets.voc import CLASSES
from haidlib.study.models import Model

from ..transfer.backbones import backbone_layers
from ..transfer.training import Recipe
from .roi_align import RoIAlign
from .training import AS_IN_PRETRAINING, LEAST_SCORE, MOST_DETECTIONS, MixedPrecision

# The detection chapter shows the functions below, so their lines are as short as a notebook's.


class Design(NamedTuple):
    """The sizes of a Faster R-CNN."""

    size: int  # of an image's shorter side
    longest: int  # 0 squashes each image to a square: on small ones, padding would be much of what is seen
    stride: int  # of the feature map
    anchors: Sequence[int]  # their sides, in pixels
    channels: int  # a 1 x 1 convolution narrows the feature map to so many; 0 leaves it
    width: int  # of the box head
    rois_per_image: int  # in training; the numbers of proposals are in proportion


def features(design: Design, model: Model, backbone: str | None) -> Any:
    """Return the layers from an image to the one feature map."""
    layers, channels = backbone_layers(model, backbone, design.stride)
    stack: Any = MixedPrecision(layers)
    if design.channels:
        stack.append(Conv2dNormActivation(channels, design.channels, 1))
    stack.out_channels = design.channels or channels
    return stack


def proposals(design: Design) -> dict[str, Any]:
    """Return the settings of the region proposal network."""
    sides, aspect_ratios = tuple(design.anchors), (0.5, 1.0, 2.0)
    count = design.rois_per_image * 2000 // 512  # torchvision's proportion
    return {
        "rpn_anchor_generator": AnchorGenerator((sides,), (aspect_ratios,)),
        "rpn_pre_nms_top_n_train": count,
        "rpn_post_nms_top_n_train": count,
        "rpn_pre_nms_top_n_test": count,
        "rpn_post_nms_top_n_test": count // 2,
    }


def box_head(design: Design, channels: int) -> dict[str, Any]:
    """Return the parts that classify each proposal and refine its box."""
    return {
        "box_roi_pool": RoIAlign(output_size=7, sampling_ratio=2),
        "box_head": MixedPrecision(TwoMLPHead(7 * 7 * channels, design.width)),
        "box_predictor": FastRCNNPredictor(design.width, len(CLASSES)),
        "box_batch_size_per_image": design.rois_per_image,
        "box_score_thresh": LEAST_SCORE,
        "box_detections_per_img": MOST_DETECTIONS,
    }


def network(design: Design, model: Model, backbone: str | None) -> nn.Module:
    """Assemble torchvision's Faster R-CNN from those parts."""
    layers = features(design, model, backbone)
    return FasterRCNN(
        layers,
        min_size=design.size,
        max_size=design.longest,
        fixed_size=None if design.longest else (design.size, design.size),
        size_divisible=design.stride,
        **proposals(design),
        **box_head(design, layers.out_channels),
        **AS_IN_PRETRAINING,
    )


def recipe(design: Design, **training: Any) -> Recipe:
    """Return the recipe with these epochs, batch size, rate and schedule."""
    sgd = partial(torch.optim.SGD, momentum=0.9, weight_decay=5e-4, fused=True)
    return Recipe(
        network=partial(network, design),
        size=design.size,
        limits=(design.size, design.longest),
        augmentation=v2.RandomHorizontalFlip(),
        optimiser=sgd,
        architecture=design._asdict(),
        **training,
    )
