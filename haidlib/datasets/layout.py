"""A folder of images as a data set: their splits and classes."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..folders import image_paths

_SPLIT = re.compile(r"(train(?:ing)?|val(?:id|idation)?|test(?:ing)?)[-_ ]?(\d*|set|data|images)", re.IGNORECASE)


def _split_of(folder: str) -> str | None:
    """The split that a folder's name stands for."""
    return (
        next(name for name in ("train", "val", "test") if folder.lower().startswith(name))
        if _SPLIT.fullmatch(folder)
        else None
    )


class Sample(NamedTuple):
    """One image of a data set."""

    path: str  # from the source folder, with forward slashes
    split: str
    label: str  # empty without classes


class ImageFolder:
    """Images that lie flat, in class folders, or in split folders. Without splits, all are for training.

    `paths` stands in for the listing of the folder.
    """

    def __init__(self, root: Path, paths: Collection[str] | None = None) -> None:
        if not root.is_dir():
            raise ValueError(f"{root} is not a folder")
        self.root, self._listed, self._count = root, paths, 0
        examples: dict[tuple[str, bool], str] = {}  # by top folder, and whether it has folders in turn
        for path in self._paths():
            *folders, _ = path.split("/")
            examples.setdefault((folders[0] if folders else "", len(folders) > 1), path)
            self._count += 1
        if not examples:
            raise ValueError(f"{root} holds no images")
        splits = {top for top, _ in examples if _split_of(top)}
        # "train" among other folders of images is a class of vehicle.
        self.has_splits = all(top in splits for top, _ in examples) or any((top, True) in examples for top in splits)
        self._check_layout(examples)

    def _paths(self) -> Iterable[str]:
        return image_paths(self.root) if self._listed is None else self._listed

    def _check_layout(self, examples: dict[tuple[str, bool], str]) -> None:
        for (top, nested), path in examples.items():
            if nested and len(examples) == 1 and not self.has_splits:
                raise ValueError(
                    f"{self.root} holds only the folder {top}, which would be its one class; use {self.root / top}"
                )
            if self.has_splits and not _split_of(top):
                raise ValueError(f"{self.root} has split folders, but {path} is in none of them; move it")
        labelled = {bool(self._sample(path).label): path for path in examples.values()}
        if len(labelled) > 1:
            raise ValueError(
                f"in {self.root}, {labelled[True]} is in a class folder but {labelled[False]} is not; move one"
            )

    def _sample(self, path: str) -> Sample:
        *folders, _ = path.split("/")
        split = _split_of(folders.pop(0)) if self.has_splits else None
        return Sample(path, split or "train", folders[0] if folders else "")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Sample]:
        return map(self._sample, self._paths())


class Images(NamedTuple):
    """The images of a data set, and the shares in which it is usually split."""

    root: Path
    samples: ImageFolder | list[Sample]
    split: tuple[int, ...] | None = None
