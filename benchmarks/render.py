"""Speed and fidelity of `Drawing.render` beside CairoSVG's `svg2png`."""

import argparse
from functools import partial
from itertools import product
from pathlib import Path

import cairosvg
import numpy as np
import pandas as pd
from common import cairo, report, rmse, seconds, small, spread

from haidlib import fit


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
                times = {"theirs": seconds(partial(cairosvg.svg2png, svg.encode()), 3), "ours": seconds(render, 15)}
                rows.append({"group": (folder, effort, mode), "pixels": size, "shapes": level, "psnr": psnr} | times)
    groups = pd.DataFrame(rows).groupby(["pixels", "shapes", "group"], sort=False)
    table = groups.agg({"theirs": "mean", "ours": "mean", "psnr": "min"}).eval("ratio = theirs / ours")
    worst = table.groupby(["pixels", "shapes"]).agg(speed_up=("ratio", "min"), psnr_db=("psnr", "min"))
    report("render", worst.round({"speed_up": 0, "psnr_db": 1}).reset_index())


if __name__ == "__main__":
    main()
