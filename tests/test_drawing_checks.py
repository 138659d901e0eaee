"""No drawing reaches a kernel, or an SVG file, unchecked."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import cairo, psnr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from haidlib import Drawing, fit
from haidlib.primitive.kinds import SHAPE, Kind


@pytest.fixture
def drawing(thumbnail):
    return fit(thumbnail, 10)


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("extent", [(1e-15, 1e-15), (0, 9), (9, -9), (9, np.nan), (np.inf, 9), (1e300, 9), (10**400, 9), (9,), None]),
        ("size", [(0, 9), (9, -1), (2.5, 9), (9, np.nan), (2**40, 9), (9, 9, 9), 9]),
        ("background", [(0, 0), (0, 0, 0, 0), (0, 0, 256), (-1, 0, 0), (0.5, 0, 0), "red"]),
        ("shapes", [[], np.zeros(3), np.zeros((2, 2), SHAPE), np.zeros((), SHAPE), np.zeros(2, SHAPE.newbyteorder())]),
    ],
)
def test_invalid_fields_are_refused(drawing, field, values):
    for value in values:
        with pytest.raises(ValueError, match=f"a drawing's {field} must be"):
            replace(drawing, **{field: value})


@pytest.mark.parametrize("size", [(10**8, 10**8), (1, 10**8)])
def test_a_huge_drawing_renders_only_at_a_smaller_size(drawing, size):
    with pytest.raises(ValueError, match="too many to render"):
        replace(drawing, size=size).render()
    assert len(replace(drawing, size=size).render(8)) == 8


@pytest.mark.parametrize(
    ("kind", "index", "cause"),
    [(0, 7, "kind 0"), (200, 7, "kind 200"), (3, 2, "negative"), (5, 3, "negative"), (6, 6, "negative")],
)
def test_shapes_that_change_later_are_refused_at_every_use(drawing, thumbnail, tmp_path, kind, index, cause):
    before = drawing.render()
    frames = drawing.frames([10])
    drawing.shapes["kind"][4], drawing.shapes["geometry"][4] = kind, np.where(np.arange(8) == index, -5, 5)
    assert (next(frames) == before).all()
    uses = [drawing.render, drawing.to_svg, lambda: drawing.frames([10])]
    uses += [lambda effort=effort: fit(thumbnail, 1, effort=effort, start=drawing) for effort in ("fast", "best")]
    uses += [lambda suffix=suffix: drawing.save(tmp_path / f"a.{suffix}") for suffix in ("svg", "png", "gif")]
    for use in uses:
        with pytest.raises(ValueError, match=cause):
            use()
    assert not list(tmp_path.iterdir())


def test_any_layout_of_valid_values_will_do(drawing):
    read_only = np.frombuffer(b"." + drawing.shapes.tobytes(), SHAPE, offset=1)
    for shapes in read_only, drawing.shapes.repeat(2)[::2], drawing.shapes.view(np.recarray):
        same = Drawing(shapes, np.array(drawing.background), list(drawing.size), np.float32(drawing.extent))
        assert same == drawing and same.to_svg() == drawing.to_svg() and (same.render() == drawing.render()).all()


def triangle_in(width, height):
    corners = f"0,0 {width},{height / 4} {width / 2},{height}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="0 0 {width} {height}"'
        f' preserveAspectRatio="none"><rect width="{width}" height="{height}" fill="red"/>'
        f'<polygon points="{corners}"/></svg>'
    )


@pytest.mark.parametrize("side", [1e-15, 0.25, 2**25])
def test_an_svg_may_have_any_units(side):
    assert psnr(Drawing.from_svg(triangle_in(side, side)).render(), cairo(triangle_in(64, 64))) > 40


@pytest.mark.parametrize("box", [(1e-320, 1e-320), (1e6, 1), (1, 1e-15)])
def test_an_svg_whose_units_cannot_be_held_is_refused(box):
    with pytest.raises(ValueError, match=r"cannot read .*viewBox"):
        Drawing.from_svg(triangle_in(*box))


@given(
    arrays(np.int16, (8, 8), elements=st.sampled_from([-32768, -1, 0, 1, 300, 32767])),
    st.tuples(*[st.sampled_from([1, 2.5, 32767])] * 2),
    st.tuples(*[st.sampled_from([1, 16, 700])] * 2),
)
def test_the_extremes_that_pass_are_safe(geometry, extent, size):
    shapes = np.zeros(8, SHAPE)
    shapes["geometry"], shapes["kind"], shapes["opacity"] = geometry, list(Kind), 128
    for rows, columns in ([1, 2, 3, 4, 6], 2), ([1, 2, 3, 4, 6], 3), (5, 6):
        shapes["geometry"][rows, columns] = shapes["geometry"][rows, columns].clip(0)
    drawing = Drawing(shapes, (0, 0, 0), size, extent)
    assert not drawing.render().any()
    assert len(fit(np.ones(size[::-1]), 2, start=drawing, resolution=32)) == 10
