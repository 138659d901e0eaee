"""Training with the paper's augmentation: beside a constant batch, and beside the usual pipeline."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import timeit

import torch
from common import cairo, linked, report, spread
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from haidlib.datasets import HAID, build, export
from haidlib.study.augment import Augmentation
from haidlib.study.hardware import device, device_name
from haidlib.study.image_cache import ImageCache
from haidlib.study.models import classifier
from haidlib.study.training import normalise, train

HALF = [0.5] * 3
RUNS = [("resnet50", 224, 16, 32), ("resnet50", 64, 64, 192), ("resnet10", 64, 64, 1024)]  # model, size, batch, images


class Files(Dataset):
    """The authors' way: an SVG rasterised on each access, and Pillow's transforms."""

    def __init__(self, folder: Path, size: int) -> None:
        self.paths = sorted(folder.rglob("*.svg"))
        varied = transforms.RandomResizedCrop(size), transforms.RandomHorizontalFlip(), transforms.RandAugment()
        steps = *varied, transforms.ToTensor(), transforms.Normalize(HALF, HALF), transforms.RandomErasing()
        self.transform = transforms.Compose(steps)

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self.transform(Image.fromarray(cairo(self.paths[index].read_text()))), index % 10


def usual(name: str, files: Files, batch_size: int) -> float:
    """The seconds of an epoch in float32, after its first batch."""
    model = classifier(name, 10).to(device())
    adamw, moments = torch.optim.AdamW(model.parameters()), []
    for images, labels in DataLoader(files, batch_size, True):
        adamw.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(images.to(device())), labels.to(device()))
        loss.backward()
        adamw.step()
        loss.item()
        moments.append(time.process_time())
    return (moments[-1] - moments[0]) * len(moments) / (len(moments) - 1)


def measure(source: Path, name: str, size: int, batch_size: int, count: int) -> dict:
    """Images a second, at 100 shapes."""
    with tempfile.TemporaryDirectory() as scratch:
        store = build(linked(spread(source, count), Path(scratch, "images")), Path(scratch, "store"), 100)
        export(store, Path(scratch, "svgs"))
        data, augment = ImageCache(HAID(store, 100)), Augmentation(size, normalise(HALF, HALF))
        constant, adamw = augment(data.batch(torch.arange(batch_size))), partial(torch.optim.AdamW, fused=True)
        epoch = partial(train, classifier(name, 10), data, optimiser=adamw, epochs=1, batch_size=batch_size)
        epoch(augment)  # warm up
        pairs = [
            [timeit(partial(epoch, step), timer=time.process_time, number=1) for step in (augment, lambda _: constant)]
            for _ in range(3)
        ]
        ours, ceiling = torch.tensor(pairs).median(0).values.tolist()
        theirs = usual(name, Files(Path(scratch, "svgs"), size), batch_size)
    rates = {"images_a_second": round(count / ours, 1), "percent_of_constant_batch": round(100 * ceiling / ours)}
    return {"model": name, "size": size, "device": device_name()} | rates | {"times_the_usual": round(theirs / ours, 1)}


def main() -> None:
    """Write results/throughput.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "photos", "small":
        parser.add_argument(f"--{name}", type=Path, required=True)
    options = parser.parse_args()
    torch.set_num_threads(1)
    report("throughput", [measure(options.photos if run[1] == 224 else options.small, *run) for run in RUNS])


if __name__ == "__main__":
    main()
