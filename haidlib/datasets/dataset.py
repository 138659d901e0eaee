"""A store as a torch data set."""

from collections.abc import Callable
from os import PathLike
from typing import Any

from PIL import Image
from torch.utils.data import Dataset

from ..primitive.limits import whole_number
from .store import Store

RASTER = "raster"


class HAID(Dataset):
    """Pairs of a Pillow image and a class number, as torchvision's data sets give them.

    `level` is a number of shapes, or "raster" for the originals. Every level has the same
    images in the same order and at the same size, so one `transform` treats them alike.
    `split=None` takes all splits. `originals` is as in `Store`.
    """

    def __init__(
        self,
        store: Store | str | PathLike[str],
        level: int | str,
        split: str | None = "train",
        transform: Callable[[Image.Image], Any] | None = None,
        originals: str | PathLike[str] | None = None,
    ) -> None:
        if isinstance(store, Store):
            self.store = store if originals is None else Store(store.folder, originals)
        else:
            self.store = Store(store, originals)
        if level != RASTER:
            whole_number(f"level, if not {RASTER!r},", level, 0, max(self.store.levels))
        self.level, self.split, self.transform = level, split, transform
        self.rows = self.store.rows(split)
        self.classes, self.targets = self.store.classes, self.store.labels[self.rows]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        row = int(self.rows[index])
        if self.level == RASTER:
            image = self.store.original(row)
        else:
            image = Image.fromarray(self.store[row][: int(self.level)].render())
        return self.transform(image) if self.transform else image, int(self.targets[index])
