"""PSNR on the Kodak photographs at their own size, beside a released version's `best` and VTracer at equal bytes."""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import vtracer
from common import cairo, report, rmse
from PIL import Image

import haidlib

COUNTS = 256, 512, 1024
# VTracer's colour precision and gradient step. Its speckle filter then sets the size of the file.
TRACINGS = (8, 16), (8, 32), (8, 48)
SPECKLES = range(1, 129)


def serve() -> None:
    """Answer each line of a path, a count and an effort with a line of the processor's seconds and the SVG."""
    haidlib.fit(np.tri(40), 3, effort="best")  # load the kernels
    for path, count, effort in csv.reader(sys.stdin):
        pixels, start = haidlib.read_image(path), time.process_time()
        drawing = haidlib.fit(pixels, int(count), "polygon", effort, resolution=0)
        print(time.process_time() - start, drawing.to_svg(), flush=True)


class Version:
    """A process that draws with the haidlib of one checkout."""

    def __init__(self, checkout: Path) -> None:
        variables = os.environ | {"PYTHONPATH": str(checkout.resolve()), "OMP_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True, bufsize=1
        )

    def draw(self, path: Path, count: int, effort: str) -> tuple[float, str]:
        """Return the seconds and the SVG."""
        csv.writer(self.process.stdin).writerow([path, count, effort])
        seconds, svg = self.process.stdout.readline().rstrip().split(" ", 1)
        return float(seconds), svg


@cache
def traced(path: Path, precision: int, step: int, speckle: int) -> tuple[float, str]:
    """Return VTracer's seconds and SVG. Polygons with whole coordinates are its smallest output."""
    file = io.BytesIO()
    Image.open(path).convert("RGB").save(file, "BMP")
    settings = {"color_precision": precision, "layer_difference": step, "filter_speckle": speckle}
    start = time.process_time()
    svg = vtracer.convert_raw_image_to_svg(file.getvalue(), "bmp", mode="polygon", path_precision=0, **settings)
    return time.process_time() - start, svg


def measured(path: Path, seconds: float, svg: str) -> dict:
    """Return the figures of an SVG, as CairoSVG renders it."""
    return {"psnr": 20 * np.log10(255 / rmse(cairo(svg), haidlib.read_image(path))), "seconds": seconds, "bytes": len(svg)}


def vtracer_at(path: Path, size: int) -> dict:
    """Return the best of VTracer's settings, each interpolated between its two files on either side of `size`."""
    found = []
    for tracing in TRACINGS:
        at = bisect_left(SPECKLES, True, 1, len(SPECKLES) - 1, key=lambda n, t=tracing: len(traced(path, *t, n)[1]) <= size)
        pair = pd.DataFrame(measured(path, *traced(path, *tracing, SPECKLES[index])) for index in (at, at - 1))
        found.append({name: np.interp(size, pair["bytes"], column) for name, column in pair.items()})
    return max(found, key=lambda row: (row["bytes"] <= size + 1, row["psnr"]))


def compare(path: Path, ours: Version, released: Version) -> Iterator[dict]:
    """Yield a row for each count and method."""
    for count in COUNTS:
        methods = {"best": (ours, "best"), "fast": (ours, "fast"), "released best": (released, "best")}
        rows = {name: measured(path, *version.draw(path, count, effort)) for name, (version, effort) in methods.items()}
        rows["VTracer"] = vtracer_at(path, rows["best"]["bytes"])
        yield from ({"shapes": count, "method": name} | row for name, row in rows.items())
    traced.cache_clear()


def main() -> None:
    """Write results/kodak.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kodak", type=Path, help="a folder with the 24 PNG files")
    parser.add_argument("released", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--progress", type=Path, help="a folder that keeps each image's rows, so that a run can resume")
    options = parser.parse_args()
    versions, paths = (Version(Path(__file__).parents[1]), Version(options.released)), sorted(options.kodak.glob("*.png"))
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.progress or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for path in paths:
            if not (file := folder / f"{path.stem}.csv").exists():
                pd.DataFrame(compare(path, *versions)).to_csv(file, index=False)
        rows = pd.concat(pd.read_csv(folder / f"{path.stem}.csv") for path in paths)
    report("kodak", rows.groupby(["shapes", "method"], as_index=False, sort=False).mean().assign(images=len(paths)))


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
