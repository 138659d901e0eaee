"""Stops, weights, continuing, and saving."""

import numpy as np
import pytest
from helpers import cairo, psnr, rmse
from PIL import Image, ImageSequence
from test_svg import PRIMITIVE_SHAPES, primitive_svg

from haidlib import Drawing, fit


@pytest.mark.parametrize("target", [255, 16, 8.5])
def test_it_stops_at_the_first_level_that_meets_the_error(photo, target):
    drawing = fit(photo, target_error=target)
    assert drawing == fit(photo, len(drawing))
    assert rmse(drawing.render(), photo) <= target
    assert len(drawing) == 0 or rmse(drawing[:-1].render(), photo) > target


@pytest.mark.parametrize("limit", [400, 1500, 40_000])
def test_it_stops_at_the_last_level_within_the_bytes(photo, limit):
    drawing = fit(photo, max_bytes=limit)
    assert len(drawing.to_svg().encode()) <= limit < len(fit(photo, len(drawing) + 1).to_svg().encode())


def test_the_first_stop_wins(photo):
    assert len(fit(photo, 20, target_error=1, max_bytes=10**6)) == 20
    assert fit(photo, target_error=1, max_bytes=900) == fit(photo, max_bytes=900)
    with pytest.raises(ValueError, match="too few"):
        fit(photo, max_bytes=50)


def test_weights_move_the_shapes(photo):
    mask = np.zeros((85, 128))
    mask[:, :40] = 1
    plain, weighted = (fit(photo, 60, weights=weights).render() for weights in (None, mask))
    assert rmse(weighted[:, :80], photo[:, :80]) < 0.8 * rmse(plain[:, :80], photo[:, :80])
    assert rmse(weighted[:, 80:], photo[:, 80:]) > rmse(plain[:, 80:], photo[:, 80:])


@pytest.mark.parametrize(("mask", "message"), [(np.zeros((170, 256)), "black"), (np.ones((256, 170)), "proportions")])
def test_useless_weights_are_refused(photo, mask, message):
    with pytest.raises(ValueError, match=message):
        fit(photo, 5, weights=mask)


@pytest.mark.parametrize("resolution", [64, 256])
def test_continuing_keeps_the_start_and_gains(photo, resolution):
    start = fit(photo, 30, "ellipse", resolution=resolution)
    drawing = fit(photo, 70, "triangle", start=start.to_svg())
    assert drawing.shapes["kind"].tolist() == [3] * 30 + [1] * 70
    assert psnr(drawing[:30].render(), start.render()) > 60
    assert rmse(drawing.render(), photo) < 1.1 * rmse(fit(photo, 100, "triangle").render(), photo)


@pytest.mark.parametrize("effort", ["fast", "primitive"])
@pytest.mark.parametrize("kinds", [[1], list(PRIMITIVE_SHAPES)])
def test_continuing_primitives_drawing(photo, kinds, effort):
    image, svg = photo[:120, :160], primitive_svg("".join(PRIMITIVE_SHAPES[kind] for kind in kinds), 4)
    drawing = fit(image, 100, effort=effort, start=svg)
    assert psnr(drawing[: len(kinds)].render(), cairo(svg)) > 45
    assert rmse(drawing.render(), image) < 0.25 * rmse(cairo(svg), image)
    assert Drawing.from_svg(drawing.to_svg()) == drawing


def test_a_start_from_another_image_is_refused(photo, thumbnail):
    with pytest.raises(ValueError, match="proportions"):
        fit(photo, 5, start=fit(thumbnail, 5))


def test_the_background_is_the_canvas_and_shows_through():
    drawing = fit(np.zeros((9, 9, 4), np.uint8), 3, background="#0a0")
    assert (drawing.render() == (0, 170, 0)).all()


def test_saved_files_show_the_same_picture(photo, tmp_path):
    drawing = fit(photo, 80)
    for suffix in "svg", "png", "JPG", "gif":
        drawing.save(tmp_path / f"cat.{suffix}", 300)
    expected = cairo((tmp_path / "cat.svg").read_text())
    assert psnr(Image.open(tmp_path / "cat.png"), expected) > 45
    assert psnr(Image.open(tmp_path / "cat.JPG"), expected) > 38
    with Image.open(tmp_path / "cat.gif") as gif:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
        assert (gif.info["loop"], gif.info["duration"]) == (0, 2500)
    assert 30 < len(frames) <= 60
    for level in 0, 1, 5:
        assert psnr(frames[level], drawing[:level].render(300)) > 35
    assert psnr(frames[-1], expected) > 37
    assert len(list(tmp_path.iterdir())) == 4


def test_a_failed_save_leaves_the_old_file(photo, tmp_path):
    path = tmp_path / "cat.png"
    path.write_text("precious")
    with pytest.raises(ValueError, match="size"):
        fit(photo, 1).save(path, 0)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("cat.png", "precious")]


@pytest.mark.parametrize(("background", "corner"), [("black", 0), (None, 255)])
def test_continuing_keeps_what_showed_through(photo, background, corner):
    cutout = np.dstack([photo, np.pad(np.full((70, 156), 255, np.uint8), 50)])
    drawing = fit(cutout, 60, start=fit(cutout, 20, background=background))
    assert drawing.render()[:20, :20].mean() == pytest.approx(corner, abs=10)


def test_a_stop_adds_no_invisible_padding():
    assert len(fit(np.zeros((9, 9)), max_bytes=1500)) == 0


def test_weights_may_have_any_scale(photo):
    mask = np.indices(photo.shape[:2])[1]
    assert fit(photo, 9, weights=mask) == fit(photo, 9, weights=mask / 2**20)


def test_only_an_image_that_stays_too_large_is_refused(thumbnail):
    assert fit(thumbnail, 3, resolution=4096) == fit(thumbnail, 3)
    with pytest.raises(ValueError, match="2,048"):
        fit(np.zeros((10, 2100)), resolution=0)
