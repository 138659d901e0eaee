"""The experiment that three chapters share: train a classifier at one level, and test it at all."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from PIL import Image, ImageFilter
from torch import nn
from torchvision.transforms import v2

from ..datasets import HAID, Store
from ..datasets.splits import check_share
from .augment import Augmentation
from .costs import Work
from .hardware import device_name
from .image_cache import ImageCache
from .intervals import Level, resampled_means, summarise, tabulate
from .models import Model, backbone, builder, classifier
from .stores import check_classes
from .training import Transform, normalise, predict, to_device, train
from .trials import by_seed, grid, keep_weights, predictions, run_trials

BLUR = 0.02  # the control's deviation, as a share of the image's shorter side


class Recipe(NamedTuple):
    """How a classifier is trained. The defaults are the paper's."""

    size: int = 224
    epochs: int = 120
    batch_size: int = 256
    learning_rate: float = 1e-4
    schedule: str = "constant"
    compiled: bool = False
    augmentation: Callable = Augmentation  # from the size and the standardisation

    @property
    def settings(self) -> dict[str, Any]:
        """Its plain values, for the record."""
        return {name: value for name, value in self._asdict().items() if not callable(value)}

    def work(self, trial: Mapping[str, Any]) -> Work:
        """What a trial costs. About four fifths of the images are for training."""
        passes = 0.8 * trial["share"] * self.epochs
        return Work(partial(classifier, trial["model"], 100), self.size, self.batch_size, passes)


def blurred(image: Image.Image) -> Image.Image:
    """A raster image without its fine detail."""
    return image.filter(ImageFilter.GaussianBlur(BLUR * min(image.size)))


def images_at(store: Store, level: Level, split: str, *transforms: Callable, **options: Any) -> HAID:
    """A split at a level, which may also be "blurred"."""
    steps = [blurred, *transforms] if level == "blurred" else list(transforms)
    return HAID(
        store, "raster" if level == "blurred" else level, split, v2.Compose(steps) if steps else None, **options
    )


def held_out(store: Store) -> str:
    """The split that is tested. Data with only `train` and `val` is tested on `val`, and nothing is chosen there."""
    return "val" if "val" in store.splits and "test" not in store.splits else "test"


def train_and_test(
    store: Store, build: Callable[..., nn.Module], level: Level, share: float, seed: int, **recipe: Any
) -> dict[str, Any]:
    """One trial. Its row has the `accuracy` at its own level and `on_<level>` each, and it keeps its backbone."""
    split, centre, standardise = held_out(store), centred(recipe["size"]), standardisation()
    targets = store.labels[store.rows(split)]
    training = ImageCache(images_at(store, level, "train", share=share, seed=seed))
    validation = to_device(images_at(store, level, "val", centre)) if {"val", "test"} <= set(store.splits) else None
    torch.manual_seed(seed)
    network = build(num_classes=len(store.classes))

    def validate() -> float:
        assert validation
        return _percent(predict(network, validation, standardise) == validation.labels.cpu().numpy())

    loss = _train(network, training, recipe, validate if validation else None)
    keep_weights(backbone(network))
    tested = dict.fromkeys([*store.levels, *(["blurred", "raster"] if store.has_originals else []), level])
    answers = {n: predict(network, to_device(images_at(store, n, split, centre)), standardise) for n in tested}
    row: dict[str, Any] = {"accuracy": _percent(answers[level] == targets)}
    row |= {"validation": validate() if validation else None, "loss": round(loss, 4), "device": device_name(network)}
    row |= {f"on_{n}": _percent(answer == targets) for n, answer in answers.items()}
    return row | {"predicted": answers[level], "correct": answers[level] == targets}


def centred(size: int) -> Callable:
    """The transform of a test image."""
    return v2.Compose([v2.Resize(size), v2.CenterCrop(size)])


def standardisation() -> Transform:
    """The paper's, from 0 and 255 to -1 and 1."""
    return normalise([0.5] * 3, [0.5] * 3)


def _train(network: nn.Module, data: ImageCache, recipe: Mapping[str, Any], validate: Callable | None = None) -> float:
    optimiser = partial(torch.optim.AdamW, lr=recipe["learning_rate"], fused=True)
    settings = {name: recipe[name] for name in ("epochs", "batch_size", "schedule", "compiled")}
    augmentation = recipe["augmentation"](recipe["size"], standardisation())
    return train(network, data, augmentation, optimiser, validate=validate, **settings)


