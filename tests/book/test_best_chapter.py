"""The rule of the chapter on the best effort."""

from dataclasses import replace

import pandas as pd
import pytest

from haidbook.best import CHAPTER


@pytest.mark.parametrize(("error", "speed", "expected"), [(0.8, 10, "holds"), (0.81, 99, "fails"), (0.5, 9, "fails")])
def test_the_rule_for_the_best_effort(error, speed, expected):
    summary = pd.DataFrame({"effort": "best", "mode": [0, 1], "error_ratio": [0.7, error], "speed_up": [20, speed]})
    (claim,) = CHAPTER.claims
    assert claim.rule(replace(CHAPTER.recorded(), summary=summary)).outcome == expected


def test_only_the_default_budget_is_judged():
    run = CHAPTER.recorded()
    assert set(run.summary["budget"]) == {1} and run.rows["budget"].nunique() > 1
