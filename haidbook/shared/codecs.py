"""JPEG and WebP files as baselines for a drawing of the same size in bytes."""

import io
from bisect import bisect_right

from PIL import Image

from haidlib.study.baselines import rmse

_QUALITIES = range(101)


def encoded(image: Image.Image, codec: str, quality: int = 75) -> bytes:
    """Return an image's file in the format `codec`."""
    image.save(file := io.BytesIO(), codec, quality=quality, optimize=True, method=6)  # JPEG's and WebP's smallest
    return file.getvalue()


def as_jpeg(image: Image.Image) -> Image.Image:
    """Return the image as the authors' copies of CIFAR-10 hold it: a JPEG of quality 95, with 4:2:0 chroma."""
    image.save(file := io.BytesIO(), "JPEG", quality=95, subsampling="4:2:0")
    return decoded(file.getvalue(), image.size)


def decoded(file: bytes, size: tuple[int, int]) -> Image.Image:
    """Return a file's image, enlarged to this size."""
    return Image.open(io.BytesIO(file)).resize(size, Image.Resampling.BICUBIC)


def downscaled(original: Image.Image, factor: float) -> Image.Image:
    """Return the image with each side divided by `factor`, and rounded up."""
    return original.resize([int(-(-side // factor)) for side in original.size], Image.Resampling.LANCZOS)


def encoded_within(original: Image.Image, codec: str, budget: int) -> tuple[bytes, float] | None:
    """Return the file of least error within a budget of bytes, and its error, or None if no file is so small.

    The file may hold a downscaled image. Its error is measured after enlarging that again.
    """
    files = []
    for small in (downscaled(original, 2 ** (halves / 2)) for halves in range(10, -1, -1)):
        fitting = bisect_right(_QUALITIES, budget, key=lambda quality: len(encoded(small, codec, quality)))
        if not fitting:
            break
        files.append(encoded(small, codec, _QUALITIES[fitting - 1]))
    pairs = ((file, rmse(decoded(file, original.size), original)) for file in files)
    return min(pairs, key=lambda pair: pair[1], default=None)
