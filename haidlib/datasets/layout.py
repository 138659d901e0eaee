"""A folder of images as a data set: their splits and classes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..folders import image_paths

SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


class Sample(NamedTuple):
    """One image of a data set."""

    path: str  # from the source folder, with forward slashes
    split: str
    label: str  # empty without classes


class ImageFolder:
    """Images that lie flat, in class folders, or in split folders. Without splits, all are for training."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise ValueError(f"{root} is not a folder")
        self.root, self._count = root, 0
        examples: dict[tuple[str, bool], str] = {}  # by top folder, and whether it has folders in turn
        for path in image_paths(root):
            *folders, _ = path.split("/")
            examples.setdefault((folders[0] if folders else "", len(folders) > 1), path)
            self._count += 1
        if not examples:
            raise ValueError(f"{root} holds no images")
        splits = {top for top, _ in examples if top.lower() in SPLITS}
        # "train" among other folders of images is a class of vehicle.
        self._has_splits = all(top in splits for top, _ in examples) or any((top, True) in examples for top in splits)
        self._check_layout(examples)

    def _check_layout(self, examples: dict[tuple[str, bool], str]) -> None:
        for (top, _), path in examples.items():
            if self._has_splits and top.lower() not in SPLITS:
                raise ValueError(f"{self.root} has split folders, but {path} is in none of them; move it")
        labelled = {bool(self._sample(path).label): path for path in examples.values()}
        if len(labelled) > 1:
            raise ValueError(
                f"in {self.root}, {labelled[True]} is in a class folder but {labelled[False]} is not; move one"
            )

    def _sample(self, path: str) -> Sample:
        *folders, _ = path.split("/")
        split = SPLITS[folders.pop(0).lower()] if self._has_splits else "train"
        return Sample(path, split, folders[0] if folders else "")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Sample]:
        return map(self._sample, image_paths(self.root))
