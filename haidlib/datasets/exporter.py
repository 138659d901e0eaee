"""Writing a store as folders of files: in the authors' layout, or as a tree for each level."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image
from tqdm import tqdm

from ..csv_files import escaped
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
from .report import some_of, warn, warn_about
from .splits import hash_key
from .store import Store, has_raster_level, read_original, warn_if_misread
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
    layout: str = "authors",
    format: str = "svg",
    size: int | None = None,
    workers: int | None = None,
    fork: bool = False,
    progress: bool = False,
) -> int:
    """Write each image of a store at each level.

    Called again, it resumes. It refuses a folder that holds other drawings of the same level and mode.

    Args:
        store: a :class:`Store`, or its folder.
        folder: gets the files.
        levels: the numbers of shapes. By default, the store's.
        layout: "authors" writes `<split>/<class>/<N>_shapes_mode<M>/<name>.svg`. "levels" writes a tree for each level,
            `<N>/<split>/<class>/<name>.png`, of which torchvision's `ImageFolder` reads one split. It adds the
            originals as the level `raster`, and lists every file in `manifest.csv`.
        format: "svg" or "png". The layout "levels" is always PNG.
        size: the longer side in pixels. By default, each image's own.
        workers: how many images are written at once. By default, one for each core.
        fork: use processes on Linux, as in :func:`build`.
        progress: show a progress bar.

    Returns:
        The number of images that the folder now has from this store.

    Example:
        >>> from haidlib.datasets import build, export
        >>> export(build("demo-photos", "store", levels=[2, 5]), "svgs")
        400
    """
    store = store if isinstance(store, Store) else Store(store)
    if format not in ("svg", "png") or layout not in ("authors", "levels"):
        raise ValueError(f"the format is svg or png and the layout authors or levels, not {format!r} and {layout!r}")
    if size is not None:
        whole_number("size", size, 1, MAX_OUTPUT_SIZE)
    counts = store.levels if levels is None else parse_levels(levels)
    rows: dict[int | str, np.ndarray] = {level: store.rows(None, level) for level in counts}
    if layout == "levels" and has_raster_level(store):
        rows["raster"] = store.rows(None)
    samples, mode = store.samples(store.rows(None)), authors.mode_number(store.manifest.settings["mode"])
    folder, names = Path(folder), _names(samples)

    def target(index: int, level: int | str) -> Path:
        parent, name = _class_folder(samples[index]), f"{names[index]}.{'png' if layout == 'levels' else format}"
        return (
            Path(str(level), parent, name) if layout == "levels" else parent / authors.level_folder(level, mode) / name
        )

    def content(row: int, level: int | str) -> Drawing | Callable[[], Image.Image]:
        if isinstance(level, str):
            return partial(read_original, store.original_file(row), store.table["source_digest"][row].as_py(), size)
        return store.drawing(row, level) if layout == "levels" else store.prefix(row, level)

    targets = {target(index, level).as_posix() for index in range(len(samples)) for level in rows}
    _refuse_strays(folder, targets, 0 if layout == "levels" else -2)
    warn_if_misread(store)
    warn_about(store)
    if layout == "levels":
        files = ((target(index, level), level, sample) for level in rows for index, sample in enumerate(samples))
        _write_manifest(folder, store, files)
        _warn_of_other_numbers(store, samples)
    elif format == "png" and len(rows) > 1:
        warn("ImageFolder would mix the levels of this layout; for a tree of each level, choose the layout `levels`")
    elif format == "svg" and store.has_budget:
        for parent in {(folder / path).parent for path in targets}:
            _write_once(parent / authors.BUDGET, f"{store.manifest.settings['budget']}\n".encode())
    jobs = ({folder / target(n, level): content(rows[level][n], level) for level in rows} for n in range(len(samples)))
    with ExecutorConfig(workers, fork=fork).pool() as (pool, count):
        written = in_order(pool, partial(_write_all, size), jobs, 4 * count)
        return sum(tqdm(written, total=len(samples), unit="image", disable=not progress))


def _refuse_strays(folder: Path, targets: set[str], level_part: int) -> None:
    """Files of another export would pass for part of this one, and might put an image in two splits."""
    kinds = {(path.split("/")[level_part], path[-4:]) for path in targets}
    for path in image_paths(folder, suffix=re.compile(r"\.(svg|png)$")) if folder.exists() else ():
        if "/" in path and (path.split("/")[level_part], path[-4:]) in kinds and path not in targets:
            raise FileExistsError(f"{folder / path} is not from this store; export to a new folder")


def _warn_of_other_numbers(store: Store, samples: list[Sample]) -> None:
    """`ImageFolder` numbers the sorted folders of one split, which may lack a class or have another order."""
    numbers = {name: number for number, name in enumerate(store.classes)}
    for split in store.splits:
        present = sorted({sample.label for sample in samples if sample.split == split}, key=_folder_name)
        if shifted := [name for number, name in enumerate(present) if name and numbers[name] != number]:
            advice = "manifest.csv has the numbers that all splits share"
            warn(f"in {split}, ImageFolder will give other class numbers to {some_of(shifted)}; {advice}")


def _write_manifest(folder: Path, store: Store, files: Iterable[tuple[Path, int | str, Sample]]) -> None:
    numbers, lines = {name: number for number, name in enumerate(store.classes)}, csv.writer(text := io.StringIO())
    lines.writerow(["file", "level", "split", "class", "label", "source"])
    for path, level, (source, split, name) in files:
        lines.writerow([path.as_posix(), level, split, escaped(name), numbers[name], escaped(source)])
    _write_once(folder / "manifest.csv", text.getvalue().encode())


def _folder_name(label: str) -> str:
    return label.replace("/", "%2F") or "unlabelled"  # Fashion-MNIST has "T-shirt/top"


def _class_folder(sample: Sample) -> Path:
    parts = sample.split, _folder_name(sample.label)
    if any(part == ".." or Path(part).name != part for part in parts):
        raise StoreError(f"the split or class of {sample.path} cannot be the name of a folder")
    return Path(*parts)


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


def _write_all(size: int | None, files: dict[Path, Drawing | Callable[[], Image.Image]]) -> int:
    for path, drawing in files.items():
        content = io.BytesIO()
        if isinstance(drawing, Drawing):
            write(drawing, content, path.suffix, size)
        else:
            drawing().save(content, "PNG", compress_level=3)
        _write_once(path, content.getvalue())
    return len(files)


def _write_once(path: Path, content: bytes) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(content)
    elif path.read_bytes() != content:
        raise FileExistsError(f"{path} holds something else; export to a new folder")
