"""Files and arrays as people really have them."""

import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from helpers import rmse
from image_files import RED_IS_GREEN, STORED, heic, packed_tiff, png_chunk, saved
from PIL import Image, PngImagePlugin

from haidlib import fit, read_image


@pytest.fixture
def clean(photo):
    return photo[30:94, 60:156]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF", "WEBP", "PPM"])
def test_the_content_decides_the_format(clean, kind, tmp_path):
    path = tmp_path / "wrong é.JPEG"
    path.write_bytes(saved(clean, kind, lossless=True).read())
    assert (read_image(path) == clean).all()
    assert fit(str(path), 5) == fit(Image.open(path), 5) == fit(clean, 5)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_photographs_stand_upright(clean, orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(STORED[orientation](clean), kind, exif=exif, **({} if kind == "TIFF" else {"quality": 98}))
    assert rmse(read_image(file), clean) < 4
    assert rmse(read_image(Image.open(file)), clean) < 4


def test_cmyk(clean):
    assert rmse(read_image(saved(Image.fromarray(clean).convert("CMYK"), "JPEG", quality=98)), clean) < 3


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey(clean, kind):
    grey = clean[..., 1]
    file = saved(grey.astype(np.uint16) * 257, kind)
    assert (read_image(file) == grey[..., None]).all()
    assert (read_image(Image.open(file)) == grey[..., None]).all()


def test_a_colour_profile_is_applied(clean):
    assert rmse(read_image(saved(clean, "PNG", icc_profile=RED_IS_GREEN)), clean[..., [1, 0, 2]]) < 1
    assert (read_image(saved(clean, "PNG", icc_profile=b"damaged")) == clean).all()


def test_transparency_shows_the_background_not_the_hidden_colour():
    rgba = np.array([[(255, 0, 255, 0), (200, 0, 0, 255), (0, 0, 0, 128)]], np.uint8)
    assert read_image(saved(rgba, "PNG")).tolist() == [[[255, 255, 255], [200, 0, 0], [127, 127, 127]]]
    assert read_image(rgba, "00f").tolist() == [[[0, 0, 255], [200, 0, 0], [0, 0, 127]]]
    assert read_image(saved(rgba[..., 2:], "PNG"), "red")[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_with_a_transparent_entry(kind):
    logo = Image.fromarray(np.array([[0, 1]], np.uint8), "P")
    logo.putpalette([0, 0, 0, 255, 0, 0])
    assert read_image(saved(logo, kind, transparency=0)).tolist() == [[[255, 255, 255], [255, 0, 0]]]


def test_arrays_as_scikit_image_gives_them(clean):
    for array in clean / 255, (clean / 255).astype(np.float32), clean.astype(np.uint16) * 257, clean[:, ::-1][:, ::-1]:
        assert (read_image(array) == clean).all()
    grey = clean[..., :1]
    assert (read_image(grey) == grey).all() and (read_image(grey[..., 0] / 255) == grey).all()
    assert read_image(np.array([[True, False]]))[..., 0].tolist() == [[255, 0]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.full((8, 8, 3), 200.0), "0 to 1"),
        (np.full((8, 8), -0.5), "0 to 1"),
        (np.full((8, 8), np.nan), "0 to 1"),
        (np.ones((8, 8, 3), np.int64), "int64 does not say"),
        (np.ones((3, 8, 8), np.uint8), r"not \(3, 8, 8\)"),
        (np.ones((2, 8, 8, 3), np.uint8), "height, width"),
        (np.ones((0, 8, 3), np.uint8), "pixels"),
    ],
)
def test_unclear_arrays_get_a_message(array, message):
    with pytest.raises(ValueError, match=message):
        read_image(array)


def png_that_claims(width, height):
    content = saved(np.zeros((1, 1), np.uint8), "PNG").read()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def test_bad_files_are_named_with_the_cause(clean, tmp_path):
    cases = {
        "cut.jpg": (saved(clean, "JPEG").read()[:-700], "truncated"),
        "cut.png": (saved(clean, "PNG").read()[:-700], "truncated"),
        "page.jpg": (b"<html>404</html>", "not an image"),
        "cut.heic": (heic(clean).read()[:-700], "damaged"),
        "colour.tif": (packed_tiff(clean, 12).read(), "12 bits"),
        "grey.tif": (packed_tiff(clean[..., 0], 10).read(), "10 bits"),
        "empty.png": (b"", "not an image"),
        "huge.png": (png_that_claims(30_000, 30_000), "300,000,000"),
    }
    for name, (content, cause) in cases.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            read_image(tmp_path / name)
    with pytest.raises(ValueError, match=r"absent\.png: No such file"):
        read_image(tmp_path / "absent.png")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_pillows_lower_limit_is_passed_and_left_in_place(clean, kind, monkeypatch):
    file = saved(clean, kind, compression="tiff_deflate")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with ThreadPoolExecutor(8) as pool:
        shapes = {pixels.shape for pixels in pool.map(read_image, map(io.BytesIO, [file.read()] * 200))}
    assert shapes == {clean.shape}
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("mode", ["L", "RGBA", "CMYK"])
def test_a_rotated_uncompressed_tiff_on_disk(clean, mode, tmp_path):
    image = Image.fromarray(clean).convert(mode)
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.tif", tiffinfo={0x0112: 6})
    assert (read_image(tmp_path / "a.tif") == read_image(image)).all()


def test_flawed_metadata_is_ignored(clean):
    entries = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")  # a resolution as text
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + entries + bytes(4)
    assert rmse(read_image(saved(np.rot90(clean), "JPEG", quality=98, dpi=(72, 72), exif=exif)), clean) < 4
    for kind in "JPEG", "PNG", "WEBP":
        assert rmse(read_image(saved(clean, kind, quality=98, dpi=(72, 72), exif=b"Exif\0\0garbage!!!!!")), clean) < 4
    notes = PngImagePlugin.PngInfo()
    notes.add_text("history", "x" * 3_000_000, zip=True)
    assert (read_image(saved(clean, "PNG", pnginfo=notes)) == clean).all()


def png_row(depth, colour_type, key, row):
    """Two pixels, with one transparent colour."""
    header = struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, 0)
    chunks = b"IHDR" + header, b"tRNS" + key, b"IDAT" + zlib.compress(b"\0" + row), b"IEND"
    return io.BytesIO(b"\x89PNG\r\n\x1a\n" + b"".join(map(png_chunk, chunks)))


@pytest.mark.parametrize(
    "layout",
    [
        (2, 0, b"\0\2", b"\x80"),
        (4, 0, b"\0\7", b"\x70"),
        (16, 0, b"\x80\0", b"\x80\0\0\0"),
        (16, 2, b"\x80\0\0\0\x80\0", b"\x80\0\0\0\x80\0" + bytes(6)),
    ],
)
def test_a_transparent_colour_at_any_depth(layout):
    assert read_image(png_row(*layout)).tolist() == [[[255] * 3, [0] * 3]]


def test_rare_sixteen_bit_tiffs(clean, tmp_path):
    deep = clean.astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "a.tif", 65535 - deep[..., 0], photometric="miniswhite")
    assert (read_image(tmp_path / "a.tif") == clean[..., :1]).all()
    tifffile.imwrite(tmp_path / "a.tif", np.moveaxis(deep, -1, 0), photometric="rgb", planarconfig="separate")
    with pytest.raises(ValueError, match="separate planes"):
        read_image(tmp_path / "a.tif")
