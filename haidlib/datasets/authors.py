"""The folder layout of the authors' release: <split>/<class>/<N>_shapes_mode<M>/<name>.svg."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..folders import image_paths
from .layout import ImageFolder, Sample

_LEVEL_FOLDER = re.compile(r"(\d{1,5})_shapes_mode([0-8])")
_SVG = re.compile(r"\.svg$", re.IGNORECASE)

Runs = dict[int, str]  # an image's files, by level


def mode_number(kinds: Sequence[int]) -> int:
    """Primitive's number for a store's kinds of shape. Any mixture is 0."""
    return kinds[0] if len(kinds) == 1 else 0


def level_folder(level: int, mode: int) -> str:
    """The name of the folder that holds one level of a class."""
    return f"{level}_shapes_mode{mode}"


def scan(root: Path) -> dict[int, dict[str, Runs]]:
    """The drawings below a folder: by mode, and then by their path without the level's folder."""
    modes: dict[int, dict[str, Runs]] = defaultdict(lambda: defaultdict(dict))
    for path in image_paths(root, suffix=_SVG):
        *folders, name = path.split("/")
        if found := folders and _LEVEL_FOLDER.fullmatch(folders.pop()):
            modes[int(found[2])]["/".join([*folders, f"{name[:-4]}.svg"])][int(found[1])] = path
    if not modes:
        raise ValueError(f"{root} holds no SVG files in folders named like {level_folder(100, 0)}")
    return dict(modes)


def samples(root: Path, paths: Sequence[str]) -> list[Sample]:
    """The splits and classes of scanned paths. CIFAR-10 has no class folders, but numbers that begin with the class."""
    folder = ImageFolder(root, paths)
    for path in paths:
        if path.count("/") > 1 + folder.has_splits:
            raise ValueError(f"{root / path} lies too deep; name the folder that holds the splits or the classes")
    found = list(folder)
    stems = [Path(sample.path).stem for sample in found]
    if found[0].label or 2 * sum(map(str.isdecimal, stems)) <= len(stems):
        return found
    return [
        sample._replace(label=stem[0]) if stem.isdecimal() else sample
        for sample, stem in zip(found, stems, strict=True)
    ]
