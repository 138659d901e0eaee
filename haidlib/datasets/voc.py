"""Pascal VOC's masks and boxes as tensors, through torchvision's readers."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision.datasets import VOCDetection, VOCSegmentation

from .sources import image_folder

CLASSES = [
    "background",
    "aeroplane",
    "bicycle",
    "bird",
    "boat",
    "bottle",
    "bus",
    "car",
    "cat",
    "chair",
    "cow",
    "diningtable",
    "dog",
    "horse",
    "motorbike",
    "person",
    "pottedplant",
    "sheep",
    "sofa",
    "train",
    "tvmonitor",
]
IGNORE = 255  # a mask's pixels that count for no class


def masks(year: int, split: str) -> VOCSegmentation:
    """Pairs of a Pillow image and its mask: uint8 (height, width), with places in CLASSES, or IGNORE."""
    return VOCSegmentation(image_folder(_name(year)), str(year), split, target_transform=_mask)


def boxes(year: int, split: str) -> VOCDetection:
    """Pairs of a Pillow image and its `boxes`, their `labels` and whether each is `difficult`.

    A box is left, top, right and bottom, measured from the image's corner.
    """
    return VOCDetection(image_folder(_name(year)), str(year), split, target_transform=_objects)


def _name(year: int) -> str:
    if str(year) not in ("2007", "2012"):
        raise ValueError(f"the year is 2007 or 2012, not {year!r}")
    return f"voc{year}"


def _mask(image: Image.Image) -> torch.Tensor:
    if image.mode not in ("P", "L"):
        raise ValueError(f"{getattr(image, 'filename', 'a mask')} holds colours, not VOC's class numbers")
    return torch.from_numpy(np.array(image))


def _objects(tree: dict[str, Any]) -> dict[str, torch.Tensor]:
    objects = tree["annotation"]["object"]
    corners = [[float(item["bndbox"][side]) for side in ("xmin", "ymin", "xmax", "ymax")] for item in objects]
    return {
        "boxes": torch.tensor(corners).reshape(-1, 4) - torch.tensor([1, 1, 0, 0]),  # VOC counts pixels from 1
        "labels": torch.tensor([CLASSES.index(item["name"]) for item in objects], dtype=torch.int64),
        "difficult": torch.tensor([item.get("difficult") == "1" for item in objects], dtype=torch.bool),
    }
