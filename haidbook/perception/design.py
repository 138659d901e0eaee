"""Which images the perception survey shows, and at which levels."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from PIL import Image, ImageOps

from haidlib.datasets import HAID, Store
from haidlib.datasets.splits import hash_key
from haidlib.study.intervals import Level
from haidlib.study.stores import sample_of

from ..survey.page import Picture

_LARGEST = 512  # pixels on a picture's longer side
_CANDIDATES = 200
DEMO_OBJECTS = "astronaut", "chelsea", "coffee", "coins"  # the other classes of demo-photos are textures or sky


def clutter(image: Image.Image) -> int:
    """Count the bytes of a small square JPEG copy. A plain object on a plain ground takes few."""
    ImageOps.fit(image, (96, 96)).save(file := io.BytesIO(), "JPEG")
    return file.tell()


def by_clutter(store: Store, count: int, classes: Sequence[str] = ()) -> dict[str, list[int]]:
    """Return the indices of the least and the most cluttered images, among a seeded choice of different ones.

    If `classes` names any, only their images are chosen.
    """
    originals = HAID(store, "raster", None, size=128)
    candidates = list(sample_of(store, max(_CANDIDATES, 4 * count)))
    if classes:
        candidates = [index for index in candidates if originals.classes[originals.targets[index]] in classes]
    small = {originals.image(index).tobytes(): index for index in candidates}
    if len(small) < 2 * count:
        raise ValueError(f"the survey takes {2 * count} different images, and there are {len(small)}")
    ranked = sorted(small.values(), key=lambda index: clutter(originals.image(index)))
    return {"easy": ranked[:count], "hard": ranked[-count:]}


def by_name(store: Store, named: Mapping[str, Sequence[str]], count: int) -> dict[str, list[int]]:
    """Return the indices of the images that are named for each difficulty, by their path or its end."""
    paths, indices = [f"/{sample.path}" for sample in store.samples(store.rows(None))], {}
    for difficulty, names in named.items():
        if len(names) != count:
            raise ValueError(f"name {count} {difficulty} images, not {len(names)}")
        indices[difficulty] = [_index(str(name), paths) for name in names]
    for index in (index for index, times in Counter(chain(*indices.values())).items() if times > 1):
        raise ValueError(f"{paths[index][1:]!r} is named twice")
    return indices


def _index(name: str, paths: Sequence[str]) -> int:
    found = [index for index, path in enumerate(paths) if path.endswith("/" + name.replace("\\", "/"))]
    if len(found) != 1:
        raise ValueError(f"{len(found) or 'no'} images are called {name!r}; give its path within the data's folder")
    return found[0]


def make_forms(
    store: Store, chosen: Mapping[str, Sequence[int]], levels: Sequence[Level], rotate: bool
) -> list[list[Picture]]:
    """Make forms that each show every chosen image once, with as many of each difficulty at each level.

    With `rotate`, there is a form for each level, and over all of them each image appears at every level.
    """
    samples, rows = store.samples(store.rows(None)), store.rows(None)
    forms: list[list[Picture]] = [[] for _ in (levels if rotate else [0])]
    for difficulty, indices in chosen.items():
        for position, index in enumerate(sorted(indices, key=lambda index: hash_key("survey", 0, samples[index].path))):
            size = min(_LARGEST, max(store.drawing(int(rows[index]), 0).size))  # drawings get no more pixels
            for shift, form in enumerate(forms):
                level = levels[(position + shift) % len(levels)]
                facts = {"image": samples[index].path, "level": level, "difficulty": difficulty}
                form.append(Picture(HAID(store, level, None, size=size).image(index), facts))
    return forms
