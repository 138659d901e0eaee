"""Tensors, normalisation and glyphs."""

import math

import numpy as np
import pytest
from helpers import cairo, psnr
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from svg_cases import CASES, square, svg

from haidbook.strokes.doodles import DEMO_FONTS
from haidlib import vector
from haidlib.vector.geometry import flattened, travelled

X = -1


def read(body):
    return vector.read_svg(svg(body, 'viewBox="0 0 256 256"'))


def names(graphic):
    return ["".join(name for name, _ in path.commands()) for path in graphic.paths]


def test_the_layout_is_deepsvgs():
    graphic = vector.read_svg(
        svg('<path d="M1 2L3 4C5 6 7 8 9 10Z"/><path d="M0 0H-2" fill="none" stroke="red"/>', 'viewBox="0 0 128 64"')
    )
    tensors = vector.to_tensors(graphic, 3, 5, rounded=True)
    assert tensors.commands.tolist() == [[0, 1, 2, 3, 4, 5, 5], [0, 1, 2, 5, 5, 5, 5], [0, 5, 5, 5, 5, 5, 5]]
    assert tensors.arguments[0, :5].tolist() == [
        [X] * 6,
        [X, X, X, X, 2, 4],
        [X, X, X, X, 6, 8],
        [10, 12, 14, 16, 18, 20],
        [X] * 6,
    ]
    assert tensors.arguments[1, 2, 4] == -4 and (tensors.arguments[2] == X).all()
    assert (tensors.visibility.tolist(), tensors.fill.tolist()) == ([True, True, False], [1, 0, 0])
    assert vector.from_tensors(tensors).shapes[1].paint[3:6] == ("#ff0000", 1, 2)
    for limits, cause in ((1, 5), "too many paths"), ((2, 3), "too many commands"):
        with pytest.raises(ValueError, match=cause):
            vector.to_tensors(graphic, *limits)


@given(st.lists(st.integers(0, 5), max_size=8), st.integers(0, 2))
def test_any_commands_from_a_model_give_an_svg(commands, fill):
    arguments = np.random.default_rng(0).uniform(0, 256, (1, len(commands), 6))
    graphic = vector.from_tensors(
        vector.Tensors(np.array([commands], int), arguments, np.array([True]), np.array([fill]))
    )
    assert len(vector.read_svg(graphic.to_svg()).paths) == len(graphic.paths) <= len(commands)


@pytest.mark.parametrize("name", ["a hole", "an even-odd hole"])
def test_a_hole_runs_clockwise_and_erases(name):
    graphic = vector.normalise(vector.read_svg(CASES[name][0]), longest=math.inf)
    tensors = vector.to_tensors(graphic, rounded=True)
    assert tensors.fill.tolist() == [1, 2]
    assert tensors.arguments[1, 1:5, 4:].tolist() == [[51, 51], [154, 51], [154, 154], [51, 154]]
    bare = cairo(vector.from_tensors(vector.Tensors(*tensors[:4])).to_svg(), background_color="white")
    assert (bare[100, 100, 0], bare[200, 200, 0]) == (255, 0)


def test_a_separate_path_that_runs_the_other_way_is_no_hole():
    graphic = vector.normalise(read('<path d="M0 0H90V90H0ZM100 100V150H150Z"/>'))
    assert vector.to_tensors(graphic).fill.tolist() == [1, 1]


@pytest.mark.parametrize("radius", [2, 10, 120])
def test_a_circle_of_many_arcs_gets_few_and_stays_round(radius):
    ends = (128 + 128j + radius * np.exp(2j * np.pi * n / 24) for n in range(25))
    data = f"A{radius} {radius} 0 0 1 ".join(f"{end.real} {end.imag}" for end in ends)
    (path,) = vector.normalise(read(f'<path d="M{data}Z"/>'), longest=math.inf).paths
    assert (~path.straight).sum() <= 6 and path.points[0] == pytest.approx([128, 128 - radius])
    assert np.abs(np.hypot(*(flattened(path) - 128).T) - radius).max() < min(0.5, 0.01 * radius)


def test_corners_stay_and_needless_points_go():
    graphic = read('<path d="M200 200H100.1L50 200.2V50H120H200Z"/><rect x="9" y="9" width="99" height="99" rx="3"/>')
    simple = vector.normalise(graphic, longest=math.inf)
    assert simple.paths[0].points[::3].tolist() == [[50, 50], [200, 50], [200, 200], [50, 200.2], [50, 50]]
    assert names(simple) == ["MLLLZ", "MLCLCLCLCZ"]


