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
from ..primitive.images import ImageError, open_image
from ..primitive.kinds import parse_mode
from ..primitive.settings import parse_levels
from . import authors
from .filling import Outcome, Task, Unreadable, Workforce, fill, read_file
from .format import IMPORTED, row, source_digest
from .layout import Images, Sample
from .splits import Shares, split_settings
from .store import Store


def import_svgs(
    source: str | PathLike[str],
    store: str | PathLike[str],
    levels: int | Iterable[int] | None = None,
    *,
    mode: int | None = None,
    originals: str | PathLike[str] | None = None,
    split: Shares | None = None,
    split_seed: int = 0,
    **workforce: Any,
) -> Store:
    """Read the drawings in `source` into the folder `store`. It resumes and updates, as `build` does.

    By default it takes the lowest mode, at all its levels. `originals` is a folder that holds the raster
    images under the same names. An image that lacks one of its files is left out of every level.
    The other arguments are those of `build`.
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
    runs = {sample.path: modes[mode][svg.path] for sample, svg in zip(samples, drawn, strict=True)}
    matched, has_classes = set(matches.values()), any(sample.label for sample in samples)

    def task(sample: Sample, digest: int | None) -> Task:
        if missing := [level for level in wanted if level not in runs[sample.path]]:
            return partial(Outcome, sample, problem=f"it is not in {authors.level_folder(missing[0], mode)}")
        if has_classes and not sample.label:
            return partial(Outcome, sample, problem="its name is not a number that begins with its class")
        if rasters and sample.path not in matched:
            return partial(Outcome, sample, problem="no original has its name, or several could be its own")
        return partial(_read, root, {level: runs[sample.path][level] for level in wanted}, rasters, sample, digest)

    settings: dict[str, Any] = {"levels": wanted, "mode": list(map(int, parse_mode(mode))), "effort": IMPORTED}
    settings |= {"originals": bool(rasters)} | split_settings(split, split_seed)
    return fill(Path(store), settings, Images(rasters or root, samples), task, Workforce(**workforce))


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


def _read(root: Path, runs: authors.Runs, rasters: Path | None, sample: Sample, stored_digest: int | None) -> Outcome:
    try:
        texts = {level: read_file(root, path) for level, path in runs.items()}
        original = read_file(rasters, sample.path) if rasters else b""
        if (digest := source_digest(b"".join([original, *texts.values()]))) == stored_digest:
            return Outcome(sample)
        drawings = {level: _drawing(runs[level], text, level) for level, text in texts.items()}
        size = open_image(io.BytesIO(original)).size if rasters else min(drawing.size for drawing in drawings.values())
    except ImageError as error:
        return Outcome(sample, problem=error.cause)
    except Unreadable as error:
        return Outcome(sample, problem=str(error))
    source, extra = source_digest(original) if rasters else digest, {"import_digest": digest, "size": size}
    return Outcome(sample, [row(sample, source, [level], drawing) | extra for level, drawing in drawings.items()])


def _drawing(path: str, text: bytes, level: int) -> Drawing:
    file = io.BytesIO(text)
    file.name = path
    try:
        drawing = Drawing.from_svg(file)
    except ValueError as error:
        raise Unreadable(str(error)) from None
    if len(drawing) > level:
        raise Unreadable(f"{path} has {len(drawing):,} shapes")
    return drawing
