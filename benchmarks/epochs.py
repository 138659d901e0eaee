"""Whole epochs beside those of release 0.4.0. The two take turns, each in a process with one thread."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import report

from haidlib.datasets.splits import divide
from haidlib.study.stores import choose

ROOT = Path(__file__).resolve().parents[1]
# The release gives these settings of glibc to its worker processes, and is slower without them.
VARIABLES = {"OMP_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}


def files(data: str, classes: int, images: int = 0) -> dict[str, list]:
    """The paths and class numbers of the training and the validation images. The test images take no part."""
    root, found, split, *_ = choose(data, classes, images)
    samples = divide(found, split or (8, 1, 1), 0, {})
    names = sorted({sample.label for sample in samples})
    return {
        part: [(str(root / one.path), names.index(one.label)) for one in samples if one.split == part]
        for part in ("train", "val")
    }


def in_turns(released: Path, settings: dict, seeds: int) -> list[list[dict]]:
    """Each epoch's processor seconds, images and accuracy: first the release's, and then ours."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(settings | {"seeds": seeds}), file=file, flush=True)
        command = [sys.executable, str(ROOT / "benchmarks" / "epochs_worker.py"), file.name]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = [
            subprocess.Popen(command, cwd=folder, env=os.environ | VARIABLES | {"PYTHONPATH": str(folder)}, **pipes)
            for folder in (released.resolve(), ROOT)
        ]
        epochs: list[list[dict]] = [[], []]
        for _ in range(seeds * settings["epochs"]):
            for worker, rows in zip(workers, epochs, strict=True):
                print(file=worker.stdin, flush=True)
                rows.append(json.loads(worker.stdout.readline()))
        for worker in workers:
            worker.communicate()
    return epochs


def compare(name: str, released: Path, settings: dict, seeds: int = 1) -> dict:
    """Medians over the epochs but the first, which warms up or compiles, and the last epochs' accuracies."""
    before, now = in_turns(released, settings, seeds)
    ratios = [old["seconds"] / new["seconds"] for old, new in zip(before[1:], now[1:], strict=True)]
    rate = statistics.median(epoch["images"] / epoch["seconds"] for epoch in now[1:])
    row = {"network": name, "images_a_second": round(rate), "times_0.4.0": round(statistics.median(ratios), 2)}
    for column, epochs in ("accuracy", now), ("accuracy_0.4.0", before):
        last = [epoch["accuracy"] for epoch in epochs[settings["epochs"] - 1 :: settings["epochs"]]]
        row[column] = f"{statistics.mean(last):.1f} ± {statistics.stdev(last):.1f}" if seeds > 1 else ""
    print(row, flush=True)
    return row


def main() -> None:
    """Write results/epochs.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", type=Path, required=True, help="a checkout of release 0.4.0")
    for name in "small", "photos", "voc":
        parser.add_argument(f"--{name}", required=True, help="a folder, or a name from `haid data`")
    options = parser.parse_args()
    small = {"size": 64, "epochs": 8, "files": files(options.small, 10)}
    large = {"size": 224, "epochs": 6, "files": files(options.photos, 10, 640)}
    rows = [
        compare("resnet10 at 64 px", options.released, small, seeds=4),
        compare("resnet10 at 224 px", options.released, large),
        compare("resnet10 at 224 px, compiled", options.released, large | {"compiled": True}),
    ]
    for name, notebook in ("Faster R-CNN at 128 px", "detection"), ("DeepLabv3 at 96 px", "segmentation"):
        rows.append(compare(name, options.released, {"notebook": notebook, "data": options.voc, "epochs": 8}))
    report("epochs", rows)


if __name__ == "__main__":
    main()
