"""A folder of images as a data set: their splits and classes."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..folders import file_paths, is_image
from .folder_names import class_names, split_folders


class Sample(NamedTuple):
    """One image of a data set."""

    path: str  # from the source folder, with forward slashes
    split: str
    label: str  # empty without classes


class Images(NamedTuple):
    """The images of a data set, and what else its folder holds."""

    root: Path
    samples: list[Sample]
    split: tuple[int, ...] | None = None  # the shares in which it is usually divided
    unreadable: Mapping[str, str] = {}  # the cause, by the path of a broken link or the like
    other_files: Mapping[str, int] = {}  # how many are not images, by extension
    classes: Sequence[str] = ()  # in their order, if the source has one


def read_folder(root: Path) -> Images:
    """List the images that lie flat, in class folders, or in split folders."""
    if not root.is_dir():
        raise ValueError(f"{root} is not a folder")
    paths, errors, others = [], list[OSError](), Counter[str]()
    for path in file_paths(root, errors.append):
        if is_image(root, path):
            paths.append(path)
        else:
            others[os.path.splitext(path)[1].lower()] += 1
    unreadable = {Path(error.filename).relative_to(root).as_posix(): str(error.strerror) for error in errors}
    if not paths and not unreadable:
        raise ValueError(f"{root} holds no images")
    return Images(root, labelled(root, paths) if paths else [], None, unreadable, others)


def labelled(root: Path, paths: Collection[str], nesting: bool = True) -> list[Sample]:
    """Give each path its split and class. Without split folders, all are for training.

    Folders within a class count as that class, or are refused if `nesting` is false.
    """
    examples = {path.rpartition("/")[0]: path for path in paths}  # an image in each folder
    parts = _unwrapped({folder: folder.split("/") for folder in examples})
    tree: dict[str, set[str]] = defaultdict(set)
    for top, *inner in parts.values():
        tree[top].update(inner[:1])
    splits = split_folders(root, tree)
    if not splits and len(tree) == 1 and tree[top]:
        raise ValueError(f"{root} holds only the folder {top}, which would be its one class; use {root / top}")
    for folder, (top, *inner) in parts.items():
        if splits and top not in splits:
            raise ValueError(f"{root} has split folders, but {examples[folder]} is in none of them; move it")
        if not nesting and len(inner) > bool(splits):
            raise ValueError(
                f"{root / examples[folder]} lies too deep; name the folder that holds the splits or the classes"
            )
    training_first = sorted(splits, key=lambda top: splits[top] != "train")
    classes = class_names(root, {top: tree[top] for top in training_first} or {"": set(tree)}) | {"": ""}
    meanings = {
        folder: (splits.get(names[0], "train"), classes[[*names, ""][bool(splits)]]) for folder, names in parts.items()
    }
    if len(kinds := {bool(label): examples[folder] for folder, (_, label) in meanings.items()}) > 1:
        raise ValueError(f"in {root}, {kinds[True]} is in a class folder but {kinds[False]} is not; move one")
    return [Sample(path, *meanings[path.rpartition("/")[0]]) for path in paths]


def _unwrapped(parts: dict[str, list[str]]) -> dict[str, list[str]]:
    """Skip a folder that only repeats its parent's name, as in seg_train/seg_train/cat from an unpacked archive."""
    plain = {names[0] for names in parts.values() if names[1:2] != names[:1]}
    return {folder: names if names[0] in plain else names[1:] for folder, names in parts.items()}
