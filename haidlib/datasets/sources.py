"""The named data sets, each as a folder of images under $HAID_HOME/data."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from ..home import home
from .layout import ImageFolder

Images = Iterable[tuple[str, str, np.ndarray]]  # split, class, pixels
_DEMO_PICTURES = "astronaut brick chelsea coffee coins grass hubble_deep_field immunohistochemistry retina rocket"


def image_folder(data: str | PathLike[str]) -> Path:
    """The folder of a data set: "demo", "cifar10", or the path of your own."""
    if data not in ("demo", "cifar10"):
        return Path(data).expanduser().absolute()
    folder = home() / "data" / data
    if data == "demo" and not folder.exists():
        _write_folder(folder, _demo_images())
    if not folder.exists():
        raise FileNotFoundError(
            "CIFAR-10 is missing: run `haid data cifar10`, or add `--from FOLDER` if you have a copy"
        )
    return folder


def get_cifar10(copy: Path | None = None) -> Path:
    """Download CIFAR-10 with torchvision, or link to a copy in split and class folders."""
    folder = home() / "data" / "cifar10"
    if copy is None:
        if not folder.exists():
            _write_folder(folder, _cifar10_images())
        return folder
    samples = list(ImageFolder(copy))
    counts = [sum(sample.split == split for sample in samples) for split in ("train", "test")]
    if counts != [50_000, 10_000] or len({sample.label for sample in samples}) != 10:
        raise ValueError(f"{copy} is not CIFAR-10, which has 50,000 train and 10,000 test images in 10 class folders")
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        raise FileExistsError(f"{folder} holds CIFAR-10 already")
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.symlink_to(copy.resolve(), target_is_directory=True)
    return folder


def _write_folder(folder: Path, images: Images) -> None:
    """Write PNG files. The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        for number, (split, label, pixels) in enumerate(images):
            path = Path(scratch, folder.name, split, label, f"{number:05}.png")
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
        if folder.is_symlink():  # to a copy that is gone
            folder.unlink()
        shutil.move(Path(scratch, folder.name), folder)


def _cifar10_images() -> Iterator[tuple[str, str, np.ndarray]]:
    from torchvision.datasets import CIFAR10

    for split in "train", "test":
        dataset = CIFAR10(home() / "downloads", train=split == "train", download=True)
        for pixels, target in zip(dataset.data, dataset.targets, strict=True):
            yield split, dataset.classes[target], pixels


def _demo_images() -> Iterator[tuple[str, str, np.ndarray]]:
    """32-pixel crops of ten pictures. Each picture is a class, and its right third is for testing."""
    import skimage.data

    random = np.random.RandomState(0)
    for name in _DEMO_PICTURES.split():
        picture = Image.fromarray(getattr(skimage.data, name)()).convert("RGB")
        side, border = min(picture.size) // 5, 2 * picture.width // 3
        for split, count, left, right in ("train", 60, 0, border), ("test", 20, border, picture.width):
            for _ in range(count):
                x, y = random.randint(left, right - side), random.randint(picture.height - side)
                yield split, name, np.asarray(picture.resize((32, 32), box=(x, y, x + side, y + side)))
