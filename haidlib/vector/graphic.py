"""A graphic: painted paths on a canvas."""

from dataclasses import dataclass, replace

from .paths import BOX, Path, Shape
from .svg_write import write_svg


@dataclass(frozen=True, eq=False, repr=False)
class Graphic:
    """Shapes in the order that they are painted, on a transparent canvas whose top-left corner is the origin.

    :func:`read_svg`, :func:`read_glyphs` and the `from_` functions make one. It shows itself in a notebook.

    Args:
        shapes: The shapes. Each is a `Shape` with `paths` and a `paint`, whose `fill` and `stroke` are `#rrggbb`,
            `none` or a `Gradient`.
        extent: The width and height of the canvas, in the units of the paths.
        size: The width and height in pixels. With `None`, the graphic fills the space that it is given.

    Example:
        >>> from haidlib import vector
        >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
        >>> graphic
        <Graphic of 1 paths, 128 x 64 units>
    """

    shapes: tuple[Shape, ...]
    extent: tuple[float, float] = BOX, BOX
    size: tuple[float, float] | None = None

    @property
    def paths(self) -> list[Path]:
        """The paths of all its shapes, in the order that they are painted.

        Returns:
            A list of `Path`. The method `commands` of each gives its M, L, C and Z with their coordinates.

        Example:
            >>> from haidlib import vector
            >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
            >>> list(graphic.paths[0].commands())
            [('M', [10.0, 10.0]), ('L', [50.0, 10.0]), ('L', [50.0, 30.0]), ('Z', [])]
        """
        return [path for shape in self.shapes for path in shape.paths]

    def boxed(self) -> "Graphic":
        """Scale the coordinates so that the canvas's longer side is 256 units.

        Returns:
            A graphic that shows the same picture.

        Example:
            >>> from haidlib import vector
            >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
            >>> graphic.boxed().extent
            (256.0, 128.0)
        """
        factor = BOX / max(self.extent)
        width, height = (side * factor for side in self.extent)
        return replace(self, shapes=tuple(shape.mapped(factor) for shape in self.shapes), extent=(width, height))

    def to_svg(self, size: float | None = None) -> str:
        """Write the graphic as SVG text, with only M, L, C and Z in its paths.

        Args:
            size: The longer side in pixels. By default the graphic keeps its own size, if it has one.

        Returns:
            The text of an SVG file.

        Example:
            >>> from haidlib import vector
            >>> graphic = vector.read_svg('<svg viewBox="0 0 128 64"><path d="M10 10H50V30Z"/></svg>')
            >>> graphic.to_svg()
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 64"><path d="M10 10 L50 10 L50 30 Z"/></svg>'
        """
        if size is None:
            return write_svg(self.shapes, self.extent, self.size)
        width, height = (side * size / max(self.extent) for side in self.extent)
        return write_svg(self.shapes, self.extent, (width, height))

    def __repr__(self) -> str:
        return f"<Graphic of {len(self.paths)} paths, {self.extent[0]:g} x {self.extent[1]:g} units>"

    def _repr_svg_(self) -> str:
        return self.to_svg(BOX)
