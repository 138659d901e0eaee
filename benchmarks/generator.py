"""Error and speed of `fit` beside Primitive, each on one thread, and their mix of kinds and sizes."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import cairo, report, rmse, seconds, small, spread
from PIL import Image

from haidlib import Drawing, fit
from haidlib.primitive.efforts import EFFORTS
from haidlib.primitive.kinds import Kind

LEVELS = 10, 30, 50, 100, 500, 1000
BUDGETS = 0.25, 0.5, 2, 4, 16


def run_primitive(program: Path, pixels: np.ndarray, mode: int, shapes: int) -> tuple[list[str], list[float]]:
    """The lines of its SVG, and its own clock after each shape, which leaves out start-up and files."""
    with tempfile.TemporaryDirectory() as folder:
        source, svg = Path(folder, "in.png"), Path(folder, "out.svg")
        Image.fromarray(pixels).save(source)
        flags = f"-n {shapes} -m {mode} -s {max(pixels.shape)} -j 1 -v".split()
        log = subprocess.check_output([program, "-i", source, "-o", svg, *flags], text=True)
        return svg.read_text().splitlines(), [float(time) for time in re.findall(r"^\d+: t=([\d.]+)", log, re.M)]


def compare(program: Path, pixels: np.ndarray, mode: int, shapes: int) -> Iterator[dict]:
    """A row for each level, tool and budget."""
    lines, clock = run_primitive(program, pixels, mode, shapes)
    for level in (level for level in LEVELS if level <= shapes):
        theirs = "\n".join(lines[: 3 + level] + lines[-2:])
        against = {"level": level, "their_rmse": rmse(cairo(theirs), pixels), "their_seconds": clock[level]}
        settings = [("fast", 1), ("primitive", 1), *(("fast", b) for b in BUDGETS if level == 100 and mode < 2)]
        for effort, budget in settings:
            draw = partial(fit, pixels, level, mode, EFFORTS[effort].scaled(budget))
            error = rmse(cairo(draw().to_svg()), pixels)
            yield against | {"effort": effort, "budget": budget, "rmse": error, "seconds": seconds(draw, 3)}
    if mode == 0:
        yield from describe("Primitive", Drawing.from_svg("\n".join(lines))[:100])
        yield from describe("primitive effort", fit(pixels, 100, 0, "primitive"))


def describe(tool: str, drawing: Drawing) -> Iterator[dict]:
    """Each shape's kind, and the pixels that it covers."""
    for index, shape in enumerate(drawing.shapes):
        alone = Drawing(drawing.shapes[[index]], (0, 0, 0), drawing.size, drawing.extent)
        alone.shapes["colour"] = alone.shapes["opacity"] = 255
        is_round = shape["kind"] == Kind.ELLIPSE and shape["geometry"][2] == shape["geometry"][3]
        kind = Kind.CIRCLE if is_round else Kind(shape["kind"])
        yield {"tool": tool, "kind": kind.name.lower(), "area": alone.render()[..., 0].sum() / 255}


def main() -> None:
    """Write results/generator.csv and results/mix.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "primitive", "photos", "cifar":
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--images", type=int, default=8, help="of each set, in modes 0 and 1 to 100 shapes")
    parser.add_argument("--deep", type=int, default=2, help="of those, also to 1,000 shapes and in modes 2 to 8")
    options = parser.parse_args()
    rows = []
    for name, folder in ("photographs", options.photos), ("CIFAR-10", options.cifar):
        for index, path in enumerate(spread(folder, options.images)):
            deep = index < options.deep
            for mode in range(9 if deep else 2):
                found = compare(options.primitive, small(path), mode, 1000 if deep and mode < 2 else 100)
                rows += [{"set": name, "mode": mode} | row for row in found]
    table = pd.DataFrame(rows)
    runs = table.dropna(subset="effort").astype({"level": int}).groupby(["set", "mode", "level", "effort", "budget"])
    means = runs[["rmse", "their_rmse", "seconds", "their_seconds"]].mean().assign(images=runs.size())
    ratios = {"error_ratio": means.rmse / means.their_rmse, "speed_up": means.their_seconds / means.seconds}
    report("generator", means.assign(**ratios).reset_index())
    shapes = table.dropna(subset="tool").groupby(["set", "tool"])
    shares = 100 * shapes["kind"].value_counts(normalize=True).unstack(fill_value=0)
    report("mix", shares.round().assign(median_area=shapes["area"].median().round()).reset_index())


if __name__ == "__main__":
    main()
