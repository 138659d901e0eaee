"""Small data sets, cut from scikit-image's pictures. Each picture is a class."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

_PICTURES = "astronaut brick chelsea coffee coins grass hubble_deep_field immunohistochemistry retina rocket"


def _pictures() -> Iterator[tuple[str, Image.Image]]:
    import skimage.data

    return ((name, Image.fromarray(getattr(skimage.data, name)()).convert("RGB")) for name in _PICTURES.split())


def thumbnails() -> Iterator[tuple[str, Image.Image]]:
    """32-pixel crops, laid out like CIFAR-10. A picture's right third is for testing."""
    random, number = np.random.RandomState(0), 0
    for name, picture in _pictures():
        side, border = min(picture.size) // 5, 2 * picture.width // 3
        for split, count, left, right in ("train", 60, 0, border), ("test", 20, border, picture.width):
            for _ in range(count):
                x, y = random.randint(left, right - side), random.randint(picture.height - side)
                yield f"{split}/{name}/{number:05}.png", picture.resize((32, 32), box=(x, y, x + side, y + side))
                number += 1


def photographs() -> Iterator[tuple[str, Image.Image]]:
    """JPEG files of several sizes in class folders, like miniImageNet and Caltech. The crops overlap."""
    random = np.random.RandomState(0)
    for name, picture in _pictures():
        for number in range(20):
            size = random.randint(80, 129, 2)
            width, height = size * min(picture.size) // 256
            x, y = random.randint(picture.width - width), random.randint(picture.height - height)
            yield f"{name}/{number:02}.jpg", picture.resize(size.tolist(), box=(x, y, x + width, y + height))


DEMOS = {"demo": thumbnails, "demo-photos": photographs}
