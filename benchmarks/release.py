"""Speed and error beside an earlier release, on one thread. Each version has a process, and they take turns."""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from common import report, rmse, small, spread

import haidlib

BLOCK = 8  # images in a turn
FIRST_RUN = (
    "import time, numpy, haidlib; draw = haidlib.fit; start = time.process_time();"
    "draw(numpy.tri(40), 10).render(); print(time.process_time() - start)"
)


def worker(checkout: Path) -> Executor:
    """A process that has imported haidlib from a checkout, and loaded its kernels."""
    sys.path.insert(0, str(checkout))  # a spawned process starts with its parent's path
    pool = ProcessPoolExecutor(1, get_context("spawn"))
    found = pool.submit(warm_up).result()
    del sys.path[0]
    if not found.is_relative_to(checkout):
        raise SystemExit(f"{checkout} holds no haidlib")
    return pool


def warm_up() -> Path:
    """Load the kernels, and return where they came from."""
    haidlib.fit(np.tri(40), 10).render()
    gc.freeze()  # or a rare sweep of Numba's objects would land on one job or another
    return Path(haidlib.__file__)


def timed(call: Callable, inputs: list) -> tuple[float, list]:
    """The processor's seconds for a call on each input, and the results."""
    start = time.thread_time()
    results = [call(each) for each in inputs]
    return time.thread_time() - start, results


def fit(images: list[np.ndarray], shapes: int, mode: int, seed: int) -> tuple[float, float]:
    """The seconds and the RMSE, each summed over the images."""
    seconds, drawings = timed(lambda image: haidlib.fit(image, shapes, mode, seed=seed), images)
    return seconds, sum(rmse(drawing.render(), image) for drawing, image in zip(drawings, images, strict=True))


def read(svgs: list[str], seed: int) -> tuple[float, float]:
    """The seconds of `Drawing.from_svg`."""
    return timed(haidlib.Drawing.from_svg, svgs)[0], np.nan


def compare(workers: list[Executor], job: Callable, inputs: list, *settings: int, seeds: int = 3) -> dict:
    """Give each block of inputs to both versions, in alternating order."""
    sums = np.zeros((2, 2))
    for turn, (seed, start) in enumerate(product(range(seeds), range(0, len(inputs), BLOCK))):
        for version in (0, 1) if turn % 2 else (1, 0):
            sums[version] += workers[version].submit(job, inputs[start : start + BLOCK], *settings, seed).result()
    (their_seconds, their_error), (seconds, error) = sums / (seeds * len(inputs))
    return row(len(inputs), their_seconds, seconds) | {"error_ratio": round(error / their_error, 3)}


def row(images: int, their_seconds: float, seconds: float) -> dict:
    """The columns on time."""
    return {"images": images, "ms": float(f"{1000 * seconds:.3g}"), "speed_up": round(their_seconds / seconds, 2)}


def first_run(checkout: Path) -> float:
    """The processor's seconds for a drawing and its pixels, with no compiled code."""
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": cache}
        return float(subprocess.check_output([sys.executable, "-c", FIRST_RUN], env=variables, cwd=checkout))


def measure(checkouts: list[Path], folders: list[Path], count: int) -> Iterator[dict]:
    """A row for each job. The first folder serves those that need only one."""
    workers = [worker(checkout) for checkout in checkouts]
    sets = {folder.name: [small(path) for path in spread(folder, count)] for folder in folders}
    first = folders[0].name
    cases = [*product(sets, (0, 1), (10, 100, 1000)), *product([first], range(2, 9), [100])]
    for name, mode, shapes in cases:
        seeds = {10: 6, 100: 3, 1000: 1}[shapes]
        case = {"job": "fit", "set": name, "mode": mode, "shapes": shapes}
        yield case | compare(workers, fit, sets[name], shapes, mode, seeds=seeds)
    for mode in 0, 1:
        svgs = [haidlib.fit(image, 1000, mode).to_svg() for image in sets[first][: 2 * BLOCK]]
        yield {"job": "from_svg", "set": first, "mode": mode, "shapes": 1000} | compare(workers, read, svgs)
    yield {"job": "first run", "set": "", "mode": 0, "shapes": 10} | row(1, *map(first_run, checkouts))


def main() -> None:
    """Write results/release.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the earlier release")
    parser.add_argument("folders", type=Path, nargs="+", help="sets of images")
    parser.add_argument("--images", type=int, default=64, help="of each set")
    options = parser.parse_args()
    checkouts = [options.release.resolve(), Path(__file__).resolve().parents[1]]
    report("release", list(measure(checkouts, options.folders, options.images)))


if __name__ == "__main__":
    main()
