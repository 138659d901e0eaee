"""Error against time for the efforts and Primitive, at 100 shapes, and the shapes that match Primitive's error."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import cairo, report, rmse, seconds, small, spread
from generator import run_primitive

from haidlib import fit
from haidlib.primitive.efforts import EFFORTS

BUDGETS = {"primitive": [1], "fast": [0.25, 1, 4, 16], "best": [0.05, 0.25, 1]}


def compare(program: Path, pixels: np.ndarray, mode: int) -> Iterator[dict]:
    """A row for each effort and budget."""
    lines, clock = run_primitive(program, pixels, mode, 100)
    theirs = {"rmse": rmse(cairo("\n".join(lines)), pixels), "seconds": clock[100]}
    yield theirs | {"effort": "Primitive", "budget": 1, "shapes_to_match": 100}
    for effort, budget in ((effort, budget) for effort, budgets in BUDGETS.items() for budget in budgets):
        drawn, draw = [], partial(fit, pixels, 100, mode, EFFORTS[effort].scaled(budget))
        time = seconds(lambda: drawn.append(draw()), 1 if effort == "best" else 3)  # noqa: B023
        row = {"effort": effort, "budget": budget, "rmse": rmse(cairo(drawn[0].to_svg()), pixels), "seconds": time}
        if budget == 1:
            row["shapes_to_match"] = len(fit(pixels, None, mode, effort, target_error=theirs["rmse"]))
        yield row


def main() -> None:
    """Write results/efforts.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "primitive", "photos":
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--images", type=int, default=8)
    options = parser.parse_args()
    fit(np.zeros((9, 9)), 1, effort="best")  # load the kernels
    jobs = ((small(path), mode) for path in spread(options.photos, options.images) for mode in (0, 1))
    rows = pd.DataFrame(
        {"mode": mode} | row for pixels, mode in jobs for row in compare(options.primitive, pixels, mode)
    )
    means = rows.groupby(["mode", "effort", "budget"], as_index=False, sort=False).mean()
    theirs = means.groupby("mode")[["rmse", "seconds"]].transform("first")
    ratios = {"error_ratio": means.rmse / theirs.rmse, "speed_up": theirs.seconds / means.seconds}
    report("efforts", means.assign(**ratios, images=options.images))


if __name__ == "__main__":
    main()
