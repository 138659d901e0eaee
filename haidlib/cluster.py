"""Work on many machines, through a Dask scheduler."""

import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import __version__

SCHEDULER = "HAID_SCHEDULER"  # the variable by which notebooks learn its address


@contextmanager
def connected(address: str, *shared: Path) -> Iterator[Any]:
    """A Dask client, once there is a worker. All must have this haidlib, and see the `shared` folders."""
    from distributed import Client, KilledWorker

    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its failures are raised, too
    with Client(address, timeout="10s", set_as_default=False) as client:
        if not client.nthreads():
            print(f"waiting for a worker to join {address}", file=sys.stderr)
            client.wait_for_workers(1)
        for worker, problem in client.run(_problem, __version__, shared).items():
            if problem:
                raise ValueError(f"the worker {worker} {problem}")
        try:
            yield client
        except (KilledWorker, CancelledError) as error:
            cause = "a job ended each worker that tried it" if isinstance(error, KilledWorker) else "it has gone"
            raise BrokenExecutor(f"the cluster at {address} failed: {cause}; run this again to resume") from None


def _problem(version: str, shared: tuple[Path, ...]) -> str | None:
    if version != __version__:
        return f"has haidlib {__version__}, not {version}"
    return next((f"cannot see {path}; put it on shared storage" for path in shared if not os.path.isdir(path)), None)
