"""What `haid data` does: download a named data set, or note where a copy of it lies."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError

from PIL import Image

from ..files import atomic_write
from ..home import home, mark_in_use
from . import miniimagenet, objects92
from .layout import Images
from .registry import DATA_SETS
from .sources import (
    atomic_directory,
    files,
    home_folder,
    location,
    pointer_file,
    published_images,
    selection_file,
    write_images,
)
from .voc_layout import year_folder


def get(name: str, copy: Path | None = None, lists: Path | None = None) -> Path:
    """Make a named data set available, and return its folder. `lists` holds miniImageNet's three CSV files."""
    if lists and not (name == "miniimagenet" and copy):
        raise ValueError("--lists goes with `haid data miniimagenet --from FOLDER`")
    if name == "objects92":
        if not location(name).exists():
            folder = copy.expanduser() if copy else _fetch(name, "--from FOLDER")[0].parent
            write_images(home_folder(name), objects92.convert(folder))
    elif copy:
        _point_to(name, copy.expanduser().resolve(), lists)
    elif not location(name).exists():
        if not home_folder(name).exists():
            _download(name)
        pointer_file(name).unlink(missing_ok=True)
    return location(name)


def _download(name: str) -> None:
    entry = DATA_SETS[name]
    if entry.by_hand:
        then = f"Then run `haid data {name} --from FOLDER`"
        raise FileNotFoundError(f"{entry.title} cannot be downloaded for you: {entry.by_hand}. {then}")
    if name == "cifar10":
        return write_images(home_folder(name), _cifar10_images())
    from torchvision.datasets.utils import extract_archive

    archives = _fetch(name, "--from FOLDER")
    with atomic_directory(home_folder(name)) as folder:
        for archive in archives:
            extract_archive(archive, folder)
        for inner in folder.glob("caltech-101/101_ObjectCategories.tar.gz"):
            extract_archive(inner, folder, remove_finished=True)
    return None


@contextmanager
def _downloading(what: str, option: str) -> Iterator[None]:
    mark_in_use(home() / "downloads")
    try:
        yield
    except (URLError, HTTPException, ConnectionError, TimeoutError, RuntimeError) as error:
        cause = "it was cut short or its checksum is wrong" if isinstance(error, RuntimeError) else error
        advice = f"try again, put the file in {home() / 'downloads'} yourself, or name a copy with {option}"
        raise ValueError(f"the download of {what} failed ({cause}); {advice}") from None


def _fetch(name: str, option: str) -> list[Path]:
    from torchvision.datasets.utils import download_url

    for address, md5 in DATA_SETS[name].downloads.items():
        with _downloading(address, option):
            download_url(address, home() / "downloads", md5=md5)
    return [home() / "downloads" / address.rpartition("/")[2] for address in DATA_SETS[name].downloads]


def _cifar10_images() -> Iterator[tuple[str, Image.Image]]:
    from torchvision.datasets import CIFAR10

    with _downloading(CIFAR10.url, "--from FOLDER"):
        splits = {split: CIFAR10(home() / "downloads", split == "train", download=True) for split in ("train", "test")}
    images = ((f"{split}/{part.classes[label]}", image) for split, part in splits.items() for image, label in part)
    return ((f"{folder}/{number:05}.png", image) for number, (folder, image) in enumerate(images))


def _point_to(name: str, copy: Path, lists: Path | None) -> None:
    if not copy.is_dir():
        raise ValueError(f"{copy} is not a folder")
    entry, selected = DATA_SETS[name], _selected(copy, lists) if name == "miniimagenet" else None
    if entry.voc_year:
        copy = year_folder(copy, entry.voc_year)
    elif entry.extension:
        files(copy, entry.extension)
    elif not selected:
        _check(name, published_images(name, copy))
    selection_file(name).unlink(missing_ok=True)
    pointer_file(name).parent.mkdir(parents=True, exist_ok=True)
    if selected:
        with atomic_write(selection_file(name)) as file:
            file.write(json.dumps(selected).encode())
    with atomic_write(pointer_file(name)) as file:
        file.write(os.fsencode(copy))


def _selected(copy: Path, lists: Path | None) -> dict[str, str] | None:
    if lists and lists.is_file():
        lists = lists.parent
    if not lists and not any(copy.glob("*/*/")) and sum(1 for _ in copy.glob("*/")) < 2:  # the images lie flat
        lists = next((folder for folder in (copy, copy.parent) if (folder / miniimagenet.LISTS[0]).exists()), None)
    if not lists and len(miniimagenet.class_folders(copy)) > miniimagenet.CLASSES:
        lists = _fetch("miniimagenet", "--lists FOLDER")[0].parent
    return miniimagenet.select(copy, lists.expanduser()) if lists else None


def _check(name: str, images: Images) -> None:
    splits, classes = Counter(sample.split for sample in images.samples), {sample.label for sample in images.samples}
    if name == "cifar10" and (splits != {"train": 50_000, "test": 10_000} or len(classes) != 10):
        raise ValueError(f"{images.root} is not CIFAR-10, which has 50,000 train and 10,000 test images in 10 classes")
    if len(classes) < 2 and name != "imagenet-samples":
        raise ValueError(f"{images.root} has no class folders of {DATA_SETS[name].title}")
