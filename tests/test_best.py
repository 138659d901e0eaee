"""The `best` effort: its gradients against finite differences, and what it promises."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import cairo, psnr, rmse
from PIL import Image, ImageFilter

from haidlib import Drawing, fit
from haidlib.cli import main
from haidlib.datasets import Store
from haidlib.primitive.descent import Workspace
from haidlib.primitive.efforts import EFFORTS
from haidlib.primitive.jit import entry
from haidlib.primitive.kinds import ANGLE, POINTS, RADIUS_X, RADIUS_Y, Kind
from haidlib.primitive.raster import cover, new_mask
from haidlib.primitive.revision import as_trainable

QUICK = EFFORTS["best"].scaled(0.2)


@pytest.fixture(scope="module")
def small(photo):
    return photo[::2, ::2]


def workspace_of(pixels, drawing, weights=None):
    return Workspace(pixels, drawing[:0].render(), weights, drawing.extent[0] / drawing.size[0])


def painted(drawing, shapes):
    """Paint trainable shapes in floating point, with the coverage that the renderer's rasteriser gives."""
    picture, scale = drawing[:0].render().astype(float), drawing.size[0] / drawing.extent[0]
    for index, (*colour, opacity) in enumerate(shapes["paint"]):
        mask = new_mask(*picture.shape[:2])
        cover_one(mask, shapes, index, scale)
        covered = np.abs(mask.steps.cumsum(1, float))[:, : mask.width, None].clip(max=1)
        picture += covered * opacity * (colour - picture)
    return picture


@entry
def cover_one(mask, shapes, index, scale):
    cover(mask, shapes[index], scale, scale, 0.0)


def squared_error(pixels, drawing, shapes, weights):
    return np.sum(np.square(painted(drawing, shapes) - pixels).sum(2) * weights / 255)


@pytest.mark.parametrize("kind", Kind)
def test_slopes_and_worths_agree_with_finite_differences(small, kind):
    small = np.asarray(Image.fromarray(small).filter(ImageFilter.GaussianBlur(3)))
    drawing, weights = fit(small, 6, kind), np.indices(small.shape[:2], np.uint8)[1] // 50 * 80 + 80
    shapes = as_trainable(drawing.shapes)
    shapes["geometry"][:, :2] += 28.3  # away from the optimum, where gradients vanish
    shapes["paint"] *= 0.9
    whole, found, measured = squared_error(small, drawing, shapes, weights), shapes.copy(), np.zeros((6, 12))
    workspace_of(small, drawing, weights).measure(found)
    numbers = 2 * POINTS[kind] if POINTS[kind] > 1 else 3 if kind == Kind.CIRCLE else 4 + (kind >= 5)
    for index in range(6):
        for number in *range(numbers), 8, 9, 10, 11:
            step = np.zeros(12)
            step[number] = 0.01 if number == 11 else 0.5 if (number, POINTS[kind]) == (ANGLE, 1) else 0.05
            step[RADIUS_Y] += step[RADIUS_X] * (kind == Kind.CIRCLE)
            for sign in 1, -1:
                moved = shapes.copy()
                moved["geometry"][index] += sign * step[:8]
                moved["paint"][index] += sign * step[8:]
                measured[index, number] += sign * squared_error(small, drawing, moved, weights) / (4 * step[number])
        without = squared_error(small, drawing, np.delete(shapes, index), weights)
        assert found["importance"][index] == pytest.approx(without - whole, rel=0.01, abs=20)
    assert found["gradient"][:, 8:] == pytest.approx(measured[:, 8:], rel=0.01, abs=5)
    wrong = np.linalg.norm(found["gradient"][:, :8] - measured[:, :8]) / np.linalg.norm(measured[:, :8])
    assert wrong < 0.03


def test_alternate_bands_add_up_to_the_whole(small):
    drawing = fit(small[:-1, :-3], 30)
    workspace, (whole, odd, even) = (
        workspace_of(small[:-1, :-3], drawing),
        np.tile(as_trainable(drawing.shapes), (3, 1)),
    )
    for shapes, stride in (whole, 1), (odd, 2), (even, 2):
        workspace.measure(shapes, stride)
    assert odd["gradient"] + even["gradient"] == pytest.approx(whole["gradient"], rel=1e-3, abs=1)


