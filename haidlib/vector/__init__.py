"""SVG files, drawings, pen strokes and glyphs as paths of M, L, C and Z, and as DeepSVG's tensors."""

from .geometry import distances
from .glyphs import read_glyphs
from .gradients import Gradient, Stop
from .graphic import Graphic
from .normalising import normalise
from .paths import BOX, Paint, Path, Shape
from .sketches import from_strokes, read_quickdraw
from .svg_read import from_drawing, read_svg
from .tensors import Tensors, from_tensors, to_tensors

__all__ = [
    "BOX",
    "Gradient",
    "Graphic",
    "Paint",
    "Path",
    "Shape",
    "Stop",
    "Tensors",
    "distances",
    "from_drawing",
    "from_strokes",
    "from_tensors",
    "normalise",
    "read_glyphs",
    "read_quickdraw",
    "read_svg",
    "to_tensors",
]
