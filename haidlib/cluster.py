"""Work on many machines, through a Dask scheduler."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from . import __version__

SCHEDULER = "HAID_SCHEDULER"  # the environment variable that gives notebooks the scheduler's address


class WorkerDevice(NamedTuple):
    """The device that a Dask worker trains on."""

    name: str
    gpu: str | None  # the GPU's unique identifier
    declared: bool  # whether the worker was started with `--resources GPU=1`
    why_no_gpu: str | None = None


@contextmanager
def connected(address: str, *shared: Path) -> Iterator[Any]:
    """Connect to a scheduler and wait for a worker. Refuse workers that lack this haidlib or the `shared` folders."""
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


def worker_devices(client: Any) -> list[WorkerDevice]:
    """Return the devices of the workers that get trials: those that declare a GPU, or all if none does."""
    devices = list(client.run(_device).values())
    return [device for device in devices if device.declared] or devices


def trial_resources(devices: Sequence[WorkerDevice]) -> dict[str, int] | None:
    """Return what a trial asks of the scheduler, so that it has a GPU to itself if there are any."""
    gpus = [device.gpu for device in devices if device.gpu]
    declared = any(device.declared for device in devices)
    if gpus and (not declared or len(set(gpus)) < len(gpus)):
        raise ValueError("start one worker for each GPU, with its own CUDA_VISIBLE_DEVICES and --resources GPU=1")
    return {"GPU": 1} if declared else None


def worker_threads() -> int | None:
    """Return the `--nthreads` of the Dask worker that runs this task, or None outside one."""
    with suppress(KeyError, ValueError):
        return sys.modules["distributed"].get_worker().state.nthreads
    return None


def _device(dask_worker: Any) -> WorkerDevice:
    from .study.hardware import device_name, gpu_identifier, why_no_gpu

    return WorkerDevice(device_name(), gpu_identifier(), "GPU" in dask_worker.state.total_resources, why_no_gpu())


def _problem(version: str, shared: tuple[Path, ...]) -> str | None:
    if version != __version__:
        return f"has haidlib {__version__}, not {version}"
    return next((f"cannot see {path}; put it on shared storage" for path in shared if not os.path.isdir(path)), None)
