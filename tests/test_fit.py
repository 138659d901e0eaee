import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skimage.data
from helpers import cairo, rmse
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import haidlib
from haidlib.datasets.format import pack, unpack
from haidlib.primitive.kinds import Kind
from haidlib.primitive.settings import Settings

EFFORTS = ["fast", "primitive"]


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("kind", Kind)
def test_each_mode_draws_its_kind_and_gains(photo, kind, effort):
    drawing = haidlib.fit(photo, 60, int(kind), effort)
    assert drawing.shapes["kind"].tolist() == [kind] * 60
    errors = [rmse(cairo(drawing[:level].to_svg()), photo) for level in (0, 10, 60)]
    assert errors == sorted(errors, reverse=True)
    assert errors[2] < (0.98 if kind == Kind.STROKE else 0.6) * errors[0]


def test_modes_by_name_and_in_lists(photo):
    assert haidlib.fit(photo, 5, "Rotated ellipse") == haidlib.fit(photo, 5, 7)
    assert haidlib.fit(photo, 60, "triangle,3") == haidlib.fit(photo, 60, ["ellipse", 1])
    assert set(haidlib.fit(photo, 60, ["triangle", "ellipse"]).shapes["kind"]) == {1, 3}
    assert len(set(haidlib.fit(photo, 200, "mixed").shapes["kind"])) >= 5


def test_it_finds_a_planted_triangle():
    target = cairo(
        '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="90"><rect width="120" height="90" fill="white"/>'
        '<path d="M20 10L100 35L45 80z" fill="navy"/></svg>'
    )
    corners = haidlib.fit(target, 1, "triangle", opacity=255).shapes["geometry"][0, :6].reshape(3, 2) / 8
    np.testing.assert_allclose(sorted(corners.tolist()), [[20, 10], [45, 80], [100, 35]], atol=2)


@pytest.mark.parametrize("effort", EFFORTS)
def test_a_level_is_a_prefix(photo, effort):
    drawing = haidlib.fit(photo, [10, 300, 30], effort=effort)
    assert len(drawing) == 300
    assert drawing[:30] == haidlib.fit(photo, 30, effort=effort)
    assert drawing[:260] == haidlib.fit(photo, 260, effort=effort)


def test_the_seed_alone_decides(photo):
    with ThreadPoolExecutor(4) as pool:
        drawings = list(pool.map(lambda seed: haidlib.fit(photo, 40, seed=seed), [7, 7, 7, 8]))
    assert drawings[0] == drawings[1] == drawings[2] == haidlib.fit(photo, 40, seed=7) != drawings[3]


@pytest.mark.parametrize(
    ("effort", "mode", "pinned"),
    [
        ("fast", 0, (2, "f8c6ca694bd1")),
        ("best", 0, (2, "7264576d5d9a")),
        ("primitive", 0, (2, "99a8e6a2a9ff")),
        ("primitive", 1, (1, "d353f2cdff74")),
    ],
)
def test_drawings_change_only_with_the_version(effort, mode, pinned):
    """Stores rely on this. If the search changes on purpose, raise the version and pin the new digest."""
    shapes = haidlib.fit(skimage.data.astronaut()[::8, ::8], 120, mode, effort).shapes
    assert (Settings.parse(mode, effort).version, hashlib.sha256(shapes.tobytes()).hexdigest()[:12]) == pinned


@pytest.mark.parametrize("effort", EFFORTS)
def test_a_rectangle_grows_along_a_whole_stripe(effort):
    pixels = np.zeros((200, 256, 3), np.uint8)
    pixels[90:100] = 255
    drawings = (haidlib.fit(pixels, 1, "rectangle", effort, seed, opacity=255, background="black") for seed in range(5))
    assert min((drawing.render()[90:100] > 200).mean() for drawing in drawings) > 0.85


def test_primitive_keeps_its_grid_and_limits(thumbnail):
    corners = haidlib.fit(thumbnail, 200, 1, "primitive").shapes["geometry"][:, :6].reshape(-1, 3, 2) / 8 - 0.5
    assert (corners == np.rint(corners)).all()
    assert corners.min() >= -16 and corners.max() <= 31 + 16
    points = corners[..., 0] + 1j * corners[..., 1]
    angles = np.abs(np.angle((np.roll(points, 1, 1) - points) / (np.roll(points, -1, 1) - points), deg=True))
    assert angles.min() > 15


