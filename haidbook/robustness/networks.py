"""The two kinds of classifier that the chapter builds around a pretrained network."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from haidlib.datasets.format import MANIFEST
from haidlib.datasets.labels import imagenet, spellings
from haidlib.datasets.sources import find, image_folder
from haidlib.datasets.splits import image_hash_key
from haidlib.primitive.images import open_image
from haidlib.study.classifiers import Classifier, load_classifier
from haidlib.study.stores import Source, choose

from ..shared.embedding import activations, fitted_probe, loaded_encoder, pooled_output
from .conflicts import CATEGORIES


class _Probe(nn.Module):
    """A linear classifier on an encoder's embeddings."""

    def __init__(self, encoder: str, files: Mapping[str, Sequence[bytes]]) -> None:
        super().__init__()
        images = (open_image(file) for own in files.values() for file in own)
        targets = np.repeat(range(len(files)), [len(own) for own in files.values()])
        self.encoder = loaded_encoder(encoder)[0]
        self.linear = fitted_probe(activations(images, encoder).numpy(), targets)

    def forward(self, pixels: Tensor) -> Tensor:
        embeddings = pooled_output(self.encoder, pixels).float().cpu().numpy()
        return torch.from_numpy(self.linear.predict_proba(embeddings)).log()


def probe_classifier(encoder: str, files: Mapping[str, Sequence[bytes]]) -> Classifier:
    """Fit a linear probe on an encoder's embeddings of each class's photographs, and return both as one classifier."""
    prepare = partial(loaded_encoder(encoder)[1], return_tensors="pt")
    return Classifier(_Probe(encoder, files), lambda image: prepare(image)["pixel_values"][0], list(files))


def spare_photographs(source: Source, count: int) -> dict[str, list[bytes]]:
    """Read a seeded choice of so many files of each class, from the images that a source leaves out."""
    if (image_folder(source.data) / MANIFEST).exists():
        raise ValueError("data must be photographs, not a store of their drawings")
    images, held = find(source.data), choose(source.data, images=source.images, prefix=source.prefix).samples
    spare = sorted(set(images.samples) - set(held), key=partial(image_hash_key, "probe", 0))
    labels = sorted({one.label for one in held})
    paths = {label: [one.path for one in spare if one.label == label][:count] for label in labels}
    for label in (label for label, own in paths.items() if not own):
        advice = "give images a smaller number, or set encoder to ''"
        raise ValueError(f"the probe needs a photograph of {label!r} that is not evaluated; {advice}")
    return {label: [(images.root / path).read_bytes() for path in own] for label, own in paths.items()}


class _InCategories(nn.Module):
    """Scores each category by the mean probability of its classes, as Geirhos et al. recommend."""

    def __init__(self, network: nn.Module, members: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.network, self.members = network, members

    def forward(self, pixels: Tensor) -> Tensor:
        output = self.network(pixels)
        probabilities = getattr(output, "logits", output).float().softmax(1)
        return torch.stack([probabilities[:, own].mean(1) for own in self.members], 1).log()


def category_classifier(model: str) -> Classifier:
    """Load an ImageNet classifier, and let it choose among the sixteen CATEGORIES."""
    network, transform, classes = load_classifier(model)
    index, codes = spellings(classes or [names for _, names in imagenet()]), [code for code, _ in imagenet()]
    if not set(codes) <= set(index):
        raise ValueError(f"{model} does not classify ImageNet's classes; set conflicts to ''")
    members = [[min(index[codes[number]]) for number in numbers] for numbers in CATEGORIES.values()]
    return Classifier(_InCategories(network, members), transform, list(CATEGORIES))
