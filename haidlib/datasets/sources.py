"""Finding a data set: by name under $HAID_HOME/data, or as a folder of your own."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from PIL import Image

from ..folders import image_paths
from ..home import home, lock
from .demo import DEMOS
from .layout import ImageFolder, Images, Sample

TITLES = {
    "cifar10": "CIFAR-10",
    "miniimagenet": "miniImageNet",
    "caltech256": "Caltech-256",
    "caltech101": "Caltech-101",
    "imagewoof": "Imagewoof",
    "imagenette": "Imagenette",
    "imagenet-samples": "The ImageNet sample",
    "voc2007": "Pascal VOC 2007",
    "voc2012": "Pascal VOC 2012",
    "quickdraw": "Quick, Draw!",
    "tabler": "Tabler Icons",
    "objects92": "The set of 92 objects",
}
SIZES = {"cifar10": (60_000, 10), "miniimagenet": (60_000, 100), "caltech256": (29_780, 256), "caltech101": (8677, 101)}
_CALTECH = {  # the publisher's folder, and a class folder other than the background's
    "caltech256": ("256_ObjectCategories", re.compile(r"(?!257\.)\d{3}\..+")),
    "caltech101": ("101_ObjectCategories", re.compile(r"(?!BACKGROUND_Google|\d{3}\.).+")),
}


def place(name: str) -> Path:
    """Where a named data set is kept, as a folder or a link to one."""
    return home() / "data" / name


def selection(name: str) -> Path:
    """The file that lists a data set's images, where they are only some of a folder's."""
    return place(name).with_suffix(".json")


def is_named(data: str | PathLike[str]) -> bool:
    """Whether this is a data set's name. A `Path` never is."""
    return data in TITLES or data in DEMOS


def name_or_folder(data: str | PathLike[str]) -> str | PathLike[str]:
    """A folder in the working directory goes before a data set of its name, unless it is that data set."""
    is_other = Path(data).is_dir() and not (is_named(data) and place(str(data)).resolve() == Path(data).resolve())
    return Path(data) if is_other else data


def image_folder(data: str | PathLike[str]) -> Path:
    """The folder of a named data set, or else the path of your own."""
    if not is_named(data):
        return Path(data).expanduser().absolute()
    name = str(data)
    if name in DEMOS and not place(name).exists():
        with lock(name):
            if not place(name).exists():
                write_images(place(name), DEMOS[name]())
    if not place(name).exists():
        hint = f"run `haid data {name}`, or add `--from FOLDER` if you have a copy"
        where = f" from {place(name).readlink()}" if place(name).is_symlink() else ""
        raise FileNotFoundError(f"{TITLES[name]} is missing{where}: {hint}")
    return place(name)


def find(data: str | PathLike[str]) -> Images:
    """The images of a named data set, with the paper's split, or else of a folder of your own."""
    root = image_folder(data)
    if data == "miniimagenet" and selection("miniimagenet").exists():
        listed = json.loads(selection("miniimagenet").read_bytes())
        return Images(root, [Sample(path, "train", label) for path, label in listed.items()], (8, 1, 1))
    return read(str(data), root) if is_named(data) else Images(root, ImageFolder(root))


def read(name: str, root: Path) -> Images:
    """A named data set's images, as its publisher lays them out."""
    if name in _CALTECH:
        return _caltech(name, root)
    if name.startswith("voc"):
        root = root / "VOCdevkit" / name.upper() / "JPEGImages"
    return Images(root, ImageFolder(root), (8, 1, 1) if name == "miniimagenet" else None)


def _caltech(name: str, root: Path) -> Images:
    folder, classes = _CALTECH[name]
    root = root / folder if (root / folder).is_dir() else root
    parts = (path.split("/") for path in image_paths(root))
    samples = [Sample("/".join(part), "train", part[0]) for part in parts if len(part) == 2 and classes.match(part[0])]
    if not samples:
        raise ValueError(f"{root} is not {TITLES[name]}, whose class folders lie in {folder}")
    return Images(root, samples, (9, 1))


@contextmanager
def atomic_directory(folder: Path) -> Iterator[Path]:
    """An empty folder, which becomes `folder` once the block has succeeded."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        Path(scratch, folder.name).mkdir()
        yield Path(scratch, folder.name)
        if folder.is_symlink():  # to a copy that is gone
            folder.unlink()
        Path(scratch, folder.name).rename(folder)


def write_images(folder: Path, images: Iterable[tuple[str, Image.Image | str]]) -> None:
    """Write images, and any texts that go with them, under their paths. The folder appears whole or not at all."""
    with atomic_directory(folder) as scratch:
        for path, image in images:
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / path).write_text(image, "utf-8") if isinstance(image, str) else image.save(scratch / path)
