"""Writing a store as the authors' folders of files."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from ..files import atomic_write
from ..folders import image_paths
from ..parallel import in_order
from ..primitive.drawing import Drawing
from ..primitive.limits import MAX_OUTPUT_SIZE, whole_number
from ..primitive.saving import write
from ..primitive.settings import parse_levels
from . import authors
from .format import StoreError
from .layout import Sample
from .splits import hash_key
from .store import Store, warn_if_misread
from .workers import ExecutorConfig

_NAMES: tuple[Callable[[PurePosixPath], str], ...] = (  # each serves where those before it clash
    lambda path: path.stem,
    lambda path: path.name,
    lambda path: f"{path.stem}-{hash_key('name', 0, ascii(path)).hex()[:12]}",
)


def export(
    store: Store | str | PathLike[str],
    folder: str | PathLike[str],
    levels: int | Iterable[int] | None = None,
    *,
    format: str = "svg",
    size: int | None = None,
    workers: int | None = None,
    fork: bool = False,
    progress: bool = False,
) -> int:
    """Write each image of a store at each level, in the authors' layout.

    Called again, it resumes. It refuses a folder that holds other drawings of the same level and mode.

    Args:
        store: a :class:`Store`, or its folder.
        folder: gets `<split>/<class>/<N>_shapes_mode<M>/<name>.svg`.
        levels: the numbers of shapes. By default, the store's.
        format: "svg" or "png".
        size: the longer side in pixels. By default, each image's own.
        workers: how many images are written at once. By default, one for each core.
        fork: use processes on Linux, as in :func:`build`.
        progress: show a progress bar.

    Returns:
        The number of drawings that the folder now has from this store.

    Example:
        >>> from haidlib.datasets import build, export
        >>> export(build("demo-photos", "store", levels=[2, 5]), "svgs")
        400
    """
    store = store if isinstance(store, Store) else Store(store)
    if format not in ("svg", "png"):
        raise ValueError(f"the format is svg or png, not {format!r}")
    if size is not None:
        whole_number("size", size, 1, MAX_OUTPUT_SIZE)
    rows = {level: store.rows(None, level) for level in (store.levels if levels is None else parse_levels(levels))}
    samples, mode = store.samples(store.rows(None)), authors.mode_number(store.manifest.settings["mode"])
    targets = [
        (_class_folder(Path(folder), sample), name) for sample, name in zip(samples, _names(samples), strict=True)
    ]

    _refuse_strays(Path(folder), {authors.level_folder(level, mode) for level in rows}, format, set(targets))
    warn_if_misread(store)
    if format == "svg" and store.has_budget:
        for parent, level in product({parent for parent, _ in targets}, rows):
            note = parent / authors.level_folder(level, mode) / authors.BUDGET
            _write_once(note, f"{store.manifest.settings['budget']}\n".encode())

    def jobs() -> Iterator[dict[Path, Drawing]]:
        for index, (parent, name) in enumerate(targets):
            yield {
                parent / authors.level_folder(level, mode) / f"{name}.{format}": store.prefix(rows[level][index], level)
                for level in rows
            }

    with ExecutorConfig(workers, fork=fork).pool() as (pool, count):
        written = in_order(pool, partial(_write_all, size), jobs(), 4 * count)
        return sum(tqdm(written, total=len(samples), unit="image", disable=not progress))


def _refuse_strays(folder: Path, levels: set[str], format: str, targets: set[tuple[Path, str]]) -> None:
    """Files of another export would pass for part of this one, and might put an image in two splits."""
    for path in map(
        folder.joinpath, image_paths(folder, suffix=re.compile(rf"\.{format}$")) if folder.exists() else ()
    ):
        if path.parent.name in levels and (path.parent.parent, path.stem) not in targets:
            raise FileExistsError(f"{path} is not from this store; export to a new folder")


def _class_folder(folder: Path, sample: Sample) -> Path:
    parts = sample.split, sample.label or "unlabelled"
    if any(part == ".." or Path(part).name != part for part in parts):
        raise StoreError(f"the split or class of {sample.path} cannot be the name of a folder")
    return folder.joinpath(*parts)


def _names(samples: list[Sample]) -> list[str]:
    """File names that differ within a class, even where case and the spelling of accents do not count."""
    names = [""] * len(samples)
    for naming in _NAMES:
        keys = [
            unicodedata.normalize("NFC", f"{sample.label}/{name}".casefold())
            for sample, name in zip(samples, names, strict=True)
        ]
        counts = Counter(keys)
        for index, key in enumerate(keys):
            if not names[index] or counts[key] > 1:
                names[index] = naming(PurePosixPath(samples[index].path))
    return names


def _write_all(size: int | None, files: dict[Path, Drawing]) -> int:
    for path, drawing in files.items():
        write(drawing, content := io.BytesIO(), path.suffix, size)
        _write_once(path, content.getvalue())
    return len(files)


def _write_once(path: Path, content: bytes) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(content)
    elif path.read_bytes() != content:
        raise FileExistsError(f"{path} holds something else; export to a new folder")
