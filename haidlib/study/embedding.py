"""Images as a pretrained model sees them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from ..datasets import HAID, Store
from .costs import Work
from .hardware import autocast, device
from .intervals import Level
from .trials import predictions, run_trials

_BATCH = 16


def pretrained(name: str) -> nn.Module:
    """A model from Hugging Face, or from a folder."""
    from transformers import AutoModel, logging

    logging.disable_progress_bar()
    return AutoModel.from_pretrained(name).to(device()).eval()


def work(trial: dict[str, Any]) -> Work:
    """What a level costs."""
    return Work(partial(pretrained, trial["encoder"]), 224, _BATCH, 1, trains=False)


def _embed(dataset: HAID, places: list[int], encoder: str, level: Level) -> dict[str, Any]:
    from transformers import AutoImageProcessor

    model, prepare, parts = pretrained(encoder), AutoImageProcessor.from_pretrained(encoder), []
    for start in range(0, len(places), _BATCH):
        batch = prepare([dataset[place][0] for place in places[start : start + _BATCH]], return_tensors="pt")
        with torch.inference_mode(), autocast():
            parts.append(model(batch["pixel_values"].to(device())).pooler_output.float().cpu())
    return {"images": len(places), "vectors": nn.functional.normalize(torch.cat(parts)).numpy()}


def embed(
    store: Store, split: str | None, places: list[int], trials: Sequence[dict[str, Any]]
) -> tuple[pd.DataFrame, dict[Level, np.ndarray]]:
    """The rows of trials that each name a `level` and an `encoder`, and by level a unit vector for each image."""
    store.original(int(store.rows(split)[0]))  # before the work
    calls = [trial | {"dataset": HAID(store, trial["level"], split)} for trial in trials]
    rows = run_trials(_embed, calls, places=places).drop(columns=["dataset", "places"])
    return rows, {row.level: predictions(row.trial)["vectors"] for row in rows.itertuples()}


def probe(vectors: np.ndarray, targets: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Whether a linear classifier gets each vector right, in five folds. It has never seen that vector's image."""
    folds = np.random.default_rng(0).permutation(images.max() + 1)[images] % 5
    right = np.zeros(len(targets), bool)
    for fold in np.unique(folds):
        held = folds == fold
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))
        right[held] = model.fit(vectors[~held], targets[~held]).predict(vectors[held]) == targets[held]
    return right
