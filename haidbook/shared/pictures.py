"""Grids of example pictures. Each names the data behind it."""

import io
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Image, display

from haidlib.datasets import HAID
from haidlib.study.intervals import Level
from haidlib.study.results import Run

from .plots import label_figure
from .tables import level_name

_CAPTION: dict[str, Any] = {"fontsize": 10, "parse_math": False}  # names of files and classes stay text


def _grid(rows: Sequence[Sequence[Any]], title: str, source: Run | str) -> np.ndarray:
    heights = [np.shape(row[0])[0] / np.shape(row[0])[1] for row in rows]
    side = min(9 / len(rows[0]), 2.8)
    size = side * len(rows[0]) + 0.3, side * sum(heights) + 0.95
    _, axes = plt.subplots(len(rows), len(rows[0]), figsize=size, height_ratios=heights, squeeze=False)
    label_figure(title, source)
    for axis, image in zip(axes.flat, chain(*rows), strict=True):
        axis.imshow(image)
        axis.set(xticks=[], yticks=[], frame_on=False)
    return axes


def _named_grid(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str, source: Run | str) -> None:
    axes = _grid(list(rows.values()), title, source)
    for axis, name in zip(axes[:, 0], rows, strict=True):
        axis.set_ylabel(name, **_CAPTION)
    for axis, name in zip(axes[0], columns, strict=True):
        axis.set_title(name, **_CAPTION)


def show_pictures(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str, source: Run | str) -> None:
    """Show a grid of images, with a name for each row and column. `source` is their run, or their data's name."""
    _named_grid(rows, columns, title, source)
    plt.show()


def show_levels(datasets: Mapping[Level, HAID], title: str, source: Run | str) -> None:
    """Show two images from data sets of the same images, with a column for each data set's level."""
    first = next(iter(datasets.values()))
    rows = {
        first.classes[first.targets[index]]: [images[index][0] for images in datasets.values()]
        for index in (0, len(first) // 4)
    }
    show_pictures(rows, list(map(level_name, datasets)), title, source)


def show_captioned(images: Mapping[str, Any], title: str, source: Run | str, columns: int = 3) -> None:
    """Show images in full rows, each under its own name."""
    pictures = list(images.values())
    axes = _grid([pictures[start : start + columns] for start in range(0, len(pictures), columns)], title, source)
    for axis, name in zip(axes.flat, images, strict=True):
        axis.set_title(name, **_CAPTION)
    plt.show()


def pictures_as_jpeg(rows: Mapping[str, Sequence[Any]], columns: Sequence[str], title: str, source: str) -> bytes:
    """Return the figure of `show_pictures`, for a run to keep."""
    _named_grid(rows, columns, title, source)
    plt.savefig(file := io.BytesIO(), format="jpeg", pil_kwargs={"quality": 85})
    plt.close()
    return file.getvalue()


def show_jpeg(figure: bytes) -> None:
    """Show a figure that a run has kept."""
    display(Image(figure, format="jpeg"))
