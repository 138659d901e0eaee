"""The one reader of images: files, Pillow images and arrays, as a viewer shows them."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from typing import IO

import numpy as np
from PIL import Image, ImageCms, ImageColor, ImageOps, UnidentifiedImageError

from .limits import MAX_PIXELS

Source = str | PathLike[str] | IO[bytes] | Image.Image | np.ndarray
Colour = str | tuple[int, int, int]

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM")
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
    """`read_image`, as a Pillow image in RGB."""
    backdrop = parse_colour(background)
    if isinstance(source, np.ndarray):
        return _as_shown(_from_array(source), backdrop)
    if isinstance(source, Image.Image):
        _check_size(*source.size)
        upright = ImageOps.exif_transpose(source)
        upright.format = source.format
        return _as_shown(upright, backdrop)
    if not isinstance(source, str | PathLike) and not hasattr(source, "read"):
        raise TypeError(f"an image is a path, a binary file, a Pillow image or an array, not {type(source).__name__}")
    try:
        return _as_shown(_decode(source), backdrop)
    except UnidentifiedImageError:
        cause = f"it is not an image in a known format ({', '.join(FORMATS)})"
    except ImageError as error:
        cause = error.cause
    except Exception as error:  # Pillow's decoders raise errors of many kinds
        cause = getattr(error, "strerror", None) or str(error)
    name = source if isinstance(source, str | PathLike) else getattr(source, "name", "the image")
    raise ImageError(cause, name)


def reduced(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """The image at another size, filtered as Primitive does."""
    return image if size == image.size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)


def parse_colour(colour: Colour) -> tuple[int, int, int]:
    """Red, green and blue from a name, from hexadecimal digits with or without #, or as they are."""
    values: tuple = tuple(colour)
    if isinstance(colour, str):
        try:
            values = ImageColor.getrgb(colour if colour.lower() in ImageColor.colormap else "#" + colour.lstrip("#"))
        except ValueError:
            raise ValueError(f"{colour!r} is not a colour; give a name or hexadecimal digits, such as ff8800") from None
    if len(values) < 3 or values[3:] not in ((), (255,)) or not all(value in range(256) for value in values):
        raise ValueError(f"{colour!r} is not an opaque colour")
    return int(values[0]), int(values[1]), int(values[2])


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise ImageError(f"it has {width:,} x {height:,} pixels, and the limit is 1 to {MAX_PIXELS:,} in all")


@contextmanager
def _own_limit() -> Iterator[None]:
    """Set aside Pillow's limit on pixels, which is below a phone's photographs."""
    with _guard:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _decode(source: str | PathLike[str] | IO[bytes]) -> Image.Image:
    with _own_limit():
        image = Image.open(source, formats=FORMATS)
    with image:
        _check_size(*image.size)
        with _own_limit() if image.format == "TIFF" else nullcontext():  # it checks again
            image.load()
        ImageOps.exif_transpose(image, in_place=True)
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


def _as_shown(image: Image.Image, backdrop: tuple[int, int, int]) -> Image.Image:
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
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, backdrop), alpha)


def _from_deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    if image.format == "PPM" and image.mode == "I":  # Pillow widens its 16 bits to 32
        values = values.astype(np.uint16)
    grey = Image.fromarray(_to_bytes(values))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
            or image
        )
    except ImageCms.PyCMSError:  # viewers, too, ignore a profile that is damaged or does not fit
        return image
