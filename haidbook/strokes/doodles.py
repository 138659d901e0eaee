"""Sketches for the `strokes` chapter: finding them, comparing them with Google's, and removing their points."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path
from string import ascii_uppercase

import matplotlib
import numpy as np
from PIL import Image, ImageDraw

from haidlib.datasets.sources import files
from haidlib.datasets.splits import hash_key
from haidlib.vector import read_glyphs, read_quickdraw
from haidlib.vector.geometry import flattened
from haidlib.vector.sketches import SIDE, Sketch, Strokes, aligned, deviations, ranked, resampled

DEMO_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_NOISE = 1e-6  # pixels: less than this is floating point's
TEST_SHARE = 0.25


def read_sketches(data: str, per_file: int) -> tuple[list[Sketch], dict[str, Sketch]]:
    """Read the first sketches of each file. Return the raw ones, and the simplified ones by their keys."""
    found = (
        _traced()
        if data == "demo"
        else (one for path in files(data, "ndjson") for one in islice(read_quickdraw(path), per_file))
    )
    raw: dict[str, Sketch] = {}
    simple: dict[str, Sketch] = {}
    for sketch in found:
        (raw if sketch.times else simple)[sketch.key] = sketch
    return [raw[key] for key in sorted(raw)], simple


def _traced() -> Iterator[Sketch]:
    """Yield the demo's sketches, which are outlines of letters, bent and shaken at random."""
    random = np.random.default_rng(0)
    for font, copy in product(("DejaVuSans", "DejaVuSerif"), range(10)):
        for letter, glyph in read_glyphs(DEMO_FONTS / f"{font}.ttf", ascii_uppercase[:8]).items():
            bend = np.eye(2) + random.normal(0, 0.1, (2, 2))
            strokes = [resampled(flattened(path) @ bend, 6) for path in glyph.boxed().paths]
            strokes = [stroke + random.normal(0, 0.7, stroke.shape) for stroke in strokes]
            yield Sketch(f"{font} {copy} {letter}", letter, strokes, [np.arange(len(stroke)) for stroke in strokes])


def held_out(sketches: Sequence[Sketch]) -> np.ndarray:
    """Say which sketches are for testing: a quarter of each word's, chosen by a hash of their keys."""
    by_word, held = defaultdict(list), np.zeros(len(sketches), bool)
    for index, sketch in enumerate(sketches):
        by_word[sketch.word].append(index)
    for indices in by_word.values():
        indices.sort(key=lambda index: hash_key("sketches", 0, sketches[index].key))
        held[indices[: round(TEST_SHARE * len(indices))]] = True
    return held


def is_one_outcome(points: np.ndarray, kept: np.ndarray, epsilon: float = 2) -> bool:
    """Say whether simplifying and rounding `points` could give `kept`, by some way of breaking exact ties."""
    is_at = np.abs(points[:, None] - kept).max(2) <= 0.5 + _NOISE

    @cache
    def between(first: int, last: int, first_kept: int, last_kept: int) -> bool:
        gaps = deviations(points[first : last + 1])
        if last_kept == first_kept + 1:
            return bool(gaps.max() <= epsilon + _NOISE)
        farthest = first + np.flatnonzero(gaps >= max(gaps.max(), epsilon) - _NOISE)
        return any(
            between(first, middle, first_kept, index) and between(middle, last, index, last_kept)
            for middle in farthest.tolist()
            for index in range(first_kept + 1, last_kept)
            if is_at[middle, index]
        )

    return bool(is_at[0, 0] and is_at[-1, -1]) and (len(kept) == 1 or between(0, len(points) - 1, 0, len(kept) - 1))


def thinned(strokes: Strokes, counts: Sequence[int]) -> dict[int, list[np.ndarray]]:
    """For each count, keep at most so many of a sketch's simplified points. Each choice holds the smaller ones.

    A point ranks by the epsilon up to which it would be kept, and a stroke's two ends by the stroke's size.
    """
    kept, ranks = zip(*(ranked(resampled(stroke), 2) for stroke in aligned(strokes)), strict=True)
    sizes = [np.hypot(*np.ptp(points, axis=0)) for points in kept]
    owners = np.repeat(np.arange(len(kept)), list(map(len, kept)))
    order = np.lexsort((-np.concatenate(ranks), owners, -np.concatenate(list(map(np.minimum, ranks, sizes)))))
    indices = np.split(order.argsort(), np.flatnonzero(np.diff(owners)) + 1)
    return {
        count: [points[index < count].round() for points, index in zip(kept, indices, strict=True) if index[-1] < count]
        for count in counts
    }


def painted(strokes: Strokes, size: int) -> np.ndarray:
    """Paint strokes with coordinates from 0 to 255 into a square of uint8, centred, in white on black."""
    large, image = 4 * size, Image.new("L", (4 * size, 4 * size))
    points = np.concatenate(strokes)
    centre, pen = (points.min(0) + points.max(0)) / 2, ImageDraw.Draw(image)
    for stroke in strokes:
        pixels = (stroke - centre) * 0.85 * large / SIDE + large / 2
        pen.line(np.concatenate([pixels, pixels[-1:] + 1]).ravel().tolist(), 255, 5)
    return np.asarray(image.reduce(4))
