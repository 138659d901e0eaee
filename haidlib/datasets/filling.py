"""Bringing a store into line with its images, whether they are drawn or imported."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from ..cluster import connected
from ..parallel import cores, in_order, local_pool
from ..primitive.limits import whole_number
from .format import StoreError
from .layout import Images, Sample
from .splits import divide
from .store import Store
from .writer import Writer, writing

_SHAPES_PER_JOB = 1600
_CLUSTER_WORKERS = 128  # the least that is kept busy, since more may join


class Outcome(NamedTuple):
    """What became of one image. Without rows or a problem, the store has it already."""

    sample: Sample
    rows: list[dict[str, Any]] | None = None
    problem: str | None = None


Task = Callable[[], Outcome]  # it may be sent to another process


class Unreadable(ValueError):
    """A file that leaves its image out of the store."""


@dataclass(frozen=True)
class Workforce:
    """Who does the work. The fields are those of `build`."""

    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    fork: bool = False
    progress: bool = False

    @contextmanager
    def pool(self, *shared: Path) -> Iterator[tuple[Executor, int]]:
        """An executor whose workers can see the `shared` folders, and their number."""
        workers = 0 if self.workers is None else whole_number("workers", self.workers, 1, 4096)
        if self.scheduler:
            with connected(self.scheduler, *shared) as client:
                yield client.get_executor(pure=False), workers or max(_CLUSTER_WORKERS, sum(client.nthreads().values()))
        else:
            with nullcontext(self.executor) if self.executor else local_pool(workers or cores(), self.fork) as pool:
                yield pool, workers or cores()


def read_file(root: Path, path: str) -> bytes:
    """A file's content. A folder that has gone as a whole ends the build."""
    try:
        path.encode()
        with open(os.path.join(root, path), "rb", buffering=0) as file:
            return file.read()
    except UnicodeEncodeError:
        raise Unreadable("its name is not valid UTF-8") from None
    except OSError as error:
        if not root.is_dir():
            raise StoreError(f"{root} has gone, or a worker cannot see it") from None
        raise Unreadable(error.strerror) from None


def fill(
    folder: Path,
    settings: dict[str, Any],
    images: Images,
    task: Callable[[Sample, int | None], Task],
    workforce: Workforce,
    splits: Mapping[str, str] | None = None,
) -> Store:
    """Run a task for each image, given the digest that is stored for it, and keep the rows."""
    with workforce.pool(images.root) as (pool, workers), writing(folder, settings, str(images.root)) as writer:
        samples = images.samples
        if "split" in settings:
            kept = {**(splits or {}), **{sample.path: sample.split for sample in writer.digests}}
            samples = divide(samples, settings["split"], settings["split_seed"], kept)
        lost = set(writer.digests)
        if lost:
            lost.difference_update(samples)
        _check_loss(writer, lost, f"are not in {images.root}; name a new folder for the store")
        writer.remove(lost)
        per_job = max(1, min(_SHAPES_PER_JOB // max(1, *settings["levels"]), len(samples) // (8 * workers)))
        tasks = (task(sample, writer.digests.get(sample)) for sample in samples)
        jobs = iter(lambda: list(islice(tasks, per_job)), [])
        outcomes = chain.from_iterable(in_order(pool, _call_all, jobs, 4 * workers))
        unreadable = set()
        for sample, rows, problem in tqdm(outcomes, total=len(samples), unit="image", disable=not workforce.progress):
            if rows:
                writer.add(sample, rows)
            elif problem:
                writer.left_out[sample.path] = problem
                unreadable |= {sample} & writer.digests.keys()
        if unreadable:
            path = min(unreadable).path
            _check_loss(writer, unreadable, f"can no longer be read, such as {path}: {writer.left_out[path]}")
            writer.remove(unreadable)
    return Store(folder)


def _check_loss(writer: Writer, lost: Collection[Sample], cause: str) -> None:
    if 2 * len(lost) > len(writer.digests):  # more likely a mistake than a deletion
        raise StoreError(f"most images in {writer.folder} {cause}")


def _call_all(job: list[Task]) -> list[Outcome]:
    return [task() for task in job]
