"""Recognising the image files that haidlib 0.4.0 drew wrongly, so that its stores can be corrected."""

import io
import re

from PIL import ExifTags, Image, ImageCms

from ..primitive.images import _own_limits
from .report import printable

_HAS_METADATA = re.compile(rb"^II|^MM|ftyp|Exif|EXIF|eXIf|exif|Orientation|[zi]TXt")


def was_misread(content: bytes) -> bool:
    """Tell whether 0.4.0 read this file as a nearly black 12-bit TIFF, or applied its orientation twice.

    The orientation was lost after its first use, and so did no harm, in a TIFF and in an image with transparency,
    deep grey values or a working colour profile.
    """
    if not _HAS_METADATA.search(content):
        return False
    try:
        with _own_limits():
            image = Image.open(io.BytesIO(content))
        if image.format == "TIFF":
            return image.getexif().get(ExifTags.Base.BitsPerSample) in (12, (12,))
        is_turned = image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)
    except Exception:  # Pillow raises errors of many kinds, and 0.4.0 took no orientation from such a file either
        return False
    return is_turned and not (image.has_transparency_data or image.mode.startswith(("I", "F")) or _has_profile(image))


def _has_profile(image: Image.Image) -> bool:
    mode = image.mode if image.mode in ("L", "CMYK") else "RGB"
    try:
        ImageCms.buildTransform(
            io.BytesIO(image.info.get("icc_profile") or b""), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return False
    return True


def describe_misread(paths: list[str]) -> str:
    """Name the images whose stored drawings are wrong."""
    return f"haidlib 0.4.0 drew these images turned, mirrored or too dark: {printable(', '.join(paths))}"
