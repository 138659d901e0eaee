"""A run's setup in words, from its provenance and its rows."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from haidlib.study.provenance import Provenance, data_name
from haidlib.study.results import Run
from haidlib.units import duration

BENCHMARK = "benchmark"  # in place of a profile, for a record that a script in benchmarks/ made
_SPLITS = {"train": "training", "val": "validation", "test": "test"}
_DRAWN_BY = {"": "", "imported": "another tool, and imported"}


def describe(run: Run) -> dict[str, str]:
    """Describe each aspect of the setup that the run knows of. Each further part of the run gets one line."""
    provenance, rows = run.provenance, run.rows
    parts = {name.capitalize(): summarise(part) for name, part in provenance.parts.items()}
    aspects = _data(provenance) | {"Networks": _values(rows, "model")} | _training(provenance)
    aspects |= {"Seeds": str(rows["seed"].nunique()) if "seed" in rows else ""} | parts
    if {"device", "seconds"} <= set(rows):
        aspects["Hardware"] = f"{_values(rows, 'device')}; its trials took {duration(rows['seconds'].sum())}"
    return {name: text for name, text in aspects.items() if text}


def summarise(provenance: Provenance) -> str:
    """Describe a part of a run in one line."""
    return "; ".join(filter(None, [_data(provenance)["Images"], *_training(provenance).values()]))


def _data(provenance: Provenance) -> dict[str, str]:
    total, classes = sum(provenance.images.values()), provenance.classes or 0
    by_split = ", ".join(f"{count:,} {_SPLITS[split]}" for split, count in provenance.images.items())
    counts = by_split if "epochs" in provenance.settings else f"{total:,}"  # only a training uses the splits
    counts += f" ({classes:,} classes)" if classes > 1 else ""
    return {
        "Images": f"{counts}, from {provenance.copy}" if total else provenance.copy,
        "Image size": f"a median shorter side of {provenance.side} pixels" if provenance.side else "",
        "Drawn by": _DRAWN_BY.get(provenance.effort, f"haidlib, with the {provenance.effort} effort"),
    }


def _training(provenance: Provenance) -> dict[str, str]:
    settings = provenance.settings
    phrases = {
        "epochs": "1 epoch" if settings.get("epochs") == 1 else "{} epochs",
        "batch_size": "batches of {}",
        "learning_rate": "a learning rate of {}",
        "schedule": "the {} schedule",
    }
    return {
        "Input size": f"{settings['size']} pixels" if "size" in settings else "",
        "Training": ", ".join(phrase.format(settings[name]) for name, phrase in phrases.items() if name in settings),
    }


def _values(rows: pd.DataFrame, column: str) -> str:
    return "; ".join(map(str, rows[column].dropna().replace("", None).dropna().unique())) if column in rows else ""


def scale(run: Run, part: str = "") -> str:
    """Say in a few words how large a run was, or one of its parts."""
    provenance = run.provenance.parts[part] if part else run.provenance
    phrases = [f"{sum(provenance.images.values()):,} images"]
    phrases += [f"{provenance.settings['size']} px"] if "size" in provenance.settings else []
    phrases += [f"{provenance.settings['epochs']} epochs"] if "epochs" in provenance.settings else []
    return f"{provenance.title}: {', '.join(phrases)}"


def data_caption(source: Run | str) -> str:
    """Name the data behind a figure or a table: that of a run, of a notebook's parameter `data`, or any other."""
    if isinstance(source, str):
        name = data_name(source) if os.path.exists(os.path.expanduser(source)) else source  # a page shows no paths
        return f"Data: {_titles(Provenance(name))}."
    if source.profile == BENCHMARK:
        return f"Data: {_titles(source.provenance)}, in the recorded benchmark."
    run = f"the run recorded under the {source.profile} profile" if source.profile else "the run that made this page"
    return f"Data: {_titles(source.provenance)}, in {run}."


def _titles(provenance: Provenance) -> str:
    parts = [replace(provenance, parts={}), *provenance.parts.values()]
    titles = (one.title if one.is_real else f"the demo set “{one.data}”" for one in parts)
    return listed(dict.fromkeys(re.sub("^The ", "the ", title) for title in titles))


def listed(phrases: Iterable[str]) -> str:
    """Join phrases as in "a, b and c"."""
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last
