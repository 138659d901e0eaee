import pytest
from made_up_results import exact

from haidbook.modes import triangles_cost_little


@pytest.mark.parametrize(
    ("cost", "size", "rise", "outcome"),
    [(1, 70, 20, "holds"), (5, 70, 20, "fails"), (1, 140, 20, "fails"), (0, 70, 0, "inconclusive")],
)
def test_the_rule_for_triangles(cost, size, rise, outcome):
    table = exact([10, 100, "mean"], cost=[cost] * 3, bytes=[size] * 3, rise=[0, rise, rise / 2])
    assert triangles_cost_little(table).outcome == outcome
