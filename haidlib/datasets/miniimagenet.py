"""Picking miniImageNet's images out of a larger folder, by the usual lists of names."""

import re
from collections import ChainMap, defaultdict
from pathlib import Path

from ..csv_files import read_rows
from ..folders import image_paths

CLASSES = 100
LISTS = "train.csv", "val.csv", "test.csv"
_CLASS = re.compile(r"n\d{8}")
_FILE = re.compile(r"\w+\.(jpe?g|png)", re.IGNORECASE)
_PARENTS = ".", "train", "ILSVRC/Data/CLS-LOC/train", "Data/CLS-LOC/train"  # of ImageNet's class folders


def class_folders(root: Path) -> dict[str, Path]:
    """ImageNet's class folders, wherever its usual archives put them."""
    folders = (folder for parent in _PARENTS for folder in (root / parent).glob("n*") if folder.is_dir())
    return {folder.name: folder for folder in folders if _CLASS.fullmatch(folder.name)}


def read_lists(folder: Path) -> dict[str, set[str]]:
    """The names in all three lists, pooled by class."""
    names = defaultdict(set)
    for path in (folder / name for name in LISTS):
        listed = 0
        for line, cells in read_rows(path):
            files, labels = list(filter(_FILE.fullmatch, cells)), list(filter(_CLASS.fullmatch, cells))
            if len(files) == len(labels) == 1:
                names[labels[0]].add(files[0])
                listed += 1
            elif files or labels:  # the rest are headings
                raise ValueError(
                    f"{line}: {','.join(cells)[:60]!r} is not one file name and one class such as n01532829"
                )
        if not listed:
            raise ValueError(f"{path} lists no images")
    return names


def select(root: Path, lists: Path) -> dict[str, str]:
    """The class of each listed image, by its path from `root`. That is ImageNet, or holds them by those names."""
    folders, selected = class_folders(root), {}
    flat = {} if len(folders) > CLASSES else {path.rpartition("/")[2]: path for path in image_paths(root)}
    for label, names in sorted(read_lists(lists).items()):
        files = ChainMap(_files(root, folders[label]) if label in folders else {}, flat)
        for name in sorted(names):
            if name not in files:
                raise ValueError(f"{root} lacks {name}, of the class {label}; it must hold ImageNet's training images")
            selected[files[name]] = label
    return selected


def _files(root: Path, folder: Path) -> dict[str, str]:
    """A class's paths, under ImageNet's names and under Ravi and Larochelle's, which count through them from 1."""
    paths = {name: (folder / name).relative_to(root).as_posix() for name in image_paths(folder)}
    numbers = {int(found[1]): name for name in paths if (found := re.fullmatch(r"n\d{8}_(\d+)\.\w+", name))}
    numbered = enumerate(sorted(numbers), 1)
    return {f"{folder.name}{index:08}.jpg": paths[numbers[number]] for index, number in numbered} | paths
