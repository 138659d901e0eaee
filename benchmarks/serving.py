"""Reading a store: a million drawings, and the torch data set beside SVG files rasterised by CairoSVG."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from common import cairo, linked, report, spread
from torch.utils.data import DataLoader, Dataset, RandomSampler

from haidlib.datasets import HAID, Store, build, export
from haidlib.datasets.format import Manifest
from haidlib.datasets.layout import Sample
from haidlib.datasets.writer import writing

SIZE, BATCH = 224, 64
READER = """
import sys, time, psutil, numpy, torch
from haidlib.datasets import HAID
HAID(sys.argv[1], 100, size=32)[0]
memory = lambda: psutil.Process().memory_info().rss / 1e6
before, start = memory(), time.perf_counter()
data = HAID(sys.argv[2], 100, size=32, transform=lambda image: numpy.array(image.resize((32, 32))))
opened, used = time.perf_counter() - start, []
for batch in torch.utils.data.DataLoader(data, 250, sampler=numpy.random.randint(len(data), size=50_000)):
    used.append(memory() - before)
print(opened, used[0], used[-1])
"""


def repeated(store: Store, folder: Path, count: int) -> Path:
    """A store of so many rows, whose drawings are those of a small one."""
    rows = store.table.to_pylist()
    with writing(folder, Manifest.read(store.folder).settings, "") as writer:
        for index in range(count):
            label = f"n{index * 1000 // count:08}"
            sample = Sample(f"train/{label}/{label}_{index:07}.JPEG", "train", label)
            writer.add([rows[index % len(rows)] | sample._asdict()])
    return folder


def large(store: Store, folder: Path, count: int) -> dict:
    """In a new process: the time to open it, and the memory that it adds, resident files included."""
    said = subprocess.check_output([sys.executable, "-c", READER, store.folder, repeated(store, folder, count)])
    opened, first, last = map(float, said.split())
    memory = {"mb_at_the_first_batch": round(first), "mb_after_50000_images": round(last)}
    return {"drawings": count, "store_mb": round(Store(folder).bytes / 1e6), "open_seconds": round(opened, 2)} | memory


def square(image) -> torch.Tensor:
    """The same padding for both tools, so that images can be batched."""
    pixels = np.asarray(image)
    padded = np.zeros((SIZE, SIZE, 3), np.uint8)
    padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    return torch.from_numpy(padded)


class Files(Dataset):
    """The authors' way."""

    def __init__(self, folder: Path) -> None:
        self.paths = sorted(folder.rglob("*.svg"))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return square(cairo(self.paths[index].read_text())), 0


class Constant(Dataset):
    """One ready image, which shows the most that the `DataLoader` and the transform can serve."""

    def __init__(self, image) -> None:
        self.image = image

    def __len__(self) -> int:
        return 512

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return square(self.image), 0


def rate(dataset: Dataset, method: str, count: int) -> float:
    """Images a second with two workers, once they have started."""
    sampler = RandomSampler(dataset, num_samples=count + 2 * BATCH)
    loader = DataLoader(dataset, BATCH, sampler=sampler, num_workers=2, multiprocessing_context=method)
    moments = [time.perf_counter() for _ in loader]
    return count / (moments[-1] - moments[1])


def main() -> None:
    """Write results/large_store.csv and results/loader.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = linked(spread(parser.parse_args().photos, 512), folder / "images")
        store, rows = build(source, folder / "store", [10, 100, 1000]), []
        for level in store.levels:
            export(store, folder / str(level), level, size=SIZE)
            for method in "fork", "spawn":
                ours = rate(HAID(store, level, transform=square, size=SIZE), method, 8192)
                theirs = rate(Files(folder / str(level)), method, 128 if level > 100 else 512)
                most = rate(Constant(HAID(store, level, size=SIZE)[0][0]), method, 8192)
                rates = {"ours_a_second": round(ours), "constant_a_second": round(most)}
                rates["cairosvg_a_second"] = round(theirs)
                rows.append({"shapes": level, "workers": method} | rates | {"speed_up": round(ours / theirs, 1)})
        report("loader", rows)
        small = build(source, folder / "small", 100)
        report("large_store", [large(small, folder / f"large-{count}", count) for count in (100_000, 1_000_000)])


if __name__ == "__main__":
    main()
