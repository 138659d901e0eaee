"""Drawing a folder of images into a store."""

import io
import os
import sys
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ..parallel import cores, forks, in_order, threads
from ..primitive.fit import fit
from ..primitive.images import ImageError
from ..primitive.limits import whole_number
from ..primitive.settings import Settings, parse_levels
from .format import StoreError, row, source_digest
from .layout import ImageFolder, Sample
from .store import Store
from .writer import Writer, writing

LEVELS = (10, 30, 50, 100)
_SHAPES_PER_JOB = 1600


class Outcome(NamedTuple):
    """What became of one image. Without a row or a problem, the store has it already."""

    sample: Sample
    row: dict[str, Any] | None = None
    problem: str | None = None


def store_settings(levels: int | Iterable[int] = LEVELS, **settings: Any) -> dict[str, Any]:
    """All that decides a store's drawings, checked and in one spelling."""
    parsed = Settings.parse(**settings)
    return {"levels": parse_levels(levels), "generator": parsed.version} | asdict(parsed)


def build(
    source: str | PathLike[str],
    store: str | PathLike[str],
    levels: int | Iterable[int] = LEVELS,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    fork: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Store:
    """Draw the images in `source` into the folder `store`.

    `mode`, `effort`, `seed`, `opacity` and `resolution` are as in `fit`. Called again, it resumes,
    and brings the store into line with the folder. Images that cannot be read are left out, and
    listed in the store's `manifest.left_out`. The work goes to `workers` threads, by default one
    for each core, or to an `executor` with that many workers. `fork` uses processes on Linux, which
    is faster for small images, but unsafe in a program that has threads of its own.
    """
    stored = store_settings(levels, **settings)
    workers = cores() if workers is None else whole_number("workers", workers, 1, 4096)
    images = ImageFolder(Path(source).absolute())
    draw = partial(_draw_all, images.root, stored["levels"], settings)
    per_job = max(1, min(_SHAPES_PER_JOB // max(1, *stored["levels"]), len(images) // (8 * workers)))
    with (
        nullcontext(executor) if executor else _pool(workers, fork) as pool,
        writing(Path(store), stored, str(images.root)) as writer,
    ):
        _remove_departed(writer, images)
        wanted = ((sample, writer.digests.get(sample)) for sample in images)
        jobs = iter(lambda: list(islice(wanted, per_job)), [])
        outcomes = chain.from_iterable(in_order(pool, draw, jobs, 4 * workers))
        for outcome in tqdm(outcomes, total=len(images), unit="image", disable=not progress):
            if outcome.row:
                writer.add(outcome.sample, outcome.row)
            elif outcome.problem:
                writer.remove([outcome.sample])
                writer.left_out[outcome.sample.path] = outcome.problem
    return Store(store)


def _pool(workers: int, fork: bool) -> AbstractContextManager[Executor]:
    if not fork or workers == 1 or sys.platform != "linux":
        return threads(workers)
    fit(np.zeros((1, 1)), 1)  # load the kernels once, for all copies
    return forks(workers)


def _remove_departed(writer: Writer, images: ImageFolder) -> None:
    departed = set(writer.digests)
    if departed:
        departed.difference_update(images)
    if 2 * len(departed) > len(writer.digests):  # more likely the wrong folder than a deletion
        raise StoreError(f"most images in {writer.folder} are not in {images.root}; name a new folder for the store")
    writer.remove(departed)


def _draw_all(root: Path, levels: list[int], settings: dict, job: list[tuple[Sample, int | None]]) -> list[Outcome]:
    return [_draw(root, levels, settings, *item) for item in job]


def _draw(root: Path, levels: list[int], settings: dict, sample: Sample, stored_digest: int | None) -> Outcome:
    try:
        sample.path.encode()
        with open(os.path.join(root, sample.path), "rb", buffering=0) as file:
            content = file.read()
    except UnicodeEncodeError:
        return Outcome(sample, problem="its name is not valid UTF-8")
    except OSError as error:
        return Outcome(sample, problem=error.strerror)
    if (digest := source_digest(content)) == stored_digest:
        return Outcome(sample)
    try:
        return Outcome(sample, row(sample, digest, levels, fit(io.BytesIO(content), levels, **settings)))
    except ImageError as error:
        return Outcome(sample, problem=error.cause)
