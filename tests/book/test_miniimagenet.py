import numpy as np
import pandas as pd
import pytest
from made_up_results import answers, backwards, exact, nested

from haidbook.miniimagenet import CHAPTER, PUBLISHED, accuracy_matrix, more_data_helps, near_parity
from haidbook.shared.rules import rises
from haidlib.study.intervals import summarise
from haidlib.study.results import Run


@pytest.mark.parametrize("model", ["resnet50", "mobilenet_v2"])
def test_the_rules_accept_the_papers_numbers_and_reject_them_reversed(model):
    full, least = (PUBLISHED[model, share] for share in (1.0, 0.2))
    assert rises(summarise(answers(full, 6000))).outcome == "holds"
    assert rises(summarise(answers(backwards(full), 6000))).outcome == "fails"
    assert near_parity(summarise(nested(full | {"blurred": 50}))).outcome == "holds"
    turned = backwards({level: value for level, value in full.items() if level != "raster"})
    assert near_parity(summarise(nested(full | turned | {"blurred": 50}))).outcome == "fails"
    gain = np.subtract(list(full.values()), list(least.values()))
    assert more_data_helps(exact(list(full), gain=gain)).outcome == "holds"
    assert more_data_helps(exact(list(full), gain=-gain)).outcome == "fails"


def test_parity_needs_a_run_that_sees_detail():
    level = {500: 70, 1000: 70, "raster": 70}
    outcomes = [near_parity(summarise(nested(level | control))).outcome for control in ({}, {"blurred": 70})]
    assert outcomes == ["inconclusive"] * 2
    assert near_parity(summarise(nested({500: 70, 1000: 70}))).outcome == "not run"


def run_with(**models):
    tables = [summarise(nested(accuracy)).assign(model=model, share=1.0, seeds=3) for model, accuracy in models.items()]
    summary = pd.concat(tables, ignore_index=True)
    return Run("miniimagenet", summary, summary, {"data": "photos"})


def test_each_model_gets_its_own_verdicts():
    verdicts = CHAPTER.judged(run_with(up={10: 30, 100: 50}, down={10: 50, 100: 30})).extra["verdicts"]
    outcomes = verdicts.groupby(["claim", "condition"])["outcome"].first()
    assert outcomes["miniimagenet.rises"].to_dict() == {"up": "holds", "down": "fails"}
    assert set(outcomes["miniimagenet.more_data_helps"]) == {"not run"}


@pytest.mark.parametrize(
    ("accuracy", "words"),
    [
        ({10: 30, 100: 58, 500: 59, "raster": 60}, "on photographs has 100 shapes."),
        ({10: 30, "raster": 60}, "None of the run's drawings"),
        ({10: 30}, "is 30.0% on drawings of 10 shapes. The run had no photographs"),
    ],
)
def test_the_answer_is_true_of_any_run(accuracy, words):
    assert words in CHAPTER.answer(run_with(mine=accuracy))


def test_the_matrix_is_the_first_models_mean_over_seeds_on_all_the_data():
    rows = [("a", 1, "raster", 1, 2), ("a", 1, 10, 3, 4), ("a", 1, 10, 5, 6), ("a", 0.2, 10, 0, 0), ("b", 1, 10, 0, 0)]
    matrix = accuracy_matrix(pd.DataFrame(rows, columns=["model", "share", "level", "on_10", "on_raster"]))
    assert matrix.to_dict("index") == {10: {10: 4, "raster": 5}, "raster": {10: 1, "raster": 2}}
