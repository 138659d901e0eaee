"""What `haid data` does: download a named data set, or link to a copy of it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError

from PIL import Image

from ..files import atomic_write
from ..home import home
from . import companions, miniimagenet
from .layout import Images
from .sources import TITLES, atomic_directory, find, place, read, selection, write_images

_LISTS = "https://raw.githubusercontent.com/yaoyao-liu/mini-imagenet-tools/870196f97fbe588102b123c7e0364cdd3128fa1a"
_CALTECH = "https://data.caltech.edu/records"
_VOC = "https://thor.robots.ox.ac.uk/pascal/VOC"
_RSA = (
    "https://raw.githubusercontent.com/rsagroup/rsatoolbox/f1f83cadb7243492a1aae7460466e0f0140b20ac/demos/92imageData"
)
FILES = {  # addresses, with their MD5 sums
    "caltech256": {f"{_CALTECH}/nyy15-4j048/files/256_ObjectCategories.tar": "67b4f42ca05d46448c6bb8ecd2220f6d"},
    "caltech101": {f"{_CALTECH}/mzrjq-6wc02/files/caltech-101.zip": "3138e1922a9193bfa496528edbbc45d0"},
    "voc2007": {
        f"{_VOC}/voc2007/VOCtrainval_06-Nov-2007.tar": "c52e279531787c972589f7e41ab4ae64",
        f"{_VOC}/voc2007/VOCtest_06-Nov-2007.tar": "b6e924de25625d8de591ea690078ad9f",
    },
    "voc2012": {f"{_VOC}/voc2012/VOCtrainval_11-May-2012.tar": "6cd6e144f989b92b3379bac3b3de84fd"},
    "objects92": {
        f"{_RSA}/{companions.JUDGEMENTS}": "79813942c9fe965707ef1ce33aafcac4",
        f"{_RSA}/{companions.STIMULI}": "d680895b747044338f32fdbd3e96074b",
    },
    "lists": {
        f"{_LISTS}/csv_files/train.csv": "9525e1538f67719f18f1936bf8d0782d",
        f"{_LISTS}/csv_files/val.csv": "ce315ce99b41fbf84fa6acd69315d918",
        f"{_LISTS}/csv_files/test.csv": "5b89df877c6cbe5d291e43118a2a9591",
    },
}
_FASTAI = "we have no checksum for it. Get the 320 px archive from github.com/fastai/imagenette and unpack it"
_BY_HAND = {
    "miniimagenet": "it is part of ImageNet. Register at image-net.org, get ILSVRC2012_img_train.tar, and unpack it and"
    " each archive in it to a folder for each class. A folder of miniImageNet's own classes will also do",
    "imagewoof": _FASTAI,
    "imagenette": _FASTAI,
    "imagenet-samples": "it is a repository. Clone github.com/EliSchwartz/imagenet-sample-images",
    "quickdraw": "each word has a large file. Put the raw and the simplified .ndjson files of the words that you want"
    " below one folder; github.com/googlecreativelab/quickdraw-dataset says where they are",
    "tabler": "it is a package. Unpack what `npm pack @tabler/icons` gives; the icons are in package/icons/outline",
}


def get(name: str, copy: Path | None = None, lists: Path | None = None) -> Images:
    """Make a named data set available, and return its images. `lists` holds miniImageNet's three CSV files."""
    if lists and not (name == "miniimagenet" and copy):
        raise ValueError("--lists goes with `haid data miniimagenet --from FOLDER`")
    _provide(name, copy, lists)
    return find(name)


def get_companion(name: str, copy: Path | None = None) -> list[Path]:
    """Make a companion study's data available, and return its files."""
    if name != "objects92":
        _provide(name, copy, None)
    elif not place(name).exists():
        folder = copy.expanduser() if copy else _fetch(name, "--from FOLDER")[0].parent
        write_images(place(name), companions.objects92(folder))
    return companions.files(name, companions.KINDS[name])


def _provide(name: str, copy: Path | None, lists: Path | None) -> None:
    if copy:
        _link(name, copy.expanduser().resolve(), lists)
    elif not place(name).exists():
        _download(name)


