"""The sketch chapter's comparison with published sketches, and its rules."""

from dataclasses import replace

import numpy as np
import pytest
from worked_cases import OLD, intervals, outcome

from haidbook.strokes.agreement import compare
from haidbook.strokes.chapter import CHAPTER
from haidlib.study.results import read_run
from haidlib.vector.sketches import Sketch

ENDS = {"ends": lambda stroke: stroke[[0, -1]], "all": lambda stroke: stroke}


def test_methods_are_compared_by_stroke_and_by_sketch():
    level, upright = np.array([[0, 0], [100, 0], [255, 0.0]]), np.array([[0, 0], [0, 255.0]])
    raw = [Sketch(key, "corner", [level, upright], None) for key in ("same", "moved", "unpublished")]
    published = {
        "same": Sketch("same", "corner", [level[[0, -1]], upright], None),
        "moved": Sketch("moved", "corner", [level[[0, -1]], upright + 9], None),
    }
    table, counts = compare(ENDS, raw, published)
    assert table.to_numpy().tolist() == [["ends", 50, 75], ["all", 0, 25]]
    assert counts == {"matched": 2, "strokes": 4, "differ": 1, "ties": 0}
    assert set(compare(ENDS, raw, {}).counts.values()) == {0}


@pytest.mark.parametrize(("last", "expected"), [((1, 2), "holds"), ((-1, 2), "inconclusive"), ((-2, -1), "fails")])
def test_every_step_must_be_clearly_up(last, expected):
    tests = intervals({"step@10": (5, 6), "step@20": (5, 6), "step@40": last})
    assert outcome(CHAPTER, "more_points_help", tests=tests) == expected


@pytest.mark.parametrize(
    ("cost", "control", "expected"),
    [
        ((-9, 2.9), (1, 2), "holds"),
        ((-9, 2.9), (-1, 2), "inconclusive"),
        ((2, 4), (1, 2), "inconclusive"),
        ((3, 4), (-1, 2), "fails"),
    ],
)
def test_simplifying_must_cost_less_than_the_margin(cost, control, expected):
    tests = intervals({"simplifying": cost, "control": control})
    assert outcome(CHAPTER, "simplifying_costs_little", tests=tests) == expected


def test_an_old_run_with_other_numbers_of_points_opens():
    run = read_run(OLD, "strokes")
    tests = run.extra["tests"].replace({"name": {"the step from 20 to 40": "the step from 20 to 1000"}})
    run = CHAPTER.judged(replace(run, summary=run.summary.replace({"level": {40: 1000}}), extra={"tests": tests}))
    steps = run.extra["verdicts"].query("claim == 'strokes.more_points_help'")
    assert steps["measure"].tolist() == ["step@10", "step@20", "step@1000"]