@pytest.mark.parametrize("depth", [0, 10, 20])
def test_a_section_prices_a_shape_at_its_depth(small, depth):
    drawing = fit(small, 20, 1)
    shapes, extra = as_trainable(drawing.shapes), as_trainable(drawing.shapes[:1])
    extra["paint"] = 20, 240, 200, 0.3
    target, weights, canvas = workspace_of(small, drawing).section(shapes, depth)
    white = replace(drawing, shapes=drawing.shapes[:1].copy(), background=(0, 0, 0))
    white.shapes["colour"] = white.shapes["opacity"] = 255
    alpha = 0.3 * cairo(white.to_svg()) / 255
    before, after = (np.square(canvas + a * (extra["paint"][0, :3] - canvas) - target).sum(2) for a in (0, alpha))
    change = squared_error(small, drawing, np.insert(shapes, depth, extra), 255) - squared_error(
        small, drawing, shapes, 255
    )
    assert np.sum((after - before) * weights / 255) == pytest.approx(change, rel=0.05)


def test_a_large_image_of_odd_size(photo):
    pixels = np.asarray(Image.fromarray(photo).resize((511, 301)))
    drawing = fit(pixels, 20, "polygon,stroke", "best", resolution=0)
    assert rmse(cairo(drawing.to_svg()), pixels) < 0.94 * rmse(fit(pixels, 20, 8, resolution=0).render(), pixels)


@pytest.mark.parametrize("mode", range(9))
def test_it_beats_fast_and_its_svg_is_what_it_drew(small, mode):
    drawing = fit(small, 30, mode, "best")
    assert len(drawing) == 30 and set(drawing.shapes["kind"]) <= set(range(1, 9) if mode == 0 else [mode])
    shown = cairo(drawing.to_svg())
    assert rmse(shown, small) < rmse(cairo(fit(small, 30, mode).to_svg()), small) * (1 if mode in (2, 6) else 0.94)
    assert (
        psnr(drawing.render(), shown) > 40 and (Drawing.from_svg(drawing.to_svg()).render() == drawing.render()).all()
    )


def test_named_levels_stand_alone(small):
    drawing = fit(small, [5, 12, 30], 1, QUICK)
    assert drawing[:5] == fit(small, 5, 1, QUICK) and drawing[:12] == fit(small, [5, 12], 1, QUICK)
    assert fit(small, 4, 1, QUICK, start=drawing)[:30] == drawing != fit(small, [5, 12, 30], 1, QUICK, seed=1)


def test_opacity_is_free_unless_it_is_given(small):
    assert len(set(fit(small, 10, 1, QUICK).shapes["opacity"])) > 5
    for opacity in 100, 254, 255:
        assert set(fit(small, 10, 1, QUICK, opacity=opacity).shapes["opacity"]) == {opacity}


def test_weights_draw_its_attention(small):
    left = np.zeros(small.shape[:2], np.uint8)
    left[:, :32] = 255
    plain, weighted = (fit(small, 20, 1, QUICK, weights=mask).render()[:, :32] for mask in (None, left))
    assert rmse(weighted, small[:, :32]) < 0.85 * rmse(plain, small[:, :32])


def test_stops(small):
    error = rmse(fit(small, 25, 1, QUICK).render(), small)
    reached = fit(small, None, 1, QUICK, target_error=error)
    assert 0.95 * error < rmse(reached.render(), small) <= error and 20 <= len(reached) <= 31
    within = fit(small, None, 1, QUICK, max_bytes=1500)
    assert 1400 < len(within.to_svg()) <= 1500
    assert rmse(within.render(), small) < 1.06 * rmse(fit(small, len(within), 1, QUICK).render(), small)
    assert fit(small, [5, 100], 1, QUICK, max_bytes=1500)[:5] == fit(small, 5, 1, QUICK)
    assert len(fit(small, None, 1, QUICK, target_error=255)) == 0 == len(fit(small * 0, effort=QUICK, max_bytes=1500))
    with pytest.raises(ValueError, match="too few"):
        fit(small, effort=QUICK, max_bytes=10)
    assert len(fit(small, 7, 1, QUICK, target_error=0)) == 7


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (17, 33)])
def test_a_plain_image_stays_exact(shape):
    pixels = np.full((*shape, 3), (200, 30, 90), np.uint8)
    assert (fit(pixels, 5, 0, QUICK).render() == pixels).all()


def test_the_commands_take_it(make_images, tmp_path):
    image, svg, store = make_images(["a.png"]) / "a.png", tmp_path / "a.svg", tmp_path / "store"
    assert main(["fit", "-i", str(image), "-o", str(svg), "-n", "4", "--effort", "best"]) == 0
    assert Drawing.from_svg(svg) == fit(image, 4, 1, "best", size=1024)
    assert main(["build", str(image.parent), str(store), "--levels", "2,4", "--effort", "best"]) == 0
    assert Store(store).drawing(0, 2) == fit(image, 2, effort="best")
