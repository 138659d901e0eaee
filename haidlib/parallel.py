"""Spreading work over an executor."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TypeVar

CORES = "HAID_CORES"
Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """How many processors this process may use: all, unless $HAID_CORES gives it a share."""
    if share := os.environ.get(CORES):
        return int(share)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[Executor]:
    """A pool of threads that does not hold up an error, or Ctrl-C, to finish its work."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def forks(count: int) -> Iterator[Executor]:
    """A pool of copies of this process, which end with it. Unlike threads, they share no GIL."""
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _serve_parent) as pool:
        pool.submit(int).result()  # fork now, before the caller takes locks that the copies would inherit
        yield pool


def local_pool(count: int, fork: bool) -> AbstractContextManager[Executor]:
    """`forks` where they are allowed and of use, or else `threads`."""
    return forks(count) if fork and count > 1 and sys.platform == "linux" else threads(count)


def _serve_parent() -> None:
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
