"""Every kind of awkward image gives the same pixels through every interface."""

import io
import zlib

import numpy as np
import pytest
from helpers import rmse
from image_files import RED_IS_GREEN, STORED, deepened, heic, packed_tiff, png_chunk, saved
from PIL import Image, ImageOps

from haidlib import Drawing, fit, read_image
from haidlib.cli import main
from haidlib.datasets import HAID
from haidlib.study.stores import drawn

Y, X = np.mgrid[:32, :48]
UPRIGHT = np.dstack([5 * X, 7 * Y, 200 - 3 * X - Y]).astype(np.uint8)  # every turn or flip changes it
GREY = UPRIGHT[..., 0] // 2 + UPRIGHT[..., 1] // 2
SHOWN_GREY = np.dstack([GREY] * 3)
CUTOUT = np.dstack([UPRIGHT, np.where(X < 30, 255, 0).astype(np.uint8)])
ON_WHITE = np.where(CUTOUT[..., 3:], UPRIGHT, 255)
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


def turned(kind, orientation, pixels=UPRIGHT, **options):
    quality = {} if kind == "TIFF" else {"quality": 98}
    return saved(STORED[orientation](pixels), kind, exif=exif(orientation), **quality, **options)


def png_that_ends_with(chunk, pixels):
    content = saved(pixels, "PNG").read()
    return io.BytesIO(content[:-12] + png_chunk(chunk) + content[-12:])


# By file name: the file, and what a viewer shows.
CASES = {
    **{f"turned-{n}.jpg": (turned("JPEG", n), UPRIGHT) for n in STORED},
    **{f"turned.{kind}": (turned(kind, 6), UPRIGHT) for kind in ("png", "webp", "TIFF", "avif")},
    **{f"turned-{n}.heic": (heic(STORED[n](UPRIGHT), exif=exif(n)), UPRIGHT) for n in (2, 6)},
    "turned-grey.tif": (turned("TIFF", 8, GREY), SHOWN_GREY),
    "turned-cutout.png": (turned("PNG", 6, CUTOUT), ON_WHITE),
    "turned-profile.jpg": (turned("JPEG", 6, UPRIGHT[..., [1, 0, 2]], icc_profile=RED_IS_GREEN), UPRIGHT),
    "xmp.jpg": (saved(STORED[6](UPRIGHT), "JPEG", xmp=XMP, quality=98), UPRIGHT),
    "xmp.tif": (saved(STORED[6](UPRIGHT), "TIFF", tiffinfo={700: XMP}), UPRIGHT),
    "xmp.heic": (heic(STORED[6](UPRIGHT), xmp=XMP), UPRIGHT),
    "exif-after.png": (png_that_ends_with(b"eXIf" + exif(6)[6:], STORED[6](UPRIGHT)), UPRIGHT),
    "text-after.png": (png_that_ends_with(b"zTXtnotes\0\0" + zlib.compress(b"x" * 3_000_000), UPRIGHT), UPRIGHT),
    "profile.heic": (heic(UPRIGHT[..., [1, 0, 2]], icc_profile=RED_IS_GREEN), UPRIGHT),
    "grey-with-a-colour-profile.png": (saved(GREY, "PNG", icc_profile=RED_IS_GREEN), SHOWN_GREY),
    "cmyk-with-a-colour-profile.tif": (
        saved(Image.fromarray(UPRIGHT).convert("CMYK"), "TIFF", icc_profile=RED_IS_GREEN),
        UPRIGHT,
    ),
    "cutout.heic": (heic(CUTOUT), ON_WHITE),
    "one-clear-colour.png": (saved(UPRIGHT * (CUTOUT[..., 3:] > 0), "PNG", transparency=(0, 0, 0)), ON_WHITE),
    "10-bit.heic": (heic(deepened(UPRIGHT, 16)), UPRIGHT),
    "10-bit-grey.heic": (heic(deepened(GREY, 16).copy()), SHOWN_GREY),
    "12-bit.tif": (packed_tiff(GREY, 12), SHOWN_GREY),
    "12-bit.pgm": (io.BytesIO(b"P5 48 32 4095 " + deepened(GREY, 12).astype(">u2").tobytes()), SHOWN_GREY),
    "16-bit.png": (saved(deepened(GREY, 16), "PNG"), SHOWN_GREY),
    "16-bit.jp2": (saved(deepened(GREY, 16), "JPEG2000"), SHOWN_GREY),
    "really-a-heic.jpg": (heic(UPRIGHT), UPRIGHT),
}


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    """An image alone in its folder, and its pixels, which are checked against what a viewer shows."""
    file, shown = CASES[request.param]
    path = tmp_path / "images" / request.param
    path.parent.mkdir()
    path.write_bytes(file.getvalue())
    pixels = read_image(path)
    assert rmse(pixels, shown) < 2.5
    return path, pixels


def test_the_functions(case):
    path, pixels = case
    assert fit(path, 5) == fit(pixels, 5)
    assert fit(pixels, 5, weights=path) == fit(pixels, 5, weights=read_image(path, "black"))


def test_a_pillow_image_reads_as_its_file_and_stays_as_it_is(case):
    path, pixels = case
    with Image.open(path) as image:
        assert np.array_equal(read_image(image), pixels)
        metadata = dict(image.info)
        assert fit(image, 5) == fit(pixels, 5)
        assert image.info == metadata and image.filename == str(path)


def test_an_image_that_the_user_has_turned_is_not_turned_again():
    for name in "turned-6.jpg", "xmp.jpg", "turned-6.heic":
        assert rmse(read_image(ImageOps.exif_transpose(Image.open(CASES[name][0]))), UPRIGHT) < 2.5


def test_haid_fit(case, tmp_path):
    path, pixels = case
    svg = tmp_path / "a.svg"
    assert main(["fit", "-i", str(path), "-o", str(svg), "-n", "3", "-n", "2", "--weights", str(path)]) == 0
    options = {"mode": 1, "size": 1024, "weights": read_image(path, "black")}
    assert Drawing.from_svg(svg) == fit(pixels, 2, start=fit(pixels, 3, **options), **options)


def test_haid_build_and_the_study(case, tmp_path):
    path, pixels = case
    assert main(["build", str(path.parent), str(tmp_path / "store"), "--levels", "5", "--quiet"]) == 0
    for store in tmp_path / "store", drawn(path.parent, [5]):
        (raster, _), (abstract, _) = (HAID(store, level, None)[0] for level in ("raster", 5))
        assert np.array_equal(abstract, fit(pixels, 5).render())
        assert np.array_equal(raster, pixels) and np.array_equal(read_image(raster), pixels)
        assert not raster.info and not raster.getexif()
