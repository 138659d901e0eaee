"""A drawing: a background colour, and translucent shapes in the order that they are painted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np

from .limits import MAX_OUTPUT_SIZE, whole_number
from .raster import rasterise
from .saving import save
from .svg_read import read_svg
from .svg_write import write_svg


@dataclass(frozen=True, eq=False, repr=False)
class Drawing:
    """Shapes on a canvas. `drawing[:30]` is the drawing at the level of 30 shapes."""

    shapes: np.ndarray
    """One `kinds.SHAPE` record for each shape."""
    background: tuple[int, int, int]
    size: tuple[int, int]
    """Width and height of the source image, in pixels."""
    extent: tuple[float, float]
    """Width and height of the canvas, in the units of the shapes' geometry."""

    @classmethod
    def from_svg(cls, source: str | PathLike[str] | IO[bytes]) -> "Drawing":
        """Read an SVG that Primitive or `to_svg` wrote, from a path, a file or its text."""
        return cls(*read_svg(source))

    def to_svg(self, size: int | None = None) -> str:
        """The drawing as SVG text. `size` is the longer side, by default the source's."""
        return write_svg(self.shapes, self.background, self._output_size(size), self.extent)

    def render(self, size: int | None = None) -> np.ndarray:
        """Anti-aliased uint8 pixels, (height, width, 3). `size` is as in `to_svg`."""
        return next(self.frames([len(self)], size))

    def frames(self, levels: Sequence[int], size: int | None = None) -> Iterator[np.ndarray]:
        """`render` at each of several rising levels, painting every shape only once."""
        if any(lower > level for lower, level in pairwise([0, *levels])):
            raise ValueError("the levels must rise from 0")
        parts = (self.shapes[lower:level] for lower, level in pairwise([0, *levels]))
        return rasterise(parts, self.background, self._output_size(size), self.extent)

    def save(self, path: str | PathLike[str], size: int | None = None) -> None:
        """Write a .svg, .png or .jpg file, or a .gif that shows the shapes arriving. `size` is as in `to_svg`."""
        save(self, Path(path), size)

    def _output_size(self, size: int | None) -> tuple[int, int]:
        return self.size if size is None else scaled(self.size, whole_number("size", size, 1, MAX_OUTPUT_SIZE))

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, index: int | slice) -> "Drawing":
        return replace(self, shapes=self.shapes[index if isinstance(index, slice) else [index]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and self._content() == other._content()

    def _content(self) -> tuple:
        return self.shapes.tobytes(), self.background, self.size, self.extent

    def __repr__(self) -> str:
        return f"<Drawing of {len(self)} shapes, {self.size[0]} x {self.size[1]} pixels>"

    def _repr_svg_(self) -> str:
        return self.to_svg(min(max(*self.size, 256), 512))


def scaled(size: tuple[float, float], longer_side: int) -> tuple[int, int]:
    """A width and height in the same proportion, each at least one pixel."""
    width, height = (max(1, round(side * longer_side / max(size))) for side in size)
    return width, height
