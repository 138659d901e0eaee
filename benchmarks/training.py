"""The CIFAR-10 recipe at 100 shapes, end to end: tensors on the device against an SVG rasterised on every access."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import torch
from common import cairo, linked, report, seconds, spread
from torch import nn
from torchvision.transforms import Compose, Normalize, ToTensor

from haidlib.datasets import HAID, build
from haidlib.study.batches import to_device
from haidlib.study.hardware import device, device_name
from haidlib.study.models import three_convolutions
from haidlib.study.training import normalise, train

MEAN, DEVIATION, EPOCHS, IMAGES = (0.4914, 0.4822, 0.4465), (0.2023, 0.1994, 0.2010), 10, 512


def ours(store: Path) -> None:
    """Open the store, render once, and train."""
    data = to_device(HAID(store, 100))
    train(
        three_convolutions(10).to(device()),
        data,
        normalise(MEAN, DEVIATION),
        partial(torch.optim.Adam, fused=True),
        epochs=EPOCHS,
        batch_size=256,
    )


def usual(files: list[Path]) -> None:
    """The authors' way, with CairoSVG as the rasteriser."""
    model, transform = three_convolutions(10).to(device()), Compose([ToTensor(), Normalize(MEAN, DEVIATION)])
    adam = torch.optim.Adam(model.parameters())
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(files)).split(256):
            images = torch.stack([transform(cairo(files[index].read_text()).copy()) for index in batch]).to(device())
            adam.zero_grad()
            nn.functional.cross_entropy(model(images), (batch % 10).to(device())).backward()
            adam.step()


def main() -> None:
    """Write results/training.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cifar", type=Path, required=True)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        source = linked(spread(parser.parse_args().cifar, IMAGES), Path(folder, "images"))
        store = build(source, Path(folder, "store"), effort="primitive")
        files = [Path(folder, f"{row}.svg") for row in range(IMAGES)]
        for row, file in enumerate(files):
            store[row].save(file)
        times = {"ours": seconds(partial(ours, store.folder), 3), "svg": seconds(partial(usual, files), 1)}
    rates = {f"{name}_images_a_second": round(EPOCHS * IMAGES / time) for name, time in times.items()}
    report("training", [{"device": device_name()} | rates | {"speed_up": round(times["svg"] / times["ours"], 1)}])


if __name__ == "__main__":
    main()
