"""The perception chapter's scores and rules. All answers here are made up."""

import numpy as np
import pandas as pd
import pytest

from haidbook.perception import chapter, opinion
from haidbook.survey.answers import Answers
from haidlib.study.results import read_run

LEVELS = [30, 50, 100, 500, 1000, "raster"]


def made_up(scores, people=12, by_person=0.2, by_image=0.2):
    random = np.random.default_rng(0)
    person, image = by_person * random.normal(size=people), by_image * random.normal(size=36)
    rows = [(p, i, LEVELS[(p + i) % 6], ("easy", "hard")[i // 18]) for p in range(people) for i in range(36)]
    table = pd.DataFrame(rows, columns=["participant", "image", "level", "difficulty"])
    table["answer"] = [scores[d][level] + person[p] + image[i] for p, i, level, d in rows]
    return Answers(table, [], [])


def test_the_rules_accept_the_papers_table_and_reject_it_reversed():
    paper = {name: chapter.PUBLISHED[name] for name in ("easy", "hard")}
    swapped = dict(zip(paper, reversed(paper.values()), strict=True))
    backwards = {name: dict(zip(row, reversed(row.values()), strict=True)) for name, row in swapped.items()}
    for scores, people, outcome in (paper, 12, "holds"), (backwards, 12, "fails"), (paper, 1, "inconclusive"):
        summary = opinion.summarise(made_up(scores, people))
        assert {chapter.confidence_rises(summary).outcome, chapter.hard_images_need_more(summary).outcome} == {outcome}


@pytest.mark.parametrize(("spreads", "unit"), [((1, 0), "participant"), ((0, 1), "image")])
def test_intervals_are_over_people_and_over_images(spreads, unit):
    answers = made_up({name: dict.fromkeys(LEVELS, 3) for name in ("easy", "hard")}, 60, *spreads)
    row, means = opinion.summarise(answers).iloc[0], answers.table.groupby(unit)["answer"].mean()
    assert row.mos == pytest.approx(means.mean())
    assert row.mos_high - row.mos_low == pytest.approx(2 * 1.96 * means.sem(), rel=0.15)


def test_a_run_in_the_format_of_0_4_0_is_judged_and_answered(tmp_path):
    answers = made_up({"easy": dict.fromkeys(LEVELS, 2), "hard": dict.fromkeys(LEVELS, 4)}, 12, 0, 0)
    opinion.by_picture(answers).to_csv(tmp_path / "perception.csv", index=False)
    opinion.summarise(answers).to_csv(tmp_path / "perception.summary.csv", index=False, float_format="%.6g")
    (tmp_path / "perception.json").write_text('{"data": "photos", "participants": 12}')
    run = chapter.CHAPTER.judged(read_run(tmp_path, "perception"))
    assert run.extra["verdicts"]["outcome"].tolist() == ["inconclusive", "fails"]
    assert "2.0 points below" in chapter.CHAPTER.answer(run)
    assert chapter.CHAPTER.scale(run) == "photos: 12 participants"
