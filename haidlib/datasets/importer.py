"""Reading the authors' folders of SVG files into a store."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from ..folders import image_paths
from ..primitive.drawing import Drawing
from ..primitive.images import open_image
from ..primitive.kinds import parse_mode
from ..primitive.settings import parse_levels
from . import authors
from .filling import Checked, Rows, Steps, fill, read_file
from .format import IMPORTED, row, source_digest
from .layout import Images, Sample
from .splits import Shares, split_settings
from .store import Store
from .workers import ExecutorConfig, Unreadable


def import_svgs(
    source: str | PathLike[str],
    store: str | PathLike[str],
    levels: int | Iterable[int] | None = None,
    *,
    mode: int | None = None,
    originals: str | PathLike[str] | None = None,
    split: Shares | None = None,
    split_seed: int = 0,
    prune: bool = False,
    **execution: Any,
) -> Store:
    """Read the authors' folders of SVG files into a store. It resumes and updates, as :func:`build` does.

    An image is left out of every level if one of its files is missing, or has another number of shapes than its folder
    says.

    Args:
        source: a folder with `<split>/<class>/<N>_shapes_mode<M>/<name>.svg`.
        store: a new folder, or a store to resume or update.
        levels: the numbers of shapes to take. By default, all in the folder.
        mode: the one mode to take. By default, the lowest in the folder.
        originals: a folder that holds the raster images under the drawings' names.
        split: shares such as "8:1:1" or "9:1", in which each class is pooled and divided.
        split_seed: decides which images go where.
        prune: delete the drawings of missing images.
        **execution: `workers`, `executor`, `scheduler`, `fork` and `progress`, as in :func:`build`.

    Returns:
        The finished :class:`Store`, with a row for each image and level.

    Example:
        >>> from haidlib.datasets import build, export, import_svgs
        >>> files = export(build("demo-photos", "store", levels=[2, 5]), "svgs")
        >>> import_svgs("svgs", "imported")
        <Store of 400 drawings at levels [2, 5]>
    """
    root = Path(source).absolute()
    modes = authors.scan(root)
    mode = min(modes) if mode is None else mode
    if mode not in modes:
        raise ValueError(f"{root} has no mode {mode}; it has {', '.join(map(str, sorted(modes)))}")
    present = sorted({level for runs in modes[mode].values() for level in runs})
    wanted = present if levels is None else parse_levels(levels)
    for level in set(wanted) - set(present):
        raise ValueError(f"{root} has no level {level} in mode {mode}; it has {', '.join(map(str, present))}")
    rasters = None if originals is None else Path(originals).absolute()
    drawn = authors.samples(root, sorted(modes[mode]))
    matches = {} if rasters is None else _match(drawn, rasters)
    samples = [sample._replace(path=matches.get(sample.path, sample.path)) for sample in drawn]
    runs = {
        sample.path: {level: path for level, path in sorted(modes[mode][svg.path].items()) if level in wanted}
        for sample, svg in zip(samples, drawn, strict=True)
    }
    matched, has_classes = set(matches.values()), any(sample.label for sample in samples)
    budget = authors.budget(root, (path for files in runs.values() for path in files.values()))

    def problem(sample: Sample) -> str | None:
        if missing := [level for level in wanted if level not in runs[sample.path]]:
            return f"it is not in {authors.level_folder(missing[0], mode)}"
        if has_classes and not sample.label:
            return "its name is not a number that begins with its class"
        if rasters and sample.path not in matched:
            return "no original has its name, or several could be its own"
        return None

    problems = {sample.path: cause for sample in samples if (cause := problem(sample))}
    images = Images(rasters or root, [sample for sample in samples if sample.path not in problems], None, problems)
    steps = Steps(
        check=lambda sample, _: partial(_check, root, runs[sample.path], rasters, sample),
        make=lambda sample: partial(_read, root, runs[sample.path], rasters, sample, bool(budget)),
    )
    settings: dict[str, Any] = {"levels": wanted, "mode": list(map(int, parse_mode(mode))), "effort": IMPORTED}
    settings |= (
        {"originals": bool(rasters)} | split_settings(split, split_seed) | ({"budget": budget} if budget else {})
    )
    return fill(Path(store), settings, images, steps, ExecutorConfig(**execution), prune=prune)


def _match(drawn: list[Sample], folder: Path) -> dict[str, str]:
    """Each drawing's original: the image of its name, or of several, the one in a folder of its class and split."""
    named = defaultdict(list)
    for path in image_paths(folder):
        for name in PurePosixPath(path).stem, PurePosixPath(path).name:
            named[name].append(path)
    matches, labels = {}, {sample.label for sample in drawn}
    for sample in drawn:
        folders = {path: set(path.split("/")[:-1]) for path in named[PurePosixPath(sample.path).stem]}
        paths = [path for path, names in folders.items() if sample.label in names or not names & labels]
        for part in sample.label, sample.split:
            paths = [path for path in paths if part in path.split("/")] or paths
        if len(paths) == 1:
            matches[sample.path] = paths[0]
    claims = Counter(matches.values())
    matches = {drawing: path for drawing, path in matches.items() if claims[path] == 1}
    if not matches:
        raise ValueError(f"no image in {folder} can be matched by name to a drawing, such as {drawn[0].path}")
    return matches


def _contents(root: Path, runs: authors.Runs, rasters: Path | None, sample: Sample) -> list[bytes]:
    """Return the bytes of the original, which are empty without one, and of each level's file."""
    return [read_file(rasters, sample.path) if rasters else b"", *(read_file(root, path) for path in runs.values())]


def _digests(contents: list[bytes]) -> Checked:
    digest = source_digest(b"".join(contents))
    return Checked(digest, source_digest(contents[0]) if contents[0] else digest)


def _check(root: Path, runs: authors.Runs, rasters: Path | None, sample: Sample) -> Checked:
    return _digests(_contents(root, runs, rasters, sample))


def _read(root: Path, runs: authors.Runs, rasters: Path | None, sample: Sample, has_budget: bool) -> Rows:
    original, *texts = contents = _contents(root, runs, rasters, sample)
    drawings = dict(zip(runs, map(_drawing, runs.values(), texts), strict=True))
    counts = list(map(len, drawings.values()))
    for level, count in zip(runs, counts, strict=True):
        if count != level and not has_budget:
            raise Unreadable(f"{runs[level]} has {count:,} shapes, not {level:,}")
    size = open_image(io.BytesIO(original)).size if rasters else min(drawing.size for drawing in drawings.values())
    digest, source, _ = _digests(contents)
    return [
        row(sample, source, counts if has_budget else [level], drawing) | {"import_digest": digest, "size": size}
        for level, drawing in drawings.items()
    ]


def _drawing(path: str, text: bytes) -> Drawing:
    file = io.BytesIO(text)
    file.name = path
    try:
        return Drawing.from_svg(file)
    except ValueError as error:
        raise Unreadable(str(error)) from None
