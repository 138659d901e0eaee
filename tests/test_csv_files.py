import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from haidlib.csv_files import escaped, read_rows
from haidlib.study.tables import read_csv, to_csv


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", "18-24", "1/2"])
def test_what_a_spreadsheet_would_evaluate_is_escaped(text):
    assert escaped(text) == "'" + text and escaped("a" + text) == "a" + text


@given(st.lists(st.text("'=-,;\"\n aé1", min_size=1).map(lambda text: f"{text}x".strip()), min_size=1, max_size=4))
def test_text_comes_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(to_csv(pd.DataFrame({"name": names, "value": -1.5})))
    assert read_csv(path).to_dict("list") == {"name": names, "value": [-1.5] * len(names)}


def test_a_table_that_a_spreadsheet_saved_again(tmp_path):
    (tmp_path / "a.csv").write_text("\ufefflevel;score;gap\r\n10;1,5;-2\r\nraster;3;\r\n;;\r\n")
    assert read_csv(tmp_path / "a.csv").fillna(9).to_numpy().tolist() == [[10, 1.5, -2], ["raster", 3, 9]]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("a,é", encoding)
    with pytest.raises(ValueError, match="CSV UTF-8"):
        read_rows(tmp_path / "a.csv")
