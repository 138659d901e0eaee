"""Matching the names of class folders to a classifier's labels."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from ..csv_files import read_records
from .report import some_of, warn

ClassMap = Mapping[str, Any] | str | PathLike[str]  # a label, or a list of labels, by folder; or a file of those


@cache
def imagenet() -> list[tuple[str, str]]:
    """Return the WordNet code and the names of each of ImageNet's 1,000 classes, in the usual order."""
    from timm.data import ImageNetInfo

    info = ImageNetInfo()
    return [(info.index_to_label_name(index), info.index_to_description(index)) for index in range(1000)]


def label_names(known: Sequence[str] | None, outputs: int, folders: Sequence[str]) -> list[str]:
    """Name a model's outputs. Without `known` names, 1,000 are ImageNet's, and as many as the folders are those."""
    if known is not None and len(known) == outputs:
        return list(known)
    if outputs == 1000:
        return [names for _, names in imagenet()]
    return list(folders) if outputs == len(folders) else [str(index) for index in range(outputs)]


def _key(name: str) -> str:
    return " ".join(re.split(r"[-_\s]+", unicodedata.normalize("NFC", name).casefold())).strip()


def spellings(labels: Sequence[str]) -> dict[str, set[int]]:
    """Index labels by each synonym and, if they are ImageNet's, by their WordNet codes."""
    index = defaultdict(set)
    first_names = (label.partition(",")[0].casefold() for label in labels)
    agree = sum(name in ours.casefold() for name, (_, ours) in zip(first_names, imagenet(), strict=False))
    for number, label in enumerate(labels):
        names = [label, *label.split(",")]
        if len(labels) == 1000 and agree > 900:  # publishers differ in a few spellings
            code, description = imagenet()[number]
            names += [code, *description.split(",")]
        for name in names:
            index[_key(name)].add(number)
    return dict(index)


def find_label(name: str, index: Mapping[str, set[int]]) -> set[int]:
    """Return the labels that a name may mean. A WordNet code in it decides, as in "n01440764_tench"."""
    code = re.search(r"(?<![a-z\d])n\d{8}(?!\d)", name)
    return index.get(_key(name)) or (index.get(code[0], set()) if code else set())


def match_classes(
    model: str, labels: Sequence[str], folders: Sequence[str], class_map: ClassMap
) -> dict[str, list[int]]:
    """Return the labels that count as right for each class folder, and warn of the folders that match none."""
    index, given, matched, problems = spellings(labels), _read_map(class_map), {}, []
    for folder in sorted(given.keys() - set(map(_key, folders))):
        warn(f"the class map lists {folder}, but there is no such class folder")
    for folder in folders:
        if _key(folder) in given:
            matched[folder] = sorted({_mapped(name, model, labels, index) for name in given[_key(folder)]})
        elif len(found := {labels.index(folder)} if labels.count(folder) == 1 else find_label(folder, index)) == 1:
            matched[folder] = list(found)
        else:
            choices = " or ".join(f"{number} ({labels[number]})" for number in sorted(found))
            problems.append(f"{folder}, which may be {choices}" if found else folder)
    if not matched:
        raise ValueError(f"no class folder matches a label of {model}: {some_of(problems)}; give a class map")
    if problems:
        warn(f"left out the classes that match no label of {model}, and need a class map: {'; '.join(problems)}")
    return matched


def _mapped(name: Any, model: str, labels: Sequence[str], index: Mapping[str, set[int]]) -> int:
    found = find_label(name, index) if isinstance(name, str) else set()
    if not found and str(name).isdecimal() and int(name) < len(labels):
        return int(name)
    if len(found) != 1:
        cause = f"could be the labels {sorted(found)}; give its number" if found else "is no label"
        raise ValueError(f"in the class map, {name!r} {cause} of {model}")
    return min(found)


def _read_map(class_map: ClassMap) -> dict[str, list[Any]]:
    """Read a dictionary, a JSON file of one, or a CSV file with the columns `class` and `label`."""
    if isinstance(class_map, Mapping):
        pairs = list(class_map.items())
    elif (path := Path(class_map)).suffix.lower() == ".json":
        pairs = list(dict(json.loads(path.read_bytes())).items())
    else:
        pairs = [(cells["class"], cells["label"]) for _, cells in read_records(path, ["class", "label"])]
    labels: dict[str, list[Any]] = defaultdict(list)
    for folder, names in pairs:
        labels[_key(str(folder))] += names if isinstance(names, list | tuple | set | range) else [names]
    return labels
