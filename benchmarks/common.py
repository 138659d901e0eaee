"""What the benchmarks share."""

import io
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cairosvg
import numpy as np
import pandas as pd
from PIL import Image

import haidlib
from haidlib.folders import image_paths

HAID = [sys.executable, "-m", "haidlib"]


def spread(folder: Path, count: int) -> list[Path]:
    """Images from all over a folder."""
    paths = list(image_paths(folder))
    return [folder / paths[(2 * index + 1) * len(paths) // (2 * count)] for index in range(count)]


def linked(images: list[Path], folder: Path) -> Path:
    """A folder of ten classes, with links to the images."""
    for index, image in enumerate(images):
        link = folder / str(index % 10) / f"{index}{image.suffix}"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(image.resolve())
    return folder


def small(path: Path) -> np.ndarray:
    """An image at 256 pixels or less."""
    image = Image.fromarray(haidlib.read_image(path))
    image.thumbnail((256, 256), Image.Resampling.LANCZOS)
    return np.asarray(image)


def cairo(svg: str) -> np.ndarray:
    """The pixels that CairoSVG gives."""
    return np.asarray(Image.open(io.BytesIO(cairosvg.svg2png(svg.encode()))).convert("RGB"))


def rmse(a: np.ndarray, b: np.ndarray) -> float:
    """From 0 to 255."""
    return float(np.sqrt(np.mean((a.astype(float) - b) ** 2)))


def seconds(call: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter) -> float:
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        start = clock()
        call()
        times.append(clock() - start)
    return statistics.median(times)


def process_cost(command: Sequence[object], **variables: str) -> tuple[float, float]:
    """The seconds and peak megabytes of a command. A small process starts it, since the peak is inherited."""
    starter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"
    )
    said = subprocess.check_output([sys.executable, "-c", starter, *map(str, command)], env=os.environ | variables)
    elapsed, megabytes = map(float, said.split())
    return elapsed, megabytes


def report(name: str, rows: list[dict] | pd.DataFrame) -> None:
    """Print a table, and keep it in results/."""
    table = pd.DataFrame(rows)
    print(table.to_string(index=False))
    table.to_csv(Path(__file__).parent / "results" / f"{name}.csv", index=False, float_format="%.5g")
