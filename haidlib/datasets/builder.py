"""Drawing a folder of images into a store."""

import heapq
import io
from collections.abc import Iterable, Mapping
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
from .filling import Outcome, Task, Unreadable, Workforce, fill, read_file
from .format import MANIFEST, Manifest, row, source_digest
from .layout import Images, Sample
from .sources import find, name_or_folder
from .splits import Shares, image_lot, split_settings
from .store import Store

LEVELS = (10, 30, 50, 100)
_SAMPLED = 500  # images that set the prices of a budget


def store_settings(levels: int | Iterable[int] = LEVELS, **settings: Any) -> dict[str, Any]:
    """All that decides a store's drawings, checked and in one spelling."""
    parsed = Settings.parse(**settings)
    return {"levels": parse_levels(levels), "generator": parsed.version} | asdict(parsed)


def build(
    source: str | PathLike[str] | Images,
    store: str | PathLike[str],
    levels: int | Iterable[int] = LEVELS,
    *,
    budget: str | None = None,
    split: Shares | None = None,
    split_seed: int = 0,
    splits: Mapping[str, str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    fork: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Store:
    """Draw the images in `source`, a folder or the name of a data set, into the folder `store`.

    Called again, it resumes, and brings the store into line with the folder. Images that cannot
    be read are left out, and listed in the store's `manifest.left_out`.

    Args:
        budget: "gain" or "entropy" gives each image its own number of shapes, with about the level as the mean.
        split: shares such as "8:1:1" or "9:1", in which each class is pooled and divided.
        split_seed: decides which images go where.
        splits: the splits that some images have already, by path.
        workers: how many images are drawn at once. By default, one for each core.
        executor: does the work, in place of threads.
        scheduler: the address of a Dask scheduler, whose workers do it.
        fork: use processes on Linux. That is faster for small images, but unsafe in a program with threads.
        settings: `mode`, `effort`, `seed`, `opacity` and `resolution`, as in `fit`.
    """
    stored = store_settings(levels, **settings)
    images = source if isinstance(source, Images) else find(name_or_folder(source))
    stored |= split_settings(images.split if split is None else split, split_seed)
    if budget is not None:
        stored |= {"budget": budget, "prices": _prices(Path(store), images, stored, budget)}
    if fork and not scheduler:
        fit(np.zeros((1, 1)), 1)  # load the kernels once, for all copies

    def task(sample: Sample, digest: int | None) -> Task:
        return partial(_draw, images.root, stored, settings, sample, digest)

    return fill(Path(store), stored, images, task, Workforce(workers, executor, scheduler, fork, progress), splits)


def _prices(store: Path, images: Images, stored: dict[str, Any], budget: str) -> list[float]:
    """Those that the store has, so that an image's drawing never depends on later ones, or else a sample's."""
    if (store / MANIFEST).exists():
        return Manifest.read(store).settings.get("prices", [])
    values = []
    for sample in heapq.nsmallest(_SAMPLED, images.samples, partial(image_lot, "budget", 0)):
        with suppress(ImageError):
            values.append(worths(open_image(images.root / sample.path), budget, stored["levels"][-1], stored["mode"]))
    if not values:
        raise ValueError(f"no image in {images.root} can be read")
    return prices(values, stored["levels"])


def _draw(root: Path, stored: dict[str, Any], settings: dict, sample: Sample, stored_digest: int | None) -> Outcome:
    try:
        content, levels = read_file(root, sample.path), stored["levels"]
        if (digest := source_digest(content)) == stored_digest:
            return Outcome(sample)
        image = open_image(io.BytesIO(content))
        if "budget" in stored:
            levels = counts(worths(image, stored["budget"], levels[-1], stored["mode"]), levels, stored["prices"])
        return Outcome(sample, [row(sample, digest, levels, fit(image, levels, **settings))])
    except Unreadable as error:
        return Outcome(sample, problem=str(error))
    except ImageError as error:
        return Outcome(sample, problem=error.cause)
