"""Executing notebooks with a profile's parameters."""

import asyncio
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import jupytext
import nbformat
import pandas as pd
import papermill
import yaml
from jupyter_client import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from ..cluster import SCHEDULER
from ..datasets.report import WARNING, printable
from ..files import atomic_write
from ..home import home
from ..parallel import CORES, cores
from ..progress import NOTEBOOK, PROGRESS, say, showing
from ..yaml_text import read_yaml
from .pages import as_page
from .parameters import check_name, defaults, typed
from .project import LEFT_OUT, root
from .results import OUTPUT, SHOW_RECORD, Run, read_run

_managers: WeakSet[AsyncKernelManager] = WeakSet()
_KERNEL = Config(KernelManager={"transport_encryption": "auto"})


class NotebookError(RuntimeError):
    """A notebook that stopped with an error."""


class Job(NamedTuple):
    """A notebook, and the parameters that it will get."""

    name: str
    notebook: nbformat.NotebookNode
    parameters: dict[str, Any]
    shows_record: bool = False  # the unchanged demo only proves the code, so its page shows the recorded results


def plan(profile: str, names: Sequence[str], overrides: Mapping[str, str]) -> list[Job]:
    """Check all names and values before anything runs. Each override goes to the notebooks that have it."""
    profiles, sources = (
        {path.stem: path for path in sorted(root().glob(pattern))} for pattern in ("profiles/*.yml", "notebooks/*.py")
    )
    check_name("profile", profile, profiles)
    chosen = _read_profile(profiles[profile])
    names = [Path(name).stem for name in names]
    for name in [*names, *chosen]:
        check_name("notebook", name, sources)
    names = names or [*chosen, *sources]  # in the profile's order
    notebooks = {name: jupytext.reads(sources[name].read_text("utf-8-sig"), "py:percent") for name in names}
    known = {name: defaults(notebook) for name, notebook in notebooks.items()}
    for parameter in overrides:
        check_name("parameter", parameter, set().union(*known.values()))
    jobs = []
    for name, notebook in notebooks.items():
        own = {parameter: value for parameter, value in overrides.items() if parameter in known[name]}
        parameters = typed((chosen.get(name) or {}) | own, known[name])
        jobs.append(Job(name, notebook, parameters, shows_record=profile == "demo" and not own))
    return jobs


def _read_profile(path: Path) -> dict[str, dict[str, Any] | None]:
    try:
        profile = read_yaml(path.read_bytes()) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(profile, dict) or not all(isinstance(values, dict | None) for values in profile.values()):
        raise ValueError(f"{path} must list notebooks, each with its parameters indented below it")
    return {str(notebook): values for notebook, values in profile.items()}


def planned(job: Job) -> Any:
    """Run only a notebook's cells tagged `plan`, and return the `plan` that they make, if any."""
    scope = {"__name__": "__main__"} | defaults(job.notebook) | job.parameters
    for cell in job.notebook.cells:
        if "plan" in cell.metadata.get("tags", ()):
            exec(cell.source, scope)
    return scope.get("plan")


def execute(job: Job, record: str | None = None, scheduler: str | None = None, among: int = 1, name: str = "") -> Path:
    """Run a notebook, and put it in the book if it succeeds.

    `record` names the profile to record it under. `scheduler` is the address of a Dask cluster for its work.
    `among` notebooks run at once, and each gets its share of the cores. The tables go to $HAID_HOME/results, or
    to the folder `name` in it.
    """
    with tempfile.TemporaryDirectory() as scratch, showing(Path(scratch, "progress"), job.name):
        executed, tables = Path(scratch, "executed.ipynb"), Path(scratch, "tables")
        variables = {OUTPUT: str(tables), SHOW_RECORD: "1" if job.shows_record else ""}
        variables |= {SCHEDULER: scheduler} if scheduler else {}
        variables |= {PROGRESS: str(Path(scratch, "progress")), NOTEBOOK: job.name}
        if among > 1:
            share = str(max(1, cores() // among))
            variables |= {CORES: share, "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", share)}
        try:
            done = papermill.execute_notebook(
                job.notebook,
                executed,
                job.parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                config=_KERNEL,
                kernel_manager_class=_manager(variables),
                extra_arguments=["--log-level=CRITICAL"],  # or it may log the interrupt that shuts it down
            )
        except (papermill.PapermillExecutionError, DeadKernelError) as error:
            kept = _copy(executed, home() / "failed" / f"{job.name}.ipynb")
            cause = "its kernel died" if isinstance(error, DeadKernelError) else f"{error.ename}: {error.evalue}"
            raise NotebookError(f"{job.name} failed: {cause} (see {kept})") from None
        said = "".join(output.get("text", "") for cell in done.cells for output in cell.get("outputs", ()))
        lines = (line for line in said.splitlines(True) if line.startswith((LEFT_OUT, WARNING)))
        sys.stderr.writelines(dict.fromkeys(lines))
        nbformat.write(as_page(done), executed)
        page = _copy(executed, root() / "book" / f"{job.name}.ipynb")
        for about in tables.glob("*.json"):
            run = read_run(tables, about.stem)
            if run.is_real or not job.shows_record:
                say(_main_numbers(run.summary))
            _keep(run, home() / "results" / name, record)
        return page


def _keep(run: Run, folder: Path, profile: str | None) -> None:
    """Save a run in a folder, say so, and record it under the profile if one is given."""
    run.save(folder)
    say(f"the tables of {run.notebook} are in {folder}")
    if profile and not run.is_real:
        raise NotebookError(f"{run.notebook} was not recorded: it ran on demo data, which supports no claim")
    if profile:
        run.save(root() / "results" / profile)


def _main_numbers(summary: pd.DataFrame) -> str:
    """Return a summary without its intervals, as far as it fits a terminal."""
    table = summary.loc[:, ~summary.columns.astype(str).str.endswith(("_low", "_high"))]
    text = table.to_string(
        index=False, max_rows=30, max_cols=10, max_colwidth=24, float_format="{:.3g}".format, na_rep=""
    )
    return "\n".join(map(printable, text.splitlines()))


def _manager(variables: Mapping[str, str]) -> type:
    """Return a kernel manager that adds these environment variables to its kernel. papermill passes none on."""

    class Manager(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(env={**os.environ, **variables}, **options)
            _managers.add(self)

    return Manager


def kill_kernels() -> None:
    """Kill each running notebook's kernel and its workers. Ctrl-C does not reach kernels that other threads run."""
    for manager in list(_managers):
        if manager.provisioner:
            asyncio.run(manager.provisioner.kill())


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as file:
        file.write(source.read_bytes())
    return target
