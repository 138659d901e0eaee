"""Choosing the `cpu` profile's short schedule, on miniImageNet's raster training and validation images alone."""

import argparse
from functools import partial

import torch
from common import report

from haidlib.study.augment import Augmentation
from haidlib.study.classification import STANDARDISE, images_at
from haidlib.study.image_cache import ImageCache
from haidlib.study.models import classifier
from haidlib.study.preprocessing import centre_crop
from haidlib.study.stores import drawn
from haidlib.study.training import predict, to_device, train
from haidlib.study.trials import grid, run_trials

CLASSES, SIZE = 20, 64


def validation_accuracy(store, model: str, epochs: int, batch_size: int, learning_rate: float) -> dict:
    """After the last epoch."""
    network, standardise = classifier(model, CLASSES), STANDARDISE
    adamw = partial(torch.optim.AdamW, lr=learning_rate, fused=True)
    data = ImageCache(images_at(store, "raster", "train"))
    train(
        network, data, Augmentation(SIZE, standardise), adamw, epochs=epochs, batch_size=batch_size, schedule="triangle"
    )
    held = to_device(images_at(store, "raster", "val", centre_crop(SIZE)))
    return {"validation": round(100 * (predict(network, held, standardise) == held.labels.cpu().numpy()).mean(), 1)}


def main() -> None:
    """Write results/schedule.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int)
    trials = grid(model=["resnet10"], epochs=[15], batch_size=[64], learning_rate=[0.001, 0.003, 0.008])
    trials += grid(model=["mobilenet_v2_short"], epochs=[15], batch_size=[64], learning_rate=[0.003])
    store = drawn("miniimagenet", [1], CLASSES, mode=1)
    rows = run_trials(validation_accuracy, trials, store=store, workers=parser.parse_args().workers)
    report("schedule", rows[[*trials[0], "validation"]])


if __name__ == "__main__":
    main()
