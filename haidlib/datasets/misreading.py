"""Recognising the image files that haidlib 0.4.0 drew wrongly, so that its stores can be corrected."""

import io
import re

from PIL import ExifTags, Image, ImageCms

from ..primitive.images import own_limits
from .report import printable

REMEDY = "Run the same build again to correct them; unless the effort is primitive, give it a new folder"
_HAS_METADATA = re.compile(rb"^II|^MM|ftyp|Exif|EXIF|eXIf|exif|Orientation|[zi]TXt|ICC_PROFILE|iCCP")


def was_misread(content: bytes) -> bool:
    """Tell whether 0.4.0 read a file as a nearly black 12-bit TIFF, applied its orientation twice, or applied an RGB
    profile to its grey or CMYK pixels.

    The orientation was lost after its first use, and so did no harm, in a TIFF and in an image with transparency,
    deep grey values or a working colour profile.
    """
    if not _HAS_METADATA.search(content):
        return False
    try:
        with own_limits():
            image = Image.open(io.BytesIO(content))
        is_plain = not (image.has_transparency_data or image.mode.startswith(("I", "F")))
        has_own_profile = _profile_fits(image, image.mode if image.mode in ("L", "CMYK") else "RGB")
        if is_plain and not has_own_profile and _profile_fits(image, "RGB"):
            return True
        if image.format == "TIFF":
            return image.getexif().get(ExifTags.Base.BitsPerSample) in (12, (12,))
        return is_plain and not has_own_profile and image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)
    except Exception:  # Pillow raises errors of many kinds, and 0.4.0 took no orientation from such a file either
        return False


def _profile_fits(image: Image.Image, mode: str) -> bool:
    try:
        ImageCms.buildTransform(
            io.BytesIO(image.info.get("icc_profile") or b""), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return False
    return True


def describe_misread(paths: list[str]) -> str:
    """Name the images whose stored drawings are wrong."""
    return f"haidlib 0.4.0 drew these images turned, mirrored or in wrong shades: {printable(', '.join(paths))}"
