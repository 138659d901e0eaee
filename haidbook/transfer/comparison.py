"""The experiment that the transfer chapters share: the same training, from each start."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import pandas as pd
import torch
from torch import nn

from haidlib.study.costs import Plan, Work
from haidlib.study.hardware import device
from haidlib.study.intervals import Level, ordered, resampled_scores
from haidlib.study.models import Model
from haidlib.study.stores import facts
from haidlib.study.trials import by_seed, run_trials, weights

from .rules import compare
from .scenes import Split
from .starts import Pretraining


class Task(Protocol):
    """What a comparison needs of a task."""

    train_and_test: Callable[..., Mapping[str, Any]]
    work: Callable[[Any, Model], Work]
    scorer: Callable[..., Callable]


class Comparison(NamedTuple):
    """The module of a `task`, such as `detection`, the `starts` that it runs from, and each model's recipe."""

    task: Task
    pretraining: Pretraining
    training: Split
    test: Split
    starts: Sequence[dict[str, Any]]
    recipes: Mapping[Model, Any]

    def plan(self, *others: Split) -> Plan:
        """The backbones, and then the trials. `others` are further splits that must be there."""
        trials = [*self.pretraining.trials(self.starts), *({"on": self.training.task} | one for one in self.starts)]
        needs = [split.describe for split in (self.training, self.test, *others)]
        return Plan([self.pretraining.source], trials, self._work, needs)

    def _work(self, trial: Mapping[str, Any]) -> Work:
        if "on" not in trial:
            return self.pretraining.recipe.work(trial)
        return self.task.work(self.recipes[trial["model"]], trial["model"])._replace(images=self.training.images())

    def run(self) -> pd.DataFrame:
        """One row for each start. Its `backbone` is a trial of the `miniimagenet` notebook."""
        splits: dict[str, Any] = {"training": self.training.sealed(), "test": self.test.sealed()}
        if set(self.training.read().images) & set(self.test.read().images):
            raise ValueError(f"the lists {self.training.name!r} and {self.test.name!r} share images")
        for model, recipe in self.recipes.items():
            recipe.network(model)  # any mistake shows before the backbones are trained
        starts = self.pretraining.with_backbones(self.starts)
        calls = [start | {"recipe": self.recipes[start["model"]]} for start in starts]
        return run_trials(self.task.train_and_test, calls, **splits).drop(columns=["recipe", *splits])

    def summarise(self, rows: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """`compare` for each model. The options go to the task's `scorer`."""
        tables, scorer = [], partial(self.task.scorer, **options)
        for model, group in rows.groupby("model", sort=False):
            trials = by_level(group)
            scores = resampled_scores([list(map(scorer, seeds)) for seeds in trials.values()], self.test.images())
            tables.append(compare(list(trials), scores).assign(model=model, seeds=group["seed"].nunique()))
        return pd.concat(tables, ignore_index=True)

    def facts(self) -> dict[str, Any]:
        """What a recorded run says of its data and settings."""
        source, recipe = self.pretraining
        about = {"data": self.training.data.rstrip("/").rpartition("/")[2], "digest": self.training.sealed().digest}
        return about | {
            "lists": {split.name: split.images() for split in (self.training, self.test)},
            "recipes": {getattr(model, "__name__", model): one._asdict() for model, one in self.recipes.items()},
            "pretraining": facts(source.data, source.store()) | recipe.settings,
        }

    def networks(self, rows: pd.DataFrame) -> dict[Level, nn.Module]:
        """The first model's trained networks with the first seed, by level."""
        first = self.starts[0]
        trials = {
            start["level"]: trial
            for start, trial in zip(self.starts, rows["trial"], strict=True)
            if (start["model"], start["seed"]) == (first["model"], first["seed"])
        }
        model = first["model"]
        return {level: trained(self.recipes[model], model, trials[level]) for level in ordered(trials)}


def by_level(rows: pd.DataFrame) -> dict[Level, list[str]]:
    """One model's trials at each of the `ordered` levels, in the order of their seeds."""
    trials = by_seed(rows, "level")
    return {level: trials[level] for level in ordered(rows["level"])}


def trained(recipe: Any, model: Model, trial: str | None) -> nn.Module:
    """The network that a trial kept, on the device. Without a trial, it is untrained."""
    network = recipe.network(model)
    if trial:
        network.load_state_dict(weights(trial))
    return network.to(device(), memory_format=torch.channels_last).eval()
