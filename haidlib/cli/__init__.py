"""The `haid` command. It handles arguments only, and imports the library once it knows what to do."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from . import build, data, run


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _Parser(prog="haid", description="Draw images with simple shapes, and study what models learn from them.")
    parser.add_argument("--version", action="version", version=f"haid {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for module in build, data, run:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    options = parser.parse_args(arguments)
    try:
        return options.main(options)
    except KeyboardInterrupt:
        print(f"haid {options.command}: interrupted", file=sys.stderr)
        return 130
    except ModuleNotFoundError as error:
        problem = f"{error.name} is missing; install haidlib with its `study` extra"
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        problem = str(error)
    print(f"haid {options.command}: {problem}", file=sys.stderr)
    return 1
