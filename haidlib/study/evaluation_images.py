"""The images on which classifiers are evaluated: each at every level, from a folder or from a store."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any, NamedTuple

from PIL import Image

from ..datasets import Store
from ..datasets.format import MANIFEST
from ..datasets.layout import Sample
from ..datasets.report import warn, warn_about
from ..datasets.sources import find, image_folder
from ..datasets.store import has_raster_level, warn_if_misread
from ..primitive.drawing import Drawing
from ..primitive.fit import fit
from ..primitive.images import open_image
from ..primitive.settings import Settings, parse_levels
from .baselines import blurred_to, rmse

LEVELS = 10, 30, 50, 100, 500, 1000
_LONGEST = 1024  # pixels: a larger drawing would only be reduced again

Views = dict[tuple[int | str, bool], Image.Image]  # by level, and by whether it is that level's blurred control


class EvaluationImages(NamedTuple):
    """The samples, all class names in the data's order, and a function that makes the views of a sample by index."""

    samples: list[Sample]
    classes: list[str]
    views: Callable[[int], Views]


def evaluation_images(
    source: str | PathLike[str] | Store, levels: Any, split: str | None, blur: bool, settings: dict[str, Any]
) -> EvaluationImages:
    """Choose the images. `settings` are those of `fit` that the user gave."""
    if isinstance(levels, Iterable) and not isinstance(levels, str):
        levels = [level for level in levels if level != "raster"]  # the photographs are always evaluated
    if not isinstance(source, Store) and (image_folder(source) / MANIFEST).exists():
        source = Store(image_folder(source))
    if isinstance(source, Store):
        return _from_store(source, levels, split, blur, settings)
    images, counts = find(source), parse_levels(LEVELS if levels is None else levels)
    Settings.parse(**settings)
    for path, cause in images.unreadable.items():
        warn(f"left out {path}: {cause}")
    split = _split(split, {sample.split for sample in images.samples})
    samples = [sample for sample in images.samples if split in (sample.split, None)]

    def views(index: int) -> Views:
        original = open_image(images.root / samples[index].path)
        drawing = fit(original, counts, **settings)
        frames = drawing.frames(counts, _longer_side(drawing))
        return _views(dict(zip(counts, map(Image.fromarray, frames), strict=True)), original, blur)

    return EvaluationImages(samples, sorted({sample.label for sample in images.samples}), views)


def _from_store(store: Store, levels: Any, split: str | None, blur: bool, settings: dict[str, Any]) -> EvaluationImages:
    wanted = Settings.parse(**settings)
    if other := [name for name in settings if getattr(wanted, name) != store.manifest.settings.get(name)]:
        raise ValueError(f"{store.folder} holds drawings of another {other[0]}; evaluate its folder of images instead")
    has_raster = has_raster_level(store)
    if blur and not has_raster:
        raise ValueError(f"{store.folder} has no originals to blur")
    warn_if_misread(store)
    warn_about(store)
    split = _split(split, {sample.split for sample in store.samples(store.rows(None)) if sample.label} or store.splits)
    counts = parse_levels(store.levels if levels is None else levels)
    rows = {level: store.rows(split, level).tolist() for level in counts}
    tops = store.rows(split)

    def views(index: int) -> Views:
        drawings = {level: store.drawing(rows[level][index], level) for level in rows}
        rendered = {level: Image.fromarray(one.render(_longer_side(one))) for level, one in drawings.items()}
        return _views(rendered, store.original(int(tops[index])) if has_raster else None, blur)

    return EvaluationImages(store.samples(tops), store.classes, views)


def _longer_side(drawing: Drawing) -> int | None:
    return _LONGEST if max(drawing.size) > _LONGEST else None


def _views(drawn: dict[int, Image.Image], original: Image.Image | None, blur: bool) -> Views:
    views: Views = {(level, False): image for level, image in drawn.items()}
    if original and blur:
        small = original.resize(next(iter(drawn.values())).size, Image.Resampling.BOX)
        views |= {(level, True): blurred_to(small, rmse(image, small)) for level, image in drawn.items()}
    return views | ({("raster", False): original} if original else {})


def _split(wanted: str | None, present: Iterable[str]) -> str | None:
    """Return the split to evaluate, or None for all images. By default it is the held-out one, if there is any."""
    if wanted not in (None, "all", *present):
        raise ValueError(f"there is no split {wanted!r}; choose from {', '.join(sorted(present))} or all")
    return None if wanted == "all" else wanted or next((name for name in ("test", "val") if name in present), None)
