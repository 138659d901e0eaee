"""Predicting people's dissimilarities from distances, fitted on some people and images and scored on the others."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform
from scipy.stats import kendalltau, rankdata
from sklearn.manifold import MDS, ClassicalMDS

from haidlib.study.intervals import resamples

METRICS = "Euclidean", "Manhattan", "inner product"
VARIANTS = {
    f"{metric}{', weighted' * weighted}": (metric, weighted) for weighted in (False, True) for metric in METRICS
}
LEAST_IMAGES = 16
_FITTED_PAIRS = 1500
_COLUMNS, _ROUNDS = 100, 1000


class Split(NamedTuple):
    """The indices of the people and images that are fitted, and of those that are scored."""

    people: np.ndarray
    images: np.ndarray
    scored_people: np.ndarray
    scored_images: np.ndarray


def splits(people: int, images: int, seed: int = 0) -> list[Split]:
    """Pair each half of the people with each half of the images. One person alone is both halves."""
    if images < LEAST_IMAGES:
        raise ValueError(f"it takes {LEAST_IMAGES} images to fit on some and score on others, and there are {images}")
    rng = np.random.default_rng(seed)
    who, what = (np.array_split(rng.permutation(count), 2) for count in (people, images))
    orders = [who, who[::-1]] if people > 1 else [[who[0], who[0]]]
    return [Split(a[0], b[0], a[1], b[1]) for a, b in product(orders, [what, what[::-1]])]


def space(dissimilarities: np.ndarray, dimensions: int) -> np.ndarray:
    """Find a point for each image, by nonmetric SMACOF from the classical solution."""
    ranks = squareform(rankdata(squareform(dissimilarities)))  # scikit-learn takes a zero for a missing value
    with np.errstate(invalid="ignore"):  # a dimension that the classical solution has no use for is not a number
        start = np.nan_to_num(ClassicalMDS(dimensions, metric="precomputed").fit_transform(ranks))
    smacof = MDS(dimensions, metric_mds=False, metric="precomputed", init="classical_mds", n_init=1)
    return smacof.fit_transform(ranks, init=start)


def block_minima(images: Sequence[Image.Image]) -> dict[int, np.ndarray]:
    """For every size of block, return the darkest grey in each block of each image. Edge blocks may be smaller."""
    grey = np.stack([np.asarray(image.convert("L")) for image in images])
    starts = {size: [np.arange(0, side, size) for side in grey.shape[1:]] for size in range(1, max(grey.shape[1:]) + 1)}
    return {
        size: np.minimum.reduceat(np.minimum.reduceat(grey, rows, 1), columns, 2).reshape(len(grey), -1)
        for size, (rows, columns) in starts.items()
    }


def distances(features: np.ndarray, metric: str, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the distance of each pair of rows, in SciPy's order. A weight multiplies its dimension's term."""
    features = features.astype(float)
    if weights is not None:
        features = features[:, weights > 0] * weights[weights > 0] ** (1 if metric == "Manhattan" else 0.5)
    if metric == "inner product":
        return -squareform(features @ features.T, checks=False)
    return pdist(features, "cityblock" if metric == "Manhattan" else "euclidean")


def fitted_weights(features: np.ndarray, metric: str, dissimilarities: np.ndarray) -> np.ndarray:
    """Fit the weights, none negative, whose distances are nearest to the dissimilarities but for a constant."""
    pairs = np.random.default_rng(0).permutation(np.transpose(np.triu_indices(len(features), 1)))[:_FITTED_PAIRS].T
    first, second = features[pairs].astype(float)
    power = 2 if metric == "Euclidean" else 1
    terms = -first * second if metric == "inner product" else np.abs(first - second) ** power
    wanted = dissimilarities[tuple(pairs)] ** power
    return _nonnegative(terms - terms.mean(0), wanted - wanted.mean())


