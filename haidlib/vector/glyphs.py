"""The glyphs of a font as graphics."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
from fontTools.ttLib import TTFont, TTLibError

from .graphic import Graphic
from .paths import Pen, Shape

_COLOUR_TABLES = "COLR", "SVG ", "CBDT", "sbix"


def read_glyphs(font: str | PathLike[str], characters: Iterable[str] | None = None) -> dict[str, Graphic]:
    """These characters of a TrueType or OpenType font, or all that it has.

    Each is black, and centred on a square as high as a line of text. The square grows for a glyph that needs it.
    """
    try:
        with TTFont(font, fontNumber=0, lazy=True) as opened:
            names, glyphs, line = opened.getBestCmap() or {}, opened.getGlyphSet(), opened["hhea"]
            for table in filter(opened.has_key, _COLOUR_TABLES):
                raise TTLibError(f"it has colour glyphs, in a table {table!r}")
            found = {}
            for character in map(chr, names) if characters is None else characters:
                if ord(character) not in names:
                    raise ValueError(f"{font} has no glyph for {character!r}")
                glyphs[names[ord(character)]].draw(pen := Pen(glyphs))
                found[character] = _centred(pen, line.ascent, line.descent)
            return found
    except (TTLibError, KeyError) as error:
        raise ValueError(f"cannot read {font} as a font of outlines: {error}") from None


def _centred(pen: Pen, ascent: float, descent: float) -> Graphic:
    paths = tuple(path._replace(points=path.points * (1, -1)) for path in pen.paths)  # in a font, y points up
    if not paths:
        return Graphic((), (ascent - descent,) * 2)
    points = np.concatenate([path.points for path in paths])
    low, high = points.min(0), points.max(0)
    low[1], high[1] = min(low[1], -ascent), max(high[1], -descent)
    side = float((high - low).max())
    return Graphic((Shape(paths).mapped(1, (side - low - high) / 2),), (side, side))
