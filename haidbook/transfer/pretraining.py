"""The classifiers whose backbones are fine-tuned. They are trials of the miniimagenet notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from haidlib.datasets import Store
from haidlib.study.classification import Recipe
from haidlib.study.parameters import typed
from haidlib.study.stores import Source

Trials = Sequence[Mapping[str, Any]]


def like_miniimagenet(parameters: Mapping[str, Any]) -> tuple[Source, Recipe]:
    """Return the data and the recipe that the miniimagenet notebook has with these parameters."""
    source, settings = Source("demo-photos", [10, 30, 50, 100, 500, 1000]), Recipe().settings
    known = {name: getattr(source, name) for name in ("data", "levels", "mode", "effort", "classes")} | settings
    values = known | typed(parameters, known)
    recipe = Recipe(**{name: values.pop(name) for name in settings})
    return source._replace(**values), recipe


def classifier_trials(initialisations: Trials, source: Source) -> list[dict[str, Any]]:
    """Return the trial that pretrains each initialisation on all the data. Random weights need none."""
    for level in {one["level"] for one in initialisations} - {"random", "raster", *source.levels}:
        raise ValueError(f"no backbone has the level {level!r}: add it to the `levels` of `pretraining`")
    return [{**one, "share": 1.0} for one in initialisations if one["level"] != "random"]


def store_with_originals(source: Source) -> Store:
    """Return the source's store, and refuse one without the photographs that the raster backbone learns from."""
    store = source.store()
    store.original(0)
    return store


def with_backbones(initialisations: Trials, classifiers: pd.DataFrame) -> list[dict[str, Any]]:
    """Give each initialisation its `backbone`: a trial from the rows of its `classifier_trials`, or None."""
    trials = iter(classifiers["trial"])
    return [{**one, "backbone": None if one["level"] == "random" else next(trials)} for one in initialisations]
