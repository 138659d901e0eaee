"""Ending a drawing at an error or at a file size."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from .drawing import Drawing, scaled
from .images import reduced

_MEASURED_SIZE = 1024
_SHAPES_PER_ERROR = 3.5  # on photographs, 1% less error takes about this many percent more shapes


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
            if self.ends(drawing):
                break
        else:
            return self._trimmed(drawing, kept)
        return self.between(drawing[:kept], lambda count: drawing[: kept + count], len(drawing) - kept)

    def between(self, start: Drawing, draw: Callable[[int], Drawing], most: int) -> Drawing:
        """Pick among the drawings with up to `most` more shapes than `start`, which `draw(count)` gives."""
        if self._too_large(start):
            raise ValueError(f"{self.max_bytes:,} bytes are too few: the SVG starts at {len(start.to_svg()):,}")
        count = bisect_left(range(most), True, key=lambda count: self.ends(draw(count)))
        return self._trimmed(draw(count - self._too_large(draw(count))), len(start))

    def estimate(self, drawing: Drawing, kept: int) -> int:
        """Guess how many shapes after the first `kept` would end a drawing like this one: half to twice as many."""
        count = len(drawing) - kept
        guess = 2.0 * count
        if self.max_bytes is not None:
            start = len(drawing[:kept].to_svg())
            guess = min(guess, count * (self.max_bytes - start) / max(len(drawing.to_svg()) - start, 1))
        if self.target_error:
            guess = min(
                guess, len(drawing) * min(self._error(drawing) / self.target_error, 2) ** _SHAPES_PER_ERROR - kept
            )
        return math.ceil(max(guess, count / 2))

    def ends(self, drawing: Drawing) -> bool:
        """Say whether the drawing is within the error, or beyond the bytes."""
        return self._too_large(drawing) or (self.target_error is not None and self._error(drawing) <= self.target_error)

    def _error(self, drawing: Drawing) -> float:
        return next(errors(drawing, self.target, [len(drawing)]))

    def _too_large(self, drawing: Drawing) -> bool:
        return self.max_bytes is not None and len(drawing.to_svg()) > self.max_bytes

    def _trimmed(self, drawing: Drawing, kept: int) -> Drawing:
        """Drop invisible shapes from the end, if there is a stopping criterion."""
        if not self.is_set:
            return drawing
        return drawing[: np.flatnonzero(drawing.shapes["opacity"]).max(initial=kept - 1) + 1]
