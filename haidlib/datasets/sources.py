"""Finding a data set: by name under $HAID_HOME/data, or as a folder of your own."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from PIL import Image

from ..folders import image_paths
from ..home import home, lock, mark_in_use
from . import demo
from .layout import Images, Sample, read_folder
from .registry import DATA_SETS
from .voc_layout import year_folder


def home_folder(name: str) -> Path:
    """Return the folder into which a named data set is downloaded."""
    return home() / "data" / name


def pointer_file(name: str) -> Path:
    """Return the file that holds the path of the user's own copy. Unlike a symbolic link, any system can make one."""
    return home_folder(name).with_suffix(".path")


def selection_file(name: str) -> Path:
    """Return the file that lists a data set's images, where they are only some of a folder's."""
    return home_folder(name).with_suffix(".json")


def location(name: str) -> Path:
    """Return the folder that holds a named data set, or will hold it."""
    return Path(os.fsdecode(pointer_file(name).read_bytes())) if pointer_file(name).exists() else home_folder(name)


def is_named(data: str | PathLike[str]) -> bool:
    """Tell whether this means a named data set. A `Path` never does, nor does another folder in the working one."""
    if not isinstance(data, str) or data not in DATA_SETS:
        return False
    return not Path(data).is_dir() or location(data).resolve().is_relative_to(Path(data).resolve())


def image_folder(data: str | PathLike[str]) -> Path:
    """Return the folder of a named data set, or else the path of your own."""
    if not is_named(data):
        return Path(data).expanduser().absolute()
    folder, entry = location(name := str(data)), DATA_SETS[str(data)]
    if entry.demo and not folder.exists():
        with lock(name):
            if not folder.exists():
                write_images(folder, getattr(demo, entry.demo)())
    if not folder.exists():
        hint = f"run `haid data {name}`, or add `--from FOLDER` if you have a copy"
        raise FileNotFoundError(f"{entry.title} is missing from {os.path.realpath(folder)}: {hint}")
    return mark_in_use(folder)


def find(data: str | PathLike[str]) -> Images:
    """Return the images of a named data set, with the paper's split, or else of a folder of your own."""
    root = image_folder(data)
    return named_images(str(data), root) if is_named(data) else read_folder(root)


def named_images(name: str, root: Path) -> Images:
    """Return the images that were selected for a named data set, or else all that its folder has."""
    if not selection_file(name).exists():
        return published_images(name, root)
    listed = json.loads(selection_file(name).read_bytes())
    return Images(root, [Sample(path, "train", label) for path, label in listed.items()], DATA_SETS[name].split)


def published_images(name: str, root: Path) -> Images:
    """Read a folder in the way that a named data set's publisher lays it out."""
    entry = DATA_SETS[name]
    if entry.voc_year:
        root = year_folder(root, entry.voc_year) / "JPEGImages"
    if not entry.classes:
        return read_folder(root)._replace(split=entry.split)
    root, is_class = root / entry.parent if (root / entry.parent).is_dir() else root, re.compile(entry.classes).match
    parts = (path.split("/") for path in image_paths(root))
    samples = [Sample("/".join(part), "train", part[0]) for part in parts if len(part) == 2 and is_class(part[0])]
    if not samples:
        raise ValueError(f"{root} is not {entry.title}, whose class folders lie in {entry.parent}")
    return Images(root, samples, entry.split)


def files(data: str | PathLike[str], extensions: str) -> list[Path]:
    """List the files of a named data set or a folder whose extension is one of `a|b`, or else the one given file."""
    folder, suffix = image_folder(data), re.compile(rf"\.({extensions})$", re.IGNORECASE)
    found = [folder] if folder.is_file() else [folder / path for path in image_paths(folder, suffix=suffix)]
    if not found:
        raise ValueError(f"{folder} has no .{extensions.replace('|', ' or .')} files")
    return found


def digest(contents: Iterable[bytes]) -> str:
    """Return the digest by which a recorded run knows the contents of its data files."""
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()[:16]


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
