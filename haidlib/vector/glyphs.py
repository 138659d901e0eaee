"""The glyphs of a font as graphics."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
from fontTools.ttLib import TTFont

from .graphic import Graphic
from .paths import Pen, Shape

_COLOUR_TABLES = "COLR", "SVG ", "CBDT", "sbix"


def read_glyphs(font: str | PathLike[str], characters: Iterable[str] | None = None) -> dict[str, Graphic]:
    """Read the outlines of a font's glyphs.

    Args:
        font: The path of a TrueType or OpenType font.
        characters: The characters to read, such as `"abc"`. By default, all that the font has.

    Returns:
        A :class:`Graphic` for each character. It is black, and centred on a square as high as a line of text. The
        square grows for a glyph that needs it.

    Raises:
        ValueError: If the font is damaged, has colour glyphs, or lacks one of the characters.

    Example:
        >>> import matplotlib
        >>> from haidlib import vector
        >>> glyphs = vector.read_glyphs(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf", "lo")
        >>> len(glyphs["l"].paths), len(glyphs["o"].paths)
        (1, 2)
    """
    with open(font, "rb") as file:
        try:
            return _read(TTFont(file, fontNumber=0), None if characters is None else list(characters))
        except Exception as error:  # fontTools raises all kinds for a damaged file
            raise ValueError(f"cannot read {font} as a font of outlines: {error}") from None


def _read(font: TTFont, characters: list[str] | None) -> dict[str, Graphic]:
    names, glyphs, line = (
        {chr(code): name for code, name in font.getBestCmap().items()},
        font.getGlyphSet(),
        font["hhea"],
    )
    for table in filter(font.has_key, _COLOUR_TABLES):
        raise ValueError(f"it has colour glyphs, in a table {table!r}")
    found = {}
    for character in names if characters is None else characters:
        if character not in names:
            raise ValueError(f"it has no glyph for {character!r}")
        glyphs[names[character]].draw(pen := Pen(glyphs))
        found[character] = _centred(pen, line.ascent, line.descent)
    return found


def _centred(pen: Pen, ascent: float, descent: float) -> Graphic:
    paths = tuple(path._replace(points=path.points * (1, -1)) for path in pen.paths)  # in a font, y points up
    if not paths:
        return Graphic((), (ascent - descent,) * 2)
    points = np.concatenate([path.points for path in paths])
    low, high = points.min(0), points.max(0)
    low[1], high[1] = min(low[1], -ascent), max(high[1], -descent)
    side = float((high - low).max())
    return Graphic((Shape(paths).mapped(1, (side - low - high) / 2),), (side, side))
