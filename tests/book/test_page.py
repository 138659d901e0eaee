"""The path from a run to its verdicts, on a toy chapter."""

from dataclasses import replace

import pandas as pd
import pytest

from haidbook.shared.chapter import Chapter
from haidbook.shared.claims import Claim, estimate
from haidbook.shared.page import Page, verdicts_html
from haidbook.shared.rules import above_zero
from haidlib.study.results import SHOW_RECORD, Run, read_run

SUMMARY = pd.DataFrame({"model": ["<b>a", "b"], "gain": [2.0, -3.0], "gain_low": [1.0, -4.0], "gain_high": [3.0, -2.0]})
RECORD = Run("toy", SUMMARY, SUMMARY, {"data": "photos"}, "cpu")


def gains(run):
    return above_zero([estimate(run.summary.iloc[0], "gain", "The gain")])


CLAIM = Claim("toy.gain", "It gains.", "points", gains, "It holds above zero.", by="model")
CHAPTER = Chapter("toy", [CLAIM], lambda run: "Yes.", record=lambda: RECORD)


def test_each_model_is_judged_and_its_name_stays_text():
    verdicts = CHAPTER.judged(RECORD).extra["verdicts"]
    assert verdicts[["condition", "outcome", "estimate"]].to_numpy().tolist() == [
        ["<b>a", "holds", 2],
        ["b", "fails", -3],
    ]
    assert "&lt;b&gt;a</code> The gain: 2.0 points (1.0 to 3.0)." in verdicts_html(verdicts)


def test_stored_verdicts_give_way_to_todays_rules():
    stale = replace(RECORD, extra={"verdicts": pd.DataFrame({"outcome": ["inconclusive"]})})
    assert CHAPTER.judged(stale).extra["verdicts"]["outcome"].tolist() == ["holds", "fails"]


@pytest.mark.parametrize(
    ("data", "asks_for_record", "shown", "outcome"),
    [("demo", "1", "photos", "not run"), ("demo", "", "demo", "not run"), ("mine", "1", "mine", "holds")],
)
def test_only_the_unchanged_demo_shows_the_record(monkeypatch, haid_home, data, asks_for_record, shown, outcome):
    monkeypatch.setenv(SHOW_RECORD, asks_for_record)
    assert Page(CHAPTER).publish(Run("toy", SUMMARY, SUMMARY, {"data": data})).about["data"] == shown
    saved = read_run(haid_home / "results", "toy")
    assert (saved.about["data"], saved.extra["verdicts"]["outcome"][0]) == (data, outcome)
