"""Converting Kriegeskorte's 92 images, and people's judgements of them, from MATLAB files."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from .registry import DATA_SETS

JUDGEMENTS, STIMULI = (address.rpartition("/")[2] for address in DATA_SETS["objects92"].downloads)
_NOT_CATEGORIES = "rand24", "rand48", "other48"  # random sets of the images


def convert(folder: Path) -> Iterator[tuple[str, Image.Image | str]]:
    """Yield the paths and contents of the images and tables, laid out as a user's own judgements would be."""
    from scipy.io import loadmat

    people, supplement = (
        loadmat(io.BytesIO((folder / name).read_bytes()), simplify_cells=True) for name in (JUDGEMENTS, STIMULI)
    )
    names = [f"object{number:02}" for number in range(1, 93)]
    for name, stimulus in zip(names, supplement["stimuli_92objs"], strict=True):
        yield f"images/{name}.png", Image.fromarray(stimulus["image"])
    for number, person in enumerate(people["rdms_behav_92"], 1):
        yield f"judgements/{number:02}.csv", table(names, names, person["RDM"])
    kept = [label not in _NOT_CATEGORIES for label in supplement["categoryLabels"]]
    yield "categories.csv", table(names, supplement["categoryLabels"][kept], supplement["categoryVectors"][:, kept])


def table(rows: list[str], columns: Iterable[str], values: Any) -> str:
    """Return a CSV file's text, with a row for each image."""
    lines = [["image", *columns], *([name, *row] for name, row in zip(rows, values.tolist(), strict=True))]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(lines)
    return text.getvalue()
