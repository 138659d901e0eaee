import pytest
from made_up_results import exact

from haidbook.embeddings import overlap


@pytest.mark.parametrize(
    ("probe", "outcome"),
    [
        ({10: 100, 500: 60, 1000: 55}, "holds"),
        ({10: 55, 500: 60, 1000: 100}, "fails"),
        ({10: 60, 500: 60, 1000: 55}, "inconclusive"),  # the probe is blind even at 10 shapes
        ({10: 100, 100: 60}, "not run"),
        ({500: 60, 1000: 55}, "not run"),
    ],
)
def test_the_rule_for_overlap(probe, outcome):
    assert overlap(exact(list(probe), probe=list(probe.values()))).outcome == outcome
