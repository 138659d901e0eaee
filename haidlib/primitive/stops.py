"""Ending a drawing at an error or at a file size."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from .drawing import Drawing, scaled
from .images import reduced

_MEASURED_SIZE = 1024


def errors(drawing: Drawing, image: Image.Image, levels: Sequence[int]) -> Iterator[float]:
    """Yield the RMSE, from 0 to 255, at rising levels. An image above 1,024 pixels is reduced to that first."""
    target = _measured(image)
    values = np.asarray(target, np.float32)
    for pixels in replace(drawing, size=target.size).frames(levels):
        yield math.sqrt(np.square(pixels - values).mean(dtype=float))


def _measured(image: Image.Image) -> Image.Image:
    return reduced(image, scaled(image.size, min(max(image.size), _MEASURED_SIZE)))


class Stop:
    """The stopping criteria. They pick the shortest drawing within the error, the longest within the bytes, or all."""

    def __init__(self, image: Image.Image, target_error: float | None, max_bytes: int | None) -> None:
        self.target = _measured(image) if target_error is not None else image
        self.target_error, self.max_bytes = target_error, max_bytes
        self.is_set = target_error is not None or max_bytes is not None

    def among_prefixes(self, growing: Iterable[Drawing], kept: int) -> Drawing:
        """Pick a prefix of the ever longer drawings in `growing`. The first `kept` shapes always stay."""
        for drawing in growing:
            if self._ends(drawing):
                break
        else:
            return self._trimmed(drawing, kept)
        return self._between(drawing[:kept], lambda count: drawing[: kept + count], 0, len(drawing) - kept)

    def among_drawings(self, draw: Callable[[int], Drawing], most: int) -> Drawing:
        """Search over the count, where a prefix is no drawing of its own. `draw(count)` starts afresh each time."""
        draw, fewer, count = cache(draw), 0, min(most, 16) if self.is_set else most
        while not self._ends(draw(count)):
            if count == most:
                return self._trimmed(draw(count), len(draw(0)))
            fewer, count = count, min(most, 2 * count)
        return self._between(draw(0), draw, fewer, count)

    def _between(self, start: Drawing, draw: Callable[[int], Drawing], fewer: int, more: int) -> Drawing:
        if self._too_large(start):
            raise ValueError(f"{self.max_bytes:,} bytes are too few: the SVG starts at {len(start.to_svg()):,}")
        count = bisect_left(range(more), True, fewer, key=lambda count: self._ends(draw(count)))
        return self._trimmed(draw(count - self._too_large(draw(count))), len(start))

    def _too_large(self, drawing: Drawing) -> bool:
        return self.max_bytes is not None and len(drawing.to_svg()) > self.max_bytes

    def _ends(self, drawing: Drawing) -> bool:
        if self._too_large(drawing):
            return True
        return self.target_error is not None and next(errors(drawing, self.target, [len(drawing)])) <= self.target_error

    def _trimmed(self, drawing: Drawing, kept: int) -> Drawing:
        """Drop invisible shapes from the end, if there is a stopping criterion."""
        if not self.is_set:
            return drawing
        return drawing[: np.flatnonzero(drawing.shapes["opacity"]).max(initial=kept - 1) + 1]
