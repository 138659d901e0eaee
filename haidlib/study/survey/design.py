"""Which images the perception survey shows, and at which levels."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from PIL import Image, ImageOps

from ...datasets import HAID, Store
from ...datasets.splits import hash_key
from ..intervals import Level
from ..stores import sample_of
from .page import Picture, Survey

_LARGEST = 512  # pixels on a picture's longer side
_CANDIDATES = 200
SCALE = {
    "1": "I cannot make out any object",
    "2": "Slightly confident",
    "3": "Fairly confident",
    "4": "Very confident",
    "5": "Completely confident",
}
_QUESTION = "How confident are you that you can make out the object or objects?"
_INSTRUCTIONS = "Rate how clearly you see what each picture shows. There is no need to know what a thing is called."


def clutter(image: Image.Image) -> int:
    """The bytes of a small square JPEG copy. A plain object on a plain ground takes few."""
    ImageOps.fit(image, (96, 96)).save(file := io.BytesIO(), "JPEG")
    return file.tell()


def by_clutter(store: Store, count: int) -> dict[str, list[int]]:
    """The places of the least and the most cluttered images, among a seeded choice of different ones."""
    originals = HAID(store, "raster", None, size=128)
    small = {originals.image(place).tobytes(): place for place in sample_of(store, max(_CANDIDATES, 4 * count))}
    if len(small) < 2 * count:
        raise ValueError(f"the survey takes {2 * count} different images, and there are {len(small)}")
    ranked = sorted(small.values(), key=lambda place: clutter(originals.image(place)))
    return {"easy": ranked[:count], "hard": ranked[-count:]}


def by_name(store: Store, named: Mapping[str, Sequence[str]], count: int) -> dict[str, list[int]]:
    """The places of the images that are named for each difficulty, by their path or its end."""
    paths, places = [f"/{sample.path}" for sample in store.samples(store.rows(None))], {}
    for difficulty, names in named.items():
        if len(names) != count:
            raise ValueError(f"name {count} {difficulty} images, not {len(names)}")
        places[difficulty] = [_place(str(name), paths) for name in names]
    for place in (place for place, times in Counter(chain(*places.values())).items() if times > 1):
        raise ValueError(f"{paths[place][1:]!r} is named twice")
    return places


def _place(name: str, paths: Sequence[str]) -> int:
    found = [place for place, path in enumerate(paths) if path.endswith("/" + name.replace("\\", "/"))]
    if len(found) != 1:
        raise ValueError(f"{len(found) or 'no'} images are called {name!r}; give its path within the data's folder")
    return found[0]


def confidence_survey(
    store: Store, places: Mapping[str, Sequence[int]], levels: Sequence[Level], rotate: bool
) -> Survey:
    """Each form shows every image once, with as many of each difficulty at each level.

    With `rotate`, there is a form for each level, and over all of them each image appears at every level.
    """
    samples, rows = store.samples(store.rows(None)), store.rows(None)
    forms: list[list[Picture]] = [[] for _ in (levels if rotate else [0])]
    for difficulty, chosen in places.items():
        for turn, place in enumerate(sorted(chosen, key=lambda place: hash_key("survey", 0, samples[place].path))):
            size = min(_LARGEST, max(store.drawing(int(rows[place]), 0).size))  # drawings get no more pixels
            for shift, form in enumerate(forms):
                level = levels[(turn + shift) % len(levels)]
                facts = {"image": samples[place].path, "level": level, "difficulty": difficulty}
                form.append(Picture(HAID(store, level, None, size=size).image(place), facts))
    return Survey(_INSTRUCTIONS, _QUESTION, {value: f"{value}: {words}" for value, words in SCALE.items()}, forms)
