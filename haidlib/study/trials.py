"""Trials: function calls with plain parameters and a seed, run once and remembered."""

import copyreg
import importlib
import itertools
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import loky
import numpy as np
import pandas as pd
import torch
from filelock import FileLock

from ..cluster import SCHEDULER, connected
from ..files import atomic_write
from ..home import home
from ..parallel import cores, in_order
from .fingerprint import fingerprint
from .hardware import device_name

# By default glibc hands each batch's memory back to the system, which costs a third of the training time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}
_alone = threading.RLock()  # torch has one random state for a whole process
_checkpoints: ContextVar[Iterable[Path] | None] = ContextVar("checkpoints", default=None)


def grid(**axes: Iterable[Any]) -> list[dict[str, Any]]:
    """Every combination of the values, with the last axis changing fastest."""
    lists = ([values] if isinstance(values, str) else values for values in axes.values())
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*lists)]


def run_trials(
    function: Callable[..., Mapping[str, Any]],
    trials: Iterable[Mapping[str, Any]],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    **shared: Any,
) -> pd.DataFrame:
    """Call `function(**trial, **shared)` for each trial, and return one row for each.

    The function returns a dictionary. Its numbers go into the row, and its arrays are kept for
    `predictions`. A trial runs again only if its parameters, data or code have changed. Trials go to
    `workers` local processes (by default one for each core, or one on a GPU), to an `executor`,
    or to the Dask cluster that $HAID_SCHEDULER names.
    """
    code = fingerprint(function)
    calls = [dict(trial) | shared for trial in trials]
    folders = [_folder(fingerprint([code, sorted(call.items())])) for call in calls]
    due = {folder: call for folder, call in zip(folders, calls, strict=True) if not (folder / "row.json").exists()}
    workers = min(len(due), workers or (1 if torch.cuda.is_available() else cores()))
    threads = max(1, cores() // max(workers, 1))
    (home() / "trials").mkdir(parents=True, exist_ok=True)
    run = partial(_run, function, _commit())
    _send_torch_by_name()
    if executor:
        list(in_order(executor, partial(run, None), due.items(), len(due)))
    elif due and (address := os.environ.get(SCHEDULER)):
        with connected(address, home() / "trials") as client:
            cluster = client.get_executor(pure=False, resources=_resources(client.run(_worker_gpus)))
            list(in_order(cluster, partial(run, None), due.items(), len(due)))
    elif workers > 1:
        pool = loky.ProcessPoolExecutor(workers, env=_KEEP_MEMORY)  # it can send what a notebook defines
        try:
            list(in_order(pool, partial(run, threads), due.items(), len(due)))
        finally:
            pool.shutdown(kill_workers=True)
    else:
        list(map(partial(run, threads), due.items()))
    return pd.DataFrame([json.loads((folder / "row.json").read_bytes()) for folder in folders])


def predictions(trial: str) -> dict[str, np.ndarray]:
    """The arrays that a trial returned, by the `trial` column of its row."""
    with np.load(_folder(trial) / "predictions.npz") as arrays:
        return dict(arrays)


def by_seed(rows: pd.DataFrame, by: str | list[str]) -> dict[Any, list[str]]:
    """The trials in each group of rows, in the order of their seeds, so that they pair up across groups."""
    groups = rows.sort_values("seed", kind="stable").groupby(by, sort=False)["trial"]
    return {key: list(trials) for key, trials in groups}


def keep_weights(weights: Mapping[str, torch.Tensor]) -> None:
    """Keep a model's weights with the running trial. Outside a trial, do nothing."""
    if checkpoint := next_checkpoint():
        with atomic_write(checkpoint.with_name("weights.pt")) as file:
            torch.save({name: tensor.cpu() for name, tensor in weights.items()}, file)


def weights(trial: str) -> dict[str, torch.Tensor]:
    """The weights that a trial kept, by the `trial` column of its row."""
    return torch.load(_folder(trial) / "weights.pt")


def next_checkpoint() -> Path | None:
    """Where the running trial's next training keeps its checkpoint. Outside a trial, nowhere."""
    paths = _checkpoints.get()
    return None if paths is None else next(iter(paths))


def _folder(trial: str) -> Path:
    return home() / "trials" / trial


def _worker_gpus(dask_worker: Any) -> tuple[str | None, bool]:
    """The GPU that a Dask worker trains on, and whether it has declared one."""
    gpu = str(torch.cuda.get_device_properties(0).uuid) if torch.cuda.is_available() else None
    return gpu, "GPU" in dask_worker.state.total_resources


def _resources(workers: Mapping[str, tuple[str | None, bool]]) -> dict[str, int] | None:
    """What a trial asks of the scheduler, so that it has a GPU to itself if there are any."""
    declared = [gpu for gpu, has_declared in workers.values() if has_declared]
    gpus = list(filter(None, declared or [gpu for gpu, _ in workers.values()]))
    if gpus and (not declared or len(set(gpus)) < len(gpus)):
        raise ValueError("start one worker for each GPU, with its own CUDA_VISIBLE_DEVICES and --resources GPU=1")
    return {"GPU": 1} if declared else None


def _send_torch_by_name() -> None:
    """cloudpickle sends `torch.classes` with any function that says `.classes`, and fails on such modules."""
    for name, module in list(sys.modules.items()):
        if name.startswith("torch.") and isinstance(module, ModuleType) and type(module) is not ModuleType:
            copyreg.pickle(type(module), lambda module: (importlib.import_module, (module.__name__,)))


def _commit() -> str:
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(
            command, cwd=Path(__file__).parent, capture_output=True, text=True, check=True
        ).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _run(function: Callable, commit: str, threads: int | None, job: tuple[Path, dict[str, Any]]) -> None:
    folder, call = job
    with _alone, FileLock(folder / ".lock"):  # another notebook may share the trial
        if not (folder / "row.json").exists():
            _run_alone(function, commit, threads, folder, call)


def _run_alone(function: Callable, commit: str, threads: int | None, folder: Path, call: dict[str, Any]) -> None:
    if threads:
        torch.set_num_threads(threads)
    torch.manual_seed(call.get("seed", 0))
    token = _checkpoints.set(folder / f"checkpoint-{number}.pt" for number in itertools.count())
    start = time.perf_counter()
    try:
        result = function(**call)
    finally:
        _checkpoints.reset(token)
    seconds = round(time.perf_counter() - start, 1)
    arrays = {name: value for name, value in result.items() if isinstance(value, np.ndarray)}
    row = call | {name: value for name, value in result.items() if name not in arrays}
    row |= {"seconds": seconds, "device": row.get("device") or device_name(), "commit": commit, "trial": folder.name}
    with atomic_write(folder / "predictions.npz") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    with atomic_write(folder / "row.json") as file:
        file.write(json.dumps(row, default=_plain).encode())
    for checkpoint in folder.glob("checkpoint-*.pt"):
        checkpoint.unlink()


def _plain(value: Any) -> Any:
    """A model or transform appears in its row by name."""
    if isinstance(value, np.generic | torch.Tensor):
        return value.tolist()
    return str(value) if isinstance(value, Path) else getattr(value, "__name__", type(value).__name__)
