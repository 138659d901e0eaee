"""95% intervals, by resampling seeds and images."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm, qmc, rankdata

Level = int | str
RESAMPLES = 2000


def ordered(levels: Sequence[Level] | Mapping[Level, object] | pd.Series) -> list[Level]:
    """Each level once: the drawings by their number of shapes, then "blurred", "random" and "raster"."""
    return sorted(set(levels), key=lambda level: (isinstance(level, str), level))


def resamples(*counts: int) -> Iterator[list[np.ndarray]]:
    """For each count, the indices of all, and then of many draws with replacement."""
    random = np.random.default_rng(0)
    yield [np.arange(count) for count in counts]
    for _ in range(RESAMPLES):
        yield [random.integers(count, size=count) for count in counts]


def resampled_means(conditions: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of each condition, as measured and then in each resample: (1 + resamples, conditions).

    A condition has a value for each image, or for each seed and image. All are resampled with the same
    seeds and images, so their differences are paired.
    """
    values = np.stack([np.atleast_2d(condition) for condition in conditions], dtype=float)
    _, seeds, images = values.shape
    shares = (
        [np.bincount(drawn, minlength=len(drawn)) / len(drawn) for drawn in pair] for pair in resamples(images, seeds)
    )
    return np.array([values @ by_image @ by_seed for by_image, by_seed in shares])


def resampled_scores(conditions: Sequence[Sequence[Callable[[np.ndarray], np.ndarray]]], images: int) -> np.ndarray:
    """As `resampled_means`, for a score of a whole set, such as mAP. A condition has a function for each seed,
    from the weights of the images in each resample, (resamples, images), to the score of each resample.

    Here the noise of training may outweigh that of the images, and resampling a few seeds would understate it.
    So each resample adds a draw from Student's t for the mean over seeds, paired across conditions.
    """
    counts = np.array([np.bincount(drawn, minlength=images) for (drawn,) in resamples(images)], float)
    scores = np.array([[score(counts) for score in seeds] for seeds in conditions])  # by condition, seed, resample
    means = scores.mean(1).T
    return means + student_means(scores[..., 0].T) - means[0] if scores.shape[1] > 1 else means


def student_means(values: np.ndarray) -> np.ndarray:
    """As `resampled_means`, for a few rows with a value for each condition: draws from Student's t for their mean."""
    count, mean = len(values), values.mean(0)
    even = qmc.Halton(count + 1, rng=0).random(RESAMPLES)  # so few random draws would miss its long tails
    scale = np.sqrt(count * chi2.ppf(even[:, :1], count - 1))
    return np.vstack([mean, mean + norm.ppf(even[:, 1:]) @ (values - mean) / scale])


def resampled_correlations(values: np.ndarray, conditions: Sequence[np.ndarray]) -> np.ndarray:
    """Spearman's correlation of one value for each image with each condition, laid out as `resampled_means`."""
    table = np.stack([values, *conditions])
    with np.errstate(all="ignore"):  # a condition may be constant
        return np.array([np.corrcoef(rankdata(table[:, drawn], axis=1))[0, 1:] for (drawn,) in resamples(len(values))])


def tabulate(levels: Sequence[Level], **measures: np.ndarray) -> pd.DataFrame:
    """A row for each level, with each resampled measure and its `_low` and `_high` bounds."""
    table = pd.DataFrame({"level": levels})
    for name, values in measures.items():
        table[name] = values[0]
        table[f"{name}_low"], table[f"{name}_high"] = np.percentile(values[1:], [2.5, 97.5], axis=0)
    return table


def summarise(correct: Mapping[Level, np.ndarray]) -> pd.DataFrame:
    """Accuracy by level: its `gap` to raster, its `ratio` to it, its `step` from the level below, and its `rise`
    from the lowest. `correct[level]` says for each seed and test image whether the answer was right.
    """
    levels = ordered(correct)
    accuracy = 100 * resampled_means([correct[level] for level in levels])
    raster = accuracy[:, -1:] if "raster" in correct else np.nan
    with np.errstate(all="ignore"):  # a resample may have no right answer
        return tabulate(
            levels,
            accuracy=accuracy,
            gap=raster - accuracy,
            ratio=100 * accuracy / raster,
            step=np.diff(accuracy, prepend=np.nan),
            rise=accuracy - accuracy[:, :1],
        )
