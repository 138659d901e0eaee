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
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import loky
import numpy as np
import pandas as pd
import torch
from filelock import FileLock

from ..cluster import SCHEDULER, connected, trial_resources, worker_devices, worker_threads
from ..files import atomic_write
from ..home import home, trial_folder
from ..identity.fingerprint import Dependency, DifferentCodeError, check_same_code, identify
from ..parallel import cores, in_order
from ..progress import NOTEBOOK, histories, waiting_for, watching_trials
from .hardware import device_name, keep_freed_memory

_one_trial_at_a_time = threading.RLock()  # torch has one random state for a whole process
_running: ContextVar[tuple[Path, Iterator[int]] | None] = ContextVar("running", default=None)


class _Job(NamedTuple):
    """A trial that has yet to run."""

    function: Callable[..., Mapping[str, Any]]
    arguments: dict[str, Any]
    folder: Path
    dependencies: list[Dependency]
    commit: str
    notebook: str


def grid(**axes: Iterable[Any]) -> list[dict[str, Any]]:
    """List every combination of some parameters' values.

    Args:
        **axes: The values of each parameter. A string counts as one value.

    Returns:
        One dictionary of parameters for each trial. The last parameter changes fastest.

    Example:
        >>> from haidlib.study.trials import grid
        >>> grid(level=[10, "raster"], seed=[0])
        [{'level': 10, 'seed': 0}, {'level': 'raster', 'seed': 0}]
    """
    lists = ([values] if isinstance(values, str) else values for values in axes.values())
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*lists)]


def run_trials(
    function: Callable[..., Mapping[str, Any]],
    trials: Iterable[Mapping[str, Any]],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    uses_gpu: bool = True,
    **shared: Any,
) -> pd.DataFrame:
    """Call `function(**trial, **shared)` for each trial, and keep the results in $HAID_HOME.

    A finished trial runs again only if its parameters, its data or the code that it can reach have changed.
    If $HAID_SCHEDULER names a Dask cluster, the trials run there.

    Args:
        function: The experiment. It returns a dictionary, whose NumPy arrays are kept for :func:`predictions` and
            whose other values go into the trial's row.
        trials: The parameters of each trial, for example from :func:`grid`. Before a trial, torch is seeded with
            its `seed`, or with 0 if it has none.
        workers: The number of local processes. The default is one for each core, or one in all on a GPU.
        executor: An executor that runs the trials, in place of local processes or a cluster.
        uses_gpu: False for trials that never use a GPU. They then run on all cores, on a machine with one too.
        **shared: Parameters that every trial gets.

    Returns:
        One row for each trial, in order. It holds the parameters, the returned values, and the columns `seconds`,
        `device`, `commit` and `trial`, which is the trial's identifier.

    Example:
        >>> from haidlib.study.trials import grid, run_trials
        >>> def square(side, scale):
        ...     return {"area": scale * side**2}
        >>> rows = run_trials(square, grid(side=[2, 3]), workers=1, scale=10)
        >>> rows["area"].tolist()
        [40, 90]
    """
    commit, notebook, jobs = _commit(), os.environ.get(NOTEBOOK, ""), []
    for trial in trials:
        arguments = dict(trial) | shared
        identity = identify([function, sorted(arguments.items())])
        jobs.append(_Job(function, arguments, trial_folder(identity.digest), identity.dependencies, commit, notebook))
    due = list({job.folder: job for job in jobs if not (job.folder / "row.json").exists()}.values())
    (home() / "trials").mkdir(parents=True, exist_ok=True)
    with watching_trials([job.folder for job in due], len({job.folder for job in jobs}) - len(due)):
        _run_all(due, workers, executor, uses_gpu)
    return pd.DataFrame([json.loads((job.folder / "row.json").read_bytes()) for job in jobs])


def _run_all(due: list[_Job], workers: int | None, executor: Executor | None, uses_gpu: bool) -> None:
    _pickle_torch_modules_by_name()
    if executor:
        list(in_order(executor, _run_on_worker, due, len(due)))
    elif due and (address := os.environ.get(SCHEDULER)):
        with connected(address, home() / "trials") as client:
            cluster = client.get_executor(
                pure=False, resources=trial_resources(worker_devices(client)) if uses_gpu else None
            )
            list(in_order(cluster, _run_on_worker, due, len(due)))
    else:
        _run_locally(due, workers or (1 if uses_gpu and torch.cuda.is_available() else cores()), uses_gpu)


def predictions(trial: str) -> dict[str, np.ndarray]:
    """Load the arrays that a trial returned.

    Args:
        trial: The trial's identifier, from the `trial` column of :func:`run_trials`.

    Returns:
        Each array, under the name that the trial's function gave it.

    Example:
        >>> from haidlib.study.trials import grid, predictions, run_trials
        >>> import numpy as np
        >>> rows = run_trials(lambda count: {"classes": np.arange(count)}, grid(count=[3]))
        >>> predictions(rows["trial"][0])
        {'classes': array([0, 1, 2])}
    """
    with np.load(trial_folder(trial) / "predictions.npz") as arrays:
        return dict(arrays)


def history(trial: str) -> pd.DataFrame:
    """Load the loss and the validation score of each epoch that a trial has trained so far.

    Args:
        trial: The trial's identifier, from the `trial` column of :func:`run_trials`.

    Returns:
        A row for each epoch, with the columns `training` (which call of `train` it was, from 0), `epoch` (from 1),
        `loss`, `validation` and `learning_rate`. It is empty if the trial trained nothing.

    Example:
        >>> import torch
        >>> from haidlib.study.training import train
        >>> from haidlib.study.trials import grid, history, run_trials
        >>> def experiment(epochs):
        ...     data = torch.rand(8, 3), torch.arange(8) % 2
        ...     return {"loss": train(torch.nn.Linear(3, 2), data, None, torch.optim.Adam, epochs=epochs)}
        >>> history(run_trials(experiment, grid(epochs=[3]))["trial"][0])["epoch"].tolist()
        [1, 2, 3]
    """
    trainings = enumerate(histories(trial_folder(trial)))
    rows = [{"training": number} | row for number, training in trainings for row in training["rows"]]
    return pd.DataFrame(rows, columns=["training", "epoch", "loss", "validation", "learning_rate"])


