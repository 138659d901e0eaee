"""A drawing's shapes as a table of numbers, for networks that take no pixels."""

import numpy as np

from ..primitive.drawing import Drawing
from ..primitive.kinds import ANGLE, PER_DEGREE, POINTS, Kind

KIND, GEOMETRY, PAINT = 0, slice(1, 9), slice(9, 13)  # the columns


def as_table(drawing: Drawing, length: int) -> np.ndarray:
    """Float32 (1 + length, 13): the background as a rectangle, then each shape, then rows of zeros.

    A row has the kind, eight numbers of geometry, and red, green, blue and opacity from 0 to 1. Lengths are shares
    of the longer side, and an angle is a share of a half turn.
    """
    shapes, longer = drawing.shapes, max(drawing.extent)
    table, half = np.zeros((1 + length, 13), np.float32), np.divide(drawing.extent, 2 * longer)
    table[0] = Kind.RECTANGLE, *half, *half, 0, 0, 0, 0, *np.divide(drawing.background, 255), 1
    geometry, is_centred = shapes["geometry"] / longer, POINTS[shapes["kind"]] == 1
    geometry[is_centred, ANGLE] = shapes["geometry"][is_centred, ANGLE] / (180 * PER_DEGREE)
    table[1 : 1 + len(shapes)] = np.column_stack(
        [shapes["kind"], geometry, shapes["colour"] / 255, shapes["opacity"] / 255]
    )
    return table
