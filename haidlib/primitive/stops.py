"""Ending a drawing at an error or at a file size."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from .drawing import Drawing, scaled
from .images import reduced

_MEASURED_SIZE = 1024


def errors(drawing: Drawing, image: Image.Image, levels: Sequence[int]) -> Iterator[float]:
    """RMSE at rising levels, from 0 to 255: at the image's own size, or reduced to 1,024 pixels if it is larger."""
    target = _measured(image)
    values = np.asarray(target, np.float32)
    for pixels in replace(drawing, size=target.size).frames(levels):
        yield math.sqrt(np.square(pixels - values).mean(dtype=float))


def _measured(image: Image.Image) -> Image.Image:
    return reduced(image, scaled(image.size, min(max(image.size), _MEASURED_SIZE)))


def stop_at(
    growing: Iterable[Drawing], kept: int, image: Image.Image, target_error: float | None, max_bytes: int | None
) -> Drawing:
    """The shortest drawing that meets the error, the longest within the bytes, or else the last.

    `growing` gives ever longer drawings, all of which begin with the same `kept` shapes.
    """
    target = _measured(image) if target_error is not None else image

    def too_large(drawing: Drawing) -> bool:
        return max_bytes is not None and len(drawing.to_svg()) > max_bytes

    def ends(drawing: Drawing) -> bool:
        if too_large(drawing):
            return True
        return target_error is not None and next(errors(drawing, target, [len(drawing)])) <= target_error

    for drawing in growing:
        if ends(drawing):
            level = bisect_left(range(len(drawing)), True, kept, key=lambda level: ends(drawing[:level]))
            if too_large(drawing[:kept]):
                raise ValueError(f"{max_bytes:,} bytes are too few: the SVG starts at {len(drawing[:kept].to_svg()):,}")
            drawing = drawing[: level - too_large(drawing[:level])]
            break
    if target_error is None and max_bytes is None:
        return drawing
    return drawing[: np.flatnonzero(drawing.shapes["opacity"]).max(initial=kept - 1) + 1]  # less invisible padding
