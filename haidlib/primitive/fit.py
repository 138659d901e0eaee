"""Drawing an image with shapes."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from .canvas import new_canvas
from .drawing import Drawing, scaled
from .efforts import EFFORTS, Effort
from .images import Source, open_image
from .kinds import SHAPE, Mode
from .rules import Rules
from .search import new_scorer, new_state, search
from .settings import Settings, parse_levels

_RUN = 250  # shapes between returns to Python, which is where Ctrl-C is heard
_FREE_OPACITY = 0.75  # at which shapes are sought when they may choose their own


def fit(
    image: Source,
    shapes: int | Iterable[int] = 100,
    mode: Mode = 0,
    effort: str | Effort = "fast",
    seed: int = 0,
    *,
    opacity: int = 128,
    resolution: int = 256,
) -> Drawing:
    """Draw an image with translucent shapes, adding each where it lowers the error most."""
    count = max(parse_levels(shapes))
    settings = Settings.parse(mode, effort, seed, opacity, resolution)
    effort = EFFORTS[effort] if isinstance(effort, str) else effort
    source = open_image(image)
    width, height = scaled(source.size, min(max(source.size), settings.resolution))
    pixels = np.asarray(source.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=3))
    background = tuple(np.rint(pixels.sum(0, np.uint32).sum(0) / (width * height)).astype(int).tolist())
    grid = 8.0 if max(width, height) <= 128 else 4.0
    rules = Rules(width, height, settings.opacity / 255 or _FREE_OPACITY, not settings.opacity, effort.primitive)
    canvas = new_canvas(pixels, background, None, rules, grid)
    scorer, state = (
        new_scorer(canvas.tables, rules, effort),
        new_state(rules, effort.mixed if len(settings.mode) > 1 else effort.alone, settings.seed, 0),
    )
    found = np.zeros(count, SHAPE)
    for start in range(0, count, _RUN):
        search(canvas, scorer, effort, np.array(settings.mode), state, found[start : start + _RUN])
    return Drawing(found, background, source.size, (width * grid, height * grid))
