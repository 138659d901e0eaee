"""A map-style data set, such as torchvision's or Hugging Face's, as the files that a store is built from."""

import hashlib
import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from ..files import atomic_write
from ..parallel import cores, in_order, threads
from ..primitive.images import ImageError, open_image
from ..progress import bar
from .folder_names import split_name
from .layout import Images, Sample


def as_images(source: Any, copies: Path, progress: bool) -> Images:
    """Return the images of a data set, or of a dictionary of them by split. Any without files go to `copies`."""
    parts = (
        {split_name(name): part for name, part in source.items()} if isinstance(source, Mapping) else {"train": source}
    )
    if isinstance(source, Mapping) and len(parts) < len(source):
        raise ValueError(f"two of {', '.join(source)} are the same split")
    if not parts or not all(
        hasattr(part, "__getitem__") and hasattr(part, "__len__") and len(part) for part in parts.values()
    ):
        raise ValueError("a source is a folder, a name, or a data set that has items and can be indexed")
    if all(map(_is_folder, parts.values())):
        root = Path(os.path.commonpath([os.path.abspath(part.root) for part in parts.values()]))
        items = [
            (split, Path(os.path.relpath(path, root)).as_posix(), label)
            for split, part in parts.items()
            for path, label in part.samples
        ]
        return _labelled(root, items, parts, {})
    items, unreadable = [], {}
    with threads(cores()) as pool:
        for split, part in parts.items():
            (copies / split).mkdir(parents=True, exist_ok=True)
            jobs = ((copies / split / f"{index:09}", *pair) for index, pair in enumerate(_pairs(part)))
            for path, label, problem in bar(in_order(pool, _save, jobs, 4 * cores()), "reading", len(part), progress):
                if problem:
                    unreadable[f"{split}/{path}"] = problem
                else:
                    items.append((split, f"{split}/{path}", label))
    return _labelled(copies.absolute(), items, parts, unreadable)


def _is_folder(part: Any) -> bool:
    """Tell whether a data set serves its files as they are, as torchvision's `ImageFolder` without transforms does."""
    is_plain = getattr(getattr(part, "loader", None), "__name__", "") == "default_loader"
    return is_plain and hasattr(part, "samples") and part.transform is None and part.target_transform is None


def _columns(features: Mapping[str, Any]) -> tuple[str, str | None]:
    """Find the column of images and that of labels, if any, in a data set of Hugging Face's."""
    images, labels = (
        [name for name, one in features.items() if type(one).__name__ == kind] for kind in ("Image", "ClassLabel")
    )
    labels = ["label"] if "label" in features else labels
    if len(images) != 1 or len(labels) > 1:
        raise ValueError(f"keep one of the image columns {images} and one of the labels {labels}, with select_columns")
    return images[0], next(iter(labels), None)


def _pairs(part: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each item's image, or the error that reading it raised, and its label."""
    image, label = _columns(part.features) if hasattr(part, "features") else ("image", "label")
    if hasattr(part, "features"):  # its files are kept as they are
        part = part.with_format(None).cast_column(image, replace(part.features[image], decode=False))
    for index in range(len(part)):
        try:
            item = part[index]
            if isinstance(item, Mapping):
                item = item[image], item.get(label)
            found, target = (*item, None)[:2] if isinstance(item, tuple | list) else (item, None)
            yield (found["bytes"] or Path(found["path"]).read_bytes() if isinstance(found, Mapping) else found), target
        except OSError as error:
            yield error, None


def _save(job: tuple[Path, Any, Any]) -> tuple[str, Any, str | None]:
    """Save an image under its number and a digest, so that no earlier one is overwritten. Or say why it is left out."""
    stem, image, label = job
    if isinstance(image, OSError):
        return stem.name, label, str(image)
    try:
        image = image if isinstance(image, bytes) else open_image(image)
    except ImageError as error:
        return stem.name, label, error.cause
    content = image if isinstance(image, bytes) else repr(image.size).encode() + image.tobytes()
    path = stem.with_name(f"{stem.name}-{hashlib.sha256(content).hexdigest()[:16]}")
    if not path.exists():
        if not isinstance(image, bytes):
            image.save(encoded := io.BytesIO(), "PNG", compress_level=1)
            content = encoded.getvalue()
        with atomic_write(path) as file:
            file.write(content)
    return path.name, label, None


def _class_names(part: Any) -> list[str]:
    if hasattr(part, "features"):
        return list(getattr(part.features.get(_columns(part.features)[1]), "names", ()))
    if hasattr(part, "dataset"):  # a `Subset`
        return _class_names(part.dataset)
    names = getattr(part, "classes", ()) if getattr(part, "target_transform", None) is None else ()
    return [", ".join(name) if isinstance(name, tuple) else str(name) for name in names]


def _labelled(root: Path, items: list[tuple[str, str, Any]], parts: Mapping[str, Any], unreadable: dict) -> Images:
    """Name each item's class. The classes keep the data set's own order, so that their numbers stay the same."""
    names = {split: _class_names(part) for split, part in parts.items()}
    samples, highest = [], -1
    for split, path, label in items:
        label = label.item() if getattr(label, "ndim", None) == 0 else label
        if not (label is None or isinstance(label, Integral | str)):
            raise ValueError(f"a label is a number or a name, not {type(label).__name__}")
        if isinstance(label, Integral) and (number := int(label)) >= 0:
            highest = max(highest, -1 if names[split] else number)
            label = names[split][number] if names[split] else str(number)
        samples.append(Sample(path, split, label if isinstance(label, str) else ""))  # -1 is Hugging Face's "unknown"
    for own in (own for own in names.values() if len(set(own)) < len(own)):
        raise ValueError(f"two classes have the name {max(own, key=own.count)!r}; rename one")
    numbers = list(map(str, range(highest + 1))) if highest < 10**5 else []
    classes = list(dict.fromkeys([name for own in names.values() for name in own] + numbers))
    return Images(root, samples, None, unreadable, classes=classes)
