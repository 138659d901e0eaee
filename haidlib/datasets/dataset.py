"""A store as a torch data set."""

from collections.abc import Callable
from os import PathLike
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.utils.data import Dataset

from ..primitive.drawing import scaled
from ..primitive.limits import MAX_OUTPUT_SIZE, whole_number
from .splits import subset
from .store import Store, warn_if_misread
from .tensors import as_table

RASTER = "raster"

# Once a large block has been freed, glibc keeps memory of that order (see mallopt(3)). Until then, a new
# worker hands back each batch's memory and faults it in again, which takes a quarter of its time.
np.empty(30_000_000, np.uint8)


class HAID(Dataset):
    """A store as a torch data set, whose items are a Pillow image and a class number, as in torchvision.

    Every level has the same images in the same order and at the same size, so one `transform` treats them alike.

    Args:
        store: a :class:`Store`, or its folder.
        level: a number of shapes up to the store's highest, or "raster" for the originals.
        split: "train", "val" or "test", or None for all.
        transform: is applied to each image.
        originals: the folder of source images, if it has moved since the build.
        size: the images' longer side in pixels. By default, their own.
        share: keep this part of each class, such as 0.2.
        seed: decides which images are in that part.
        shapes: give a float tensor in place of an image, with 13 columns, a row for the background and a row for each
            shape, padded with zeros to the longest drawing.

    Attributes:
        classes: the names of the classes, which the class numbers index.
        targets: each item's class number.

    Example:
        >>> from haidlib.datasets import HAID, build
        >>> data = HAID(build("demo-photos", "store", levels=[2, 5]), level=5, size=64)
        >>> image, label = data[0]
        >>> len(data), max(image.size), data.classes[label]
        (200, 64, 'astronaut')
    """

    def __init__(
        self,
        store: Store | str | PathLike[str],
        level: int | str,
        split: str | None = "train",
        transform: Callable[[Any], Any] | None = None,
        originals: str | PathLike[str] | None = None,
        *,
        size: int | None = None,
        share: float = 1.0,
        seed: int = 0,
        shapes: bool = False,
    ) -> None:
        if isinstance(store, Store):
            self.store = store if originals is None else Store(store.folder, originals)
        else:
            self.store = Store(store, originals)
        if shapes and level == RASTER:
            raise ValueError("the originals have no shapes")
        count = None if level == RASTER else whole_number(f"level, if not {RASTER!r},", level, 0, self.store.levels[-1])
        if level != RASTER:
            warn_if_misread(self.store)
        self.level, self.split, self.transform = level, split, transform
        self.size = None if size is None else whole_number("size", size, 1, MAX_OUTPUT_SIZE)
        self.rows = self.store.rows(split, count)
        self.subset = None if share == 1 else (share, seed)
        if self.subset:
            samples = self.store.samples(self.rows)
            chosen = subset(samples, share, seed)
            self.rows = self.rows[[sample in chosen for sample in samples]]
        self.classes, self.targets = self.store.classes, self.store.labels[self.rows]
        self.length = self.store.most_shapes(int(level)) if shapes else None

    def __len__(self) -> int:
        return len(self.rows)

    def image(self, index: int) -> Image.Image:
        """An image, before the transform."""
        row = int(self.rows[index])
        if self.level != RASTER:
            return Image.fromarray(self.store.drawing(row, int(self.level)).render(self.size))
        image = self.store.original(row)
        # The mean over each pixel's area is what the renderer takes, too.
        return image.resize(scaled(image.size, self.size), Image.Resampling.BOX) if self.size else image

    def __getitem__(self, index: int) -> tuple[Any, int]:
        item = self.image(index) if self.length is None else self._table(index, self.length)
        return self.transform(item) if self.transform else item, int(self.targets[index])

    def _table(self, index: int, length: int) -> torch.Tensor:
        return torch.from_numpy(as_table(self.store.drawing(int(self.rows[index]), int(self.level)), length))
