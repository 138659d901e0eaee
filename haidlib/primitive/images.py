"""The one reader of images: files, Pillow images and arrays, as a viewer shows them."""

import io
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from importlib import import_module
from os import PathLike
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageColor, ImageFile, PngImagePlugin, UnidentifiedImageError

from .limits import MAX_PIXELS

Source = str | PathLike[str] | IO[bytes] | bytes | Image.Image | np.ndarray  # or a torch tensor
Colour = str | tuple[int, int, int]

# The plug-in applies a HEIC file's rotation and clears its EXIF orientation. pi-heif is pillow-heif without the encoder
# and its licence, but has no wheels from Python 3.15 on.
import_module("pi_heif" if sys.version_info < (3, 15) else "pillow_heif").register_heif_opener()

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM")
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
_METADATA_ERRORS = SyntaxError, KeyError, OSError, ValueError, struct.error
_guard = threading.Lock()
_saved_limits: list[tuple[int | None, int]] = []  # one for each read in progress; the first are the caller's own


class ImageError(ValueError):
    """An image that cannot be read."""

    def __init__(self, cause: str, name: object = "the image") -> None:
        super().__init__(f"cannot read {name}: {cause}")
        self.cause = cause


class RangeError(ImageError):
    """An image of floats that do not lie between 0 and 1."""


def read_image(source: Source, background: Colour = "white") -> np.ndarray:
    """Read an image as a viewer shows it: upright, in sRGB, and with transparency laid over a background.

    Args:
        source: a path, a binary file or its bytes, a Pillow image, an array (height, width, channels), or a tensor
            (channels, height, width). Arrays and tensors hold uint8, uint16, bool, or floats from 0 to 1, and need no
            axis for one channel.
        background: the colour behind transparent parts, as a name, hexadecimal digits, or three integers to 255.

    Returns:
        A uint8 array of RGB pixels, with the shape (height, width, 3).

    Raises:
        ValueError: if the image cannot be read. The message names the file and the cause.

    Example:
        >>> import haidlib
        >>> from PIL import Image
        >>> Image.new("RGBA", (64, 48), (0, 0, 0, 0)).save("clear.png")
        >>> pixels = haidlib.read_image("clear.png", background="red")
        >>> pixels.shape, pixels[0, 0].tolist()
        ((48, 64, 3), [255, 0, 0])
    """
    return np.array(open_image(source, background))


def open_image(source: Source, background: Colour = "white") -> Image.Image:
    """Return the pixels of `read_image` as a Pillow image. It has no metadata, so reading it again changes nothing."""
    if (torch := sys.modules.get("torch")) and isinstance(source, torch.Tensor):
        source = _from_tensor(source)
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if isinstance(source, np.ndarray):
        return _as_shown(_from_array(source), background)
    if isinstance(source, Image.Image):
        _check_size(*source.size)
        if isinstance(source, ImageFile.ImageFile) and source.tile:  # it is not yet loaded
            _decode(source)
        source.load()
        return _without_metadata(_upright(_as_shown(source, background), source), source)
    if not isinstance(source, str | PathLike) and not hasattr(source, "read"):
        raise TypeError(f"an image is a path, a file, bytes, a Pillow image, an array or a tensor, not {type(source)}")
    try:
        with open(source, "rb") if isinstance(source, str | PathLike) else nullcontext(source) as file:
            return open_image(_identify(file), background)
    except ImageError as error:
        cause = error.cause
    except Exception as error:  # Pillow's decoders raise errors of many kinds
        cause = getattr(error, "strerror", None) or f"it is damaged ({str(error).strip()})"
    name = source if isinstance(source, str | PathLike) else getattr(source, "name", "the image")
    raise ImageError(cause, name)


