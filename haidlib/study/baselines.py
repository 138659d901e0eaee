"""The error of an image, and blur of the same error as a baseline for a drawing."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageFilter


def rmse(pixels: Any, original: Any) -> float:
    """Return the root mean squared error between two images, from 0 to 255."""
    return float(np.sqrt(np.mean((np.asarray(pixels, np.float32) - original) ** 2)))


def mean_error(images: Any, originals: Any) -> float:
    """Return the mean `rmse` between the images of two data sets."""
    return float(np.mean([rmse(images[index][0], originals[index][0]) for index in range(len(images))]))


def nearest_in_error(
    worsen: Callable[[int], Image.Image], steps: int, original: Image.Image, error: float
) -> Image.Image:
    """Return the image whose error is nearest, among those of ever greater error that `worsen` gives for each step."""
    above = bisect_left(range(steps), error, key=lambda step: rmse(worsen(step), original))
    around = map(worsen, range(max(above - 1, 0), min(above + 1, steps)))
    return min(around, key=lambda image: abs(rmse(image, original) - error))


def blurred_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image under a Gaussian blur that gives about this RMSE."""
    radii = np.geomspace(0.1, max(original.size), 128).tolist()
    return nearest_in_error(
        lambda step: original.filter(ImageFilter.GaussianBlur(radii[step])), len(radii), original, error
    )
