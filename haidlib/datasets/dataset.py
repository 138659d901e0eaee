"""A store as a torch data set."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.utils.data import Dataset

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
        level: a number of shapes up to the store's highest, or "raster" for the originals. With a list of levels, each
            access gives one of them at random, by torch's seed.
        split: "train", "val" or "test", or None for all.
        transform: is applied to each image.
        originals: the folder of source images, if it has moved since the build.
        size: the images' longer side in pixels. By default, their own.
        share: keep this part of each class, such as 0.2.
        seed: decides which images are in that part.
        shapes: give a float tensor in place of an image, with 13 columns, a row for the background and a row for each
            shape, padded with zeros to the longest drawing.
        target_transform: is applied to each class number.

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
        level: int | str | Iterable[int | str],
        split: str | None = "train",
        transform: Callable[[Any], Any] | None = None,
        originals: str | PathLike[str] | None = None,
        *,
        size: int | None = None,
        share: float = 1.0,
        seed: int = 0,
        shapes: bool = False,
        target_transform: Callable[[int], Any] | None = None,
    ) -> None:
        if isinstance(store, Store):
            self.store = store if originals is None else Store(store.folder, originals)
        else:
            self.store = Store(store, originals)
        self.levels = list(level) if isinstance(level, Iterable) and not isinstance(level, str) else [level]
        if not self.levels:
            raise ValueError("name at least one level")
        if shapes and RASTER in self.levels:
            raise ValueError("the originals have no shapes")
        top = self.store.levels[-1]
        counts = {one: whole_number(f"level, if not {RASTER!r},", one, 0, top) for one in self.levels if one != RASTER}
        if counts:
            warn_if_misread(self.store)
        self.level, self.split, self.transform, self.target_transform = level, split, transform, target_transform
        self.size = None if size is None else whole_number("size", size, 1, MAX_OUTPUT_SIZE)
        self._rows = {one: self.store.rows(split, counts.get(one)) for one in self.levels}
        self.subset = None if share == 1 else (share, seed)
        if self.subset:
            samples = self.store.samples(self.rows)
            chosen = subset(samples, share, seed)
            is_chosen = [sample in chosen for sample in samples]
            self._rows = {one: rows[is_chosen] for one, rows in self._rows.items()}
        self.classes, self.targets = self.store.classes, self.store.labels[self.rows]
        self.length = self.store.most_shapes(max(counts.values())) if shapes else None

    @property
    def rows(self) -> np.ndarray:
        """Each item's row in the store, at the first level."""
        return self._rows[self.levels[0]]

    def __len__(self) -> int:
        return len(self.rows)

    def image(self, index: int, level: int | str | None = None) -> Image.Image:
        """Return an image before the transform.

        Args:
            index: the number of an item.
            level: one of the data set's levels. By default it is chosen as for an item.

        Returns:
            A Pillow image in RGB.
        """
        level = self._choose_level() if level is None else level
        row = int(self._rows[level][index])
        if level != RASTER:
            return Image.fromarray(self.store.drawing(row, int(level)).render(self.size))
        return self.store.original(row, self.size)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        item = self.image(index) if self.length is None else self._table(index, self.length)
        target = int(self.targets[index])
        return (
            self.transform(item) if self.transform else item,
            self.target_transform(target) if self.target_transform else target,
        )

    def _choose_level(self) -> int | str:
        return self.levels[int(torch.randint(len(self.levels), ())) if len(self.levels) > 1 else 0]

    def _table(self, index: int, length: int) -> torch.Tensor:
        level = self._choose_level()
        return torch.from_numpy(as_table(self.store.drawing(int(self._rows[level][index]), int(level)), length))
