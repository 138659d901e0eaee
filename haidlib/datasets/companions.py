"""The companion studies' data: sketches, icons, and people's judgements of 92 images."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from PIL import Image

from ..folders import image_paths
from .sources import image_folder

KINDS = {"quickdraw": "ndjson", "tabler": "svg", "objects92": "png"}  # the files that each has
JUDGEMENTS, STIMULI = "92_behavRDMs.mat", "Kriegeskorte_Neuron2008_supplementalData.mat"
_NOT_CATEGORIES = "rand24", "rand48", "other48"  # random sets of the images


def files(data: str | PathLike[str], kinds: str) -> list[Path]:
    """The files of a named data set or a folder whose extension is one of `a|b`, or else the one file."""
    folder, suffix = image_folder(data), re.compile(rf"\.({kinds})$", re.IGNORECASE)
    found = [folder] if folder.is_file() else [folder / path for path in image_paths(folder, suffix=suffix)]
    if not found:
        raise ValueError(f"{folder} has no .{kinds.replace('|', ' or .')} files")
    return found


def digest(contents: Iterable[bytes]) -> str:
    """What a recorded run knows its data by."""
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()[:16]


def objects92(folder: Path) -> Iterator[tuple[str, Image.Image | str]]:
    """From the two MATLAB files, the folder that a user's own judgements would be in."""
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
    """A CSV file's text, with a row for each image."""
    lines = [["image", *columns], *([name, *row] for name, row in zip(rows, values.tolist(), strict=True))]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(lines)
    return text.getvalue()
