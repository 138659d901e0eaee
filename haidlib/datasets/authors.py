"""The folder layout of the authors' release: <split>/<class>/<N>_shapes_mode<M>/<name>.svg."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..folders import image_paths
from .layout import Sample, labelled

_LEVEL_FOLDER = re.compile(r"(\d{1,5})_shapes_mode([0-8])")
_SVG = re.compile(r"\.svg$", re.IGNORECASE)

BUDGET = "budget.txt"  # names the rule, in a level's folder whose drawings have their own numbers of shapes

Runs = dict[int, str]  # an image's files, by level


def mode_number(kinds: Sequence[int]) -> int:
    """Primitive's number for a store's kinds of shape. Any mixture is 0."""
    return kinds[0] if len(kinds) == 1 else 0


def level_folder(level: int | str, mode: int) -> str:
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
    """Give scanned paths their splits and classes. In CIFAR-10, the class is the first digit of a file's name."""
    found = labelled(root, paths, nesting=False)
    stems = [Path(sample.path).stem for sample in found]
    if found[0].label or 2 * sum(map(str.isdecimal, stems)) <= len(stems):
        return found
    return [
        sample._replace(label=stem[0]) if stem.isdecimal() else sample
        for sample, stem in zip(found, stems, strict=True)
    ]


def budget(root: Path, files: Iterable[str]) -> str | None:
    """Return the rule of the budget that these files were exported with, if there is one."""
    notes = (root / folder / BUDGET for folder in sorted({path.rpartition("/")[0] for path in files}))
    rules = {note.read_text().strip() if note.is_file() else None: note.parent for note in notes}
    if len(rules) > 1:
        first, second, *_ = rules.values()
        raise ValueError(f"{first} and {second} differ in their {BUDGET}, so they do not come from one store")
    return next(iter(rules))
