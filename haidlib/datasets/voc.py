"""Pascal VOC's masks and boxes as tensors."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import torch
from PIL import Image
from torchvision.datasets import VisionDataset, VOCDetection

from .registry import lookup
from .sources import image_folder
from .voc_layout import CLASSES, IGNORE, YEARS, year_folder

__all__ = ["CLASSES", "IGNORE", "VOCSplit", "boxes", "masks", "objects_in"]


class VOCSplit(VisionDataset):
    """The images of one split with their targets. `images` and `targets` list the files, as in torchvision.

    The `year` of a folder that has neither year in its name is 2012.
    """

    def __init__(self, data: int | str, task: str, split: str, target: str, read: Callable[[str], Any]) -> None:
        if str(data).isdigit() and str(data) not in YEARS:
            raise ValueError(f"the year is 2007 or 2012, not {data!r}")
        source = f"voc{data}" if str(data) in YEARS else str(data)
        super().__init__(folder := year_folder(image_folder(source), lookup(source).voc_year))
        self.year = lookup(source).voc_year or ("2007" if folder.name == "VOC2007" else "2012")
        if not (listing := folder / "ImageSets" / task / f"{split}.txt").is_file():
            raise ValueError(f"{folder} has no split {split!r}, which would be listed in {listing}")
        names, self._read = listing.read_text().split(), read
        self.images = [str(folder / "JPEGImages" / f"{name}.jpg") for name in names]
        self.targets = [str(folder / target.format(name)) for name in names]

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        pair = Image.open(self.images[index]).convert("RGB"), self._read(self.targets[index])
        return self.transforms(*pair) if self.transforms else pair


def masks(data: int | str, split: str) -> VOCSplit:
    """Return pairs of a Pillow image and its mask: uint8 (height, width), with indices into CLASSES, or IGNORE.

    `data` is a year, a data set's name, or a folder that holds a VOCdevkit.
    """
    return VOCSplit(data, "Segmentation", split, "SegmentationClass/{}.png", _mask)


def boxes(data: int | str, split: str) -> VOCSplit:
    """Return pairs of a Pillow image and its `boxes`, their `labels` and whether each is `difficult`.

    A box is left, top, right and bottom, measured from the image's corner.
    """
    return VOCSplit(data, "Main", split, "Annotations/{}.xml", _objects)


def objects_in(image: str) -> dict[str, torch.Tensor]:
    """Return what `boxes` gives with the image at this path."""
    return _objects(str(Path(image).parents[1] / "Annotations" / f"{Path(image).stem}.xml"))


def _mask(path: str) -> torch.Tensor:
    with Image.open(path) as image:
        if image.mode not in ("P", "L"):
            raise ValueError(f"{path} holds colours, not VOC's class numbers")
        return torch.from_numpy(np.array(image))


def _objects(path: str) -> dict[str, torch.Tensor]:
    tree = VOCDetection.parse_voc_xml(ElementTree.parse(path).getroot())
    objects = tree["annotation"]["object"]
    for name in {item["name"] for item in objects} - set(CLASSES[1:]):
        raise ValueError(f"{path} has a {name!r}, which is no class of VOC's")
    corners = [[float(item["bndbox"][side]) for side in ("xmin", "ymin", "xmax", "ymax")] for item in objects]
    return {
        "boxes": torch.tensor(corners).reshape(-1, 4) - torch.tensor([1, 1, 0, 0]),  # VOC counts pixels from 1
        "labels": torch.tensor([CLASSES.index(item["name"]) for item in objects], dtype=torch.int64),
        "difficult": torch.tensor([item.get("difficult") == "1" for item in objects], dtype=torch.bool),
    }
