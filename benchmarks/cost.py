"""What an image costs from a full-size JPEG file, on one thread: beside Pillow, and projected to ImageNet-1k."""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from common import linked, report, seconds, spread
from PIL import Image

from haidlib.datasets import Store, build, export, import_svgs
from haidlib.primitive import growth
from haidlib.primitive.drawing import scaled

IMAGENET = 1_281_167 + 50_000


def pillow(paths: list[Path]) -> None:
    """Decode, and reduce to the size of the search."""
    for path in paths:
        image = Image.open(path).convert("RGB")
        image.resize(scaled(image.size, min(256, max(image.size))), Image.Resampling.BILINEAR)


def all_but_the_search(source: Path) -> float:
    """The seconds of a whole build, less those in the search kernel."""
    search, searching = growth.search, []

    def timed(*arguments: object) -> None:
        searching.append(seconds(partial(search, *arguments), 1))

    with tempfile.TemporaryDirectory() as folder, patch.object(growth, "search", timed):
        return seconds(partial(build, source, folder, workers=1), 1) - sum(searching)


def overhead(paths: list[Path], folder: Path) -> dict:
    """Milliseconds for each file, as the median of five runs in turn."""
    source = linked(paths, folder)
    pairs = [(all_but_the_search(source), seconds(partial(pillow, paths), 1)) for _ in range(5)]
    ours, theirs = (1000 * median(times) / len(paths) for times in zip(*pairs, strict=True))
    times = {"ours_ms": round(ours, 2), "pillow_ms": round(theirs, 2)}
    return {"count": len(paths)} | times | {"ratio": round(ours / theirs, 2)}


def main() -> None:
    """Write results/overhead.csv and results/cost.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True)
    photos = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as scratch:
        folder, paths = Path(scratch), spread(photos, 1000)
        plain = [path for path in paths if not Image.open(path).info.get("icc_profile")]
        sets = {"all": paths, "without a colour profile": plain}
        report("overhead", [{"files": name} | overhead(files, folder / name) for name, files in sets.items()])

        count, rows = 40, []
        source = linked(spread(photos, count), folder / "few")

        def add(job: str, level: int, time: float, size: float) -> None:
            whole = {"imagenet_core_hours": round(time / count * IMAGENET / 3600, 1)}
            whole["imagenet_gb"] = round(size / count * IMAGENET / 1e9, 1)
            rows.append({"job": job, "shapes": level, "ms_an_image": round(1000 * time / count, 1)} | whole)

        for level in 100, 1000:
            for effort in "fast", "primitive":
                store = folder / f"{effort}-{level}"
                time = seconds(partial(build, source, store, level, effort=effort, workers=1), 1)
                add(f"build, {effort}", level, time, Store(store).bytes)
            svgs, back = folder / f"svgs-{level}", folder / f"back-{level}"
            time = seconds(partial(export, store, svgs, workers=1), 1)
            add("export", level, time, sum(path.stat().st_size for path in svgs.rglob("*.svg")))
            add("import", level, seconds(partial(import_svgs, svgs, back, workers=1), 1), Store(back).bytes)
        report("cost", rows)


if __name__ == "__main__":
    main()