@pytest.mark.parametrize(("angle", "expected"), [(149, "MLL"), (151, "ML")])
def test_a_corner_is_an_angle_under_150_degrees(angle, expected):
    x, y = -math.cos(math.radians(angle)), math.sin(math.radians(angle))
    graphic = read(f'<path d="M9 9h1l{x} {y}" fill="none" stroke="red" stroke-linecap="round"/>')
    assert names(vector.normalise(graphic, relative=1)) == [expected]


@pytest.mark.parametrize(("join", "expected", "start"), [("round", "MLLZ", [9, 9]), ("miter", "MLLL", [90, 90])])
def test_a_path_that_returns_is_closed_if_that_looks_the_same(join, expected, start):
    pen = f'fill="none" stroke="red" stroke-linecap="round" stroke-linejoin="{join}"'
    graphic = vector.normalise(read(f'<path d="M90 90V9H9L90 90.01" {pen}/>'), longest=math.inf)
    assert names(graphic) == [expected] and graphic.paths[0].points[0].tolist() == start


def test_long_segments_are_divided_evenly():
    (path,) = vector.normalise(read(square(0, 0, 100)), longest=30).paths
    assert np.diff(travelled(path.points[::3])) == pytest.approx([25] * 16)


points = st.lists(st.tuples(st.sampled_from("LTTTZM"), st.floats(0, 256), st.floats(0, 256)), min_size=2, max_size=9)


@given(points, st.sampled_from([0.5, 5]))
def test_rounding_and_simplifying_keep_their_distances(steps, tolerance):
    data = "".join("Z" if name == "Z" else f"{name}{x:.1f} {y:.1f}" for name, x, y in steps)
    graphic = read(f'<path d="M9 9Q50 9 60 30{data}" fill="none" stroke="red"/>')
    assert vector.distances(graphic, vector.from_tensors(vector.to_tensors(graphic, rounded=True))).worst <= 0.71
    assert vector.distances(graphic, vector.normalise(graphic, tolerance, 1, longest=math.inf)).worst <= tolerance


@given(st.lists(st.lists(st.integers(0, 256), min_size=8, max_size=8), min_size=2, max_size=4), st.booleans())
def test_turning_paths_clockwise_keeps_the_picture(polygons, even_odd):
    data = "".join(f"M{' '.join(map(str, polygon))}Z" for polygon in polygons)
    graphic = read(f'<path d="{data}" fill-rule="{"evenodd" if even_odd else "nonzero"}"/>')
    turned = vector.normalise(vector.normalise(graphic, 0, longest=math.inf), 0, longest=math.inf)
    assert psnr(*(cairo(one.to_svg(64), background_color="white") for one in (graphic, turned))) > 45


def test_distances_of_two_lines():
    first, second = (read(f'<path d="{data}" fill="none" stroke="red"/>') for data in ("M0 0H100", "M0 3H104"))
    assert vector.distances(first, second) == pytest.approx((3.02, 5), abs=0.02)
    assert vector.distances(read('<path d="M0 0H99V99"/>'), read('<path d="M0 0H99V99Z"/>')).worst < 1e-9


@pytest.mark.parametrize("letter", "g8Å")
def test_a_glyph_is_what_freetype_draws(letter):
    graphic = vector.read_glyphs(DEMO_FONTS / "DejaVuSans.ttf", letter)[letter]
    ours = Image.fromarray(255 - cairo(vector.normalise(graphic).to_svg(1000), background_color="white")[..., 0])
    font = ImageFont.truetype(DEMO_FONTS / "DejaVuSans.ttf", 1000 * 2048 / graphic.extent[0])
    ImageDraw.Draw(theirs := Image.new("L", (1400, 1400))).text((200, 200), letter, 255, font)
    ours, theirs = (one.crop(one.getbbox()) for one in (ours, theirs))
    assert ours.size == pytest.approx(theirs.size, abs=3)
    assert np.abs(np.asarray(ours, float) - np.asarray(theirs.resize(ours.size))).mean() < 4


def test_a_missing_glyph_or_a_bad_font_is_named(tmp_path):
    with pytest.raises(ValueError, match="no glyph for '漢'"):
        vector.read_glyphs(DEMO_FONTS / "DejaVuSans.ttf", "漢")
    (tmp_path / "a.ttf").write_text("not a font at all")
    with pytest.raises(ValueError, match=r"a\.ttf as a font"):
        vector.read_glyphs(tmp_path / "a.ttf")
