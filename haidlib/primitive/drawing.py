"""A drawing: a background colour, and translucent shapes in the order that they are painted."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np

from .checks import check_layout, checked_numbers, checked_shapes
from .kinds import LARGEST
from .limits import MAX_OUTPUT_PIXELS, MAX_OUTPUT_SIZE, whole_number
from .raster import rasterise
from .saving import save
from .svg_read import read_svg
from .svg_write import write_svg


@dataclass(frozen=True, eq=False, repr=False)
class Drawing:
    """Shapes on a canvas, as `fit` returns them. `drawing[:30]` is the drawing at the level of 30 shapes.

    A drawing shows itself in a notebook. Invalid fields raise ValueError when it is made. Its array of shapes can
    change later, so that is checked whenever it is rendered, written or continued.

    Args:
        shapes: one record for each shape, in the order of painting.
        background: the colour of the canvas.
        size: the width and height at which it is shown.
        extent: the width and height of the canvas in the shapes' units.

    Example:
        >>> import haidlib
        >>> from PIL import Image
        >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
        >>> len(drawing), drawing.size, drawing.extent
        (20, (256, 256), (1024.0, 1024.0))
        >>> drawing[:5]
        <Drawing of 5 shapes, 256 x 256 pixels>
    """

    shapes: np.ndarray
    """A structured array with the fields `kind` (a mode's number), `geometry`, `colour` and `opacity`."""
    background: tuple[int, int, int]
    """Red, green and blue of the canvas, each from 0 to 255."""
    size: tuple[int, int]
    """Width and height in pixels, by default those of the source image."""
    extent: tuple[float, float]
    """Width and height of the canvas in the units of the shapes' geometry, each from 1 to 32,767."""

    def __post_init__(self) -> None:
        check_layout(self.shapes)
        vars(self).update(
            background=checked_numbers("background", self.background, 3, operator.index, 0, 255),
            size=checked_numbers("size", self.size, 2, operator.index, 1, MAX_OUTPUT_PIXELS),
            extent=checked_numbers("extent", self.extent, 2, float, 1, LARGEST),
        )

    @classmethod
    def from_svg(cls, source: str | PathLike[str] | IO[bytes]) -> "Drawing":
        """Read an SVG that Primitive or `to_svg` wrote.

        Args:
            source: a path, a binary file, or the SVG's text.

        Returns:
            The drawing, at the SVG's width and height.

        Raises:
            ValueError: if the SVG holds anything else. The message names it.

        Example:
            >>> import haidlib
            >>> from PIL import Image
            >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
            >>> haidlib.Drawing.from_svg(drawing.to_svg()) == drawing
            True
        """
        return cls(*read_svg(source))

    def to_svg(self, size: int | None = None) -> str:
        """Write the drawing as SVG.

        Args:
            size: the longer side in pixels. By default the drawing has its own `size`.

        Returns:
            The text of an SVG file.

        Example:
            >>> import haidlib
            >>> from PIL import Image
            >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
            >>> drawing.to_svg(size=512)[:64]
            '<svg xmlns="http://www.w3.org/2000/svg" width="512" height="512"'
        """
        return write_svg(checked_shapes(self.shapes), self.background, self._output_size(size), self.extent)

    def render(self, size: int | None = None) -> np.ndarray:
        """Paint the drawing, with anti-aliasing.

        Args:
            size: the longer side in pixels. By default the drawing has its own `size`.

        Returns:
            A uint8 array of RGB pixels, with the shape (height, width, 3).

        Example:
            >>> import haidlib
            >>> from PIL import Image
            >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
            >>> drawing.render(size=224).shape
            (224, 224, 3)
        """
        return next(self.frames([len(self)], size))

    def frames(self, levels: Sequence[int], size: int | None = None) -> Iterator[np.ndarray]:
        """Render several levels, and paint every shape only once.

        Args:
            levels: numbers of shapes, in rising order.
            size: the longer side in pixels. By default the drawing has its own `size`.

        Returns:
            An iterator with one array for each level, which is what `render` gives for that many shapes.

        Example:
            >>> import haidlib
            >>> from PIL import Image
            >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
            >>> [pixels.shape for pixels in drawing.frames([5, 20], size=32)]
            [(32, 32, 3), (32, 32, 3)]
        """
        if any(lower > level for lower, level in pairwise([0, *levels])):
            raise ValueError("the levels must rise from 0")
        shapes = checked_shapes(self.shapes)
        parts = (shapes[lower:level] for lower, level in pairwise([0, *levels]))
        return rasterise(parts, self.background, self._output_size(size), self.extent)

    def save(self, path: str | PathLike[str], size: int | None = None) -> None:
        """Write the drawing to a file, whole or not at all.

        Args:
            path: a name that ends in .svg, .png or .jpg, or in .gif for an animation of the shapes arriving.
            size: the longer side in pixels. By default the drawing has its own `size`.

        Example:
            >>> import haidlib
            >>> from PIL import Image
            >>> drawing = haidlib.fit(Image.radial_gradient("L"), shapes=20)
            >>> drawing.save("drawing.png", size=64)
            >>> haidlib.read_image("drawing.png").shape
            (64, 64, 3)
        """
        save(self, Path(path), size)

    def _output_size(self, size: int | None) -> tuple[int, int]:
        return self.size if size is None else scaled(self.size, whole_number("size", size, 1, MAX_OUTPUT_SIZE))

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, index: int | slice) -> "Drawing":
        shapes = self.shapes[index if isinstance(index, slice) else [index]]
        return type(self)(shapes, self.background, self.size, self.extent)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and self._content() == other._content()

    def _content(self) -> tuple:
        return self.shapes.tobytes(), self.background, self.size, self.extent

    def __repr__(self) -> str:
        return f"<Drawing of {len(self)} shapes, {self.size[0]} x {self.size[1]} pixels>"

    def _repr_svg_(self) -> str:
        return self.to_svg(min(max(*self.size, 256), 512))


def scaled(size: tuple[float, float], longer_side: int) -> tuple[int, int]:
    """Scale a width and height to this longer side. Each is at least one pixel."""
    width, height = (max(1, round(side * longer_side / max(size))) for side in size)
    return width, height
