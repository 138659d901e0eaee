"""Execute the study's notebooks for the book."""

import argparse
import sys
import time

from .options import add_scheduler_option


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
    parser.add_argument("--dry-run", action="store_true", help="list the trials, check the data, and estimate the cost")
    add_scheduler_option(parser)


def main(options: argparse.Namespace) -> int:
    """Run each notebook. The status is 1 if any failed."""
    from ..study.notebooks import NotebookError, execute, plan, planned

    jobs, status = plan(options.profile, options.notebooks, dict(options.parameter)), 0
    if options.dry_run:
        from ..study.costs import report

        return 0 if report({job.name: planned(job) for job in jobs}) else 1
    for job in jobs:
        print(f"running {job.name} with the {options.profile} profile", flush=True)
        start = time.monotonic()
        try:
            page = execute(job, options.profile if options.record else None, options.scheduler)
            print(f"wrote {page} after {time.monotonic() - start:.0f} s", flush=True)
        except NotebookError as error:
            print(f"haid run: {error}", file=sys.stderr)
            status = 1
    return status
