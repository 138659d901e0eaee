"""Picking miniImageNet's images out of a larger folder, by the usual lists of names."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from ..folders import image_paths

LISTS = "train.csv", "val.csv", "test.csv"
_CLASS = re.compile(r"n\d{8}")
_PARENTS = ".", "train", "ILSVRC/Data/CLS-LOC/train", "Data/CLS-LOC/train"  # of ImageNet's class folders


def class_folders(root: Path) -> dict[str, Path]:
    """ImageNet's class folders, wherever its usual archives put them."""
    folders = (folder for parent in _PARENTS for folder in (root / parent).glob("n*") if folder.is_dir())
    return {folder.name: folder for folder in folders if _CLASS.fullmatch(folder.name)}


def read_lists(folder: Path) -> dict[str, set[str]]:
    """The names in all three lists, pooled by class."""
    names = defaultdict(set)
    for path in (folder / name for name in LISTS):
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [[cell.strip() for cell in row] for row in csv.reader(file) if "".join(row).strip()]
        for number, row in enumerate(rows):
            if len(row) == 2 and _CLASS.fullmatch(row[1]):
                names[row[1]].add(row[0])
            elif number or len(rows) == 1:  # the first may be a heading
                problem = f"{','.join(row)[:60]!r} is not a file name, a comma and a class such as n01532829"
                raise ValueError(f"{path} must be a CSV file in UTF-8: {problem}")
        if not rows:
            raise ValueError(f"{path} is empty")
    return names


def select(root: Path, lists: Path) -> dict[str, str]:
    """The class of each listed image, by its path from `root`. That is ImageNet, or holds the images flat."""
    folders, selected = class_folders(root), {}
    flat = {} if folders else {path.rpartition("/")[2]: path for path in image_paths(root)}
    for label, names in sorted(read_lists(lists).items()):
        files = _files(root, folders[label]) if label in folders else flat
        for name in sorted(names):
            if name not in files:
                raise ValueError(f"{root} lacks {name}, of the class {label}; it must hold ImageNet's training images")
            selected[files[name]] = label
    return selected


def _files(root: Path, folder: Path) -> dict[str, str]:
    """A class's paths, under ImageNet's names and under Ravi and Larochelle's, which count through them from 1."""
    paths = {name: (folder / name).relative_to(root).as_posix() for name in image_paths(folder)}
    numbers = {int(found[1]): name for name in paths if (found := re.fullmatch(r"n\d{8}_(\d+)\.\w+", name))}
    places = enumerate(sorted(numbers), 1)
    return {f"{folder.name}{place:08}.jpg": paths[numbers[number]] for place, number in places} | paths
