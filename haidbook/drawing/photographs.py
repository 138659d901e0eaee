"""The photographs that a print is compared with, and those that a probe is fitted on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image

from haidlib.datasets.layout import Sample
from haidlib.datasets.sources import digest
from haidlib.datasets.splits import image_hash_key
from haidlib.primitive.images import read_image
from haidlib.study.provenance import Provenance, data_name
from haidlib.study.stores import choose

from .classifiers import Label, distinct_names, label

NO_PHOTOGRAPHS = "prints without photographs"  # the name of the data, if no class has any
_IMAGENET_VALIDATION = "ILSVRC2012_val_"
_MOST_PROBED = 20  # classes


class Photographs:
    """At most `count` files of each class in `validation`, by its number, and others in `training`, by their folder.

    Imagenette's own `val` is mostly ImageNet's training set, which the held-out models have learnt. So wherever a
    class has files with the names of ImageNet's validation images, those are its validation.

    Demo data serves only a run whose classes it all has. A run with any other class gets no photographs from it, so
    that its results do not count as the demo's. `name` is what the run calls its data.
    """

    def __init__(self, data: str, wanted: Iterable[Label], folders: Mapping[str, str], count: int) -> None:
        root, samples, *_ = choose(data)
        by_folder: dict[str, list[Sample]] = defaultdict(list)
        for sample in sorted(samples, key=partial(image_hash_key, "prints", 0)):
            by_folder[sample.label].append(sample)
        self._known = {folder: label(name) for name, folder in folders.items()}
        for folder in set(by_folder) - set(self._known):
            with suppress(ValueError):
                self._known[folder] = label(folder)
        wanted = list(wanted)
        self.targets = {name: one.number for one in wanted for name in by_folder if self._known.get(name) == one}
        self._names = distinct_names(wanted)
        if not Provenance(data_name(data)).is_real and set(self._names) - set(self.targets.values()):
            self.targets = {}
        self.name = data_name(data) if self.targets else NO_PHOTOGRAPHS
        self.validation: dict[int, list[Path]] = {}
        self.training: dict[str, list[Path]] = {}
        others = sorted(set(by_folder) - set(self.targets)) if self.targets else []
        for folder in [*self.targets, *others][: max(_MOST_PROBED, len(self.targets))]:
            held, rest = ([root / one.path for one in part[:count]] for part in _divided(by_folder[folder]))
            self.validation |= {self.targets[folder]: held} if folder in self.targets else {}
            self.training |= {folder: rest} if rest else {}
        self.digest = digest(
            path.read_bytes() for part in (*self.validation.values(), *self.training.values()) for path in part
        )

    def title(self, folder: str) -> str:
        """Return the name of a folder's class."""
        if folder in self.targets:
            return self._names[self.targets[folder]]
        return self._known[folder].names[0] if folder in self._known else folder

    @staticmethod
    def opened(files: Iterable[Path]) -> list[Image.Image]:
        """Read the images in some files."""
        return [Image.fromarray(read_image(path)) for path in files]


def _divided(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the samples to compare with, and the rest. Without splits, each gets half."""
    held = [one for one in samples if Path(one.path).name.startswith(_IMAGENET_VALIDATION)]
    held = held or [one for one in samples if one.split != "train"] or samples[::2]
    taken = set(held)
    return held, [one for one in samples if one not in taken]
