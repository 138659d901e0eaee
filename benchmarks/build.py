"""The whole `haid build` command: one core against two, and memory at ten times the images."""

import argparse
import tempfile
from pathlib import Path

from common import HAID, linked, process_cost, report, spread


def measure(images: list[Path], workers: int) -> dict:
    """Build a store at the default settings, which draw 100 shapes."""
    with tempfile.TemporaryDirectory() as folder:
        source, store = linked(images, Path(folder, "images")), Path(folder, "store")
        elapsed, megabytes = process_cost([*HAID, "build", source, store, "--workers", workers, "--quiet"])
        size = sum(path.stat().st_size for path in store.iterdir()) / (100 * len(images))
    cost = {"seconds": round(elapsed, 1), "peak_mb": round(megabytes), "bytes_a_shape": round(size, 1)}
    return {"images": len(images), "workers": workers} | cost


def main() -> None:
    """Write results/build.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "photos", "cifar":
        parser.add_argument(f"--{name}", type=Path, required=True)
    options = parser.parse_args()
    measure(spread(options.cifar, 2), 1)  # compile
    runs = [("photographs", options.photos, 2000, workers) for workers in (1, 2)]
    runs += [("CIFAR-10", options.cifar, count, workers) for count, workers in ((6000, 1), (6000, 2), (60_000, 2))]
    report("build", [{"set": name} | measure(spread(folder, count), workers) for name, folder, count, workers in runs])


if __name__ == "__main__":
    main()
