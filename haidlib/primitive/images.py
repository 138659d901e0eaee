"""The one reader of images: files, Pillow images and arrays, as a viewer shows them."""

import io
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from os import PathLike
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageColor, PngImagePlugin, UnidentifiedImageError

from .limits import MAX_PIXELS

Source = str | PathLike[str] | IO[bytes] | Image.Image | np.ndarray
Colour = str | tuple[int, int, int]

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TO_8_BITS = {"L;2": 85, "L;4": 17, "RGB;16B": 1 / 256}  # by a PNG's raw mode
_guard = threading.Lock()


class ImageError(ValueError):
    """An image that cannot be read."""

    def __init__(self, cause: str, name: object = "the image") -> None:
        super().__init__(f"cannot read {name}: {cause}")
        self.cause = cause


def read_image(source: Source, background: Colour = "white") -> np.ndarray:
    """uint8 (height, width, 3) pixels: upright, in sRGB, and with transparency laid over `background`."""
    return np.array(open_image(source, background))


def open_image(source: Source, background: Colour = "white") -> Image.Image:
    """`read_image`, as a Pillow image in RGB. It has no metadata, so reading it again changes nothing."""
    if isinstance(source, np.ndarray):
        return _as_shown(_from_array(source), background)
    if isinstance(source, Image.Image):
        _check_size(*source.size)
        source.load()
        return _without_metadata(_upright(_as_shown(source, background), source), source)
    if not isinstance(source, str | PathLike) and not hasattr(source, "read"):
        raise TypeError(f"an image is a path, a binary file, a Pillow image or an array, not {type(source).__name__}")
    try:
        # Given a path, Pillow would map the file, and then misread a rotated TIFF.
        with open(source, "rb") if isinstance(source, str | PathLike) else nullcontext(source) as file:
            return open_image(_decode(file), background)
    except UnidentifiedImageError:
        cause = f"it is not an image in a known format ({', '.join(FORMATS)}), or is a damaged or rare form of one"
    except ImageError as error:
        cause = error.cause
    except Exception as error:  # Pillow's decoders raise errors of many kinds
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
    name = source if isinstance(source, str | PathLike) else getattr(source, "name", "the image")
    raise ImageError(cause, name)


def reduced(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """The image at another size, filtered as Primitive does."""
    return image if size == image.size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)


def parse_colour(colour: Colour) -> tuple[int, int, int]:
    """Red, green and blue from a name, from hexadecimal digits with or without #, or as they are."""
    values: tuple = tuple(np.ravel(colour).tolist())
    if isinstance(colour, str):
        try:
            values = ImageColor.getrgb(colour if colour.lower() in ImageColor.colormap else "#" + colour.lstrip("#"))
        except ValueError:
            raise ValueError(f"{colour!r} is not a colour; give a name or hexadecimal digits, such as ff8800") from None
    whole = all(type(value) is int and 0 <= value <= 255 for value in values)
    if not whole or len(values) < 3 or values[3:] not in ((), (255,)):
        raise ValueError(f"{colour!r} is not an opaque colour; give a name, hexadecimal, or three integers to 255")
    return int(values[0]), int(values[1]), int(values[2])


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise ImageError(f"it has {width:,} x {height:,} pixels, and the limit is 1 to {MAX_PIXELS:,} in all")


@contextmanager
def _own_limits() -> Iterator[None]:
    """Set aside Pillow's limits on pixels and on a PNG's metadata, which real photographs exceed."""
    with _guard:
        usual = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK
        Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = None, PngImagePlugin.MAX_TEXT_MEMORY
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = usual


def _decode(file: IO[bytes]) -> Image.Image:
    with _own_limits():
        image = Image.open(file, formats=FORMATS)
    _check_size(*image.size)
    if image.format == "PNG" and "transparency" in image.info and (scale := _TO_8_BITS.get(str(image.tile[0].args))):
        key = np.multiply(image.info["transparency"], scale).astype(int)  # Pillow rescales the pixels, but not this
        image.info["transparency"] = tuple(key.tolist()) if key.ndim else int(key)
    if _tiff_tag(image, "PlanarConfiguration") == 2 and _tiff_tag(image, "BitsPerSample") in ((16,) * 3, (16,) * 4):
        raise ImageError("a 16-bit TIFF in separate planes is not supported; save it interleaved, or as PNG")
    with _own_limits() if image.format == "TIFF" else nullcontext():  # it checks again
        image.load()
    return image


def _tiff_tag(image: Image.Image, name: str) -> object:
    return getattr(image, "tag_v2", {}).get(ExifTags.Base[name])


def _upright(image: Image.Image, source: Image.Image) -> Image.Image:
    """`ImageOps.exif_transpose` also rewrites the metadata, and fails on flaws that a viewer ignores."""
    with suppress(SyntaxError, KeyError, OSError, ValueError, struct.error):
        return image.transpose(_TURNS[source.getexif()[ExifTags.Base.Orientation]])
    return image


def _without_metadata(image: Image.Image, source: Image.Image) -> Image.Image:
    """Pillow hands the orientation and the colour profile on to derived images, where they would apply again."""
    if image is source and (source.info or source.format):
        image = source.copy()
    image.info = {}
    return image


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (2, 3, 4)):
        raise ImageError(f"an array must be (height, width) or (height, width, 1 to 4 channels), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    return Image.fromarray(_to_bytes(array))


def _to_bytes(array: np.ndarray) -> np.ndarray:
    """Rescale by scikit-image's convention, where the type says which value is white."""
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "u" and array.itemsize == 2:
        return ((array.astype(np.uint32) + 128) // 257).astype(np.uint8)
    if array.dtype.kind not in "bf":
        raise ImageError(
            f"{array.dtype} does not say which value is white; convert to uint8, uint16 or floats in 0 to 1"
        )
    if not -1e-3 <= float(array.min()) <= float(array.max()) <= 1 + 1e-3:
        raise ImageError(f"floats must lie in 0 to 1, not in {array.min():g} to {array.max():g}; rescale them")
    return np.rint(array * np.float32(255)).astype(np.uint8)


def _as_shown(image: Image.Image, background: Colour) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _from_deep_grey(image)
    alpha = None
    if image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA", "La")
        image = image.convert("LA" if grey else "RGBA")
        alpha, image = image.getchannel("A"), image.convert("L" if grey else "RGB")
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile:
        image = _to_srgb(image, profile)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return (
        image
        if alpha is None
        else Image.composite(image, Image.new("RGB", image.size, parse_colour(background)), alpha)
    )


def _from_deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    if image.format == "PPM" and image.mode == "I":  # Pillow widens its 16 bits to 32
        values = values.astype(np.uint16)
    grey = Image.fromarray(_to_bytes(values))
    if _tiff_tag(image, "PhotometricInterpretation") == 0:  # zero is white, which Pillow knows only of 8 bits
        grey = ImageChops.invert(grey)
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        return _srgb_transform(profile, image.mode).apply(image)
    except ImageCms.PyCMSError:  # viewers, too, ignore a profile that is damaged or does not fit
        return image


@lru_cache(32)  # a data set has few profiles, and building one takes as long as decoding an image
def _srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
