import pytest

from haidlib.csv_files import escaped, read_rows


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", "18-24", "1/2"])
def test_what_a_spreadsheet_would_evaluate_is_escaped(text):
    assert escaped(text) == "'" + text and escaped("a" + text) == "a" + text


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("a,é", encoding)
    with pytest.raises(ValueError, match="CSV UTF-8"):
        read_rows(tmp_path / "a.csv")
