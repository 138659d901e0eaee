"""Pascal VOC's masks and boxes as tensors, through torchvision's readers."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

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
_YEARS = "2007", "2012"


def masks(data: int | str, split: str) -> VOCSegmentation:
    """Pairs of a Pillow image and its mask: uint8 (height, width), with places in CLASSES, or IGNORE.

    `data` is a year, a data set's name, or a folder that holds a VOCdevkit.
    """
    return VOCSegmentation(*_devkit(data), split, target_transform=_mask)


def boxes(data: int | str, split: str) -> VOCDetection:
    """Pairs of a Pillow image and its `boxes`, their `labels` and whether each is `difficult`.

    A box is left, top, right and bottom, measured from the image's corner.
    """
    return VOCDetection(*_devkit(data), split, target_transform=_objects)


def objects_in(image: str) -> dict[str, torch.Tensor]:
    """What `boxes` gives with the image at this path."""
    path = Path(image).parents[1] / "Annotations" / f"{Path(image).stem}.xml"
    return _objects(VOCDetection.parse_voc_xml(ElementTree.parse(path).getroot()))


def _devkit(data: int | str) -> tuple[Path, str]:
    """The folder that holds the VOCdevkit, and the year of what is in it."""
    if str(data).isdigit() and str(data) not in _YEARS:
        raise ValueError(f"the year is 2007 or 2012, not {data!r}")
    root = image_folder(f"voc{data}" if str(data) in _YEARS else str(data))
    years = [year for year in _YEARS if (root / "VOCdevkit" / f"VOC{year}").is_dir()]
    if len(years) != 1:
        raise ValueError(f"{root} must hold either VOCdevkit/VOC2007 or VOCdevkit/VOC2012; see `haid data voc2012 -h`")
    return root, years[0]


def _mask(image: Image.Image) -> torch.Tensor:
    if image.mode not in ("P", "L"):
        raise ValueError(f"{getattr(image, 'filename', 'a mask')} holds colours, not VOC's class numbers")
    return torch.from_numpy(np.array(image))


def _objects(tree: dict[str, Any]) -> dict[str, torch.Tensor]:
    objects = tree["annotation"]["object"]
    for name in {item["name"] for item in objects} - set(CLASSES[1:]):
        raise ValueError(f"{tree['annotation'].get('filename', 'an image')} has a {name!r}, which is no class of VOC's")
    corners = [[float(item["bndbox"][side]) for side in ("xmin", "ymin", "xmax", "ymax")] for item in objects]
    return {
        "boxes": torch.tensor(corners).reshape(-1, 4) - torch.tensor([1, 1, 0, 0]),  # VOC counts pixels from 1
        "labels": torch.tensor([CLASSES.index(item["name"]) for item in objects], dtype=torch.int64),
        "difficult": torch.tensor([item.get("difficult") == "1" for item in objects], dtype=torch.bool),
    }
