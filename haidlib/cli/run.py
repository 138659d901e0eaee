"""Execute the study's notebooks for the book."""

import argparse
import os
import re
import sys
import threading
import time
from concurrent.futures import wait

from .options import add_scheduler_option

_SUMMARIES = "index", "runs"  # these notebooks run last, because they read what the others record
_GPU_PROFILES = "gpu", "paper"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("notebooks", nargs="*", metavar="notebook", help="names from notebooks/ (default: all)")
    parser.add_argument(
        "--profile", default="demo", help="demo (the default), cpu, gpu, paper, or your own from profiles/"
    )
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; a list is written 10,30,100",
    )
    parser.add_argument("--record", action="store_true", help="write the tables to results/<profile>/")
    parser.add_argument("--name", type=_name, default="", help="keep the tables in $HAID_HOME/results/NAME/")
    parser.add_argument("--dry-run", action="store_true", help="list the trials, check the data, and estimate the cost")
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="notebooks at once (default 1, or up to 4 for the unchanged demo profile)"
    )
    parser.add_argument("--allow-cpu", action="store_true", help="start the gpu or paper profile without a GPU")
    add_scheduler_option(parser)


def _name(text: str) -> str:
    if text and not re.fullmatch(r"\w[\w .+-]*", text):
        raise argparse.ArgumentTypeError("a run's name has letters, digits, spaces and the signs . + - _")
    return text


def _check_devices(options: argparse.Namespace) -> None:
    """Name the devices that will train. Refuse a profile that needs a GPU if one of them is a CPU."""
    from ..cluster import SCHEDULER, connected, worker_devices
    from ..study.hardware import device_name, why_no_gpu

    if address := options.scheduler or os.environ.get(SCHEDULER):
        with connected(address) as client:
            devices = {device.name: device.why_no_gpu for device in worker_devices(client)}
    else:
        cause = why_no_gpu()
        devices = {device_name(): cause}
    machine = "a worker of the cluster" if address else "this machine"
    causes = list(filter(None, devices.values()))
    if causes and options.profile in _GPU_PROFILES and not options.allow_cpu:
        raise ValueError(
            f"the {options.profile} profile needs a GPU, and {machine} has none that works ({causes[0]}); "
            "add --allow-cpu to train on the CPU, which takes far longer"
        )
    print(f"{'worker devices' if address else 'device'}: {'; '.join(sorted(devices))}", flush=True)


def main(options: argparse.Namespace) -> int:
    """Run each notebook. The status is 1 if any failed."""
    from ..parallel import cores, threads
    from ..primitive.limits import whole_number
    from ..progress import say
    from ..study.notebooks import Job, NotebookError, execute, kill_kernels, plan, planned

    jobs = plan(options.profile, options.notebooks, dict(options.parameter))
    if options.dry_run:
        from ..planning.dry_run import report

        return 0 if report({job.name: planned(job) for job in jobs}) else 1
    # A demo notebook spends most of its time on one core, in imports. A real one keeps all cores busy.
    usual = min(cores(), 4) if options.profile == "demo" and not options.parameter else 1
    among = min(len(jobs), whole_number("--jobs", usual if options.jobs is None else options.jobs, 1, 1000))
    _check_devices(options)
    stopping = threading.Event()

    def succeeds(job: Job) -> bool:
        say(f"running {job.name} with the {options.profile} profile")
        start = time.monotonic()
        try:
            page = execute(job, options.profile if options.record else None, options.scheduler, among, options.name)
        except NotebookError as error:
            if not stopping.is_set():
                print(f"haid run: {error}", file=sys.stderr)
            return False
        say(f"wrote {page} after {time.monotonic() - start:.0f} s")
        return True

    first = [job for job in jobs if among > 1 and job.name not in _SUMMARIES]
    with threads(max(among, 1)) as pool:
        running = [pool.submit(succeeds, job) for job in first]
        try:
            done = [one.result() for one in running]
        except BaseException:
            stopping.set()
            while wait([one for one in running if not one.cancel()], timeout=0.1).not_done:
                kill_kernels()
            raise
    return 0 if all(done + [succeeds(job) for job in jobs if job not in first]) else 1
