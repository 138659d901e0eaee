"""95% intervals that cover the choice of test images and the noise of training. docs/statistics.md explains them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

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

    A condition has a value for each image or, if it was trained, for each seed and image. Conditions may differ in
    their numbers of seeds. Take differences only between the conditions of one call, which pairs their images.
    """
    values = np.array([np.atleast_2d(condition).mean(0) for condition in conditions], float)
    images = values.shape[1]
    means = np.array([values @ np.bincount(drawn, minlength=images) for (drawn,) in resamples(images)]) / images
    return means + _training_noise([np.mean(one, 1) if np.ndim(one) == 2 else [] for one in conditions])


def resampled_scores(conditions: Sequence[Sequence[Callable[[np.ndarray], np.ndarray]]], images: int) -> np.ndarray:
    """As `resampled_means`, for a score of a whole set, such as mAP. A condition has a function for each seed,
    from the weights of the images in each resample, (resamples, images), to the score of each resample.
    """
    counts = np.array([np.bincount(drawn, minlength=images) for (drawn,) in resamples(images)], float)
    scores = [np.array([score(counts) for score in seeds]) for seeds in conditions]
    return np.column_stack([one.mean(0) for one in scores]) + _training_noise([one[:, 0] for one in scores])


def _training_noise(scores: Sequence[Any]) -> np.ndarray:
    """Draw the error of each condition's mean over its seeds, from the score of each seed. The first row is zero.

    A few seeds say little about their variance, so it is pooled over the conditions. It is unknown if none has two.
    """
    repeated = [seeds for seeds in scores if len(seeds) > 1]
    if not repeated:
        return np.zeros((1, len(scores)))
    freedom = sum(len(seeds) - 1 for seeds in repeated)
    variance = sum(len(seeds) * np.var(seeds) for seeds in repeated) / freedom
    errors = [np.sqrt(variance / len(seeds)) if len(seeds) else 0 for seeds in scores]
    return _student_draws(len(scores), freedom) * errors


def _student_draws(columns: int, freedom: int) -> np.ndarray:
    """Return a row of zeros, and then draws from Student's t whose columns share one estimate of the variance."""
    even = qmc.Halton(columns + 1, rng=0).random(RESAMPLES)  # so few random draws would miss its long tails
    return np.vstack([np.zeros(columns), norm.ppf(even[:, 1:]) / np.sqrt(chi2.ppf(even[:, :1], freedom) / freedom)])


def student_means(values: np.ndarray) -> np.ndarray:
    """As `resampled_means`, for a few rows with a value for each condition: draws from Student's t for their mean."""
    count, mean = len(values), values.mean(0)
    return mean + _student_draws(count, count - 1) @ (values - mean) / np.sqrt(count * (count - 1))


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
    """`tabulate_accuracy`, from whether the answer was right for each level, seed and test image."""
    return tabulate_accuracy(dict(zip(correct, 100 * resampled_means(list(correct.values())).T, strict=True)))


def tabulate_accuracy(resampled: Mapping[Level, np.ndarray], baseline: str = "raster") -> pd.DataFrame:
    """Tabulate resampled accuracy by level, with its `gap` to the `baseline`, its `ratio` to it, its `step` from the
    level below, and its `rise` from the lowest.
    """
    levels = ordered(resampled)
    accuracy = np.column_stack([resampled[level] for level in levels])
    raster = resampled[baseline][:, None] if baseline in resampled else np.nan
    with np.errstate(all="ignore"):  # a resample may have no right answer
        return tabulate(
            levels,
            accuracy=accuracy,
            gap=raster - accuracy,
            ratio=100 * accuracy / raster,
            step=np.diff(accuracy, prepend=np.nan),
            rise=accuracy - accuracy[:, :1],
        )
