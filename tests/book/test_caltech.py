import pytest
from made_up_results import nested

from haidbook.caltech import CHAPTER
from haidlib.study.intervals import summarise
from haidlib.study.results import Run


@pytest.mark.parametrize(
    ("accuracy", "outcome", "words"),
    [
        ({10: 40, 100: 50, "raster": 55}, "holds", "changes by +10.0 points"),
        ({10: 50, 100: 40}, "fails", "changes by -10.0 points"),
        ({10: 40, "raster": 55}, "not run", "cannot show a trend"),
    ],
)
def test_the_answer_agrees_with_the_verdict(accuracy, outcome, words):
    summary = summarise(nested(accuracy)).assign(model="resnet10", share=1.0, seeds=3)
    run = CHAPTER.judged(Run("caltech", summary, summary, {"data": "photos"}))
    assert set(run.extra["verdicts"]["outcome"]) == {outcome} and words in CHAPTER.answer(run)