def by_seed(rows: pd.DataFrame, by: str | list[str]) -> dict[Any, list[str]]:
    """Return the trials in each group of rows, in the order of their seeds, so that they pair up across groups."""
    groups = rows.sort_values("seed", kind="stable").groupby(by, sort=False)["trial"]
    return {key: list(trials) for key, trials in groups}


def keep_weights(weights: Mapping[str, torch.Tensor]) -> None:
    """Save a model's weights with the running trial. Outside a trial, do nothing.

    Args:
        weights: A state dictionary. It replaces any that the trial saved before.

    Returns:
        Nothing. :func:`weights` loads what was saved.

    Example:
        >>> from haidlib.study.trials import grid, keep_weights, run_trials, weights
        >>> import torch
        >>> def experiment(width):
        ...     keep_weights({"bias": torch.zeros(width)})
        ...     return {"loss": 0.5}
        >>> trial = run_trials(experiment, grid(width=[2]))["trial"][0]
        >>> weights(trial)
        {'bias': tensor([0., 0.])}
    """
    if folder := running_trial():
        with atomic_write(folder / "weights.pt") as file:
            torch.save({name: tensor.cpu() for name, tensor in weights.items()}, file)


def weights(trial: str) -> dict[str, torch.Tensor]:
    """Load the weights that a trial saved with :func:`keep_weights`.

    Args:
        trial: The trial's identifier, from the `trial` column of :func:`run_trials`.

    Returns:
        The state dictionary, on the CPU.

    Example:
        >>> from haidlib.study.trials import grid, keep_weights, run_trials, weights
        >>> import torch
        >>> def experiment(width):
        ...     keep_weights(torch.nn.Linear(width, 2).state_dict())
        ...     return {}
        >>> rows = run_trials(experiment, grid(width=[4]))
        >>> torch.nn.Linear(4, 2).load_state_dict(weights(rows["trial"][0]))
        <All keys matched successfully>
    """
    return torch.load(trial_folder(trial) / "weights.pt")


def running_trial() -> Path | None:
    """Return the folder of the running trial, or None outside a trial."""
    running = _running.get()
    return running[0] if running else None


def next_checkpoint() -> Path | None:
    """Return the checkpoint file for the running trial's next training, or None outside a trial."""
    running = _running.get()
    return running[0] / f"checkpoint-{next(running[1])}.pt" if running else None


def _pickle_torch_modules_by_name() -> None:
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


def _run_locally(jobs: list[_Job], workers: int, uses_gpu: bool) -> None:
    """Run trials in new processes. Run them in this one if it has code or values that a new process would lack."""
    if (workers := min(workers, len(jobs))) > 1:
        variables = {} if uses_gpu else {"CUDA_VISIBLE_DEVICES": ""}
        pool = loky.ProcessPoolExecutor(workers, env=variables)  # it can send what a notebook defines
        try:
            list(in_order(pool, partial(_run_on_worker, threads=max(1, cores() // workers)), jobs, len(jobs)))
            return
        except DifferentCodeError as error:
            warnings.warn(f"the trials run one at a time, because {error}", stacklevel=3)
        finally:
            pool.shutdown(kill_workers=True)
    for job in jobs:
        _run_once(job, cores())


def _run_on_worker(job: _Job, threads: int | None = None) -> None:
    with _one_trial_at_a_time:
        check_same_code(job.dependencies)
        _run_once(job, threads or worker_threads())  # Dask itself gives torch one thread


def _run_once(job: _Job, threads: int | None) -> None:
    with _one_trial_at_a_time, waiting_for(FileLock(job.folder / ".lock"), "a trial"):  # notebooks may share it
        if not (job.folder / "row.json").exists():
            if threads:
                torch.set_num_threads(threads)
            _run_and_save(job)


def _run_and_save(job: _Job) -> None:
    folder = job.folder
    with atomic_write(folder / "about.json") as file:
        about = {"experiment": job.function, "model": job.arguments.get("model"), "notebook": job.notebook}
        file.write(json.dumps(about, default=_json_value).encode())
    keep_freed_memory()
    torch.manual_seed(job.arguments.get("seed", 0))
    token = _running.set((folder, itertools.count()))
    start = time.perf_counter()
    try:
        result = job.function(**job.arguments)
    finally:
        _running.reset(token)
    seconds = round(time.perf_counter() - start, 1)
    arrays = {name: value for name, value in result.items() if isinstance(value, np.ndarray)}
    row = job.arguments | {name: value for name, value in result.items() if name not in arrays}
    device = row.get("device") or device_name()
    row |= {"seconds": seconds, "device": device, "commit": job.commit, "trial": folder.name}
    with atomic_write(folder / "predictions.npz") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    with atomic_write(folder / "row.json") as file:
        file.write(json.dumps(row, default=_json_value).encode())
    for checkpoint in folder.glob("checkpoint-*.pt"):
        checkpoint.unlink()


def _json_value(value: Any) -> Any:
    """Convert a value that JSON cannot hold. A model or a transform appears in its row by name."""
    if isinstance(value, np.generic | torch.Tensor):
        return value.tolist()
    return str(value) if isinstance(value, Path) else getattr(value, "__name__", type(value).__name__)
