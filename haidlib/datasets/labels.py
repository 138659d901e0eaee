"""Matching the names of class folders to a classifier's labels."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from ..csv_files import read_records
from .report import some_of, warn

ClassMap = Mapping[str, Any] | str | PathLike[str]  # a label, or a list of labels, by folder; or a file of those


@cache
def imagenet(subset: str = "imagenet-1k") -> list[tuple[str, str]]:
    """Return the WordNet code and the names of each class in one of timm's subsets of ImageNet, in the usual order."""
    from timm.data import ImageNetInfo

    info = ImageNetInfo(subset)
    return [(info.index_to_label_name(index), info.index_to_description(index)) for index in range(info.num_classes())]


def label_names(model: str, known: Sequence[str] | None, outputs: int, folders: Sequence[str]) -> list[str]:
    """Name a model's outputs. Without `known` names, 1,000 are ImageNet's, and as many as the folders are those."""
    if known is not None:
        if len(known) != outputs:
            raise ValueError(f"{model} names {len(known):,} classes, but gives {outputs:,} scores")
        return list(map(str, known))
    if outputs == 1000:
        return [names for _, names in imagenet()]
    if outputs == len(folders):
        warn(f"{model} has no attribute `classes`, so its outputs are taken to be, in order: {some_of(folders)}")
        return list(folders)
    return [str(index) for index in range(outputs)]


def _key(name: str) -> str:
    return " ".join(re.split(r"[-_\s]+", unicodedata.normalize("NFC", name).casefold())).strip()


def spellings(labels: Sequence[str]) -> dict[str, set[int]]:
    """Index labels by each synonym and, if they are ImageNet's, by their WordNet codes."""
    index = defaultdict(set)
    for number, label in enumerate(labels):
        for name in label, *label.split(","):
            index[_key(name)].add(number)
    if len(labels) in (1000, 1001):  # TensorFlow's models begin with a class for the background
        numbered = list(enumerate(imagenet(), len(labels) - 1000))
        agreeing = sum(_key(labels[number].partition(",")[0]) in _key(names) for number, (_, names) in numbered)
        if agreeing > 900:  # publishers differ in a few spellings
            for number, (code, names) in numbered:
                for name in code, *names.split(","):
                    index[_key(name)].add(number)
    return dict(index)


def find_label(name: str, labels: Sequence[str], index: Mapping[str, set[int]]) -> set[int]:
    """Return the labels that a name may mean. A WordNet code in it decides, as in "n01440764_tench"."""
    if labels.count(name) == 1:
        return {labels.index(name)}
    code = re.search(r"(?<![a-z\d])n\d{8}(?!\d)", name)
    return index.get(_key(name)) or (index.get(code[0], set()) if code else set())


def match_classes(
    model: str, labels: Sequence[str], folders: Sequence[str], class_map: ClassMap
) -> dict[str, list[int]]:
    """Return the labels that count as right for each class folder, and warn of the folders that match none."""
    index, given, matched, problems = spellings(labels), _read_map(class_map, folders), {}, []
    for folder in folders:
        if folder in given:
            matched[folder] = sorted({_mapped(name, model, labels, index) for name in given[folder]})
        elif len(found := find_label(folder, labels, index)) == 1:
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
    found = find_label(name, labels, index) if isinstance(name, str) else set()
    if not found and str(name).isdecimal() and int(name) < len(labels):
        return int(name)
    if len(found) != 1:
        cause = f"could be the labels {sorted(found)}; give its number" if found else "is no label"
        raise ValueError(f"in the class map, {name!r} {cause} of {model}")
    return min(found)


def _read_map(class_map: ClassMap, folders: Sequence[str]) -> dict[str, list[Any]]:
    """Read each folder's labels from a dictionary, a JSON file of one, or a CSV file with `class` and `label`."""
    pairs: Iterable[tuple[Any, Any]]
    if not isinstance(class_map, str | PathLike):
        pairs = class_map.items()
    elif (path := Path(class_map)).suffix.lower() == ".json":
        try:
            pairs = dict(json.loads(path.read_bytes())).items()
        except (TypeError, ValueError) as error:
            raise ValueError(f'{path} must be JSON such as {{"folder": "label"}}: {error}') from None
    else:
        pairs = [(cells["class"], cells["label"]) for _, cells in read_records(path, ["class", "label"])]
    index, labels = spellings(folders), defaultdict[str, list[Any]](list)
    for name, names in pairs:
        if len(found := find_label(str(name), folders, index)) == 1:
            labels[folders[min(found)]] += names if isinstance(names, list | tuple | set | range) else [names]
        else:
            warn(f"the class map lists {name}, but there is no such class folder")
    return labels
