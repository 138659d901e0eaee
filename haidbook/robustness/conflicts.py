"""Cue-conflict images, which have the shape of one category and the texture of another, and the measures on them."""

import re
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from haidlib.csv_files import read_records
from haidlib.study.intervals import resampled_scores

Score = Callable[[np.ndarray], np.ndarray]  # from each image's weight in each resample, to each resample's score


def _numbers(first: int, last: int, *without: int) -> list[int]:
    return [number for number in range(first, last + 1) if number not in without]


# The numbers of the ImageNet classes in each category of Geirhos et al.
CATEGORIES = {
    "airplane": [404],
    "bear": _numbers(294, 297),
    "bicycle": [444, 671],
    "bird": _numbers(8, 24, 9, 17, 21) + _numbers(80, 100, 84, 85, 86, 97) + _numbers(127, 145, 134),
    "boat": [472, 554, 625, 814, 914],
    "bottle": [440, 720, 737, 898, 899, 901, 907],
    "car": [436, 511, 817],
    "cat": _numbers(281, 286),
    "chair": [423, 559, 765, 857],
    "clock": [409, 530, 892],
    "dog": _numbers(152, 268, 192, 204, 227, 242, 251, 258, 260, 264),
    "elephant": [385, 386],
    "keyboard": [508, 878],
    "knife": [499],
    "oven": [766],
    "truck": [555, 569, 656, 675, 717, 734, 864, 867],
}
_NAME = re.compile(r"(?P<source>(?P<shape>[a-z]+)\d+)-(?P<texture>[a-z]+)\d+")
_ANSWERS = "raw-data/style-transfer-512-nomask-experiment"  # whose instructions favoured neither cue


def cues(files: Iterable[str]) -> pd.DataFrame:
    """Read each file's `shape`, its `texture`, and the `source` of its shape, from a name such as cat1-bird2.png.

    The index is the file's path. An image whose two cues agree is left out.
    """
    found = {}
    for file in files:
        name = _NAME.fullmatch(PurePosixPath(file).stem)
        if not name or not {name["shape"], name["texture"]} <= set(CATEGORIES):
            raise ValueError(f"{file} must be named like cat1-bird2.png, after two of {', '.join(CATEGORIES)}")
        found[file] = name.groupdict()
    return pd.DataFrame.from_dict(found, orient="index").query("shape != texture")


def peoples_answers(repository: Path, images: pd.DataFrame) -> list[np.ndarray]:
    """Return the category that each participant chose for each of the `cues`, if the repository has their answers."""
    names, people = [PurePosixPath(file).name for file in images.index], []
    for path in sorted((repository / _ANSWERS).glob("*subject*.csv")):
        records = (cells for _, cells in read_records(path, ["imagename", "object_response"]))
        answers = {cells["imagename"].rpartition("_")[2]: cells["object_response"] for cells in records}
        for name in (name for name in names if name not in answers):
            raise ValueError(f"{path} has no answer for {name}")
        people.append(np.array([answers[name] for name in names]))
    return people


def shape_bias(answers: np.ndarray, images: pd.DataFrame) -> Score:
    """Score the answers that follow the shape, in percent of those that follow either cue."""
    by_shape, by_texture = (answers == images[cue].to_numpy() for cue in ("shape", "texture"))
    return lambda weights: 100 * (weights @ by_shape) / (weights @ (by_shape | by_texture))


def error_consistency(answers: np.ndarray, people: list[np.ndarray], images: pd.DataFrame) -> Score:
    """Score Cohen's kappa between the answers' following the shape and each person's, as a mean over the people."""
    ours, theirs = (np.atleast_2d(one == images["shape"].to_numpy()).T for one in (answers, np.array(people)))

    def score(weights: np.ndarray) -> np.ndarray:
        shares = weights / weights.sum(1, keepdims=True)
        observed, our_rate, their_rate = shares @ (ours == theirs), shares @ ours, shares @ theirs
        expected = our_rate * their_rate + (1 - our_rate) * (1 - their_rate)
        return ((observed - expected) / (1 - expected)).mean(1)

    return score


def resampled_by_source(scores: Iterable[Score], images: pd.DataFrame) -> np.ndarray:
    """Resample some scores. Images whose shape comes from one photograph are alike, so they are drawn together."""
    numbers, sources = pd.factorize(images["source"])
    with np.errstate(all="ignore"):  # no answer may follow a cue
        by_source = [[lambda weights, score=score: score(weights[:, numbers])] for score in scores]
        return resampled_scores(by_source, len(sources))


def among_people(people: list[np.ndarray], images: pd.DataFrame) -> dict[str, float]:
    """Return the number of people, their mean shape bias, and their mean error consistency with each other."""
    if not people:
        return {}
    once = np.ones((1, len(images)))
    pairs = [error_consistency(one, [other], images)(once) for one, other in combinations(people, 2)]
    bias = np.mean([shape_bias(one, images)(once) for one in people])
    return {"people": len(people), "peoples_bias": float(bias), "peoples_consistency": float(np.mean(pairs))}
