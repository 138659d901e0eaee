"""People's dissimilarities, and features of images, from CSV files as spreadsheets save them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from haidlib.csv_files import Row, is_missing, names_remarks, number, read_rows
from haidlib.datasets.sources import files

MAX_IMAGES = 2000
_VALUE, _PERSON = {"dissimilarity", "distance"}, ("person", "participant", "subject", "rater")
_LABEL = {"image", "label", "name", "file"}
_WIDEST_PAIRS = 8  # columns
_SCALE_END = re.compile(  # such as "9 = identical", "1 (not similar)" or "larger values mean more alike"
    r"(?:(?P<number>\d+(?:\.\d+)?)|(?P<high>high|larg|bigg|great)\w*|low\w*|small\w*)"
    r"(?: values?| numbers?| scores?| ratings?)?\s*(?:=|\(|, the |(?:means?|is|are|for|indicates?) )"
    r"(?P<degree>[a-z ]*?)\b(?:(?P<alike>identical|same|similar|alike|closer)|different|dissimilar|unlike)\b"
)
_NEGATION = re.compile(r"\b(not|less|least)\b")
_SIMILARITY = re.compile(r"(?<![a-z])(similarit|likeness|resemblance|relatedness|correlation|how (similar|alike))")
_DISSIMILARITY = re.compile(r"dis-?similar|distance|1 ?- ?(similarit|correlation)")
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
    signs, could_group = (
        set("".join(cell for _, cell in marked)),
        [one for one in marked if _THOUSANDS.fullmatch(one[1])],
    )
    has_hundreds = any(cell.isdecimal() and 100 < float(cell) < 1000 for _, cell in cells)
    if could_group and ({",", "."} <= signs or (could_group == marked and ("," in signs or has_hundreds))):
        raise ValueError("{}: {!r} may have a separator of thousands; save the numbers without".format(*could_group[0]))
    return values


def _table(path: Path, least: int) -> tuple[str, list[Row]]:
    """Return a file's title and its table, without the columns that are blank throughout.

    The table starts at the first row that has `least` cells beside its first.
    """
    lines = read_rows(path)
    rows = list(dropwhile(lambda row: sum(map(bool, row.cells[1:])) < least, lines))
    if len(rows) < 2:
        raise ValueError(f"{path} holds no table with commas, semicolons or tabs")
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    title = ", ".join(cell for row in lines[: -len(rows)] for cell in row.cells if cell)
    return title, [Row(place, [cells[n] if n < len(cells) else "" for n in used]) for place, cells in rows]


def _check_width(rows: Sequence[Row]) -> None:
    """Only the first column can do without a heading."""
    for column in (column for column, name in enumerate(rows[0].cells) if column and not name):
        place = next(row.place for row in rows if row.cells[column])
        raise ValueError(f"{place} has more cells than the heading; a decimal comma needs quotes")


def _judgements(path: Path) -> tuple[str, Iterator[_Judgement]]:
    """Return what a file says about its values, in its title and its heading, and the values."""
    title, rows = _table(path, 2)
    heading = [cell.lower() for cell in rows[0].cells]
    if "similarity" in heading:
        raise ValueError(f"{path} holds similarities; subtract them from the largest, and call them `dissimilarity`")
    is_square = len(rows) >= len(heading) - 1 and sum(row.cells[0].lower() in heading for row in rows[1:]) > 1
    if not is_square and _VALUE & set(heading):
        return f"{title}, dissimilarity", _pairs(rows, heading)
    if not is_square and len(heading) < _WIDEST_PAIRS:
        raise ValueError(f"{rows[0].place}: pairs need a heading with `dissimilarity`, where more is less alike")
    corner = "" if heading[0] in (row.cells[0].lower() for row in rows[1:]) else rows[0].cells[0]
    return ", ".join(filter(None, [title, corner])), _square(rows)


def _describes_similarities(caption: str, values: np.ndarray) -> bool:
    """Return whether a caption says that larger values mean more alike. An end of the scale outweighs its name."""
    caption = caption.lower()
    if end := _SCALE_END.search(caption):
        middle = (values.min() + values.max()) / 2
        is_high = float(end["number"]) > middle if end["number"] else bool(end["high"])
        is_alike = bool(end["alike"]) != bool(_NEGATION.search(end["degree"]))
        return is_high == is_alike
    return bool(_SIMILARITY.search(caption)) and not _DISSIMILARITY.search(caption)


def _pairs(rows: Sequence[Row], heading: list[str]) -> Iterator[_Judgement]:
    _check_width(rows)
    value, person = (
        [n for n, name in enumerate(heading) if name in _VALUE],
        [n for n, name in enumerate(heading) if name.startswith(_PERSON)],
    )
    pair = [column for column, name in enumerate(heading) if name and not names_remarks(name)]
    pair = [column for column in pair if column not in value + person]
    if len(pair) != 2 or len(value) > 1 or len(person) > 1:
        raise ValueError(f"{rows[0].place}: pairs take two columns of labels, `dissimilarity`, and at most `person`")
    for place, cells in (row for row in rows if [cell.lower() for cell in row.cells] != heading):
        yield place, cells[person[0]].casefold() if person else "", cells[pair[0]], cells[pair[1]], cells[value[0]]


def _square(rows: Sequence[Row]) -> Iterator[_Judgement]:
    labels, (place, heading) = [row.cells[0] for row in rows[1:]], rows[0]
    if heading[0] in labels:  # R writes no corner cell
        heading = ["", *heading][: len(heading)]
    _check_width([Row(place, heading), *rows[1:]])
    for label in (label for some in (labels, heading[1:]) for label, count in Counter(some).items() if count > 1):
        raise ValueError(f"{place}: the table has {label!r} twice; give each person a file")
    for place, (label, *cells) in rows[1:]:
        yield from (
            (f"{place}, under {other!r}", "", label, other, cell)
            for other, cell in zip(heading[1:], cells, strict=True)
        )


def _matrices(path: Path, images: Sequence[str]) -> Iterator[np.ndarray]:
    caption, judgements = _judgements(path)
    found = list(judgements)
    places = _places(dict.fromkeys(label for one in found for label in one[2:4]), images, path)
    by_person: dict[str, list] = {person: [] for _, person, *_ in found}
    for place, person, first, second, cell in found:
        if not is_missing(cell):
            by_person[person].append((place, cell, places[first], places[second]))
    for person, given in by_person.items():
        values, pairs = _numbers([one[:2] for one in given]), np.array([one[2:] for one in given], int).reshape(-1, 2).T
        if values.size and _describes_similarities(caption, values):
            raise ValueError(
                f"{path} holds similarities: its title {caption!r} says that larger means more alike; "
                "subtract them from the largest, and call them dissimilarities"
            )
        yield _matrix(values, pairs, images, f"{path}, for {person!r}," if person else str(path))


def _matrix(values: np.ndarray, pairs: np.ndarray, images: Sequence[str], who: str) -> np.ndarray:
    above, below = pairs[0] < pairs[1], pairs[0] > pairs[1]
    kept = above | below
    if above.any() and below.any():
        for side, other in (above, below), (below, above):
            if not np.median(values[side]) and np.median(values[other]):  # a triangle of zeros only fills the square
                kept &= ~side | (values != 0)
    sums, counts = np.zeros((2, len(images), len(images)))
    np.add.at(sums, tuple(pairs[:, kept]), values[kept])
    np.add.at(counts, tuple(pairs[:, kept]), 1)
    for first, second in np.argwhere(np.triu(counts + counts.T == 0, 1))[:1]:
        raise ValueError(f"{who} lacks the pair {images[first]!r} and {images[second]!r}")
    if (own := values[~(above | below)]).size and own.mean() > np.median(values[kept]):
        raise ValueError(f"{who} seems to hold similarities: an image is further from itself than from others")
    if values[kept].min() < 0 or not np.ptp(values[kept]):
        raise ValueError(f"{who} has dissimilarities that are negative, or all the same")
    matrix = (sums + sums.T) / np.maximum(counts + counts.T, 1)
    return matrix / np.sqrt((matrix**2).mean())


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


def extreme_pairs(people: np.ndarray, images: Sequence[str], count: int = 5) -> pd.DataFrame:
    """Return the `count` closest and furthest pairs of images by name, in the mean of `read_judgements`' matrices.

    A file of bare numbers does not say whether it holds similarities. If it does, the two columns look swapped.
    """
    firsts, seconds = np.triu_indices(len(images), 1)
    order = people.mean(0)[firsts, seconds].argsort(kind="stable")
    columns = {"Read as most alike": order[:count], "Read as least alike": order[::-1][:count]}
    return pd.DataFrame(
        {name: [f"{images[firsts[n]]} and {images[seconds[n]]}" for n in pairs] for name, pairs in columns.items()}
    )


def read_features(path: Path, images: Sequence[str]) -> np.ndarray:
    """(images, features), from a table with a heading, and a row for each image that starts with its label."""
    _check_width(rows := _table(path, 1)[1])
    has_index = not rows[0].cells[0] and rows[0].cells[1].lower() in _LABEL  # as R and pandas write one
    rows = [Row(place, cells[has_index:]) for place, cells in rows[1:]]
    places = _places([row.cells[0] for row in rows], images, path)
    for place in (place for place, count in Counter(places[row.cells[0]] for row in rows).items() if count > 1):
        raise ValueError(f"{path} has more than one row for {images[place]!r}")
    rows.sort(key=lambda row: places[row.cells[0]])
    return _numbers([(place, cell) for place, cells in rows for cell in cells[1:]]).reshape(len(images), -1)
