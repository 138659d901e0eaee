"""Icons and glyphs for the `deepsvg` chapter, as one stack of tensors."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_letters
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from haidlib.datasets.sources import digest, files
from haidlib.datasets.splits import hash_key
from haidlib.vector import BOX, Graphic, Shape, Tensors, from_tensors, normalise, read_glyphs, read_svg, to_tensors
from haidlib.vector.geometry import flattened
from haidlib.vector.sketches import resampled
from haidlib.vector.tensors import CapacityError

from ..strokes.doodles import DEMO_FONTS


class Stack(NamedTuple):
    """The first four `Tensors` of many graphics."""

    commands: np.ndarray
    arguments: np.ndarray
    visibility: np.ndarray
    fill: np.ndarray

    @property
    def capacity(self) -> tuple[int, int]:
        """The most paths in a graphic, and the most commands in a path, that the tensors hold."""
        _, paths, length = self.commands.shape
        return paths, length - 2  # a path begins with SOS and ends with EOS

    def chosen(self, indices: np.ndarray | Sequence[int]) -> "Stack":
        """Return the graphics at these indices."""
        return Stack(*(array[indices] for array in self))

    def graphics(self, pen_width: float = 8) -> list[Graphic]:
        """Return each graphic, in black."""
        return [from_tensors(Tensors(*arrays), pen_width) for arrays in zip(*self, strict=True)]


class Icons(NamedTuple):
    """A data set of different graphics. `left_out` counts the others by their cause."""

    names: list[str]
    stack: Stack
    families: np.ndarray
    splits: np.ndarray
    left_out: Counter[str]
    digest: str

    @property
    def counts(self) -> dict[str, int]:
        """The number of graphics in each split."""
        return {split: int((self.splits == split).sum()) for split in ("train", "val", "test")}

    def part(self, split: str) -> Stack:
        """Return the graphics of one split."""
        return self.stack.chosen(self.splits == split)


def stacked(tensors: Iterable[Tensors]) -> Stack:
    """Stack tensors of one size."""
    return Stack(*map(np.stack, zip(*(one[:4] for one in tensors), strict=True)))


def prepared(graphic: Graphic, paths: int, commands: int) -> Tensors:
    """Normalise a graphic without subdividing it, and order its paths by their starts, as DeepSVG assigns them."""
    graphic = normalise(graphic, longest=math.inf)
    apart = [Shape((path,), shape.paint) for shape in graphic.shapes for path in shape.paths]
    apart.sort(key=lambda shape: shape.paths[0].points[0, ::-1].round().tolist())
    return to_tensors(replace(graphic, shapes=tuple(apart)), paths, commands)


def read_icons(data: str, paths: int, commands: int) -> Icons:
    """Read the SVG files and fonts in a data set or folder, and split them 8:1:1 by family.

    An icon's family is the first word of its name, less any plural s, and those of letters and numbers are one. A
    glyph's is its letter without accents or case.
    """
    found: dict[bytes, tuple[str, str, Tensors]] = {}
    left_out: Counter[str] = Counter()
    for name, family, read in _readers(data):
        try:
            tensors = prepared(read(), paths, commands)
        except ValueError as error:
            left_out[f"too many {error.what}" if isinstance(error, CapacityError) else "cannot be represented"] += 1
            continue
        content = tensors.commands.tobytes() + tensors.arguments.round().astype(int).tobytes()
        if content in found or not tensors.visibility.any():
            left_out["a copy, or empty"] += 1
        else:
            found[content] = name, family, tensors
    families = sorted({family for _, family, _ in found.values()}, key=partial(hash_key, "icons", 0))
    if len(families) < 3:
        raise ValueError(
            f"{data} needs icons of three families, such as home, arrow and cup; left out: {dict(left_out)}"
        )
    split = {family: ("test", "val", *["train"] * 8)[index % 10] for index, family in enumerate(families)}
    names, kin, all_tensors = zip(*found.values(), strict=True)
    splits = np.array([split[family] for family in kin])
    return Icons(list(names), stacked(all_tensors), np.array(kin), splits, left_out, digest(found))


def _readers(data: str) -> Iterator[tuple[str, str, Callable[[], Graphic]]]:
    demo = [DEMO_FONTS / f"DejaVuSans{style}.ttf" for style in ("", "-Bold", "Mono")]
    for path in demo if data == "demo" else files(data, "svg|ttf|otf"):
        if path.suffix.lower() == ".svg":
            yield path.stem, _family(path.stem), partial(read_svg, path)
            continue
        for letter, glyph in read_glyphs(path, ascii_letters if data == "demo" else None).items():
            yield f"{path.stem} {letter}", unicodedata.normalize("NFKD", letter.lower())[0], partial(replace, glyph)


def _family(name: str) -> str:
    words = re.split(r"[-_ .]", name.lower())
    return "letter" if {"letter", "number"} & set(words) else words[0].removesuffix("s")


def zoomed(graphic: Graphic, factor: float) -> Graphic:
    """Put a graphic into the 256 box, and scale it about the centre."""
    shift = BOX / 2 * (1 - factor)
    return Graphic(tuple(shape.mapped(factor, (shift, shift)) for shape in graphic.boxed().shapes))


def zoomed_stack(graphics: Sequence[Graphic], factor: float) -> Stack:
    """Scale graphics of one path each, and stack them in tensors that just hold the longest."""
    longest = max(to_tensors(graphic).commands.shape[1] - 2 for graphic in graphics)
    return stacked(to_tensors(zoomed(graphic, factor), 1, longest) for graphic in graphics)


def nearest(graphics: Sequence[Graphic], pool: Sequence[Graphic]) -> list[Graphic]:
    """Find each graphic's nearest in a pool, by the Chamfer distance on a grid of 4 pixels in the 256 box."""

    def grids(some: Sequence[Graphic]) -> tuple[np.ndarray, np.ndarray]:
        counts = np.array([_counts(graphic) for graphic in some], np.float32)
        gaps = np.array([distance_transform_edt(grid == 0) for grid in counts], np.float32)
        return (counts / counts.sum((1, 2), keepdims=True)).reshape(len(some), -1), gaps.reshape(len(some), -1)

    (shares, gaps), (pool_shares, pool_gaps) = grids(graphics), grids(pool)
    return [pool[(pool_gaps @ share + pool_shares @ gap).argmin()] for share, gap in zip(shares, gaps, strict=True)]


def _counts(graphic: Graphic) -> np.ndarray:
    points = np.concatenate([resampled(flattened(path)) for path in graphic.paths]).clip(0, BOX)
    return np.histogram2d(points[:, 0], points[:, 1], BOX // 4, [(0, BOX)] * 2)[0]
