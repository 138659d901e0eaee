"""Speed and fidelity of `Drawing.render` beside CairoSVG's `svg2png`, and beside Skia."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import cairosvg
import numpy as np
import pandas as pd
import skia
from common import cairo, report, rmse, seconds, small, spread

from haidlib import fit

cpu_seconds = partial(seconds, clock=time.thread_time)


def skia_renderer(svg: str, height: int, width: int) -> Callable[[], np.ndarray]:
    """A call that paints an SVG with Skia. It is parsed beforehand, so that only painting is timed."""
    recorder = skia.PictureRecorder()
    document = skia.SVGDOM.MakeFromStream(skia.MemoryStream(svg.encode(), True))
    document.render(recorder.beginRecording(width, height))
    picture = recorder.finishRecordingAsPicture()

    def paint() -> np.ndarray:
        pixels = np.zeros((height, width, 4), np.uint8)
        skia.Canvas(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType).drawPicture(picture)
        return pixels[..., :3]

    return paint


def main() -> None:
    """Write results/render.csv: the lowest figures over both sets, both efforts and modes 0 and 1."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="sets of images")
    rows = []
    for folder, effort, mode in product(parser.parse_args().folders, ("fast", "primitive"), (0, 1)):
        for path in spread(folder, 3):
            whole = fit(small(path), 1000, mode, effort)
            for size, level in product((32, 224), (10, 30, 100, 1000)):
                svg, render = whole[:level].to_svg(size), partial(whole[:level].render, size)
                psnr = 20 * np.log10(255 / rmse(render(), cairo(svg)))
                times = {
                    "theirs": cpu_seconds(partial(cairosvg.svg2png, svg.encode()), 3),
                    "ours": cpu_seconds(render, 15),
                }
                paint = skia_renderer(svg, *render().shape[:2])
                assert rmse(paint(), render()) < 10, "Skia painted another picture"
                times["skia"] = cpu_seconds(paint, 15)
                rows.append({"group": (folder, effort, mode), "pixels": size, "shapes": level, "psnr": psnr} | times)
    groups = pd.DataFrame(rows).groupby(["pixels", "shapes", "group"], sort=False)
    table = groups.agg({"theirs": "mean", "skia": "mean", "ours": "mean", "psnr": "min"})
    table = table.assign(speed_up=table.theirs / table.ours, times_skia=table.skia / table.ours, psnr_db=table.psnr)
    worst = table.groupby(["pixels", "shapes"])[["speed_up", "times_skia", "psnr_db"]].min()
    report("render", worst.round({"speed_up": 0, "times_skia": 1, "psnr_db": 1}).reset_index())


if __name__ == "__main__":
    main()
