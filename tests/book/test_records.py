"""Recorded runs: ours, and those of release 0.4.0, whose tables are in tests/records/."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest

from haidbook.index import chapters_by_part
from haidlib.study.results import read_run

ROOT = Path(__file__).parents[2]
OLD = ROOT / "tests/records/0.4.0"
CHAPTERS = {chapter.name: chapter for chapters in chapters_by_part().values() for chapter in chapters}
RECORDED_BY_0_4_0 = sorted(path.stem for path in OLD.glob("*.json"))


def stored_numbers(path):
    """The columns of a file that hold only numbers, read without haidlib."""
    columns = pd.DataFrame(csv.DictReader(path.open(encoding="utf-8", newline="")))
    is_number = re.compile(r"(-?\d+(\.\d+)?(e[+-]\d+)?)?").fullmatch
    return {
        name: [float(cell or "nan") for cell in cells] for name, cells in columns.items() if all(map(is_number, cells))
    }


@pytest.mark.parametrize("name", RECORDED_BY_0_4_0)
def test_old_tables_open_with_every_number_unchanged(name, tmp_path):
    CHAPTERS[name].judged(read_run(OLD, name)).save(tmp_path)
    run = CHAPTERS[name].judged(read_run(tmp_path, name))
    tables = {"": run.rows, "summary": run.summary} | run.extra
    for path in OLD.glob(f"{name}.*csv"):
        table = tables[path.stem.partition(".")[2]]
        for column, numbers in stored_numbers(path).items():
            kept = pd.to_numeric(table[column]).tolist()
            assert kept == pytest.approx(numbers, rel=0, abs=0, nan_ok=True), (path.name, column)
    assert CHAPTERS[name].answer(run)


REVISED = {"detection.beats_random": "fails", "detection.beats_raster": "fails", "segmentation.between": "inconclusive"}


def test_old_tables_get_the_verdicts_that_the_release_gave_or_say_why_not():
    runs = (CHAPTERS[name].judged(read_run(OLD, name)) for name in RECORDED_BY_0_4_0)
    verdicts = pd.concat(run.extra["verdicts"] for run in runs if "verdicts" in run.extra)
    released = pd.read_csv(OLD.with_name("0.4.0-verdicts.csv"), keep_default_na=False)
    expected = {(row.claim, row.condition): row.outcome for row in released.itertuples()}
    for row in verdicts.drop_duplicates(["claim", "condition"]).itertuples():
        before = expected.pop((row.claim, row.condition))
        if row.claim in REVISED:
            assert row.outcome == REVISED[row.claim] != before and "post hoc" in row.caveat
        elif row.outcome != before:
            assert row.outcome == "inconclusive" and f"say that the claim {before}." in row.caveat
    assert list(expected) == [("fidelity.gap_grows", "")]  # the chapter on resolution has taken it over


@pytest.mark.parametrize("path", sorted(ROOT.glob("results/*/*.json")), ids=lambda path: path.stem)
def test_the_recorded_verdicts_are_those_of_todays_rules(path):
    run = read_run(path.parent, path.stem)
    if CHAPTERS[path.stem].claims:
        today = CHAPTERS[path.stem].judged(run).extra["verdicts"]
        pd.testing.assert_frame_equal(run.extra["verdicts"], today, check_dtype=False)


def test_each_claim_has_an_id_of_its_own():
    claims = [(chapter.name, claim.id) for chapter in CHAPTERS.values() for claim in chapter.claims]
    assert len(set(claims)) == len(claims) and all(re.fullmatch(rf"{name}\.\w+", id) for name, id in claims)
