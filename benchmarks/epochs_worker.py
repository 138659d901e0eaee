"""One side of epochs.py. It trains with the haidlib on its path, and waits for a line of input before each epoch."""

import json
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

import torch
from PIL import Image
from torch.utils.data import Subset
from torchvision.transforms import v2

from haidlib.study import notebooks
from haidlib.study.augment import Augmentation
from haidlib.study.models import classifier
from haidlib.study.training import normalise, predict, to_device, train

IS_RELEASE = not Path("haidbook").exists()  # it has other names for some things
SCENES = 200


class Turns:
    """Times the work between a line of input and a line of output."""

    def start(self) -> None:
        """Wait for this process's turn."""
        sys.stdin.readline()
        self.since = time.process_time()

    def finish(self, images: int, accuracy: float | None = None) -> None:
        """Report an epoch, and wait for the next turn."""
        row = {"seconds": time.process_time() - self.since, "images": images, "accuracy": accuracy}
        print(json.dumps(row), flush=True)
        self.start()


def classifiers(turns: Turns, files: dict, size: int, epochs: int, seeds: int, compiled: bool = False) -> None:
    """The `cpu` profile's recipe. An epoch includes its validation. Only our side is ever compiled."""
    module, name = ("pictures", "Pictures") if IS_RELEASE else ("image_cache", "ImageCache")
    pairs = {part: [(Image.open(path).convert("RGB"), label) for path, label in one] for part, one in files.items()}
    data = getattr(import_module(f"haidlib.study.{module}"), name)(pairs["train"])
    crop, standardise = v2.Compose([v2.Resize(size), v2.CenterCrop(size)]), normalise([0.5] * 3, [0.5] * 3)
    held = to_device([(crop(image), label) for image, label in pairs["val"]])

    def validate(network: torch.nn.Module) -> float:
        accuracy = 100 * float((predict(network, held, standardise) == held.labels.numpy()).mean())
        turns.finish(len(pairs["train"]), accuracy)
        return accuracy

    adamw, augmentation = partial(torch.optim.AdamW, lr=0.003, fused=True), Augmentation(size, standardise)
    recipe = {"epochs": epochs, "batch_size": 64, "schedule": "triangle", "compiled": compiled and not IS_RELEASE}
    for seed in range(seeds):
        torch.manual_seed(seed)
        network = classifier("resnet10", 10)
        train(network, data, augmentation, adamw, validate=partial(validate, network), **recipe)


def transfer(turns: Turns, notebook: str, data: str, epochs: int, seeds: int) -> None:
    """The detector or the segmenter of the `cpu` profile, from random weights."""
    [job] = notebooks.plan("cpu", [notebook], {"data": data, "epochs": "1"})
    scope = notebooks.defaults(job.notebook) | job.parameters
    for cell in job.notebook.cells:
        if "plan" in cell.metadata.get("tags", ()):
            exec(cell.source, scope)
    if IS_RELEASE:
        recipe, split = scope["comparison"].recipes["resnet10"], scope["comparison"].training
        package, fit = "haidlib.study", partial(scope[notebook].fit, recipe)
    else:
        from haidbook.detection.training import detector_loss
        from haidbook.segmentation.training import pixel_loss
        from haidbook.transfer.training import fine_tune

        recipe, split = scope["recipes"]["resnet10"], scope["training_set"]
        loss = detector_loss if notebook == "detection" else pixel_loss
        package, fit = "haidbook", partial(fine_tune, recipe=recipe, loss=loss)
    limits = getattr(recipe, "limits", [2 * recipe.size])
    scenes = import_module(f"{package}.transfer.scenes").Scenes(Subset(split.read(), range(SCENES)), *limits)
    for seed in range(seeds):
        torch.manual_seed(seed)
        network = recipe.network("resnet10", None)
        for _ in range(epochs):
            fit(network, scenes)
            turns.finish(SCENES)


if __name__ == "__main__":
    settings, turns = json.loads(Path(sys.argv[1]).read_text()), Turns()
    turns.start()
    (transfer if "notebook" in settings else classifiers)(turns, **settings)
