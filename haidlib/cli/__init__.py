"""The `haid` command. It handles arguments only, and imports the library once it knows what to do."""

import argparse
import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import NoReturn

from .. import __version__
from ..files import abandon_and_exit
from . import build, check_gpu, clean, data, evaluate, export, fit, import_, info, run
from .messages import describe


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _Parser(prog="haid", description="Draw images with simple shapes, and study what models learn from them.")
    parser.add_argument("--version", action="version", version=f"haid {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for module in fit, build, info, export, import_, evaluate, data, run, check_gpu, clean:
        name = module.__name__.rpartition(".")[2].rstrip("_").replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    options = parser.parse_args(fit.as_go_reads(sys.argv[1:] if arguments is None else arguments))
    try:
        return options.main(options)
    except (ModuleNotFoundError, OSError, ValueError, BrokenExecutor) as error:
        print(f"haid {options.command}: {describe(error, options.command)}", file=sys.stderr)
        return 1


def console() -> NoReturn:
    """`main` as a process: Ctrl-C and SIGTERM end it at once, with one line and no unfinished files."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.filterwarnings("ignore", module="PIL")  # about metadata that a viewer would also ignore
    gc.set_threshold(100_000)  # importing Numba makes many objects and no garbage
    try:
        status = main()
        gc.freeze()  # spares a last collection
        sys.exit(status)
    except KeyboardInterrupt:
        print("haid: interrupted", file=sys.stderr, flush=True)
        abandon_and_exit(130)
