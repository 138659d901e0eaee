"""How far NanoSVG, with which the authors rasterised their drawings, is from `Drawing.render` on CIFAR-10."""

import argparse
import ctypes
from ctypes import c_float, c_void_p
from pathlib import Path

import numpy as np
import pandas as pd
from common import report, rmse, spread

from haidbook.shared.primitive_svg import primitive_style
from haidlib import fit, read_image

LEVELS = 10, 30, 50, 100


def nanosvg(library: ctypes.CDLL, svg: str, size: tuple[int, int]) -> np.ndarray:
    """The pixels that NanoSVG gives, without their alpha."""
    library.nsvgParse.restype = library.nsvgCreateRasterizer.restype = c_void_p
    image = c_void_p(library.nsvgParse(ctypes.create_string_buffer(svg.encode()), b"px", c_float(96)))
    rasteriser, pixels = c_void_p(library.nsvgCreateRasterizer()), np.zeros((size[1], size[0], 4), np.uint8)
    placing = c_float(0), c_float(0), c_float(1)
    library.nsvgRasterize(rasteriser, image, *placing, c_void_p(pixels.ctypes.data), *size, pixels.strides[0])
    library.nsvgDeleteRasterizer(rasteriser)
    library.nsvgDelete(image)
    return pixels[..., :3]


def main() -> None:
    """Write results/rasteriser.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nanosvg", type=ctypes.CDLL, required=True, help="a shared library with its rasteriser")
    parser.add_argument("--cifar", type=Path, required=True)
    options, rows = parser.parse_args(), []
    for original in map(read_image, spread(options.cifar, 500)):
        drawing = fit(original, LEVELS, effort="primitive")
        for level in LEVELS:
            part = drawing[:level]
            ours, theirs = part.render(), nanosvg(options.nanosvg, primitive_style(part), part.size)
            errors = {"our_rmse": rmse(ours, original), "nanosvg_rmse": rmse(theirs, original)}
            rows.append({"shapes": level, "rmse_between": rmse(ours, theirs)} | errors)
    report("rasteriser", pd.DataFrame(rows).groupby("shapes").mean().round(2).reset_index())


if __name__ == "__main__":
    main()
