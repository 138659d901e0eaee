"""Drawing a folder of images into a store."""

import heapq
import io
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..primitive.fit import fit
from ..primitive.images import ImageError, open_image
from ..primitive.settings import Settings, parse_levels
from .budget import counts, prices, worths
from .filling import Checked, Rows, Steps, fill, read_file
from .format import COPIES, MANIFEST, Manifest, StoreError, row, source_digest
from .layout import Images, Sample
from .map_style import as_images
from .misreading import describe_misread, was_misread
from .sources import find
from .split_record import KnownSplits
from .splits import Shares, image_hash_key, split_settings
from .store import Store
from .workers import ExecutorConfig
from .writer import OtherGenerator, check_target

LEVELS = (10, 30, 50, 100)
_SAMPLED = 500  # images that set the prices of a budget


def store_settings(levels: int | Iterable[int] = LEVELS, **settings: Any) -> dict[str, Any]:
    """Check the settings that decide a store's drawings, and return them as a store records them."""
    parsed = Settings.parse(**settings)
    return {"levels": parse_levels(levels), "generator": parsed.version} | asdict(parsed)


def build(
    source: Any,
    store: str | PathLike[str],
    levels: int | Iterable[int] = LEVELS,
    *,
    budget: str | None = None,
    split: Shares | None = None,
    split_seed: int = 0,
    splits: KnownSplits | None = None,
    prune: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    fork: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Store:
    """Draw a folder of images, or a data set, into a store.

    Called again, it resumes, draws new and changed images, and follows renamed ones. An image that has gone or cannot
    be read is left out of every level, with a `StoreWarning` if it had a drawing. That is kept until the file returns.

    Args:
        source: a folder of images, which lie flat, by class, or by split and class; the name of a data set;
            or a map-style data set of torchvision's or Hugging Face's, or a dictionary of those by split. Images that
            have no files of their own are copied into the store.
        store: a new folder, or a store to resume or update.
        levels: the numbers of shapes.
        budget: "gain" or "entropy" gives each image its own number of shapes, with about the level as the mean.
        split: shares such as "8:1:1" or "9:1", in which each class is pooled and divided. Copies share a split.
        split_seed: decides which images go where.
        splits: the splits that some images have already, by path or by source digest.
        prune: delete the drawings of missing images.
        workers: how many images are drawn at once. By default, one for each core.
        executor: does the work, in place of threads.
        scheduler: the address of a Dask scheduler, whose workers do it.
        fork: use processes on Linux. That is faster for small images, but unsafe in a program with threads.
        progress: show a progress bar.
        **settings: `mode`, `effort`, `seed`, `opacity` and `resolution`, as in :func:`haidlib.fit`.

    Returns:
        The finished :class:`Store`. Its `changes` count what this call did, and its `manifest.left_out` says why each
        unreadable file was left out.

    Example:
        >>> from haidlib.datasets import build
        >>> store = build("demo-photos", "store", levels=[2, 5], split="8:1:1")
        >>> store
        <Store of 200 drawings at levels [2, 5]>
        >>> len(store.rows("test"))
        20
    """
    folder, stored = Path(store), store_settings(levels, **settings)
    images = _images(source, folder, progress)
    stored |= split_settings(images.split if split is None else split, split_seed)
    if budget is not None:
        stored |= {"budget": budget, "prices": _prices(folder, images, stored, budget)}
    if fork and not scheduler:
        fit(np.zeros((1, 1)), 1)  # load the kernels once, for all copies
    steps = Steps(
        check=lambda sample, for_misreading: partial(_check, images.root, sample.path, for_misreading),
        make=lambda sample: partial(_draw, images.root, stored, settings, sample),
    )
    try:
        config = ExecutorConfig(workers, executor, scheduler, fork, progress)
        built = fill(folder, stored, images, steps, config, splits, prune)
    except OtherGenerator as error:
        misread = Store(folder, images.root).misread() if Manifest.read(folder).finished else []
        raise StoreError(f"{error}. {describe_misread(misread)}" if misread else str(error)) from None
    if prune and not isinstance(source, str | PathLike) and images.root == (folder / COPIES).absolute():
        for path in set(images.root.glob("*/?????????-*")) - {images.root / sample.path for sample in images.samples}:
            path.unlink()
    return built


def _images(source: Any, store: Path, progress: bool) -> Images:
    if isinstance(source, Images):
        return source
    if isinstance(source, str | PathLike):
        return find(source)
    check_target(store)
    return as_images(source, store / COPIES, progress)


def _prices(store: Path, images: Images, stored: dict[str, Any], budget: str) -> list[float]:
    """Return the store's prices, so that a drawing never depends on later images, or else set them on a sample."""
    if (store / MANIFEST).exists():
        return Manifest.read(store).settings.get("prices", [])
    values = []
    for sample in heapq.nsmallest(_SAMPLED, images.samples, partial(image_hash_key, "budget", 0)):
        with suppress(ImageError):
            values.append(worths(open_image(images.root / sample.path), budget, stored["levels"][-1], stored["mode"]))
    if not values:
        raise ValueError(f"no image in {images.root} can be read")
    return prices(values, stored["levels"])


def _check(root: Path, path: str, for_misreading: bool) -> Checked:
    digest = source_digest(content := read_file(root, path))
    return Checked(digest, digest, for_misreading and was_misread(content))


def _draw(root: Path, stored: dict[str, Any], settings: dict, sample: Sample) -> Rows:
    content, levels = read_file(root, sample.path), stored["levels"]
    image = open_image(io.BytesIO(content))
    if "budget" in stored:
        levels = counts(worths(image, stored["budget"], levels[-1], stored["mode"]), levels, stored["prices"])
    return [row(sample, source_digest(content), levels, fit(image, levels, **settings))]
