"""Draw images with shapes. It takes Primitive's command line."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from .options import MODES, add_search_options

_EXAMPLES = """examples:
  haid fit -i cat.jpg -o cat.svg -o cat.png -n 100
  haid fit -i cat.jpg -o cat.gif -m triangle -n 50 -m ellipse -n 200
  haid fit -i photos/ -o 'small/{name}.svg' --max-bytes 1500
"""
_GO_SPELLINGS = [
    (r"^--(i|o|n|m|a|r|s|j|v|vv|bg|nth|rep)(?==|$)", r"-\1"),
    (r"^-([a-z][a-z-]{3,})(?==|$)", r"--\1"),
    (r"^(-vv?)=(1|true)$", r"\1"),
    (r"^-vv?=(0|false)$", ""),
]


def as_go_reads(arguments: Sequence[str]) -> list[str]:
    """Respell flags for argparse. Primitive, in Go, takes any flag with one dash or two, and a switch with a value."""
    return [spelling for argument in arguments if (spelling := _respelt(argument)) or not argument]


def _respelt(argument: str) -> str:
    for pattern, replacement in _GO_SPELLINGS:
        argument = re.sub(pattern, replacement, argument)
    return argument


class _Count(argparse.Action):
    """Each -n takes the -m, -a and -rep that came before it."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, count: Any, flag: Any = None
    ) -> None:
        options.stages = [*options.stages, (count, options.mode, options.opacity, options.repeat)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    _add_files(parser.add_argument_group("files").add_argument)
    _add_shapes(parser.add_argument_group("shapes").add_argument)
    _add_canvas(parser.add_argument_group("canvas").add_argument)
    add_search_options(parser)
    add = parser.add_argument
    add("-j", "--workers", type=int, default=0, metavar="N", help="images drawn at once (default 0: one for each core)")
    add("-v", "--verbose", action="count", default=0, help="report the files and the error")
    add("-vv", "--very-verbose", dest="verbose", action="store_const", const=2, help="and the error after each frame")
    add("-q", "--quiet", action="store_true", help="show no progress bar")


def _add_files(add: Any) -> None:
    images = "images or folders of them; - is standard input"
    add("-i", "--input", required=True, nargs="+", action="extend", metavar="PATH", help=images)
    outputs = (
        "a .svg, .png, .jpg or .gif file, or a folder for SVG files; - is SVG on standard output."
        " {name} stands for the image's name, and %%d or %%04d for a frame's number. May be repeated"
    )
    add("-o", "--output", required=True, action="append", metavar="PATH", help=outputs)
    add("-nth", "--nth-frame", type=int, default=1, metavar="N", help="with %%d, write every Nth frame and the last")
    add("--continue", dest="start", metavar="SVG", help="add the shapes to this drawing, ours or Primitive's")
    add("--weights", metavar="IMAGE", help="a mask that is bright where shapes should be spent")


def _add_shapes(add: Any) -> None:
    count = "how many shapes; if repeated, each takes the -m, -a and -rep before it"
    add("-n", "--shapes", dest="stages", type=int, action=_Count, default=[], metavar="N", help=count)
    add("-m", "--mode", default="1", help=f"{MODES} (default 1)")
    opacity = "opacity, 1 to 255, or 0 to let each shape choose (default 128; 0 with --effort best)"
    add("-a", "--alpha", "--opacity", dest="opacity", type=int, metavar="N", help=opacity)
    add("-rep", "--repeat", type=int, default=0, metavar="N", help="add N more shapes with each one that -n counts")
    add("--target-error", type=float, metavar="RMSE", help="stop at this error, from 0 to 255; -n is then optional")
    add("--max-bytes", type=int, metavar="N", help="stop before an SVG output outgrows this; -n is then optional")


def _add_canvas(add: Any) -> None:
    resolution = "reduce a larger image to this for the search; 0 never reduces (default 256)"
    add("-r", "--resolution", type=int, default=256, metavar="PIXELS", help=resolution)
    add("-s", "--size", type=int, default=1024, metavar="PIXELS", help="the output's longer side (default 1024)")
    add("-bg", "--background", metavar="COLOUR", help="hexadecimal or a name (default: the image's mean colour)")


def main(options: argparse.Namespace) -> int:
    """Draw each image. The status is 1 if any failed."""
    from .fit_job import fit_all

    return fit_all(options)
