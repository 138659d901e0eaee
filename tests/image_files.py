"""Makers of image files as people really have them."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
from PIL import Image, ImageCms

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_IS_GREEN = _SRGB.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")  # a colour profile

# By EXIF orientation: how a camera stores an upright picture.
STORED = {
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def saved(image, kind, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return io.BytesIO(file.getvalue())


def deepened(pixels, bits):
    return np.rint(pixels / 255 * (2**bits - 1)).astype(np.uint16)


def heic(pixels, **options):
    """With 10 bits for uint16 pixels, and otherwise 8. An EXIF orientation also becomes the file's own rotation."""
    mode = "L" if pixels.ndim == 2 else "RGBA"[: pixels.shape[2]]
    mode += ";16" if pixels.dtype == np.uint16 else ""
    image = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    image.save(file := io.BytesIO(), quality=-1, chroma=444, **options)
    return io.BytesIO(file.getvalue())


def packed_tiff(pixels, bits):
    """An uncompressed TIFF whose samples have so many bits, with no padding between them."""
    height, width, channels = np.atleast_3d(pixels).shape
    digits = deepened(pixels, bits)[..., None] >> np.arange(bits)[::-1] & 1
    data = np.packbits(digits.reshape(height, -1), axis=1).tobytes()
    tags = {256: width, 257: height, 258: bits, 262: 1 + (channels > 1), 273: 8, 277: channels, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return io.BytesIO(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", 7) + entries + bytes(4))


def png_chunk(chunk):
    """A chunk's name and data, between its length and its checksum."""
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
