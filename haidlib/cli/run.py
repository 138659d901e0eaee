"""Execute the study's notebooks for the book."""

import argparse
import sys
import time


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


def main(options: argparse.Namespace) -> int:
    """Run each notebook. The status is 1 if any failed."""
    from ..study.notebooks import NotebookError, execute, plan

    status = 0
    for job in plan(options.profile, options.notebooks, dict(options.parameter)):
        print(f"running {job.name} with the {options.profile} profile", flush=True)
        start = time.monotonic()
        try:
            page = execute(job, options.profile if options.record else None)
            print(f"wrote {page} after {time.monotonic() - start:.0f} s", flush=True)
        except NotebookError as error:
            print(f"haid run: {error}", file=sys.stderr)
            status = 1
    return status
