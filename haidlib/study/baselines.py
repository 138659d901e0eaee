"""Baselines for a drawing: blurred or compressed photographs that have its error or its bytes."""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from ..datasets import HAID

_QUALITIES = range(101)


def rmse(pixels: Any, original: Any) -> float:
    """Return the root mean squared error between two images, from 0 to 255."""
    return float(np.sqrt(np.mean((np.asarray(pixels, np.float32) - original) ** 2)))


def mean_error(images: Any, originals: Any) -> float:
    """Return the mean `rmse` between the images of two data sets."""
    return float(np.mean([rmse(images[index][0], originals[index][0]) for index in range(len(images))]))


def encoded(image: Image.Image, codec: str, quality: int = 75) -> bytes:
    """Return an image's file in the format `codec`."""
    image.save(file := io.BytesIO(), codec, quality=quality, optimize=True, method=6)  # JPEG's and WebP's smallest
    return file.getvalue()


def decoded(file: bytes, size: tuple[int, int]) -> Image.Image:
    """Return a file's image, enlarged to this size."""
    return Image.open(io.BytesIO(file)).resize(size, Image.Resampling.BICUBIC)


def _smaller(original: Image.Image, times: float) -> Image.Image:
    return original.resize([int(-(-side // times)) for side in original.size], Image.Resampling.LANCZOS)


def within(original: Image.Image, codec: str, budget: int) -> tuple[bytes, float] | None:
    """Return the file of least error within a budget of bytes, if any, and its error. It may be a reduced image."""
    files = []
    for small in (_smaller(original, 2 ** (halves / 2)) for halves in range(10, -1, -1)):
        fitting = bisect_right(_QUALITIES, budget, key=lambda quality: len(encoded(small, codec, quality)))
        if not fitting:
            break
        files.append(encoded(small, codec, _QUALITIES[fitting - 1]))
    pairs = ((file, rmse(decoded(file, original.size), original)) for file in files)
    return min(pairs, key=lambda pair: pair[1], default=None)


def _nearest(worsen: Callable[[int], Image.Image], steps: int, original: Image.Image, error: float) -> Image.Image:
    """Among ever worse images, return the one whose error is nearest."""
    above = bisect_left(range(steps), error, key=lambda step: rmse(worsen(step), original))
    around = map(worsen, range(max(above - 1, 0), min(above + 1, steps)))
    return min(around, key=lambda image: abs(rmse(image, original) - error))


def blurred_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image under a Gaussian blur that gives about this RMSE."""
    radii = np.geomspace(0.1, max(original.size), 128).tolist()
    return _nearest(lambda step: original.filter(ImageFilter.GaussianBlur(radii[step])), len(radii), original, error)


def jpeg_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image as a JPEG with about this RMSE. If the lowest quality is too good, it is also reduced."""
    steps = [(1.0, quality) for quality in range(100, 2, -1)] + [(1.1**power, 3) for power in range(1, 30)]

    def worsen(step: int) -> Image.Image:
        times, quality = steps[step]
        return decoded(encoded(_smaller(original, times), "JPEG", quality), original.size)

    return _nearest(worsen, len(steps), original, error)


class EqualError:
    """A data set of originals, each degraded to the error of its drawing."""

    def __init__(self, drawings: HAID, degrade: Callable[[Image.Image, float], Image.Image]) -> None:
        self.drawings, self.degrade = drawings, degrade
        self.originals = HAID(drawings.store, "raster", drawings.split, drawings.transform, size=drawings.size)

    def __len__(self) -> int:
        return len(self.drawings)

    def __getitem__(self, index: int) -> tuple[Image.Image, int]:
        original, label = self.originals[index]
        return self.degrade(original, rmse(self.drawings[index][0], original)), label
