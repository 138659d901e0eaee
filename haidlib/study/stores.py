"""The stores that notebooks draw on, made when they are missing."""

import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from ..cluster import SCHEDULER
from ..datasets import Store, StoreError, build
from ..datasets.authors import mode_number
from ..datasets.builder import store_settings
from ..datasets.format import MANIFEST, Manifest
from ..datasets.layout import Images, Sample
from ..datasets.sources import SIZES, find, image_folder
from ..datasets.splits import image_lot, lot, split_settings
from ..home import home, lock
from ..primitive.images import ImageError, open_image
from ..primitive.limits import whole_number
from .project import LEFT_OUT

_OWN_SPLIT = 8, 1, 1
_place = partial(image_lot, "images", 0)


class Source(NamedTuple):
    """The arguments of `drawn`, for a notebook's plan."""

    data: str
    levels: list[int]
    mode: str = "0"
    effort: str = "primitive"
    classes: int = 0
    images: int = 0
    least_side: int = 0
    resolution: int = 256

    def size(self) -> int:
        """The number of its images. If they are missing, a guess."""
        try:
            return self.images or len(choose(self.data, self.classes).samples)
        except (OSError, ValueError):
            return SIZES.get(self.data, [10_000])[0]

    def store(self) -> Store:
        """The store, which is made if it is missing."""
        return drawn(**self._asdict())


def drawn(
    data: str | PathLike[str],
    levels: Iterable[int],
    classes: int = 0,
    images: int = 0,
    least_side: int = 0,
    **settings: Any,
) -> Store:
    """A data set's store under $HAID_HOME, up to date with its images. The settings are those of `build`.

    `data` is a name from `haid data`, a folder of images, or a store, which is taken as it is.
    """
    source, stored = image_folder(data), store_settings(levels, **settings)
    if (source / MANIFEST).exists():
        return _given(Store(source), stored, classes)
    chosen = choose(data, classes, images, least_side)
    stored |= split_settings(chosen.split) | (
        {"part": [classes, images, *[least_side] * bool(least_side)]} if classes or images else {}
    )
    key = hashlib.sha256(json.dumps([str(source), stored]).encode()).hexdigest()[:10]
    folder = home() / "stores" / f"{source.name}-{stored['effort']}-{key}"
    scheduler = os.environ.get(SCHEDULER)
    with lock(folder.name):
        store = build(chosen, folder, stored["levels"], splits=_known_splits(chosen), scheduler=scheduler, **settings)
    for path, problem in store.manifest.left_out.items():
        print(f"{LEFT_OUT}{path!r}: {problem}", file=sys.stderr)
    return store


def choose(data: str | PathLike[str], classes: int = 0, images: int = 0, least_side: int = 0) -> Images:
    """A data set's images: all, or a seeded choice of so many `classes` or `images`.

    Without splits of its own, it is divided 8:1:1. A choice of images is not divided, and has none
    with a side below `least_side`.
    """
    root, samples, split = find(data)
    if all(sample.split == "train" for sample in samples):
        split = split or _OWN_SPLIT
    if whole_number("classes", classes, 0, 2**31):
        labels = set(sorted({sample.label for sample in samples}, key=partial(lot, "classes", 0))[:classes])
        samples = [sample for sample in samples if sample.label in labels]
    if whole_number("images", images, 0, 2**31):
        large = (one for one in sorted(samples, key=_place) if not least_side or _side(root / one.path) >= least_side)
        return Images(root, sorted(islice(large, images)))
    return Images(root, samples, split)


def sample_of(store: Store, images: int, split: str | None = None) -> list[int]:
    """The places of a seeded choice of so many images in a split, or of all for 0."""
    samples = store.samples(store.rows(split))
    return sorted(sorted(range(len(samples)), key=lambda index: _place(samples[index]))[: images or None])


def _side(path: Path) -> int:
    try:
        return min(open_image(path).size)
    except ImageError:
        return 0


def check_classes(samples: Collection[Sample]) -> None:
    """Refuse images on which no classifier can be trained and tested."""
    trained, held = ({one.label for one in samples if (one.split == "train") == wanted} for wanted in (True, False))
    if len(trained | held) < 2:
        raise ValueError("the data needs at least two class folders")
    if not held:
        raise ValueError("the data has no test images: a class needs 3 images, and a store needs --split 8:1:1")
    for label in sorted(held - trained):
        raise ValueError(f"the class {label!r} has no training images; pool them with `haid build --split 8:1:1`")


def facts(data: str, store: Store) -> dict[str, Any]:
    """What a recorded run says of its data."""
    sides = [min(store.drawing(row, 0).size) for row in store.rows(None).tolist()]
    counts = {split: len(store.rows(split)) for split in store.splits}
    about = {"data": Path(data).name, "digest": store.source_digest, "effort": store.effort}
    return (
        about
        | {"classes": len(store.classes), "side": round(median(sides)), "left_out": len(store.manifest.left_out)}
        | counts
    )


def _given(store: Store, wanted: dict[str, Any], classes: int) -> Store:
    if not len(store.rows(None, wanted["levels"][-1])):
        raise ValueError(f"{store.folder} is empty")
    have, want = (mode_number(settings["mode"]) for settings in (store.manifest.settings, wanted))
    if have != want:
        raise ValueError(f"{store.folder} holds mode {have}, not mode {want}")
    if 0 < classes < len(store.classes):
        raise ValueError(f"{store.folder} is used whole; set classes to 0")
    return store


def _known_splits(images: Images) -> dict[str, str]:
    """The splits in other stores of these images, so that all agree even after the folder has grown."""
    known: dict[str, str] = {}
    for folder in sorted((home() / "stores").glob("*")) if images.split else ():
        with suppress(StoreError):
            manifest = Manifest.read(folder)
            if Path(manifest.source) == images.root and manifest.settings.get("split") == list(images.split or ()):
                store = Store(folder)
                known |= {sample.path: sample.split for sample in store.samples(store.rows(None))}
    return known
