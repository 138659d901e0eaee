"""A run's tables come back with their values and types."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from haidlib.study.provenance import Provenance, data_name
from haidlib.study.results import Run, read_run
from haidlib.tables import read_csv

OLD = Path(__file__).parent / "records/0.4.0"


def saved_and_read(table, folder):
    Run("toy", table, table, {}).save(folder)
    return read_run(folder, "toy").rows


def test_text_that_looks_like_a_number_stays_text(tmp_path):
    columns = {
        "commit": ["911e894", "1234567"],
        "name": ["007", "1e5"],
        "label": ["NA", "nan"],
        "level": [10, "raster"],
        "seed": [0, 2**53 + 1],
        "rate": [1e-05, 0.1 + 0.2],
        "compiled": [True, False],
    }
    assert repr(saved_and_read(pd.DataFrame(columns), tmp_path).to_dict("list")) == repr(columns)


@given(st.lists(st.text("'=-,;\t\"\n aé1", min_size=1), min_size=1, max_size=4), st.booleans())
def test_any_text_comes_back(tmp_path_factory, names, is_alone):
    names = [f"{name}x" for name in names]
    table = pd.DataFrame({"a;b": names} | ({} if is_alone else {"value": -1.5}))
    assert saved_and_read(table, tmp_path_factory.getbasetemp()).to_dict("list") == table.to_dict("list")


def test_a_table_that_a_spreadsheet_saved_again(tmp_path):
    (tmp_path / "a.csv").write_text("\ufefflevel;score;gap\r\n10;1,5;-2\r\nraster;3;\r\n;;\r\n")
    assert read_csv(tmp_path / "a.csv").fillna(9).to_numpy().tolist() == [[10, 1.5, -2], ["raster", 3, 9]]


def test_a_table_without_types_keeps_its_commit():
    assert set(read_run(OLD, "strokes").rows["commit"]) == {"911e894"}


def test_a_run_replaces_all_files_of_the_last_and_no_others(tmp_path):
    table = pd.DataFrame({"level": [1]})
    Run("toy", table, table, {}, extra={"people": table}, figures={"boxes": b"1"}).save(tmp_path)
    (tmp_path / "toy.notes.txt").touch()
    Run("toy", table, table, {"rate": 2}).save(tmp_path)
    assert sorted(path.name for path in tmp_path.glob("toy*")) == [
        "toy.csv",
        "toy.json",
        "toy.notes.txt",
        "toy.summary.csv",
    ]
    assert (
        read_run(tmp_path, "toy").about == {"rate": 2} and json.loads((tmp_path / "toy.json").read_text())["rate"] == 2
    )


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "toy.json").write_text('{"_format": 99}')
    with pytest.raises(ValueError, match="upgrade haidlib"):
        read_run(tmp_path, "toy")


@pytest.mark.parametrize("path", sorted(OLD.glob("*.json")), ids=lambda path: path.stem)
def test_provenance_holds_all_that_a_run_recorded(path):
    about = json.loads(path.read_text())
    assert Provenance.from_dict(about).to_dict() == about


def test_demo_data_in_any_part_supports_no_claim():
    assert Provenance("voc2007", parts={"pretraining": Provenance("miniimagenet")}).is_real
    assert not Provenance("voc2007", parts={"pretraining": Provenance("demo-photos")}).is_real
    assert Provenance(data_name("/data/demo/")).is_real and not Provenance(data_name("demo")).is_real