def _download(name: str) -> None:
    if name in _BY_HAND:
        then = f"Then run `haid data {name} --from FOLDER`"
        raise FileNotFoundError(f"{TITLES[name]} cannot be downloaded for you: {_BY_HAND[name]}. {then}")
    if name == "cifar10":
        return write_images(place(name), _cifar10_images())
    from torchvision.datasets.utils import extract_archive

    archives = _fetch(name, "--from FOLDER")
    with atomic_directory(place(name)) as folder:
        for archive in archives:
            extract_archive(archive, folder)
        for inner in folder.glob("caltech-101/101_ObjectCategories.tar.gz"):
            extract_archive(inner, folder, remove_finished=True)
    return None


@contextmanager
def _downloading(what: str, option: str) -> Iterator[None]:
    try:
        yield
    except (URLError, HTTPException, ConnectionError, TimeoutError, RuntimeError) as error:
        cause = "it was cut short or its checksum is wrong" if isinstance(error, RuntimeError) else error
        advice = f"try again, put the file in {home() / 'downloads'} yourself, or name a copy with {option}"
        raise ValueError(f"the download of {what} failed ({cause}); {advice}") from None


def _fetch(name: str, option: str) -> list[Path]:
    from torchvision.datasets.utils import download_url

    for address, md5 in FILES[name].items():
        with _downloading(address, option):
            download_url(address, home() / "downloads", md5=md5)
    return [home() / "downloads" / address.rpartition("/")[2] for address in FILES[name]]


def _cifar10_images() -> Iterator[tuple[str, Image.Image]]:
    from torchvision.datasets import CIFAR10

    with _downloading(CIFAR10.url, "--from FOLDER"):
        splits = {split: CIFAR10(home() / "downloads", split == "train", download=True) for split in ("train", "test")}
    images = ((f"{split}/{part.classes[label]}", image) for split, part in splits.items() for image, label in part)
    return ((f"{folder}/{number:05}.png", image) for number, (folder, image) in enumerate(images))


def _link(name: str, copy: Path, lists: Path | None) -> None:
    if not copy.is_dir():
        raise ValueError(f"{copy} is not a folder")
    link, selected = place(name), None
    if name.startswith("voc"):
        link, copy = link / "VOCdevkit" / name.upper(), _voc_folder(name, copy)
    if link.exists() and not link.is_symlink() and link.resolve() != copy:
        raise FileExistsError(f"{link} holds {TITLES[name]} already")
    if name == "miniimagenet":
        selected = _selected(copy, lists)
    if name in companions.KINDS:
        companions.files(copy, companions.KINDS[name])
    elif not selected and not name.startswith("voc"):
        _check(name, read(name, copy))
    selection(name).unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.is_symlink():
        link.unlink()
    if selected:
        with atomic_write(selection(name)) as file:
            file.write(json.dumps(selected).encode())
    if not link.exists():
        link.symlink_to(copy, target_is_directory=True)


def _selected(copy: Path, lists: Path | None) -> dict[str, str] | None:
    if lists and lists.is_file():
        lists = lists.parent
    if not lists and not any(copy.glob("*/*/")) and sum(1 for _ in copy.glob("*/")) < 2:  # the images lie flat
        lists = next((folder for folder in (copy, copy.parent) if (folder / miniimagenet.LISTS[0]).exists()), None)
    if not lists and len(miniimagenet.class_folders(copy)) > miniimagenet.CLASSES:
        lists = _fetch("lists", "--lists FOLDER")[0].parent
    return miniimagenet.select(copy, lists.expanduser()) if lists else None


def _voc_folder(name: str, copy: Path) -> Path:
    for folder in copy / "VOCdevkit" / name.upper(), copy / name.upper(), copy:
        other_year = folder.name.startswith("VOC20") and folder.name != name.upper()
        if (folder / "JPEGImages").is_dir() and (folder / "ImageSets").is_dir() and not other_year:
            return folder
    raise ValueError(f"{copy} is not {TITLES[name]}, which has JPEGImages and ImageSets in VOCdevkit/{name.upper()}")


def _check(name: str, images: Images) -> None:
    splits, classes = Counter(sample.split for sample in images.samples), {sample.label for sample in images.samples}
    if name == "cifar10" and (splits != {"train": 50_000, "test": 10_000} or len(classes) != 10):
        raise ValueError(f"{images.root} is not CIFAR-10, which has 50,000 train and 10,000 test images in 10 classes")
    if len(classes) < 2 and name != "imagenet-samples":
        raise ValueError(f"{images.root} has no class folders of {TITLES[name]}")
