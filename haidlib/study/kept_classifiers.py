"""The classifier that a trial keeps: its backbone in weights.pt, and the rest in classifier.pt."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path

import cloudpickle
import torch
from torch import nn

from ..files import atomic_write
from .models import Model, classifier
from .preprocessing import Standardise

_FILE = "classifier.pt"


def keep_head(folder: Path, head: dict, model: Model, classes: Sequence[str], size: int, standardise: Callable) -> None:
    """Save what a trial's backbone lacks to be a classifier. Only a user's own functions are pickled."""
    kept = {
        "model": model if isinstance(model, str) else cloudpickle.dumps(model),
        "standardise": astuple(standardise) if isinstance(standardise, Standardise) else cloudpickle.dumps(standardise),
        "head": {name: tensor.cpu() for name, tensor in head.items()},
        "classes": list(map(str, classes)),
        "size": size,
    }
    with atomic_write(folder / _FILE) as file:
        torch.save(kept, file)


def load_kept(folder: Path) -> tuple[nn.Module, list[str], int, Callable]:
    """Return a trial's network, its classes, the side of its images, and their standardisation."""
    if not (folder / _FILE).exists():
        cause = "kept no classifier; train it again with this release" if folder.exists() else "does not exist"
        raise ValueError(f"the trial {folder} {cause}")
    kept = torch.load(folder / _FILE)
    model, standardise = kept["model"], kept["standardise"]
    network = classifier(model if isinstance(model, str) else pickle.loads(model), len(kept["classes"]), kept["size"])
    network.load_state_dict(torch.load(folder / "weights.pt") | kept["head"])
    standardise = pickle.loads(standardise) if isinstance(standardise, bytes) else Standardise(*standardise)
    return network, kept["classes"], kept["size"], standardise
