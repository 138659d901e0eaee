"""The `best` effort: its gradients against finite differences, and what it promises."""

import numpy as np
import pytest
from helpers import cairo, psnr, rmse
from PIL import Image, ImageFilter

from haidlib import Drawing, fit
from haidlib.cli import main
from haidlib.datasets import Store
from haidlib.primitive.descent import Rates, descend, new_workspace
from haidlib.primitive.efforts import EFFORTS
from haidlib.primitive.kinds import ANGLE, POINTS, RADIUS_X, RADIUS_Y, Kind
from haidlib.primitive.revision import as_trainable

QUICK = EFFORTS["best"].scaled(0.2)


@pytest.fixture(scope="module")
def small(photo):
    return photo[::2, ::2]


def gradients(pixels, drawing, shapes, weights=None):
    """Fill in the gradients of trainable shapes, and return their squared error."""
    workspace = new_workspace(pixels, drawing[:0].render(), weights, drawing.extent[0] / drawing.size[0])
    descend(workspace, shapes, Rates(0.0, 0.0, 0.0), np.zeros(1))
    return np.sum(workspace.residual.astype(float) ** 2 / np.maximum(workspace.target[3], 1))


@pytest.mark.parametrize("kind", Kind)
def test_slopes_and_worths_agree_with_finite_differences(small, kind):
    small = np.asarray(Image.fromarray(small).filter(ImageFilter.GaussianBlur(3)))
    drawing, weights = fit(small, 6, kind), np.indices(small.shape[:2], np.uint8)[1] // 50 + 1
    shapes = as_trainable(drawing.shapes)
    shapes["geometry"][:, :2] += 28.3  # away from the optimum, where gradients vanish
    shapes["paint"] *= 0.9
    whole, found, measured = gradients(small, drawing, shapes, weights), shapes.copy(), np.zeros((6, 12))
    numbers = 2 * POINTS[kind] if POINTS[kind] > 1 else 3 if kind == Kind.CIRCLE else 4 + (kind >= 5)
    for index in range(6):
        for number in *range(numbers), 8, 9, 10, 11:
            step = np.zeros(12)
            step[number] = 0.01 if number == 11 else 5 if (number, POINTS[kind]) == (ANGLE, 1) else 0.5
            step[RADIUS_Y] += step[RADIUS_X] * (kind == Kind.CIRCLE)
            for sign in 1, -1:
                moved = shapes.copy()
                moved["geometry"][index] += sign * step[:8]
                moved["paint"][index] += sign * step[8:]
                measured[index, number] += sign * gradients(small, drawing, moved, weights) / (4 * step[number])
        without = gradients(small, drawing, np.delete(shapes, index), weights)
        assert found["importance"][index] == pytest.approx(without - whole, rel=1e-3, abs=20)
    assert found["gradient"][:, 8:] == pytest.approx(measured[:, 8:], rel=0.01, abs=5)
    wrong = np.linalg.norm(found["gradient"][:, :8] - measured[:, :8]) / np.linalg.norm(measured[:, :8])
    assert wrong < (0.5 if kind == Kind.STROKE else 0.25)  # the noise of one sample to a pixel of an edge


@pytest.mark.parametrize("mode", range(9))
def test_it_beats_fast_and_its_svg_is_what_it_drew(small, mode):
    drawing = fit(small, 30, mode, QUICK)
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
    assert rmse(reached.render(), small) <= error < rmse(fit(small, len(reached) - 1, 1, QUICK).render(), small)
    within = fit(small, None, 1, QUICK, max_bytes=1500)
    assert within == fit(small, len(within), 1, QUICK) and 1400 < len(within.to_svg()) <= 1500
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
