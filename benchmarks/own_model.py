"""The interfaces for a user's own model: the transform, the evaluation, data sets as sources, and exporting."""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import torch
from common import report, spread
from PIL import Image
from torchvision.datasets import FakeData
from torchvision.transforms import v2

import haidlib
from haidlib.datasets import build, export
from haidlib.study.classifiers import load_classifier
from haidlib.study.evaluation import evaluate
from haidlib.transforms import RandomAbstraction


def cpu_seconds(work) -> float:
    """Return the processor time of one call."""
    start = time.process_time()
    work()
    return time.process_time() - start


def transform_cost(files: list[Path], size: int, level: int) -> dict:
    """Compare the transform with `fit` plus `render` of the same input, in turns, by the median for each image."""
    row = {"pixels": size, "shapes": level}
    images = [v2.CenterCrop(size)(v2.Resize(size)(Image.fromarray(haidlib.read_image(file)))) for file in files]
    forms = {"pillow": images, "uint8": list(map(v2.functional.pil_to_tensor, images))}
    forms["float"] = [tensor / 255 for tensor in forms["uint8"]]
    calls = RandomAbstraction(level, p=1), lambda image: haidlib.fit(image, level, seed=seed).render()
    for name, inputs in forms.items():
        totals = torch.zeros(2)
        for image in inputs:
            times = []
            for seed in range(9):  # noqa: B007
                times.append([cpu_seconds(lambda call=call, image=image: call(image)) for call in calls])
            totals += torch.tensor(times).median(0).values
        row |= {f"{name}_ms": round(1000 * totals[0].item() / len(inputs), 2)}
        row |= {f"{name}_ratio": round((totals[0] / totals[1]).item(), 2)}
    return row


def evaluation_cost(files: list[Path], folder: Path, scale: int) -> dict:
    """Evaluate ResNet-50 at three levels, and measure the share of the time that its forward passes take."""
    for file in files:  # the files begin with their class's WordNet code
        (parent := folder / file.name[:9]).mkdir(parents=True)
        image = Image.fromarray(haidlib.read_image(file))
        if scale == 1:
            shutil.copy(file, parent)
        else:
            image.resize((scale * image.width, scale * image.height)).save(parent / file.name, quality=90)
    classifier, marks = load_classifier("resnet50.a1_in1k"), []
    classifier.network.register_forward_pre_hook(lambda *_: marks.append(-time.thread_time()))
    classifier.network.register_forward_hook(lambda *_: marks.append(time.thread_time()))
    total = cpu_seconds(lambda: evaluate(classifier, folder, [10, 100, 1000]))
    row = {
        "images": len(files),
        "longer_side": scale * max(image.size),
        "ms_an_image": round(1000 * total / len(files)),
    }
    return row | {"percent_in_network": round(100 * sum(marks) / total, 1)}


def source_cost(count: int, side: int, folder: Path) -> dict:
    """Build a store from a data set without files, build it again, and export its levels."""
    data, store = [FakeData(1, (3, side, side), random_offset=n)[0] for n in range(count)], folder / "store"
    steps = {
        "build": lambda: build(data, store, [10, 100]),
        "build_again": lambda: build(data, store, [10, 100]),
        "export_levels": lambda: export(store, folder / "tree", layout="levels"),
    }
    times = {f"{name}_ms_an_image": round(1000 * cpu_seconds(step) / count, 2) for name, step in steps.items()}
    return {"images": count, "pixels": side} | times


def main() -> None:
    """Write results/transform.csv, evaluation.csv and sources.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imagenet", type=Path, required=True, help="files named like n01440764_tench.JPEG")
    parser.add_argument("--only", choices=["transform", "evaluation", "sources"])
    options = parser.parse_args()
    os.environ["HAID_CORES"] = "1"
    torch.set_num_threads(1)
    haidlib.fit(Image.new("RGB", (8, 8)), 1).render()
    with tempfile.TemporaryDirectory() as scratch:
        tables = {
            "transform": (
                transform_cost(spread(options.imagenet, 12), size, level)
                for size in (32, 224, 1024)
                for level in (10, 100)
            ),
            "evaluation": (
                evaluation_cost(spread(options.imagenet, count), Path(scratch, f"{count}-{scale}"), scale)
                for count, scale in [(16, 1), (160, 1), (16, 8)]
            ),
            "sources": (
                source_cost(count, side, Path(scratch, f"data-{count}"))
                for count, side in [(500, 32), (5000, 32), (200, 224)]
            ),
        }
        for name in [options.only] if options.only else tables:
            report(name, list(tables[name]))


if __name__ == "__main__":
    main()
