"""Drawings as files."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from ..files import atomic_write

if TYPE_CHECKING:
    from .drawing import Drawing

_JPEG = {"format": "JPEG", "quality": 95}
_STILLS: dict[str, dict[str, Any]] = {".png": {"format": "PNG", "compress_level": 3}, ".jpg": _JPEG, ".jpeg": _JPEG}
SUFFIXES = ".svg", ".gif", *_STILLS
_GIF_FRAMES, _FRAME_MS, _LAST_FRAME_MS = 60, 500, 2500  # the times are Primitive's


def file_type(path: Path) -> str:
    """The path's suffix in lower case, if a drawing can be saved as that."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise ValueError(f"{path} must end in .svg, .png, .jpg or .gif")
    return suffix


def save(drawing: "Drawing", path: Path, size: int | None) -> None:
    """Write a drawing in the format that the path names."""
    suffix = file_type(path)
    with atomic_write(path) as file:
        write(drawing, file, suffix, size)


def write(drawing: "Drawing", file: BinaryIO, suffix: str, size: int | None) -> None:
    """Write a drawing to an open file, in the format of one of the SUFFIXES."""
    if suffix == ".svg":
        file.write(drawing.to_svg(size).encode())
    elif suffix == ".gif":  # the first shapes change most, so the frames lie ever further apart
        levels = np.geomspace(1, len(drawing) + 1, _GIF_FRAMES).round().astype(int) - 1
        _write_gif(drawing.frames(np.unique(levels).tolist(), size), file)
    else:
        Image.fromarray(drawing.render(size)).save(file, **_STILLS[suffix])


def save_frames(drawing: "Drawing", paths: dict[int, Path], size: int | None) -> None:
    """Write several levels of a drawing, each to its path, in one format."""
    if (suffix := file_type(paths[max(paths)])) not in _STILLS:
        for level, path in paths.items():
            save(drawing[:level], path, size)
        return
    for path, pixels in zip(paths.values(), drawing.frames(list(paths), size), strict=True):
        with atomic_write(path) as file:
            Image.fromarray(pixels).save(file, **_STILLS[suffix])


def _write_gif(frames: Iterable[np.ndarray], file: BinaryIO) -> None:
    """Write frame by frame, since Pillow's `save` would hold them all in memory."""
    images = map(Image.fromarray, frames)
    shown = next(images)
    file.writelines(GifImagePlugin.getheader(Image.new("P", shown.size), info={"loop": 0})[0])
    box = (0, 0, *shown.size)
    for image in images:
        if changed := ImageChops.difference(image, shown).getbbox():
            _write_patch(shown, box, _FRAME_MS, Image.Quantize.FASTOCTREE, file)
            shown, box = image, changed
    # The last frame stays longest, so it gets the slower and better palette.
    _write_patch(shown, (0, 0, *shown.size), _LAST_FRAME_MS, Image.Quantize.MAXCOVERAGE, file)
    file.write(b";")


def _write_patch(image: Image.Image, box: tuple, milliseconds: int, method: Image.Quantize, file: BinaryIO) -> None:
    patch = image.crop(box).quantize(method=method)
    file.writelines(GifImagePlugin.getdata(patch, box[:2], duration=milliseconds, disposal=1, include_color_table=True))
