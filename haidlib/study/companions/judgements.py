"""People's dissimilarities, and features of images, from CSV files as spreadsheets save them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path, PurePosixPath

import numpy as np

from ...csv_files import Row, number, read_rows
from ...datasets.companions import files

MAX_IMAGES = 2000
_VALUE, _PERSON = {"dissimilarity", "distance"}, {"person", "participant", "subject"}
_BLANK = "", "-", "na", "n/a", "nan"
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_Judgement = tuple[str, str, str, str, str]  # its place, the person, both labels, and the value


def _key(label: str) -> str | float:
    """A spreadsheet saves the label 01 as 1."""
    label = unicodedata.normalize("NFC", label).casefold().replace("\\", "/")
    return float(label) if label.isdecimal() else label


def _some(labels: Iterable[str]) -> str:
    labels = list(dict.fromkeys(labels))
    return ", ".join(map(repr, labels[:8])) + f" and {len(labels) - 8:,} more" * (len(labels) > 8)


def _places(labels: Iterable[str], images: Sequence[str], path: Path) -> dict[str, int]:
    """The image of each label, which is its path or the end of that, with or without the extension."""
    known = defaultdict(set)
    for place, image in enumerate(map(PurePosixPath, images)):
        for start in range(len(image.parts)):
            for name in image, image.with_suffix(""):
                known[_key("/".join(name.parts[start:]))].add(place)
    found = {label: known[_key(label)] for label in labels}
    unused = set(range(len(images))).difference(*found.values())
    problems = {
        "labels that match no image": [label for label, places in found.items() if not places],
        "labels that match several images": [label for label, places in found.items() if len(places) > 1],
        "images without a label": [images[place] for place in sorted(unused)],
    }
    if any(problems.values()):
        raise ValueError(
            f"{path} has " + "; and ".join(f"{what}: {_some(some)}" for what, some in problems.items() if some)
        )
    return {label: min(places) for label, places in found.items()}


def _numbers(cells: Sequence[tuple[str, str]]) -> np.ndarray:
    """The numbers in cells, each given with its place."""
    values = np.array([number(cell) for _, cell in cells], float)
    for place, cell in (cells[index] for index in np.flatnonzero(~np.isfinite(values)).tolist()):
        raise ValueError(f"{place}: {cell!r} is not a number")
    marked = [one for one in cells if not one[1].isdecimal()]
    could_group = [one for one in marked if _THOUSANDS.fullmatch(one[1])]
    only_those = len(could_group) == len(marked) and any(len(cell) == 3 and cell.isdecimal() for _, cell in cells)
    if could_group and (only_those or {",", "."} <= set("".join(cell for _, cell in marked))):
        raise ValueError("{}: {!r} may have a separator of thousands; save the numbers without".format(*could_group[0]))
    return values


def _table(path: Path, least: int) -> list[Row]:
    """The rows from the first that is more than a title, without any columns that are blank throughout."""
    rows = list(dropwhile(lambda row: sum(map(bool, row.cells)) < least, read_rows(path)))
    if len(rows) < 2:
        raise ValueError(f"{path} holds no table")
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    return [Row(place, [cells[column] if column < len(cells) else "" for column in used]) for place, cells in rows]


def _judgements(path: Path) -> Iterator[_Judgement]:
    rows = _table(path, 3)
    heading = [cell.lower() for cell in rows[0].cells]
    if _VALUE & set(heading[1:]):
        value, person = ([n for n, name in enumerate(heading) if name in names] for names in (_VALUE, _PERSON))
        pair = [column for column, name in enumerate(heading) if name and column not in value + person]
        if len(pair) != 2 or len(value + person) > 2 or len(value) > 1:
            raise ValueError(
                f"{rows[0].place}: pairs take two columns of labels, `dissimilarity`, and at most `person`"
            )
        for place, cells in (row for row in rows if [cell.lower() for cell in row.cells] != heading):
            yield place, cells[person[0]].casefold() if person else "", cells[pair[0]], cells[pair[1]], cells[value[0]]
    elif len(heading) > 4:
        columns = rows[0].cells[1:] if rows[0].cells[-1] else rows[0].cells[:-1]  # R writes no corner cell
        for place, (label, *cells) in rows[1:]:
            yield from ((place, "", label, other, cell) for other, cell in zip(columns, cells, strict=True))
    else:
        raise ValueError(
            f"{rows[0].place}: pairs need a heading with the column `dissimilarity`, where more is less alike"
        )


def _matrices(path: Path, images: Sequence[str]) -> Iterator[np.ndarray]:
    found = list(_judgements(path))
    places = _places(dict.fromkeys(label for one in found for label in one[2:4]), images, path)
    by_person = defaultdict(list)
    for place, person, first, second, cell in found:
        if cell.lower() not in _BLANK:
            by_person[person].append((place, cell, places[first], places[second]))
    for person, given in (by_person or {"": []}).items():
        values, pairs = _numbers([one[:2] for one in given]), np.array([one[2:] for one in given], int).reshape(-1, 2).T
        sums, counts = np.zeros((2, len(images), len(images)))
        np.add.at(sums, tuple(pairs), values)
        np.add.at(counts, tuple(pairs), 1)
        who = f"{path}, for {person!r}," if person else path
        for missing in np.argwhere(np.triu(counts + counts.T == 0, 1))[:1]:
            raise ValueError(f"{who} lacks the pair {images[missing[0]]!r} and {images[missing[1]]!r}")
        own, others = values[pairs[0] == pairs[1]], values[pairs[0] != pairs[1]]
        if own.size and own.mean() > np.median(others):
            raise ValueError(f"{who} seems to hold similarities: an image is further from itself than from others")
        if others.min() < 0 or not np.ptp(others):
            raise ValueError(f"{who} has dissimilarities that are negative, or all the same")
        for side in np.triu(counts > 0, 1), np.tril(counts > 0, -1):  # a triangle of zeros only fills the square
            counts[side] *= sums[side].any() or side.sum() < len(images) * (len(images) - 1) / 2
        matrix = (sums + sums.T) / np.maximum(counts + counts.T, 1) * (1 - np.eye(len(images)))
        yield matrix / np.sqrt((matrix**2).mean())


def read_judgements(source: Path, images: Sequence[str]) -> np.ndarray:
    """(people, images, images), from a file or a folder of them. Each person's values have a mean square of 1.

    A file is square, with the labels in its first row and column, or has a row for each pair. One triangle will do.
    Where a pair is given more than once, it gets the mean.
    """
    if len(images) > MAX_IMAGES:
        raise ValueError(f"{len(images):,} images are over the limit of {MAX_IMAGES:,}")
    people = [(path, matrix) for path in files(source, "csv|tsv|txt") for matrix in _matrices(path, images)]
    seen: dict[bytes, Path] = {}
    for path, matrix in people:
        if seen.setdefault(matrix.tobytes(), path) != path:
            raise ValueError(f"{path} is a copy of {seen[matrix.tobytes()]}; remove one")
    return np.stack([matrix for _, matrix in people])


def read_features(path: Path, images: Sequence[str]) -> np.ndarray:
    """(images, features), from a table with a heading, and a row for each image that starts with its label."""
    rows = _table(path, 2)[1:]
    places = _places([row.cells[0] for row in rows], images, path)
    for place in (place for place, count in Counter(places[row.cells[0]] for row in rows).items() if count > 1):
        raise ValueError(f"{path} has more than one row for {images[place]!r}")
    rows.sort(key=lambda row: places[row.cells[0]])
    return _numbers([(place, cell) for place, cells in rows for cell in cells[1:]]).reshape(len(images), -1)
