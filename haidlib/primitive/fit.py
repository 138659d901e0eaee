"""Drawing an image with shapes."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from os import PathLike

import numpy as np
from PIL import Image

from .canvas import mean_colour
from .drawing import Drawing, scaled
from .efforts import Effort
from .growth import grow
from .images import Colour, ImageError, Source, open_image, parse_colour, reduced
from .kinds import SHAPE, Mode
from .limits import MAX_OUTPUT_SIZE, MAX_SHAPES, MAX_SVG_BYTES, MAX_WORKING_SIZE, whole_number
from .revision import revise
from .settings import Settings, parse_levels
from .stops import Stop, errors

USUAL_SHAPES, SHAPES_WITH_A_STOP = 100, 10_000


def fit(
    image: Source,
    shapes: int | Iterable[int] | None = None,
    mode: Mode = 0,
    effort: str | Effort = "fast",
    seed: int = 0,
    *,
    opacity: int | None = None,
    resolution: int = 256,
    size: int | None = None,
    background: Colour | None = None,
    start: Drawing | str | PathLike[str] | None = None,
    weights: Source | None = None,
    target_error: float | None = None,
    max_bytes: int | None = None,
) -> Drawing:
    """Draw an image with translucent shapes, adding each where it lowers the error most.

    Args:
        image: a path, a binary file or its bytes, a Pillow image, an array or a tensor, as in `read_image`.
        shapes: how many to add, or several such counts (levels), each of which will be a drawing in its own right.
            By default 100, or up to 10,000 with `target_error` or `max_bytes`.
        mode: a kind of shape, by its name ("triangle") or Primitive's number (1), or a list of them. 0 mixes all.
        effort: "fast"; "best" for the least error; or "primitive" for drawings as good as Primitive's and no better.
        seed: the same image, settings and seed give the same drawing.
        opacity: 1 to 255, or 0 to let each shape choose. By default 128, or 0 for the best effort.
        resolution: a larger image is reduced to this longer side for the search. 0 never reduces.
        size: the longer side at which the drawing is shown. By default the image's.
        background: the canvas, and what shows through transparency. By default the mean colour, and white.
        start: a drawing of this image, or its SVG, to add the shapes to.
        weights: an image that is brighter where errors matter more.
        target_error: stop once the RMSE, from 0 to 255, is this low.
        max_bytes: stop before the text of `Drawing.to_svg` outgrows this many bytes.

    Returns:
        A `Drawing` with the shapes of `start`, if any, and then the new ones. With several levels it is the highest,
        and `drawing[:level]` gives the others.

    Raises:
        ValueError: if the image cannot be read, or a setting is invalid.

    Example:
        >>> import haidlib
        >>> from PIL import Image
        >>> image = Image.radial_gradient("L")
        >>> drawing = haidlib.fit(image, shapes=30, mode="triangle")
        >>> drawing
        <Drawing of 30 shapes, 256 x 256 pixels>
        >>> len(haidlib.fit(image, shapes=10, mode="ellipse", start=drawing))
        40
        >>> len(haidlib.fit(image, max_bytes=1500).to_svg()) <= 1500
        True
    """
    settings = Settings.parse(mode, effort, seed, opacity, resolution)
    check_stops(target_error, max_bytes)
    background = None if background is None else parse_colour(background)
    if shapes is None:
        shapes = USUAL_SHAPES if target_error is None and max_bytes is None else SHAPES_WITH_A_STOP
    levels = parse_levels(shapes)
    base = start if start is None or isinstance(start, Drawing) else Drawing.from_svg(start)
    source = open_target(image, background, base)
    if base is not None:
        _check_proportions("the drawing to continue", base.size, source)
        whole_number("the number of shapes in all", len(base) + levels[-1], 0, MAX_SHAPES)
    pixels = _pixels(image, source, _working_size(source, base, settings.resolution))
    shown = source.size if size is None else scaled(source.size, whole_number("size", size, 1, MAX_OUTPUT_SIZE))
    mask = None if weights is None else _weights(weights, source, pixels)
    base = _blank(pixels, background, shown) if base is None else replace(base, size=shown)
    stop = Stop(source, target_error, max_bytes)
    if not settings.search.revision.rounds:
        return stop.among_prefixes(grow(base, pixels, mask, levels[-1], settings), len(base))
    return revise(base, pixels, mask, levels, settings, stop)


def open_target(image: Source, background: Colour | None, start: Drawing | None) -> Image.Image:
    """Read the image to draw. Transparent parts show `background`, or else the colour that suits `start`, or white."""
    target = open_image(image, "white" if background is None else background)
    if background is not None or start is None or target is image:
        return target
    choices = target, open_image(image, start.background)
    return min(choices, key=lambda choice: next(errors(start, choice, [len(start)])))


def check_stops(target_error: float | None, max_bytes: int | None) -> None:
    """Raise ValueError if a stopping criterion is out of range."""
    if target_error is not None and not (isinstance(target_error, Real) and 0 <= target_error <= 255):
        raise ValueError(f"the target error must be a number from 0 to 255, not {target_error!r}")
    if max_bytes is not None:
        whole_number("the most bytes", max_bytes, 1, MAX_SVG_BYTES)


def _working_size(source: Image.Image, base: Drawing | None, resolution: int) -> tuple[int, int]:
    longer = min(max(source.size), resolution or max(source.size))
    if longer > MAX_WORKING_SIZE:
        raise ImageError(f"it is larger than the search's {MAX_WORKING_SIZE:,} pixels; set a resolution up to that")
    return scaled(source.size if base is None else base.extent, longer)


def _pixels(image: Source, source: Image.Image, size: tuple[int, int]) -> np.ndarray:
    """Return the image at the search's size. An array that already is that saves a copy out of Pillow."""
    if type(image) is np.ndarray and image.dtype == np.uint8 and image.shape == (size[1], size[0], 3):
        return image
    return np.asarray(reduced(source, size))


def _blank(pixels: np.ndarray, background: tuple[int, int, int] | None, size: tuple[int, int]) -> Drawing:
    height, width, _ = pixels.shape
    return Drawing(np.zeros(0, SHAPE), background or mean_colour(pixels), size, (width, height))


def _weights(weights: Source, source: Image.Image, pixels: np.ndarray) -> np.ndarray:
    """Return the mask at the size of `pixels`, scaled to 1 to 255 so that black still counts a little."""
    if isinstance(weights, np.ndarray) and weights.dtype != np.uint8 and weights.any() and weights.min() >= 0:
        weights = weights / weights.max()  # only their ratios count, so any scale will do
    try:
        mask = open_image(weights, "black").convert("L")
    except ImageError as error:
        raise ValueError(f"cannot read the weight mask: {error.cause}") from None
    _check_proportions("the weight mask", mask.size, source)
    values = np.asarray(reduced(mask, (pixels.shape[1], pixels.shape[0])), float)
    if not values.any():
        raise ValueError("the weight mask is black all over; make it bright where errors matter")
    return np.rint(1 + values * (254 / values.max())).astype(np.uint8)


def _check_proportions(what: str, size: tuple[int, int], source: Image.Image) -> None:
    longer = min(max(size), max(source.size), 100)
    if np.abs(np.subtract(scaled(size, longer), scaled(source.size, longer))).max() > 2:
        sizes = f"{size[0]} x {size[1]}, and the image {source.width} x {source.height}"
        raise ValueError(f"{what} has other proportions than the image: it is {sizes}")
