"""Spreading work over an executor."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

CORES = "HAID_CORES"
OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """Return how many cores to use: $HAID_CORES, or else all that the affinity mask and a container's quota allow."""
    if share := os.environ.get(CORES, "").strip():
        if not share.isdecimal() or int(share) < 1:
            raise ValueError(f"${CORES} must be a whole number of at least 1, not {share!r}")
        return int(share)
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([visible, *_quotas()])


def _quotas() -> Iterator[int]:
    """Yield the processor quotas, rounded up to whole cores, of this process's control groups and their ancestors."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):  # version 2 names none
            continue
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = Path(path.lstrip("/"))
        for folder in group, *group.parents:  # a container may see its own group as the root
            with suppress(OSError, ValueError):  # there is no such file, or its quota is "max"
                text = " ".join((CGROUP_ROOT / controllers / folder / name).read_text() for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)


@contextmanager
def threads(count: int) -> Iterator[Executor]:
    """Open a thread pool that drops its remaining work on an error or on Ctrl-C."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def forks(count: int) -> Iterator[Executor]:
    """Open a pool of forked processes, which end with this one. Unlike threads, they share no GIL."""
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _initialise_worker) as pool:
        pool.submit(int).result()  # fork now, before the caller takes locks that the copies would inherit
        yield pool


def local_pool(count: int, fork: bool) -> AbstractContextManager[Executor]:
    """Return a pool of forked processes on Linux, if `fork` allows it and there are several, or else of threads."""
    return forks(count) if fork and count > 1 and sys.platform == "linux" else threads(count)


def _initialise_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def in_order(executor: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int) -> Iterator[Result]:
    """`executor.map`, with at most `ahead` jobs in memory at a time."""
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(partial(work, job)))  # as one value, which Dask does not take apart
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
