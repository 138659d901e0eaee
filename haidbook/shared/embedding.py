"""Images as a pretrained model sees them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from haidlib.datasets import HAID, Store
from haidlib.identity.fingerprint import fingerprint
from haidlib.study.hardware import autocast, device
from haidlib.study.intervals import Level
from haidlib.study.trials import predictions, run_trials

BATCH_SIZE = 16
_CLASS_TOKEN_MODELS = "vit", "deit"  # their classifiers read the class token, and are saved without a pooler


def pretrained(name: str) -> nn.Module:
    """Load a model from Hugging Face or from a folder. Refuse one whose checkpoint lacks any weight that it uses."""
    from transformers import AutoModel, logging

    logging.disable_progress_bar()
    model, report = AutoModel.from_pretrained(name, output_loading_info=True)
    missing = sorted(report["missing_keys"])
    if missing and model.config.model_type in _CLASS_TOKEN_MODELS:
        model.pooler = None
        missing = [key for key in missing if not key.startswith("pooler.")]
    if missing:
        raise ValueError(f"the checkpoint of {name} lacks {len(missing)} of the model's weights, such as {missing[0]}")
    return model.to(device()).eval()


@cache
def _encoder(name: str, version: str) -> tuple[nn.Module, Any]:
    """Load a model and its image processor, once for each `version` of a folder's files."""
    from transformers import AutoImageProcessor

    return pretrained(name), AutoImageProcessor.from_pretrained(name)


def loaded_encoder(name: str) -> tuple[nn.Module, Any]:
    """Return a model and its image processor."""
    return _encoder(name, fingerprint(name))


def pooled_output(model: Any, pixels: torch.Tensor) -> torch.Tensor:
    """Return the one vector that a model gives for each image of a preprocessed batch."""
    output = model(pixels)
    if (pooled := output.get("pooler_output")) is not None:
        return pooled
    if model.config.model_type not in _CLASS_TOKEN_MODELS:
        raise ValueError(f"{model.name_or_path} gives no single vector for an image; choose another encoder")
    return output.last_hidden_state[:, 0]


def activations(images: Iterable[Image.Image], encoder: str) -> torch.Tensor:
    """Return the model's pooled output for each image, or the class token of a ViT that has no pooler."""
    (model, prepare), images, parts = loaded_encoder(encoder), iter(images), []
    while batch := list(islice(images, BATCH_SIZE)):
        with torch.inference_mode(), autocast():
            pixels = prepare(batch, return_tensors="pt")["pixel_values"].to(device())
            parts.append(pooled_output(model, pixels).float())
    return torch.cat(parts).flatten(1).cpu()


def vectors(images: Iterable[Image.Image], encoder: str) -> np.ndarray:
    """A unit vector for each image."""
    return nn.functional.normalize(activations(images, encoder)).numpy()


def dino_losses(original: Image.Image, others: Iterable[Image.Image], encoder: str) -> np.ndarray:
    """The cosine distance of each of the others from the original."""
    first, *rest = vectors([original, *others], encoder)
    return 1 - np.array(rest) @ first


def _embed(dataset: HAID, indices: list[int], encoder: str, level: Level) -> dict[str, Any]:
    return {"images": len(indices), "vectors": vectors((dataset[index][0] for index in indices), encoder)}


def embed(
    store: Store, split: str | None, indices: list[int], trials: Sequence[dict[str, Any]]
) -> tuple[pd.DataFrame, dict[Level, np.ndarray]]:
    """The rows of trials that each name a `level` and an `encoder`, and by level a unit vector for each image."""
    store.original(int(store.rows(split)[0]))  # before the work
    return embed_datasets({trial["level"]: HAID(store, trial["level"], split) for trial in trials}, indices, trials)


def embed_datasets(
    datasets: Mapping[Level, Any], indices: list[int], trials: Sequence[dict[str, Any]]
) -> tuple[pd.DataFrame, dict[Level, np.ndarray]]:
    """Do as `embed` does, with the data set of each trial's `level` given."""
    calls = [trial | {"dataset": datasets[trial["level"]]} for trial in trials]
    rows = run_trials(_embed, calls, indices=indices).drop(columns=["dataset", "indices"])
    return rows, {row.level: predictions(row.trial)["vectors"] for row in rows.itertuples()}


def fitted_probe(features: np.ndarray, targets: np.ndarray) -> Any:
    """A linear classifier of these vectors."""
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000)).fit(features, targets)


def probe(features: np.ndarray, targets: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Whether a linear classifier gets each vector right, in five folds. It has never seen that vector's image."""
    folds = np.random.default_rng(0).permutation(images.max() + 1)[images] % 5
    right = np.zeros(len(targets), bool)
    for fold in np.unique(folds):
        held = folds == fold
        right[held] = fitted_probe(features[~held], targets[~held]).predict(features[held]) == targets[held]
    return right
