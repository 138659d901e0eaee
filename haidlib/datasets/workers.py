"""Running many small tasks on threads, processes or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..cluster import connected
from ..parallel import cores, in_order, local_pool
from ..primitive.images import ImageError
from ..primitive.limits import whole_number

_CLUSTER_WORKERS = 128  # the least that is kept busy, since more may join

Result = TypeVar("Result")


class Unreadable(ValueError):
    """A file that leaves its image out of the store."""


class Pool(NamedTuple):
    """An executor, and the number of its workers."""

    executor: Executor
    workers: int

    def run(self, tasks: Iterable[Callable[[], Result]], count: int, batch: int) -> Iterator[Result | str]:
        """Run `count` tasks, at most `batch` in one job. Yield each one's result, or why its file cannot be read."""
        waiting, size = iter(tasks), max(1, min(batch, count // (8 * self.workers)))
        jobs = iter(lambda: list(islice(waiting, size)), [])
        return chain.from_iterable(in_order(self.executor, _run_all, jobs, 4 * self.workers))


@dataclass(frozen=True)
class ExecutorConfig:
    """Where tasks run. The fields are the arguments of `build` that have the same names."""

    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    fork: bool = False
    progress: bool = False

    @contextmanager
    def pool(self, *shared: Path) -> Iterator[Pool]:
        """Start or join workers that can see the `shared` folders."""
        workers = 0 if self.workers is None else whole_number("workers", self.workers, 1, 4096)
        if self.scheduler:
            with connected(self.scheduler, *shared) as client:
                workers = workers or max(_CLUSTER_WORKERS, sum(client.nthreads().values()))
                yield Pool(client.get_executor(pure=False), workers)
        else:
            with nullcontext(self.executor) if self.executor else local_pool(workers or cores(), self.fork) as executor:
                yield Pool(executor, workers or cores())


def _run_all(job: list[Callable[[], Result]]) -> list[Result | str]:
    results: list[Result | str] = []
    for task in job:
        try:
            results.append(task())
        except (Unreadable, ImageError) as error:
            results.append(error.cause if isinstance(error, ImageError) else str(error))
    return results