def _on_any_images(datasets: Sequence[Any], classes: int, model: Model, recipe: Recipe, **trial: Any) -> dict[str, Any]:
    training, test = ImageCache(datasets[0]), to_device(datasets[1], centred(recipe.size))
    network = classifier(model, classes)
    loss = _train(network, training, recipe._asdict())
    return scored(network, predict(network, test, standardisation()) == test.labels.cpu().numpy(), loss)


def scored(network: nn.Module, right: np.ndarray, loss: float) -> dict[str, Any]:
    """A trial's result, from which test images a network got right."""
    row = {"accuracy": _percent(right), "loss": round(loss, 4), "device": device_name(network)}
    return row | {"parameters": sum(map(torch.numel, network.parameters())), "correct": right}


def classify_any(store: Store, trials: Sequence[Mapping[str, Any]], model: Model, recipe: Recipe) -> pd.DataFrame:
    """Run trials that each bring their training and test `datasets`, of a store's classes. The last epoch is tested."""
    check_classes(store.samples(store.rows(None)))
    rows = run_trials(_on_any_images, trials, classes=len(store.classes), model=model, recipe=recipe)
    return rows.drop(columns=["datasets", "classes", "recipe"])


def accuracies(rows: pd.DataFrame, by: list[str]) -> dict[Any, np.ndarray]:
    """The resampled accuracy of each group of rows, which differ within it in their seeds."""
    right = correct(rows, by)
    return dict(zip(right, 100 * resampled_means(list(right.values())).T, strict=True))


def _percent(correct: np.ndarray) -> float:
    return round(100 * float(correct.mean()), 2)


def curves(
    models: Sequence[Model],
    levels: Sequence[Level],
    seeds: Sequence[int],
    shares: Sequence[float],
    shares_for_all: bool,
) -> list[dict[str, Any]]:
    """The trials of a learning curve. The first model gets every seed on all the data, and the rest get the first.

    The smaller `shares` are for the first model, or for all. The blurred control is trained on all the data only.
    """
    for share in shares:
        check_share(share)
    smaller, plain = sorted(set(shares) - {1}), [level for level in levels if level != "blurred"]
    return [
        *grid(seed=seeds, model=models[:1], share=[1.0], level=levels),
        *grid(seed=seeds[:1], model=models if shares_for_all else models[:1], share=smaller, level=plain),
        *grid(seed=seeds[:1], model=models[1:], share=[1.0], level=levels),
    ]


def classify(store: Store, trials: Sequence[Mapping[str, Any]], recipe: Recipe) -> pd.DataFrame:
    """Run the trials, less those that need originals which the store does not have."""
    check_classes(store.samples(store.rows(None)))
    possible = [trial for trial in trials if store.has_originals or not isinstance(trial["level"], str)]
    calls = [{**trial, "build": builder(trial["model"])} for trial in possible]
    rows = run_trials(train_and_test, calls, store=store, **recipe._asdict())
    return rows.drop(columns=["store", "build", "augmentation"])


def correct(rows: pd.DataFrame, by: str | list[str] = "level") -> dict[Any, np.ndarray]:
    """For each level in these rows, or each other group, whether each seed got each test image right."""
    groups = by_seed(rows, by).items()
    return {key: np.array([predictions(trial)["correct"] for trial in trials]) for key, trials in groups}


def summarise_curves(rows: pd.DataFrame) -> pd.DataFrame:
    """`summarise` for each model and share. On all the data, it adds the `gain` over the smallest share."""
    tables = []
    for (model, share), group in rows.groupby(["model", "share"], sort=False):
        table = summarise(correct(group))
        smallest = rows[(rows["model"] == model) & (rows["share"] == rows[rows["model"] == model]["share"].min())]
        if share == 1 and smallest["share"].iloc[0] < 1:
            few, many = correct(smallest), correct(group[group["seed"].isin(smallest["seed"])])
            gain = 100 * resampled_means([many[level].astype(int) - few[level] for level in few])
            table = table.merge(tabulate(list(few), gain=gain), how="left")
        tables.append(table.assign(model=model, share=share, seeds=group["seed"].nunique()))
    return pd.concat(tables, ignore_index=True)
