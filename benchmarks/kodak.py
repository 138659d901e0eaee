"""PSNR on the Kodak photographs at their own size, beside a released version's `best` and VTracer at equal bytes."""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import vtracer
from common import cairo, report, rmse
from PIL import Image

import haidlib

COUNTS = 256, 512, 1024
TRACINGS = (192, 160), (128, 96), (88, 52), (60, 30), (36, 18), (20, 10), (12, 4)  # gradient step and speckle size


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
            [sys.executable, __file__, "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            text=True,
            bufsize=1,
        )

    def draw(self, path: Path, count: int, effort: str) -> tuple[float, str]:
        """Return the seconds and the SVG."""
        csv.writer(self.process.stdin).writerow([path, count, effort])
        seconds, svg = self.process.stdout.readline().rstrip().split(" ", 1)
        return float(seconds), svg


def measured(path: Path, seconds: float, svg: str) -> dict:
    """Return the figures of an SVG, as CairoSVG renders it."""
    return {
        "psnr": 20 * np.log10(255 / rmse(cairo(svg), haidlib.read_image(path))),
        "seconds": seconds,
        "bytes": len(svg),
    }


def traced(path: Path, most_bytes: int) -> Iterator[dict]:
    """Yield VTracer's figures at ever finer settings, to beyond a size. Polygons are its smallest output."""
    file, settings = io.BytesIO(), {"mode": "polygon", "color_precision": 8, "path_precision": 0}
    Image.open(path).convert("RGB").save(file, "BMP")
    for step, speckle in TRACINGS:
        start = time.process_time()
        svg = vtracer.convert_raw_image_to_svg(
            file.getvalue(), "bmp", layer_difference=step, filter_speckle=speckle, **settings
        )
        yield measured(path, time.process_time() - start, svg)
        if len(svg) >= most_bytes:
            return


def compare(path: Path, ours: Version, released: Version) -> Iterator[dict]:
    """Yield a row for each count and method. VTracer's are interpolated at the bytes of `best`."""
    sizes, methods = {}, {"best": (ours, "best"), "fast": (ours, "fast"), "released best": (released, "best")}
    for count in COUNTS:
        rows = {name: measured(path, *version.draw(path, count, effort)) for name, (version, effort) in methods.items()}
        sizes[count] = rows["best"]["bytes"]
        yield from ({"shapes": count, "method": name} | row for name, row in rows.items())
    tracings = pd.DataFrame(traced(path, max(sizes.values()))).sort_values("bytes")
    for count, size in sizes.items():
        row = {name: np.interp(np.log(size), np.log(tracings["bytes"]), column) for name, column in tracings.items()}
        yield {"shapes": count, "method": "VTracer"} | row | {"bytes": np.clip(size, *tracings["bytes"].iloc[[0, -1]])}


def main() -> None:
    """Write results/kodak.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kodak", type=Path, help="a folder with the 24 PNG files")
    parser.add_argument("released", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--progress", type=Path, help="a folder that keeps each image's rows, so that a run can resume")
    options = parser.parse_args()
    versions, paths = (
        (Version(Path(__file__).parents[1]), Version(options.released)),
        sorted(options.kodak.glob("*.png")),
    )
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.progress or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for path in paths:
            if not (file := folder / f"{path.stem}.csv").exists():
                pd.DataFrame(compare(path, *versions)).to_csv(file, index=False)
        rows = pd.concat(pd.read_csv(folder / f"{path.stem}.csv") for path in paths)
    report("kodak", rows.groupby(["shapes", "method"], as_index=False).mean().assign(images=len(paths)))


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
