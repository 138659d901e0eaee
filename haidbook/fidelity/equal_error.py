"""Baselines for a drawing: its photograph, blurred or compressed until it has the drawing's error."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from haidlib.datasets import HAID
from haidlib.study.baselines import decoded, downscaled, encoded, rmse


def _nearest(worsen: Callable[[int], Image.Image], steps: int, original: Image.Image, error: float) -> Image.Image:
    """Return the image whose error is nearest, among those of ever greater error that `worsen` gives for each step."""
    above = bisect_left(range(steps), error, key=lambda step: rmse(worsen(step), original))
    around = map(worsen, range(max(above - 1, 0), min(above + 1, steps)))
    return min(around, key=lambda image: abs(rmse(image, original) - error))


def blurred_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image under a Gaussian blur that gives about this RMSE."""
    radii = np.geomspace(0.1, max(original.size), 128).tolist()
    return _nearest(lambda step: original.filter(ImageFilter.GaussianBlur(radii[step])), len(radii), original, error)


def jpeg_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image as a JPEG with about this RMSE. If the lowest quality is too good, it is also downscaled."""
    steps = [(1.0, quality) for quality in range(100, 2, -1)] + [(1.1**power, 3) for power in range(1, 30)]

    def worsen(step: int) -> Image.Image:
        factor, quality = steps[step]
        return decoded(encoded(downscaled(original, factor), "JPEG", quality), original.size)

    return _nearest(worsen, len(steps), original, error)


class EqualError:
    """A data set of photographs, each degraded to the error of its drawing."""

    def __init__(self, drawings: HAID, degrade: Callable[[Image.Image, float], Image.Image]) -> None:
        self.drawings, self.degrade = drawings, degrade
        self.originals = HAID(drawings.store, "raster", drawings.split, drawings.transform, size=drawings.size)

    def __len__(self) -> int:
        return len(self.drawings)

    def __getitem__(self, index: int) -> tuple[Image.Image, int]:
        original, label = self.originals[index]
        return self.degrade(original, rmse(self.drawings[index][0], original)), label
