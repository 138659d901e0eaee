"""The stores that notebooks draw on, made when they are missing."""

import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..cluster import SCHEDULER
from ..datasets import Store, StoreError, build
from ..datasets.authors import mode_number
from ..datasets.builder import store_settings
from ..datasets.format import MANIFEST, Manifest
from ..datasets.layout import Images, Sample
from ..datasets.misreading import REMEDY, describe_misread
from ..datasets.registry import lookup
from ..datasets.report import printing_warnings, warn, warn_about
from ..datasets.sources import find, home_folder, image_folder, is_named
from ..datasets.split_record import known_splits, read_record
from ..datasets.splits import hash_key, image_hash_key, split_settings
from ..home import home, lock
from ..primitive.images import ImageError, open_image
from ..primitive.limits import whole_number
from ..progress import waiting_for
from .project import LEFT_OUT

_OWN_SPLIT = 8, 1, 1
_image_key = partial(image_hash_key, "images", 0)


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
    prefix: str = ""

    def size(self) -> int:
        """Count its images, or guess if they are missing."""
        try:
            return self.images or len(choose(self.data, self.classes, prefix=self.prefix).samples)
        except (OSError, ValueError):
            return (lookup(self.data).size or [10_000])[0]

    def store(self) -> Store:
        """Return the store, and make it if it is missing."""
        return drawn(**self._asdict())


def drawn(
    data: str | PathLike[str],
    levels: Iterable[int],
    classes: int = 0,
    images: int = 0,
    least_side: int = 0,
    prefix: str = "",
    **settings: Any,
) -> Store:
    """Return a data set's store under $HAID_HOME, after bringing it up to date with its images.

    A folder without splits of its own is divided 8:1:1, in the same way for all its stores.

    Args:
        data: a name from `haid data`, a folder of images, or a store, which is taken as it is.
        levels: the numbers of shapes.
        classes: take a seeded choice of so many classes, or all for 0.
        images: take a seeded choice of so many images, or all for 0.
        least_side: leave images with a shorter side, in pixels, out of that choice, unless all have one.
        prefix: take only the files whose names begin so, if there are any.
        **settings: `mode`, `effort`, `seed`, `opacity` and `resolution`, as in :func:`haidlib.datasets.build`.

    Returns:
        The finished :class:`haidlib.datasets.Store`.

    Example:
        >>> from haidlib.study.stores import drawn
        >>> store = drawn("demo-photos", levels=[2, 5], classes=3)
        >>> len(store), store.splits
        (60, ['test', 'train', 'val'])
    """
    source, stored = image_folder(data), store_settings(levels, **settings)
    if (source / MANIFEST).exists():
        return _given(Store(source), stored, classes)
    chosen = choose(data, classes, images, least_side, prefix)
    stored |= split_settings(chosen.split) | (
        {"part": [classes, images, *[least_side] * bool(least_side)]} if classes or images else {}
    )
    stored |= {"prefix": prefix} if prefix else {}
    source = home_folder(str(data)) if is_named(data) else source  # a named data set keeps its stores if it moves
    key = hashlib.sha256(json.dumps([str(source), stored]).encode()).hexdigest()[:10]
    folder = home() / "stores" / f"{source.name}-{stored['effort']}-{key}"
    scheduler = os.environ.get(SCHEDULER)
    with waiting_for(lock(folder.name), f"the store of {source.name}"), printing_warnings():
        store = build(chosen, folder, stored["levels"], splits=_known_splits(chosen), scheduler=scheduler, **settings)
    for path, problem in store.manifest.left_out.items():
        print(f"{LEFT_OUT}{path!r}: {problem}", file=sys.stderr)
    return store


def choose(
    data: str | PathLike[str], classes: int = 0, images: int = 0, least_side: int = 0, prefix: str = ""
) -> Images:
    """Return a data set's images: all, or a seeded choice of so many `classes` or `images`.

    Without splits of its own, it is divided 8:1:1, unless it is a choice of images without classes. A choice leaves
    out the images with a side below `least_side`, unless all are that small. If any file's name begins with
    `prefix`, only such files count.
    """
    root, samples, split, unreadable, *_ = find(data)
    if not split and all(sample.split == "train" for sample in samples) and not _had_own_splits(root):
        split = _OWN_SPLIT
    samples = [sample for sample in samples if sample.path.rpartition("/")[2].startswith(prefix)] or samples
    if whole_number("classes", classes, 0, 2**31):
        labels = set(sorted({sample.label for sample in samples}, key=partial(hash_key, "classes", 0))[:classes])
        samples = [sample for sample in samples if sample.label in labels]
    if whole_number("images", images, 0, 2**31):
        samples = _choose_images(root, samples, images, least_side)
        split = split if len({sample.label for sample in samples}) > 1 else None
    return Images(root, samples, split, unreadable)


def _choose_images(root: Path, samples: list[Sample], count: int, least_side: int) -> list[Sample]:
    shuffled = sorted(samples, key=_image_key)
    large = (one for one in shuffled if not least_side or _side(root / one.path) >= least_side)
    if not (chosen := list(islice(large, count))):
        with printing_warnings():
            warn(f"no image in {root} has {least_side} pixels on its shorter side, so smaller ones are used")
    return sorted(chosen or shuffled[:count])


def sample_of(store: Store, images: int, split: str | None = None) -> list[int]:
    """Return the indices of a seeded choice of so many images in a split, or of all for 0."""
    samples = store.samples(store.rows(split))
    return sorted(sorted(range(len(samples)), key=lambda index: _image_key(samples[index]))[: images or None])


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


def _given(store: Store, wanted: dict[str, Any], classes: int) -> Store:
    if not len(store.rows(None, wanted["levels"][-1])):
        raise ValueError(f"{store.folder} is empty")
    have, want = (mode_number(settings["mode"]) for settings in (store.manifest.settings, wanted))
    if have != want:
        raise ValueError(f"{store.folder} holds mode {have}, not mode {want}")
    if 0 < classes < len(store.classes):
        raise ValueError(f"{store.folder} is used whole; set classes to 0")
    if misread := store.misread():
        raise StoreError(f"{store.folder}: {describe_misread(misread)}. {REMEDY}")
    with printing_warnings():
        warn_about(store)
    return store


def _stores_of(root: Path) -> Iterator[tuple[Path, Manifest]]:
    """Yield the stores under $HAID_HOME that were drawn from a folder."""
    for folder in sorted((home() / "stores").glob("*")):
        with suppress(StoreError):
            if Path((manifest := Manifest.read(folder)).source).resolve() == root.resolve():
                yield folder, manifest


def _had_own_splits(root: Path) -> bool:
    """Tell whether a folder once had held-out images, so that their absence must not divide its training images."""
    undivided = (read_record(*store) for store in _stores_of(root) if "split" not in store[1].settings)
    return any(split != "train" for record in undivided for split, _ in record.values())


def _known_splits(images: Images) -> dict[str | int, str]:
    """Return the splits in all stores of these images, so that they agree even after the folder has changed."""
    stores = _stores_of(images.root) if images.split else ()
    return known_splits(
        read_record(*store) for store in stores if store[1].settings.get("split") == list(images.split or ())
    )
