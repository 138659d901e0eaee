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


class CapacityError(ValueError):
    """A graphic with more "paths" or "commands" than the tensors hold."""

    def __init__(self, what: str, counts: str) -> None:
        super().__init__(what, counts)
        self.what, self.counts = what, counts

    def __str__(self) -> str:
        return f"too many {self.what}: {self.counts}"


class Tensors(NamedTuple):
    """A graphic as arrays, with its longer side as 256. The first four are DeepSVG's, and all that a model gives."""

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
    """Encode a graphic as DeepSVG's tensors, with a row of commands for each path.

    The graphic is scaled so that its longer side is 256. Points outside the canvas are not clipped.

    Args:
        graphic: The graphic to encode.
        paths: The number of rows to pad to. By default, the graphic's number of paths.
        commands: The number of commands to pad each row to, besides SOS and EOS. By default, the longest path's.
        rounded: Whether to round coordinates to integers, which moves no line by more than 0.71 pixels.

    Returns:
        A named tuple `Tensors`. Its arrays `commands`, `arguments`, `visibility` and `fill` hold the geometry. Its
        `paints` hold the colours, gradients and strokes, and `shape` gives each path's index among them.

    Raises:
        ValueError: If the graphic has more paths or commands than were asked for.

    Example:
        >>> from haidlib import vector
        >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
        >>> tensors = vector.to_tensors(graphic, paths=2, commands=5, rounded=True)
        >>> tensors.commands.tolist()
        [[0, 1, 2, 2, 4, 5, 5], [0, 5, 5, 5, 5, 5, 5]]
        >>> tensors.arguments[0, 1].tolist()
        [-1, -1, -1, -1, 20, 20]
    """
    graphic = graphic.boxed()
    rows = [(index, path) for index, shape in enumerate(graphic.shapes) for path in shape.paths]
    steps = [list(path.commands()) for _, path in rows]
    longest = max(map(len, steps), default=0)
    paths, commands = len(rows) if paths is None else paths, longest if commands is None else commands
    if len(rows) > paths:
        raise CapacityError("paths", f"the graphic has {len(rows):,}, and the tensors hold {paths:,}")
    if longest > commands:
        raise CapacityError("commands", f"a path has {longest:,}, and the tensors hold {commands:,}")
    if paths * commands > MAX_CELLS:
        raise CapacityError("commands", f"{paths:,} paths of {commands:,} are over the limit of {MAX_CELLS:,}")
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
    """Decode the tensors of one graphic, from :func:`to_tensors` or from a model.

    Args:
        tensors: A `Tensors`. For a model's output, `Tensors(commands, arguments, visibility, fill)` is enough.
        pen_width: The width of outlines, if the tensors hold no paints.

    Returns:
        A :class:`Graphic`. It is black if the tensors hold no paints.

    Example:
        >>> from haidlib import vector
        >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
        >>> commands, arguments, visibility, fill = vector.to_tensors(graphic)[:4]
        >>> vector.from_tensors(vector.Tensors(commands, arguments, visibility, fill))
        <Graphic of 1 paths, 256 x 256 units>
    """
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
    """Return the paths of one row. A model may give commands in any order, so a line without a start is a move."""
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
