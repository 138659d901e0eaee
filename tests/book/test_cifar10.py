import pytest
from made_up_results import answers, backwards

from haidbook.cifar10 import PUBLISHED, small_gap
from haidlib.study.intervals import summarise


@pytest.mark.parametrize(
    ("accuracy", "images", "outcome"),
    [
        (PUBLISHED, 10_000, "holds"),
        (backwards(PUBLISHED), 10_000, "fails"),
        (PUBLISHED | {"raster": 80}, 10_000, "fails"),
        (PUBLISHED | {"raster": 74}, 10_000, "inconclusive"),
        (PUBLISHED | {50: 70.3}, 10_000, "inconclusive"),
        (PUBLISHED, 300, "inconclusive"),
        ({10: 70, 30: 70.1, 50: 70.2, 100: 70.3, "raster": 70.4}, 10_000, "inconclusive"),  # blind to any gap
        ({10: 60, 30: 67, "raster": 72}, 1000, "not run"),
    ],
)
def test_the_rule_for_a_small_gap(accuracy, images, outcome):
    assert small_gap(summarise(answers(accuracy, images))).outcome == outcome
