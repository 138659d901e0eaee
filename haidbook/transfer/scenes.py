"""Pascal VOC's images with their masks or boxes, which follow them through every transform."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2

from haidlib.datasets import voc
from haidlib.study.hardware import device, send
from haidlib.study.image_cache import ImageCache

Target = dict[str, torch.Tensor]  # a `mask`, or `boxes`, `labels` and `difficult`


class Split(NamedTuple):
    """One of VOC's lists of images. The `task` is "masks" or "boxes"."""

    data: str
    task: str
    name: str
    digest: str = ""

    def read(self) -> Any:
        """Return torchvision's data set."""
        return (voc.masks if self.task == "masks" else voc.boxes)(self.data, self.name)

    def images(self) -> int:
        """Count its images. If they are missing, return the number of VOC 2012's training images."""
        try:
            return len(self.read())
        except (OSError, ValueError):
            return 1464 if self.task == "masks" else 5717

    def with_digest(self) -> "Split":
        """Return it with the digest of its files, so that a trial runs again if they change."""
        dataset, digest = self.read(), hashlib.sha256()
        if not len(dataset):
            raise ValueError(f"the list {self.name!r} of {self.data} is empty")
        for path in dataset.images + dataset.targets:
            digest.update(Path(path).read_bytes())
        return self._replace(digest=digest.hexdigest()[:16])


def checked(training: Split, test: Split) -> tuple[Split, Split]:
    """Return both splits with their digests, and refuse them if they share an image."""
    splits = training.with_digest(), test.with_digest()
    if set(training.read().images) & set(test.read().images):
        raise ValueError(f"the lists {training.name!r} and {test.name!r} share images")
    return splits


def reduced(image: Image.Image, shorter: int, longer: int | None = None) -> Image.Image:
    """Shrink an image to these limits on its sides. It is never enlarged."""
    scale = min(1, shorter / min(image.size), (longer or max(image.size)) / max(image.size))
    return image.resize([max(1, round(scale * side)) for side in image.size], Image.Resampling.BILINEAR)


class Scenes(ImageCache):
    """Images, `reduced` and read once. `targets` has their masks and boxes at the size of the files."""

    def __init__(self, dataset: Any, shorter: int, longer: int | None = None) -> None:
        self.targets: list[Target] = [{} for _ in range(len(dataset))]
        self.sizes = [(0, 0)] * len(dataset)
        self._dataset, self._limits = dataset, (shorter, longer)
        super().__init__(self)

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, index: int) -> tuple[Image.Image, int]:
        image, target = self._dataset[index]
        self.targets[index] = target if isinstance(target, dict) else {"mask": target}
        self.sizes[index] = image.height, image.width
        return reduced(image, *self._limits), 0

    def annotated(self, indices: torch.Tensor, transform: Callable | None = None) -> list[tuple[torch.Tensor, Target]]:
        """Return the images at these indices, each with its target at the same size, on the device."""
        pairs = []
        for index, image in zip(indices.tolist(), self.batch(indices), strict=True):
            target, size = {name: send(value, device()) for name, value in self.targets[index].items()}, image.shape[1:]
            if "mask" in target:
                target["mask"] = resized_mask(target["mask"], size)
            else:
                boxes = tv_tensors.BoundingBoxes(target["boxes"], format="XYXY", canvas_size=self.sizes[index])
                target["boxes"] = v2.functional.resize(boxes, list(size))
            pair = tv_tensors.Image(image), target
            pairs.append(transform(*pair) if transform else pair)
        return pairs


def resized_mask(mask: torch.Tensor, size: Any) -> torch.Tensor:
    """Resize a mask, without the shift of half a pixel that plain "nearest" makes."""
    return tv_tensors.Mask(torch.nn.functional.interpolate(mask[None, None], tuple(size), mode="nearest-exact")[0, 0])


@lru_cache(2)  # a worker's next trial takes the same two
def scenes(split: Split, shorter: int, longer: int | None = None) -> Scenes:
    """Read a split's images, within these limits on their sides."""
    return Scenes(split.read(), shorter, longer)