def test_large_images_are_drawn_reduced_and_shown_whole():
    image = Image.fromarray(skimage.data.coffee())
    drawing = haidlib.fit(image, 100)
    assert drawing.render().shape == cairo(drawing.to_svg()).shape == (400, 600, 3)
    assert rmse(drawing.render(), image) < 0.4 * np.asarray(image).std((0, 1)).mean()


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (40, 30)])
def test_a_solid_image_stays_solid(shape, effort):
    pixels = np.full((*shape, 3), (200, 30, 90), np.uint8)
    drawing = haidlib.fit(pixels, 20, effort=effort)
    assert len(drawing) == 20
    assert (drawing.render() == pixels).all()


def test_opacity_is_fixed_or_free(photo):
    fixed, free = haidlib.fit(photo, 50, opacity=60), haidlib.fit(photo, 50, opacity=0)
    assert set(fixed.shapes["opacity"]) == {60}
    assert len(set(free.shapes["opacity"])) > 2
    assert rmse(free.render(), photo) < rmse(haidlib.fit(photo, 50).render(), photo)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shapes": -1}, "number of shapes"),
        ({"shapes": 2.5}, "number of shapes"),
        ({"shapes": 10**7}, "100,000"),
        ({"shapes": []}, "at least one"),
        ({"mode": 9}, "unknown mode 9"),
        ({"mode": "hexagon"}, "triangle"),
        ({"mode": []}, "no kind"),
        ({"effort": "slow"}, "fast, primitive"),
        ({"seed": -1}, "seed"),
        ({"opacity": 0.5}, "opacity"),
        ({"resolution": -1}, "resolution"),
        ({"background": (1.0, 1.0, 1.0)}, "integers"),
    ],
)
def test_bad_settings_are_named(thumbnail, settings, message):
    with pytest.raises(ValueError, match=message):
        haidlib.fit(thumbnail, **settings)


@st.composite
def jobs(draw):
    sides = st.one_of(st.integers(1, 70), st.sampled_from([127, 128, 129, 256]))
    height, width, block = draw(sides), draw(sides), draw(st.sampled_from([1, 4, 20]))
    noise = np.random.default_rng(draw(st.integers(0, 99))).integers(256, size=(256, 256, 3), dtype=np.uint8)
    pixels = noise.repeat(block, 0)[:height].repeat(block, 1)[:, :width]
    return pixels, {
        "mode": draw(st.integers(0, 8)),
        "seed": draw(st.integers(0, 2**64 - 1)),
        "opacity": draw(st.sampled_from([0, 1, 128, 255])),
    }


@given(jobs(), st.sampled_from(EFFORTS))
def test_any_drawing_stays_in_bounds_and_survives_round_trips(job, effort):
    pixels, settings = job
    drawing = haidlib.fit(pixels, 12, effort=effort, **settings)
    per_pixel = drawing.extent[0] / pixels.shape[1]
    assert np.abs(drawing.shapes["geometry"][:, :4]).max() <= (1.5 * max(pixels.shape[:2]) + 17) * per_pixel
    assert drawing.render().shape == pixels.shape
    assert haidlib.Drawing.from_svg(drawing.to_svg()) == drawing
    assert unpack(pack(drawing)) == drawing


@given(jobs())
def test_error_never_rises(job):
    pixels, settings = job
    drawing = haidlib.fit(pixels, 12, **settings)
    errors = [rmse(drawing[:level].render(), pixels) for level in range(13)]
    assert (np.diff(errors) <= 0).all()


def test_error_never_rises_in_a_large_noisy_image():
    pixels = np.random.default_rng(0).integers(120, 124, (300, 700, 3), np.uint8)
    drawing = haidlib.fit(pixels, 40, resolution=0)
    assert (np.diff([rmse(frame, pixels) for frame in drawing.frames(range(41))]) <= 0).all()


def test_import_leaves_the_study_alone():
    code = (
        "import sys, haidlib, haidlib.datasets; haidlib.fit; print({'torch', 'pandas', 'papermill'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.slow
def test_kernels_stay_within_their_arrays():
    names = "fit", "render", "score", "best", "drawing_checks"
    files = [os.path.join(os.path.dirname(__file__), f"test_{name}.py") for name in names]
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider", *files]
    result = subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:]