def _nonnegative(terms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Solve by least squares. SciPy is slow on many columns, so it gets those in use and the most promising others."""
    weights = np.zeros(terms.shape[1])
    gains = wanted @ terms
    enough = 1e-6 * gains.max()
    for _ in range(_ROUNDS):
        if gains.max() <= max(enough, 0):
            break
        tried = np.union1d(np.flatnonzero(weights), np.argsort(-gains)[:_COLUMNS])
        weights[tried] = nnls(terms[:, tried], wanted, maxiter=100 * len(tried))[0]
        gains = (wanted - terms[:, tried] @ weights[tried]) @ terms
    return weights


def tau(first: np.ndarray, second: np.ndarray) -> float:
    """Return Kendall's tau-a. SciPy's tau-b leaves ties out, which favours a competitor with few distinct values."""
    pairs = len(first) * (len(first) - 1)
    counts = (np.unique_counts(values).counts for values in (first, second))
    untied = math.prod(1 - (count * (count - 1)).sum() / pairs for count in counts)
    return float(kendalltau(first, second).statistic) * math.sqrt(untied) if untied else 0.0


def among(matrix: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Return the matrix's values for the pairs of some images, in SciPy's order."""
    return squareform(matrix[np.ix_(images, images)], checks=False)


def _predicted(
    features: np.ndarray, variant: str, human: np.ndarray, fitted: np.ndarray, scored: np.ndarray
) -> np.ndarray:
    metric, weighted = VARIANTS[variant]
    weights = fitted_weights(features[fitted], metric, human[np.ix_(fitted, fitted)]) if weighted else None
    return distances(features[scored], metric, weights)


def compete(settings: Mapping[Any, np.ndarray], people: np.ndarray, split: Split) -> dict[str, Any]:
    """Return a competitor's tau under each variant, and the distances of the `chosen` one.

    `settings` holds its features under each setting. Settings and variants are chosen within the fitted people and
    images, by fitting on each half of those images and scoring on the other.
    """
    human, halves = people[split.people].mean(0), np.array_split(split.images, 2)

    def trial(setting: Any, variant: str) -> float:
        ways = halves, halves[::-1]
        return sum(tau(_predicted(settings[setting], variant, human, a, b), among(human, b)) for a, b in ways)

    scores = {pair: trial(*pair) for pair in product(settings, VARIANTS)}
    best = {variant: max(settings, key=lambda setting: scores[setting, variant]) for variant in VARIANTS}
    found = {one: _predicted(settings[best[one]], one, human, split.images, split.scored_images) for one in VARIANTS}
    chosen = max(VARIANTS, key=lambda variant: scores[best[variant], variant])
    wanted = among(people[split.scored_people].mean(0), split.scored_images)
    row: dict[str, Any] = {variant: round(tau(values, wanted), 4) for variant, values in found.items()}
    return row | {"chosen": chosen, "setting": best[chosen], "distances": found[chosen]}


def resampled_taus(
    predicted: Mapping[Any, Sequence[np.ndarray]], people: np.ndarray, ways: Sequence[Split], draws: int
) -> dict[Any, np.ndarray]:
    """Return each competitor's mean tau over the splits: as measured, then in resamples of scored people and images.

    `predicted` has its distances between the scored images of each split.
    """
    squares = [np.stack([squareform(values[n]) for values in predicted.values()]) for n in range(len(ways))]
    groups = list(dict.fromkeys(tuple(half) for way in ways for half in way[2:]))  # splits share their halves

    def taus(drawn: Mapping[tuple, np.ndarray]) -> Iterator[list[float]]:
        for way, square in zip(ways, squares, strict=True):
            images = drawn[tuple(way.scored_images)]
            first, second = images[np.stack(np.triu_indices(len(images), 1))]
            first, second = first[first != second], second[first != second]
            mean = people[way.scored_people[drawn[tuple(way.scored_people)]]].mean(0)
            wanted = mean[way.scored_images[first], way.scored_images[second]]
            yield [tau(values, wanted) for values in square[:, first, second]]

    samples = (dict(zip(groups, drawn, strict=True)) for drawn in islice(resamples(*map(len, groups)), 1 + draws))
    found = np.array([np.mean(list(taus(drawn)), 0) for drawn in samples])
    found[1:] += found[0] - found[1:].mean(0)  # the mean of resampled people is noisier, which lowers every tau
    return dict(zip(predicted, found.T, strict=True))
