"""The whole `haid fit` command, from start to exit, on usual and on large jobs."""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from common import HAID, process_cost, report, spread
from PIL import Image

# Each job's flags, and whether Primitive is quick enough to be timed on it.
JOBS = {
    "100 triangles": ("-i photo.jpg -o a.svg -n 100", True),
    "100 triangles, to PNG": ("-i photo.jpg -o a.png -n 100", True),
    "48-megapixel JPEG": ("-i large.jpg -o a.svg -n 100", True),
    "-r 1024": ("-i large.jpg -o a.svg -n 100 -r 1024", False),
    "10,000 shapes": ("-i photo.jpg -o a.svg -n 10000", False),
    "100,000 shapes": ("-i photo.jpg -o a.svg -n 100000", False),
    "4,096-pixel PNG": ("-i photo.jpg -o a.png -n 100 -s 4096", False),
    "GIF of 500 shapes": ("-i photo.jpg -o a.gif -n 500", False),
    "GIF of 5,000 shapes": ("-i photo.jpg -o a.gif -n 5000", False),
}


def row(job: str, costs: list[tuple[float, float]], theirs: float | None = None) -> dict:
    """The median of several runs."""
    elapsed, megabytes = np.median(costs, axis=0)
    against = {"primitive_seconds": round(theirs, 1), "speed_up": round(theirs / elapsed, 1)} if theirs else {}
    return {"job": job, "seconds": round(elapsed, 2), "peak_mb": round(megabytes)} | against


def main() -> None:
    """Write results/command.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "primitive", "photos":
        parser.add_argument(f"--{name}", type=lambda text: Path(text).resolve(), required=True)
    options = parser.parse_args()
    photo = Image.open(spread(options.photos, 1)[0]).convert("RGB")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        photo.save("photo.jpg", quality=92)
        grain = np.random.default_rng(0).integers(
            0, 6, (6000, 8000, 3), np.uint8
        )  # so that it decodes as slowly as a real one
        Image.fromarray(np.minimum(photo.resize((8000, 6000)), 250) + grain).save("large.jpg", quality=92)
        cache = {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        first = [*HAID, "fit", *JOBS["100 triangles, to PNG"][0].split()]
        rows = [row("first run, with compiling", [process_cost(first, **cache)])]
        rows.append(row("haid --help", [process_cost([*HAID, "--help"]) for _ in range(5)]))
        for job, (flags, with_primitive) in JOBS.items():
            arguments = [*flags.split(), "-j", 1]
            theirs = process_cost([options.primitive, *arguments])[0] if with_primitive else None
            rows.append(row(job, [process_cost([*HAID, "fit", *arguments], **cache) for _ in range(3)], theirs))
    report("command", rows)


if __name__ == "__main__":
    main()
