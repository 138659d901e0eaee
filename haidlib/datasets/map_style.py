"""A map-style data set, such as torchvision's or Hugging Face's, as the files that a store is built from."""

import hashlib
import io
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sized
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
    given = source if isinstance(source, Mapping) else {"train": source}
    parts = {split_name(name): part for name, part in given.items()}
    if len(parts) < len(given):
        raise ValueError(f"two of {', '.join(given)} are the same split")
    if not parts or not all(map(_has_items, parts.values())):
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


def _has_items(part: Any) -> bool:
    return hasattr(part, "__getitem__") and isinstance(part, Sized) and not isinstance(part, str) and len(part) > 0


def _is_hugging_faces(part: Any) -> bool:
    return hasattr(part, "cast_column")


def _is_folder(part: Any) -> bool:
    """Tell whether a data set serves its files as they are, as torchvision's `ImageFolder` without transforms does."""
    is_plain = getattr(getattr(part, "loader", None), "__name__", "") == "default_loader"
    return is_plain and hasattr(part, "samples") and part.transform is None and part.target_transform is None


def _columns(features: Mapping[str, Any]) -> tuple[str, str | None]:
    """Find the column of images and that of labels, if any, in a data set of Hugging Face's."""
    kinds = {name: type(feature).__name__ for name, feature in features.items()}
    images = [name for name in kinds if kinds[name] == "Image"]
    labels = ["label"] if "label" in kinds else [name for name in kinds if kinds[name] == "ClassLabel"]
    if len(images) != 1 or len(labels) > 1:
        raise ValueError(f"keep one of the image columns {images} and one of the labels {labels}, with select_columns")
    return images[0], next(iter(labels), None)


def _pairs(part: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each item's image, or the error that reading it raised, and its label."""
    image, label = _columns(part.features) if _is_hugging_faces(part) else ("image", "label")
    if _is_hugging_faces(part):  # its files are kept as they are
        part = part.with_format(None).cast_column(image, replace(part.features[image], decode=False))
    for index in range(len(part)):
        try:
            item = part[index]
            if isinstance(item, Mapping):
                if image not in item:
                    raise ValueError(f"an item needs the keys 'image' and 'label', but has {list(item)}")
                item = item[image], item.get(label)
            found, target = (*item, None)[:2] if isinstance(item, tuple | list) else (item, None)
            if isinstance(found, Mapping):  # an image that is not decoded
                found = found["bytes"] or Path(found["path"]).read_bytes()
            yield found, target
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
    """Return the name of each class number, if the data set has them. A name that repeats gets its number."""
    if hasattr(part, "dataset") and hasattr(part, "indices"):  # a `Subset`
        return _class_names(part.dataset)
    if _is_hugging_faces(part):
        given = getattr(part.features.get(_columns(part.features)[1]), "names", ())
    else:
        given = getattr(part, "classes", ()) if getattr(part, "target_transform", None) is None else ()
    names = [", ".join(name) if isinstance(name, tuple) else str(name) for name in given]
    counts = Counter(names)  # ImageNet has two cranes
    return [name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(names)]


def _class_name(label: Any, names: list[str]) -> str:
    """Return the name of an item's class, which is empty if it has none. For Hugging Face, -1 means that too."""
    label = label.item() if getattr(label, "shape", None) in ((), (1,)) else label
    if label is None or isinstance(label, str):
        return label or ""
    if not isinstance(label, Integral):
        raise ValueError(f"a label is a whole number or a name, not {type(label).__name__}")
    if (number := int(label)) >= len(names) > 0:
        raise ValueError(f"an item has the label {number}, but the data set names only {len(names)} classes")
    if number < 0:
        return ""
    return names[number] if names else str(number)


def _labelled(root: Path, items: list[tuple[str, str, Any]], parts: Mapping[str, Any], unreadable: dict) -> Images:
    """Name each item's class. The classes keep the data set's own order, so that their numbers stay the same."""
    names = {split: _class_names(part) for split, part in parts.items()}
    samples = [Sample(path, split, _class_name(label, names[split])) for split, path, label in items]
    classes = [name for own in names.values() for name in own]
    numbered = (one.label for one, (*_, label) in zip(samples, items, strict=True) if not isinstance(label, str))
    if not classes and (highest := max(map(int, filter(None, numbered)), default=-1)) < 10**5:
        classes += map(str, range(highest + 1))
    return Images(root, samples, None, unreadable, classes=list(dict.fromkeys(classes)))
