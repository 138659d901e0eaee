"""Linear and radial gradients, as a fill or a stroke holds them."""

from typing import NamedTuple

from fontTools.misc.transform import Identity, Transform

GEOMETRY = {"linearGradient": ("x1", "y1", "x2", "y2"), "radialGradient": ("cx", "cy", "r", "fx", "fy", "fr")}


class Stop(NamedTuple):
    """A gradient's colour, as `#rrggbb`, and its opacity at an offset from 0 to 1."""

    offset: float
    colour: str
    opacity: float = 1


class Gradient(NamedTuple):
    """A gradient in SVG's terms. It is fixed to the canvas, and does not depend on its shape's bounding box."""

    kind: str
    """`linearGradient` or `radialGradient`."""
    geometry: tuple[float, ...]
    """x1, y1, x2 and y2 of a linear gradient, or cx, cy, r, fx, fy and fr of a radial one."""
    stops: tuple[Stop, ...]
    spread: str = "pad"
    """How it continues beyond its ends: `pad`, `reflect` or `repeat`."""
    transform: Transform = Identity
    """From the coordinates of `geometry` to those of the paths."""

    def transformed(self, matrix: Transform) -> "Gradient":
        """Return the gradient for paths that the matrix has been applied to."""
        return self._replace(transform=matrix.transform(self.transform))
