"""Made-up results whose verdicts are known, for testing the chapters' rules."""

import numpy as np

from haidlib.study.intervals import tabulate


def answers(accuracy, images=10_000, seeds=1):
    """Answers with exactly these accuracies, wrong on unrelated images at each level."""
    random = np.random.default_rng(0)
    return {
        level: np.array([random.permutation(images) < percent * images / 100 for _ in range(seeds)])
        for level, percent in accuracy.items()
    }


def nested(accuracy, images=6000):
    """Answers with exactly these accuracies, where a better level gets the same images right, and more."""
    return {level: np.arange(images)[None] < percent * images / 100 for level, percent in accuracy.items()}


def backwards(accuracy):
    return dict(zip(accuracy, reversed(accuracy.values()), strict=True))


def exact(levels, **measures):
    """A table whose intervals have no width."""
    return tabulate(levels, **{name: np.array([values] * 2, float) for name, values in measures.items()})
