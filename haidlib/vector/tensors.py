"""Graphics as DeepSVG's tensors: a row of commands for each path."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from .graphic import Graphic
from .paths import BOX, Paint, Path, Pen, Shape, pen_paint

COMMANDS = "SOS", "M", "L", "C", "Z", "EOS"
SOS, M, L, C, Z, EOS = range(6)
OUTLINE, FILL, ERASE = range(3)
PAD = -1
USED = np.array([[0] * 6, [0] * 4 + [1] * 2, [0] * 4 + [1] * 2, [1] * 6, [0] * 6, [0] * 6], bool)  # by each command
MAX_CELLS = 20_000_000  # paths times commands


class Tensors(NamedTuple):
    """A graphic in the 256 box. The first four are DeepSVG's, and are all that a model need give."""

    commands: np.ndarray
    """(paths, 2 + commands): SOS, then M, L, C and Z, and EOS to the end, each as its place in `COMMANDS`."""
    arguments: np.ndarray
    """(paths, 2 + commands, 6): x and y of two control points and the end. What a command does not use is -1."""
    visibility: np.ndarray
    """(paths,): false for a row that only pads."""
    fill: np.ndarray
    """(paths,): 0 for an outline, 1 for a filled path, and 2 for a hole that `normalise` has turned clockwise."""
    shape: np.ndarray | None = None
    """(paths,): each path's place in `paints`. Paths with the same one are painted together."""
    paints: tuple[Paint, ...] = ()
    extent: tuple[float, float] = BOX, BOX
    size: tuple[float, float] | None = None


def to_tensors(
    graphic: Graphic, paths: int | None = None, commands: int | None = None, rounded: bool = False
) -> Tensors:
    """A graphic's tensors, padded to so many paths and commands, or else as small as can be.

    A graphic with more is refused. `rounded` gives whole numbers, which moves no line by more than 0.71 pixels.
    Points outside the box stay there.
    """
    graphic = graphic.boxed()
    rows = [(index, path) for index, shape in enumerate(graphic.shapes) for path in shape.paths]
    steps = [list(path.commands()) for _, path in rows]
    longest = max(map(len, steps), default=0)
    paths, commands = len(rows) if paths is None else paths, longest if commands is None else commands
    if len(rows) > paths:
        raise ValueError(f"too many paths: the graphic has {len(rows):,}, and the tensors hold {paths:,}")
    if longest > commands:
        raise ValueError(f"too many commands: a path has {longest:,}, and the tensors hold {commands:,}")
    if paths * commands > MAX_CELLS:
        raise ValueError(f"too many commands: {paths:,} paths of {commands:,} are over the limit of {MAX_CELLS:,}")
    names, arguments = np.full((paths, commands + 2), EOS), np.full((paths, commands + 2, 6), PAD, np.float32)
    fill, shape = np.full(paths, OUTLINE), np.full(paths, PAD)
    names[:, 0] = SOS
    for row, ((index, path), own) in enumerate(zip(rows, steps, strict=True)):
        names[row, 1 : 1 + len(own)] = [COMMANDS.index(name) for name, _ in own]
        arguments[row, 1 : 1 + len(own)] = [[PAD] * (6 - len(numbers)) + numbers for _, numbers in own]
        shape[row] = index
        fill[row] = ERASE if path.erases else OUTLINE if graphic.shapes[index].paint.fill == "none" else FILL
    arguments = arguments.round().astype(np.int64) if rounded else arguments
    paints = tuple(one.paint for one in graphic.shapes)
    return Tensors(names, arguments, shape != PAD, fill, shape, paints, graphic.extent, graphic.size)


def from_tensors(tensors: Tensors, pen_width: float = 4) -> Graphic:
    """The graphic in some tensors. Without `paints` it is black, and its outlines have this width."""
    commands, arguments, visibility, fill = (np.asarray(one) for one in tensors[:4])
    if commands.ndim != 2 or arguments.shape != (*commands.shape, 6) or not np.isfinite(arguments).all():
        raise ValueError("the tensors must be of one graphic, with six finite arguments for each command")
    if tensors.shape is None:
        shape, paints = (fill != OUTLINE).astype(int), (pen_paint(pen_width), Paint())
    else:
        shape, paints = np.asarray(tensors.shape), tensors.paints  # type: ignore[assignment]
    shapes = []
    for index, rows in groupby(sorted(np.flatnonzero(visibility), key=shape.__getitem__), shape.__getitem__):
        paths = [
            path._replace(erases=bool(fill[row] == ERASE))
            for row in rows
            for path in _paths(commands[row].tolist(), arguments[row])
        ]
        shapes += [Shape(tuple(paths), paints[index])] * bool(paths)
    return Graphic(tuple(shapes), tensors.extent, tensors.size)


def _paths(commands: list[int], arguments: np.ndarray) -> list[Path]:
    """A model may give commands in any order. A line or curve without a start only moves the pen."""
    pen, is_down = Pen(), False
    commands = commands[: [*commands, EOS].index(EOS)]
    for command, points in zip(commands, arguments[: len(commands)].reshape(-1, 3, 2).tolist(), strict=True):
        if command == M or (command in (L, C) and not is_down):
            pen.moveTo(points[2])
        elif command == L:
            pen.lineTo(points[2])
        elif command == C:
            pen.curveTo(*points)
        elif command == Z and is_down:
            pen.closePath()
        is_down = is_down if command == SOS else command != Z
    pen.endPath()
    return pen.paths
