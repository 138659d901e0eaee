"""The renderer, against CairoSVG and against exact areas."""

import numpy as np
import pytest
from helpers import cairo, psnr

import haidlib
from haidlib.primitive.kinds import SHAPE, Kind


@pytest.mark.parametrize("size", [32, 224])
@pytest.mark.parametrize("mode", range(9))
def test_every_kind_looks_as_in_cairo(photo, mode, size):
    drawing = haidlib.fit(photo, 100, mode)
    assert psnr(drawing.render(size), cairo(drawing.to_svg(size))) >= 40


@pytest.mark.parametrize("effort", ["fast", "primitive"])
@pytest.mark.parametrize("size", [None, 224, 700])
@pytest.mark.parametrize("level", [10, 1000])
def test_small_drawings_scale_up(thumbnail, effort, size, level):
    drawing = haidlib.fit(thumbnail, level, effort=effort)
    assert psnr(drawing.render(size), cairo(drawing.to_svg(size))) >= 40


def test_ellipses_thinner_than_a_pixel_look_as_in_cairo(photo):
    drawing = haidlib.fit(photo, 1000, "ellipse", "primitive")
    assert psnr(drawing.render(32), cairo(drawing.to_svg(32))) >= 43


def white_on_black(kind, geometry):
    shapes = np.array([(geometry + [0] * (8 - len(geometry)), (255, 255, 255), 255, kind)], SHAPE)
    return haidlib.Drawing(shapes, (0, 0, 0), (50, 40), (500.0, 400.0))


@pytest.mark.parametrize(
    ("kind", "geometry", "area"),
    [
        (Kind.TRIANGLE, [13, 17, 413, 17, 222, 317], 600),
        (Kind.TRIANGLE, [-300, 0, 300, 0, 0, 300], 450),  # half of it lies left of the canvas
        (Kind.TRIANGLE, [-9000, -9000, 9000, -9000, 0, 9000], 2000),
        (Kind.TRIANGLE, [600, 0, 700, 0, 650, 300], 0),
        (Kind.TRIANGLE, [10, 10, 20, 20, 30, 30], 0),
        (Kind.RECTANGLE, [500, 400, 55, 25], 13.75),
        (Kind.ROTATED_RECTANGLE, [250, 200, 100, 30, 3000], 120),
        (Kind.ROTATED_ELLIPSE, [250, 200, 190, 120, 1000], np.pi * 19 * 12),
        (Kind.POLYGON, [0, 0, 400, 400, 400, 0, 0, 400], 800),  # a bow tie
        (Kind.STROKE, [50, 50, 50, 50, 350, 50, 5], 15),
    ],
)
def test_coverage_adds_up_to_the_area(kind, geometry, area):
    assert white_on_black(kind, geometry).render()[..., 0].sum() / 255 == pytest.approx(area, rel=0.004, abs=0.1)


def test_size_is_the_longer_side(photo):
    drawing = haidlib.fit(photo, 1)
    assert [drawing.render(size).shape for size in (None, 224, 1)] == [(170, 256, 3), (149, 224, 3), (1, 1, 3)]
    assert drawing.render().dtype == np.uint8


@pytest.mark.parametrize("size", [0, -5, 2.5, "big", 100_000])
def test_bad_sizes_are_refused(thumbnail, size):
    with pytest.raises(ValueError, match="size must be"):
        haidlib.fit(thumbnail, 1).render(size)
