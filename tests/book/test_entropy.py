import numpy as np
import pytest

from haidbook.entropy import correlated
from haidlib.study.intervals import resampled_correlations, tabulate

ENTROPY, NOISE = np.random.default_rng(0).normal(size=(2, 400))


@pytest.mark.parametrize(
    ("losses", "outcome"),
    [
        ([ENTROPY + NOISE, ENTROPY], "holds"),
        ([ENTROPY + NOISE, -np.exp(ENTROPY)], "fails"),
        ([ENTROPY + NOISE, NOISE > 0], "inconclusive"),
        ([ENTROPY + NOISE, 0 * NOISE], "inconclusive"),  # nothing varies
    ],
)
def test_the_correlation_must_be_clear_at_every_level(losses, outcome):
    summary = tabulate([10, 100], loss=resampled_correlations(ENTROPY, losses))
    assert correlated(summary, "loss").outcome == outcome
