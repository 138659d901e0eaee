"""Where a run's results come from: its data and its settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any

from ..datasets import Store
from ..datasets.registry import DATA_SETS, lookup
from ..datasets.sources import is_named
from .project import records

SPLITS = "train", "val", "test"


@dataclass(frozen=True)
class Provenance:
    """The data and the settings behind a run. What a run does not know stays empty.

    Args:
        data: the name of a data set, or of a folder without its path.
        digest: a digest of the data's contents.
        images: the number of images, or of other items, in each of the splits "train", "val" and "test".
        classes: the number of classes.
        side: the median of the images' shorter sides, in pixels.
        effort: the effort that drew the images.
        left_out: the number of files that could not be used.
        settings: the run's other parameters, as plain values.
        parts: the provenance of each part of the run that has other data, such as its pretraining.

    Example:
        >>> from haidlib.study.provenance import Provenance
        >>> Provenance("cifar10", images={"train": 50_000}, settings={"epochs": 10}).to_dict()
        {'data': 'cifar10', 'train': 50000, 'epochs': 10}
    """

    data: str = ""
    digest: str = ""
    images: Mapping[str, int] = field(default_factory=dict)
    classes: int | None = None
    side: int | None = None
    effort: str = ""
    left_out: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    parts: Mapping[str, "Provenance"] = field(default_factory=dict)

    @classmethod
    def of(cls, data: str, store: Store, parts: Mapping[str, "Provenance"] = {}, **settings: Any) -> "Provenance":
        """Describe a run on a store.

        Args:
            data: the name of the data set or the folder that the store was drawn from.
            store: its drawings.
            parts: the provenance of the run's other parts, by name.
            **settings: the run's other parameters.

        Returns:
            The provenance, with the store's facts filled in.

        Example:
            >>> from haidlib.study.provenance import Provenance
            >>> from haidlib.study.stores import drawn
            >>> Provenance.of("demo-photos", drawn("demo-photos", [2]), epochs=3).images
            {'train': 160, 'val': 20, 'test': 20}
        """
        side = round(median(min(store.drawing(row, 0).size) for row in store.rows(None).tolist()))
        images = {split: len(store.rows(split)) for split in SPLITS if split in store.splits}
        facts = images, len(store.classes), side, store.effort, len({*store.manifest.left_out, *store.missing})
        return cls(data_name(data), store.source_digest, *facts, settings, parts)

    @classmethod
    def from_dict(cls, about: Mapping[str, Any]) -> "Provenance":
        """Reverse `to_dict`.

        Args:
            about: a run's dictionary. Any name in it that is no field is a setting.

        Returns:
            The provenance.

        Example:
            >>> from haidlib.study.provenance import Provenance
            >>> Provenance.from_dict({"data": "photos", "epochs": 3}).settings
            {'epochs': 3}
        """
        settings = dict(about)
        facts = {name: settings.pop(name) for name in _FACTS if name in settings}
        images = {split: settings.pop(split) for split in SPLITS if type(settings.get(split)) is int}
        parts = settings.pop("parts") if _is_parts(settings.get("parts")) else {}
        return cls(**facts, images=images, settings=settings, parts={n: cls.from_dict(p) for n, p in parts.items()})

    def to_dict(self) -> dict[str, Any]:
        """Flatten the fields and the settings.

        Returns:
            The dictionary that a run's JSON file holds.

        Example:
            >>> from haidlib.study.provenance import Provenance
            >>> Provenance("photos", settings={"epochs": 3}).to_dict()
            {'data': 'photos', 'epochs': 3}
        """
        if taken := set(self.settings) & {*_FACTS, *self.images}:
            raise ValueError(f"the setting {min(taken)!r} has the name of a fact of the data; rename it")
        facts = {name: value for name in _FACTS if (value := getattr(self, name)) not in ("", None)}
        parts = {"parts": {name: part.to_dict() for name, part in self.parts.items()}} if self.parts else {}
        return {**facts, **self.images, **self.settings, **parts}

    @property
    def is_real(self) -> bool:
        """Whether no part of the run used demo data, which supports no claim."""
        return not lookup(str(self.data)).demo and all(part.is_real for part in self.parts.values())

    @property
    def title(self) -> str:
        """The name of its data, for a reader."""
        return lookup(self.data).title

    @property
    def copy(self) -> str:
        """Which copy of the data it read. results/copies.json knows the public copies by their digests."""
        known = records() / "results" / "copies.json"
        name = (json.loads(known.read_bytes()) if known.exists() else {}).get(self.digest, self.data)
        return f"{name} (digest {self.digest})" if self.digest else name


_FACTS = [one.name for one in fields(Provenance) if one.name not in ("images", "settings", "parts")]


def _is_parts(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(part, dict) for part in value.values())


def data_name(data: str | PathLike[str]) -> str:
    """Return a data set's name, or the last part of a path. A folder that is named like a data set gets "./"."""
    name = Path(data).absolute().name
    return f"./{name}" if name in DATA_SETS and not is_named(data) else name
