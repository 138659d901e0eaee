"""Baselines for a drawing: its photograph, blurred or compressed until it has the drawing's error."""

from collections.abc import Callable

from PIL import Image

from haidlib.datasets import HAID
from haidlib.study.baselines import nearest_in_error, rmse

from .codecs import decoded, downscaled, encoded


def jpeg_to(original: Image.Image, error: float) -> Image.Image:
    """Return the image as a JPEG with about this RMSE. If the lowest quality is too good, it is also downscaled."""
    steps = [(1.0, quality) for quality in range(100, 2, -1)] + [(1.1**power, 3) for power in range(1, 30)]

    def worsen(step: int) -> Image.Image:
        factor, quality = steps[step]
        return decoded(encoded(downscaled(original, factor), "JPEG", quality), original.size)

    return nearest_in_error(worsen, len(steps), original, error)


class EqualError:
    """A data set of photographs, each degraded to the error of its drawing, and then given to the `transforms`."""

    def __init__(
        self, drawings: HAID, degrade: Callable[[Image.Image, float], Image.Image], *transforms: Callable
    ) -> None:
        self.drawings, self.degrade, self.transforms = drawings, degrade, transforms
        self.originals = HAID(drawings.store, "raster", drawings.split, drawings.transform, size=drawings.size)

    def __len__(self) -> int:
        return len(self.drawings)

    def __getitem__(self, index: int) -> tuple[Image.Image, int]:
        original, label = self.originals[index]
        image = self.degrade(original, rmse(self.drawings[index][0], original))
        for transform in self.transforms:
            image = transform(image)
        return image, label