def reduced(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Resize an image with the filter that Primitive uses."""
    return image if size == image.size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)


def parse_colour(colour: Colour) -> tuple[int, int, int]:
    """Return red, green and blue, given a name, hexadecimal digits with or without #, or three integers."""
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
def own_limits() -> Iterator[None]:
    """Lift Pillow's limits on pixels and on a PNG's metadata, which real photographs exceed, while any thread reads."""
    with _guard:
        _saved_limits.append((Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK))
        Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = None, PngImagePlugin.MAX_TEXT_MEMORY
    try:
        yield
    finally:
        with _guard:
            Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = _saved_limits.pop()


def _identify(file: IO[bytes]) -> Image.Image:
    """Read a file's header, or say why its format is not supported."""
    with own_limits(), suppress(UnidentifiedImageError):
        return Image.open(file, formats=FORMATS)
    cause = f"it is not an image in a known format ({', '.join(FORMATS)}), or is a damaged or rare form of one"
    with suppress(*_METADATA_ERRORS):
        file.seek(0)
        (tags := Image.Exif()).load_from_fp(file)  # EXIF data has the layout of a TIFF
        bits = np.max(tags[ExifTags.Base.BitsPerSample])
        cause = f"it is a damaged or unsupported form of TIFF, with {bits} bits a sample; save it as a PNG"
    raise ImageError(cause)


def _decode(image: ImageFile.ImageFile) -> None:
    """Load the pixels of an image that Pillow has opened, and correct what Pillow would misread."""
    if image.format == "PNG" and "transparency" in image.info and (scale := _TO_8_BITS.get(str(image.tile[0].args))):
        key = np.multiply(image.info["transparency"], scale).astype(int)  # Pillow rescales the pixels, but not this
        image.info["transparency"] = tuple(key.tolist()) if key.ndim else int(key)
    if _tiff_tag(image, "PlanarConfiguration") == 2 and _tiff_tag(image, "BitsPerSample") in ((16,) * 3, (16,) * 4):
        raise ImageError("a 16-bit TIFF in separate planes is not supported; save it interleaved, or as PNG")
    name, image.filename = image.filename, ""  # given a name, Pillow maps the file and misreads a rotated TIFF
    try:
        with own_limits():
            image.load()
    finally:
        image.filename = name


def _tiff_tag(image: Image.Image, name: str) -> object:
    return getattr(image, "tag_v2", {}).get(ExifTags.Base[name])


def _upright(image: Image.Image, source: Image.Image) -> Image.Image:
    """Apply the orientation of `source`. `ImageOps.exif_transpose` would fail on flaws that a viewer ignores."""
    with suppress(*_METADATA_ERRORS):
        return image.transpose(_TURNS[source.getexif()[ExifTags.Base.Orientation]])
    return image


def _without_metadata(image: Image.Image, source: Image.Image) -> Image.Image:
    """Drop the orientation and the colour profile, which Pillow copies to derived images. `source` keeps its own."""
    if image is source and (source.info or source.format):
        image = source.copy()
    image.info = {}
    return image


def _from_tensor(tensor: Any) -> np.ndarray | bytes:
    """Put a tensor's channels last. One of a single axis holds an encoded file, as from torchvision's `read_file`."""
    array = (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)
    if array.ndim == 1 and array.dtype == np.uint8:
        return array.tobytes()
    return array.transpose(1, 2, 0) if array.ndim == 3 and len(array) <= 4 else array


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (2, 3, 4)):
        raise ImageError(f"an array must be (height, width) or (height, width, 1 to 4 channels), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    array = _to_bytes(array)
    if array.shape[2:] == (3,) and array[..., 0].flags.c_contiguous:  # Pillow joins planes faster than NumPy
        return Image.merge("RGB", [Image.fromarray(plane) for plane in array.transpose(2, 0, 1)])
    return Image.fromarray(array)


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
    low, high = float(array.min()), float(array.max())
    if not 0 <= low <= high <= 1:
        # Bicubic resizing overshoots by at most 0.45, and only beside edges.
        clipped = array.clip(0, 1)
        if not (-0.5 <= low <= high <= 1.5 and np.abs(array - clipped).mean() <= 0.05):
            raise RangeError(f"floats must lie in 0 to 1, not in {low:g} to {high:g}")
        array = clipped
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
    if _tiff_tag(image, "BitsPerSample") == (12,):  # Pillow widens them to 16 without rescaling
        values = values / np.float32(2**12 - 1)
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
