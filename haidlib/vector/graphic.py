"""A graphic: painted paths on a canvas."""

from dataclasses import dataclass, replace

from .paths import BOX, Path, Shape
from .svg_write import write_svg


@dataclass(frozen=True, eq=False, repr=False)
class Graphic:
    """Shapes in the order that they are painted, on a transparent canvas whose top-left corner is the origin."""

    shapes: tuple[Shape, ...]
    extent: tuple[float, float] = BOX, BOX
    """Width and height of the canvas, in the units of the paths."""
    size: tuple[float, float] | None = None
    """Width and height in pixels. Without them, it fills the space that it is given."""

    @property
    def paths(self) -> list[Path]:
        """The paths of all its shapes."""
        return [path for shape in self.shapes for path in shape.paths]

    def boxed(self) -> "Graphic":
        """The same picture, in units that make its longer side 256."""
        factor = BOX / max(self.extent)
        width, height = (side * factor for side in self.extent)
        return replace(self, shapes=tuple(shape.mapped(factor) for shape in self.shapes), extent=(width, height))

    def to_svg(self, size: float | None = None) -> str:
        """SVG text with only M, L, C and Z in its paths. `size` is the longer side in pixels, by default its own."""
        if size is None:
            return write_svg(self.shapes, self.extent, self.size)
        width, height = (side * size / max(self.extent) for side in self.extent)
        return write_svg(self.shapes, self.extent, (width, height))

    def __repr__(self) -> str:
        return f"<Graphic of {len(self.paths)} paths, {self.extent[0]:g} x {self.extent[1]:g} units>"

    def _repr_svg_(self) -> str:
        return self.to_svg(BOX)
