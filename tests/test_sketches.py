"""Pen strokes, on cases worked by hand."""

import json
import struct

import numpy as np
import pytest
from helpers import cairo
from hypothesis import given
from hypothesis import strategies as st

from haidbook.strokes import doodles
from haidlib import vector
from haidlib.cli import main
from haidlib.vector import sketches

RAW = {"word": "ant", "key_id": "7", "drawing": [[[10, 10, 112], [20, 60, 60], [0, 5, 9]], [[61], [20], [30]]]}
SIMPLE = {"word": "ant", "key_id": "7", "drawing": [[[0, 0, 255], [0, 100, 100]], [[128, 128], [0, 0]]]}
strokes = st.lists(
    st.lists(st.tuples(*[st.integers(-99, 99)] * 2), min_size=1, max_size=6).map(np.array), min_size=1, max_size=4
)


def plain(strokes):
    return [stroke.tolist() for stroke in strokes]


def test_a_raw_sketch_simplifies_to_its_twin(tmp_path, capsys):
    for name, record in ("raw", RAW), ("simple", SIMPLE):
        (tmp_path / f"{name}.ndjson").write_text(f"\ufeff{json.dumps(record)}\r\n\r\n")
    assert main(["data", "quickdraw", "--from", str(tmp_path)]) == 0 and "2 .ndjson" in capsys.readouterr().out
    (raw,), simple = doodles.read_sketches("quickdraw", 10)
    assert (raw.word, plain(raw.times), simple["7"].times) == ("ant", [[0, 5, 9], [30]], None)
    assert plain(sketches.simplified(raw.strokes)) == plain(simple["7"].strokes)


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[]",
        '{"word": "a"}',
        *(json.dumps(RAW | {"drawing": bad}) for bad in ([], [[[1], [1, 2]]], [[[None], [1]]])),
    ],
)
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "a.ndjson").write_text(f"{json.dumps(RAW)}\n{line}\n")
    with pytest.raises(ValueError, match=r"a\.ndjson, line 2"):
        list(vector.read_quickdraw(tmp_path / "a.ndjson"))


def test_the_data_sets_other_formats_are_named(tmp_path):
    (tmp_path / "a.bin").write_bytes(struct.pack("<Q2sbIHH4B", 2**52 + 200, b"US", 1, 0, 1, 2, 0, 255, 0, 9))
    np.savez(tmp_path / "a.npz", train=np.zeros((2, 3)))
    np.save(tmp_path / "a.npy", np.zeros((2, 784), np.uint8))
    (tmp_path / "a.ndjson").write_bytes((tmp_path / "a.bin").read_bytes())
    for suffix, cause in {"bin": "binary", "npz": "Sketch-RNN", "npy": "bitmaps", "ndjson": "not UTF-8 text"}.items():
        with pytest.raises(ValueError, match=rf"a\.{suffix}.*{cause}.*\.ndjson files can be read"):
            list(vector.read_quickdraw(tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize(("height", "points"), [(1.9, 2), (2.1, 3)])
def test_epsilon_is_two(height, points):
    assert len(sketches.simplified([np.array([[0, 0], [100, height], [255, 0]])])[0]) == points


def test_offsets():
    offsets = sketches.to_offsets([np.array([[1, 2], [4, 4]]), np.array([[0, 5]])])
    assert offsets.tolist() == [[1, 2, 0], [3, 2, 1], [-4, 1, 1]]


@given(strokes)
def test_offsets_come_back(strokes):
    assert plain(sketches.from_offsets(sketches.to_offsets(strokes))) == plain(strokes)


@given(strokes)
def test_fewer_points_are_among_the_more(strokes):
    found = doodles.thinned(strokes, [2, 5, 1000])
    sets = [set(map(tuple, np.concatenate(some))) for some in found.values()]
    assert sets[0] <= sets[1] <= sets[2] and all(2 <= sum(map(len, some)) <= count for count, some in found.items())
    assert plain(found[1000]) == plain(sketches.simplified(strokes))


def test_the_smallest_stroke_and_the_slightest_bend_go_first():
    sketch = [np.array([[9, 9], [9, 12]]), np.array([[0, 0], [0, 99], [100, 109], [255, 99]])]
    assert plain(doodles.thinned(sketch, [3])[3]) == [[[0, 0], [0, 99], [255, 99]]]


def test_a_tie_explains_a_difference_and_nothing_else_does():
    roof = np.array([[0, 0], [4, 2.5], [5, 2.5], [6, 2.5], [10, 0]]) * [10, 1]
    outcomes = [
        doodles.is_one_outcome(roof, np.array([[0, 0], *middle, [100, 0]]))
        for middle in ([[40, 2]], [[60, 3]], [[45, 2]], [])
    ]
    assert outcomes == [True, True, False, False]


def test_a_dot_shows():
    picture = cairo(
        vector.from_strokes([np.array([[0, 0], [10, 0]]), np.array([[5, 10]])]).to_svg(), background_color="white"
    )
    assert (picture[2, 60, 0], picture[254, 128, 0], picture[128, 128, 0]) == (0, 0, 255)
