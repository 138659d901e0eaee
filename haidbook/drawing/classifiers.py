"""Pretrained ImageNet classifiers from timm, and the names of their classes."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from haidlib.study.hardware import autocast, device
from haidlib.study.parameters import check_name
from haidlib.study.preprocessing import centre_crop
from haidlib.study.training import normalise

CLASSES = 1000


class Label(NamedTuple):
    """One of ImageNet's classes."""

    number: int
    wordnet: str
    names: list[str]


@cache
def labels() -> list[Label]:
    """Return all classes, in the classifiers' order."""
    from timm.data import ImageNetInfo

    info = ImageNetInfo()
    return [Label(n, info.index_to_label_name(n), info.index_to_description(n).split(", ")) for n in range(CLASSES)]


@cache
def _by_spelling() -> dict[str, list[Label]]:
    known: dict[str, list[Label]] = {}
    for one in labels():
        for spelling in {one.wordnet, *map(str.lower, one.names)}:
            known.setdefault(spelling, []).append(one)
    return known


def label(name: str) -> Label:
    """Find a class by its WordNet code, or by any of its names that is its alone."""
    known = _by_spelling()
    check_name("ImageNet class", word := " ".join(name.lower().replace("_", " ").split()), known)
    if len(known[word]) > 1:
        choices = " or ".join(f"{one.wordnet} ({', '.join(one.names)})" for one in known[word])
        raise ValueError(f"{name!r} names several classes; write {choices}")
    return known[word][0]


def distinct_names(classes: Iterable[Label]) -> dict[int, str]:
    """Return each class's first name by its number. If two share one, as the cranes do, all get their WordNet code."""
    by_number = {one.number: one for one in classes}
    is_shared = len({one.names[0] for one in by_number.values()}) < len(by_number)
    return {number: one.names[0] + (f" {one.wordnet}" if is_shared else "") for number, one in by_number.items()}


class Classifier(nn.Module):
    """A pretrained network that takes images with values from 0 to 255."""

    def __init__(self, name: str) -> None:
        import timm

        super().__init__()
        self.network = timm.create_model(name, pretrained=True).to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.network.num_classes != CLASSES:
            raise ValueError(f"{name} does not classify ImageNet's {CLASSES:,} classes")
        settings = timm.data.resolve_model_data_config(self.network)
        self.size, self.standardise = settings["input_size"][1], normalise(settings["mean"], settings["std"])
        self.eval()

    @torch.inference_mode()
    def forward(self, images: Tensor) -> Tensor:
        """Return the logarithm of each class's probability: (images, classes)."""
        with autocast():
            return self.network(self.standardise(images)).float().log_softmax(1)

    def probabilities(self, images: Iterable[Image.Image]) -> np.ndarray:
        """Return each class's probability for the central square of each image, at the network's own size."""
        crops, parts = (np.asarray(centre_crop(self.size)(image)) for image in images), []
        while batch := list(islice(crops, 16)):
            parts.append(self(torch.from_numpy(np.stack(batch)).to(device()).permute(0, 3, 1, 2)).exp().cpu())
        return torch.cat(parts).numpy()


@cache
def classifier(name: str) -> Classifier:
    """Return the network of this name, which is loaded only once."""
    return Classifier(name)


def check_apart(ensemble: Sequence[str], held_out: Sequence[str]) -> None:
    """Refuse a held-out model that takes part in the drawing, under whatever name."""
    for names in product(ensemble, held_out):
        if torch.equal(*(next(classifier(name).parameters()) for name in names)):
            raise ValueError("{} helps to draw, so {} cannot be held out: they have the same weights".format(*names))
