"""The experiment that most chapters share: train a classifier on some images, and test it on others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from PIL import Image, ImageFilter
from torch import nn
from torchvision.transforms import v2

from ..datasets import HAID, Store
from ..identity.fingerprint import fingerprint
from .augment import Augmentation
from .batches import Tensors, as_data, to_device
from .hardware import can_compile, device, device_name
from .image_cache import ImageCache
from .intervals import Level, resampled_means, tabulate, tabulate_accuracy
from .kept_classifiers import keep_head
from .models import MODELS, Model, backbone, builder, classifier
from .preprocessing import centre_crop
from .stores import check_classes
from .training import Transform, normalise, predict, train
from .trials import by_seed, keep_weights, predictions, run_trials, running_trial

BLUR = 0.02  # the deviation of the blurred control, as a share of the image's shorter side
STANDARDISE = normalise(mean=[0.5] * 3, deviation=[0.5] * 3)  # the paper's, from 0 and 255 to -1 and 1
_PIXELS_WORTH_COMPILING = {"cpu": 1e10, "cuda": 5e10}  # that a network sees in all its epochs


class Recipe(NamedTuple):
    """How a classifier is trained. The defaults are the paper's.

    Args:
        size: the side of the square images that the network sees, in pixels.
        epochs: the number of passes through the training images.
        batch_size: the number of images in a step.
        learning_rate: the highest learning rate.
        schedule: "constant", or "triangle" to rise for a fifth of the steps and then fall to zero.
        compiled: whether to run the network through `torch.compile` even in a short training. In a long one, the
            models of `haidlib.study.models` are compiled in any case, if there is a compiler.
        augmentation: a function of `size` and `standardise`. It returns a function from a list of uint8 images to a
            batch. With None, the images must have the right size already, and are only standardised.
        optimiser: a function of the network's parameters and `lr`.
        standardise: a function from a uint8 batch to what the network takes.

    Example:
        >>> from haidlib.study.classification import Recipe
        >>> Recipe(size=64, epochs=15, learning_rate=0.003, schedule="triangle").batch_size
        256
    """

    size: int = 224
    epochs: int = 120
    batch_size: int = 256
    learning_rate: float = 1e-4
    schedule: str = "constant"
    compiled: bool = False
    augmentation: Callable | None = Augmentation
    optimiser: Callable[..., torch.optim.Optimizer] = partial(torch.optim.AdamW, fused=True)
    standardise: Transform = STANDARDISE

    @property
    def settings(self) -> dict[str, Any]:
        """The fields that are plain values, for a run's provenance."""
        return {name: value for name, value in self._asdict().items() if value is not None and not callable(value)}


@dataclass(frozen=True)
class _HeldOut:
    """Images of one size without random transforms, which a process renders once for all its trials."""

    fingerprint: str
    images: HAID = field(compare=False)


@lru_cache(16)  # a validation and a test set at each level
def _rendered(held: _HeldOut) -> ImageCache:
    return ImageCache(held.images)


def _as_tensors(dataset: Any) -> Tensors:
    if not isinstance(dataset, _HeldOut):
        return to_device(dataset)
    images = _rendered(dataset)
    return as_data((images.pixels.view(-1, *images.shapes[0]).permute(0, 3, 1, 2), images.labels))


class Datasets(NamedTuple):
    """The data of one trial. Each is a data set of (image, label) pairs, or `Tensors`.

    With `validation`, the epoch that does best on it is tested, and otherwise the last. The accuracy on each of the
    `other_tests` goes into the column `on_<name>`.
    """

    classes: Sequence[str]
    training: Any
    test: Any
    validation: Any = None
    other_tests: Mapping[Any, Any] = {}


def train_and_test(datasets: Datasets, model: Model, recipe: Recipe, seed: int, **labels: Any) -> dict[str, Any]:
    """Train one classifier and test it. Pass this function to `run_trials`. The `labels` only name the trial's row.

    The row gets the `accuracy` in percent. The trial keeps the classifier, the `predicted` class of each test
    image, and whether that is `correct`. Each of the other tests is kept likewise, as `correct_on_<name>`.
    """
    torch.manual_seed(seed)
    network = classifier(model, len(datasets.classes), recipe.size)
    validation = None if datasets.validation is None else _as_tensors(datasets.validation)

    def test(dataset: Any) -> tuple[np.ndarray, np.ndarray]:
        images = _as_tensors(dataset)
        predicted = predict(network, images, recipe.standardise)
        return predicted, predicted == images.labels.cpu().numpy()

    def validate() -> float:
        return _percent(test(validation)[1])

    pixels = recipe.epochs * len(datasets.training) * recipe.size**2
    if pixels >= _PIXELS_WORTH_COMPILING[device().type] and model in MODELS and can_compile():
        torch.compiler.reset()  # torch gives up after eight variants, and a trial must not depend on those before it
        recipe = recipe._replace(compiled=True)
    loss = _train(network, datasets.training, recipe, validate if validation else None)
    _keep(network, model, datasets.classes, recipe)
    predicted, is_correct = test(datasets.test)
    row: dict[str, Any] = {"accuracy": _percent(is_correct), "validation": validate() if validation else None}
    row |= {"loss": round(loss, 4), "parameters": sum(map(torch.numel, network.parameters()))}
    for name, dataset in datasets.other_tests.items():
        row[f"correct_on_{name}"] = is_correct if dataset is datasets.test else test(dataset)[1]
        row[f"on_{name}"] = _percent(row[f"correct_on_{name}"])
    return row | {"device": device_name(network), "predicted": predicted, "correct": is_correct}


def training_inputs(images: Any, recipe: Recipe) -> tuple[Any, Transform]:
    """Return a data set with the transform that a recipe gives its batches.

    The images are rendered once, unless they have several levels, of which each epoch must choose anew.
    """
    transform = recipe.augmentation(recipe.size, recipe.standardise) if recipe.augmentation else recipe.standardise
    if isinstance(images, HAID) and len(images.levels) > 1:
        return images, transform
    data = ImageCache(images) if recipe.augmentation and not isinstance(images, Tensors) else to_device(images)
    return data, transform


def _train(network: nn.Module, images: Any, recipe: Recipe, validate: Callable[[], float] | None) -> float:
    data, transform = training_inputs(images, recipe)
    settings = {name: getattr(recipe, name) for name in ("epochs", "batch_size", "schedule", "compiled")}
    optimiser = partial(recipe.optimiser, lr=recipe.learning_rate)
    return train(network, data, transform, optimiser, validate=validate, fixed_shapes=True, **settings)


def _keep(network: nn.Module, model: Model, classes: Sequence[str], recipe: Recipe) -> None:
    if folder := running_trial():
        keep_weights(body := backbone(network, classifier(model, len(classes) + 1, recipe.size)))
        head = {name: value for name, value in network.state_dict().items() if name not in body}
        keep_head(folder, head, model, classes, recipe.size, recipe.standardise)


def _percent(is_correct: np.ndarray) -> float:
    return round(100 * float(is_correct.mean()), 2)


def blurred(image: Image.Image) -> Image.Image:
    """Return a photograph without its fine detail."""
    return image.filter(ImageFilter.GaussianBlur(BLUR * min(image.size)))


def images_at(store: Store, level: Level, split: str, *transforms: Callable, **options: Any) -> HAID:
    """Return a split at a level, which may also be "blurred". The `options` are those of `HAID`."""
    steps = [blurred, *transforms] if level == "blurred" else list(transforms)
    transform = v2.Compose(steps) if steps else None
    return HAID(store, "raster" if level == "blurred" else level, split, transform, **options)


def held_out(store: Store) -> str:
    """Return the split that is tested. Data with only `train` and `val` is tested on `val`."""
    return "val" if "val" in store.splits and "test" not in store.splits else "test"


def _held_out(store: Store, size: int, level: Level, split: str) -> _HeldOut:
    images = images_at(store, level, split, centre_crop(size))
    return _HeldOut(fingerprint(images), images)


def _datasets(store: Store, trial: Mapping[str, Any], recipe: Recipe, held: Callable[[Level, str], Any]) -> Datasets:
    level, crops = trial["level"], [] if recipe.augmentation else [centre_crop(recipe.size)]
    tested: list[Level] = [*store.levels, *(["blurred", "raster"] if store.has_originals else []), level]
    tests = {name: held(name, held_out(store)) for name in tested}
    validation = held(level, "val") if {"val", "test"} <= set(store.splits) else None
    training = images_at(store, level, "train", *crops, share=trial["share"], seed=trial["seed"])
    return Datasets(store.classes, training, tests[level], validation, tests)


def classify(store: Store, trials: Sequence[Mapping[str, Any]], recipe: Recipe) -> pd.DataFrame:
    """Train a classifier at one level of a store for each trial, and test it at every level.

    If the store has a validation and a test split, the epoch that validates best is tested.

    Args:
        store: drawings in classes, with a training split and a test or validation split.
        trials: each names a `model` (a name from `haidlib.study.models` or from timm, a function of `num_classes`, or
            its name as "module:function"), a `level` (a number of shapes, "raster" or "blurred"), the `share` of the
            training images to use, and a `seed`. If the store has no originals, the trials that
            need them are left out.
        recipe: how to train.

    Returns:
        A row for each trial, with its `accuracy` in percent at its own level and `on_<level>` at each. Its `trial`
        column gives the backbone to `weights`, the arrays `predicted` and `correct` to `predictions`, and the whole
        classifier to `load_classifier` or `evaluate`.

    Example:
        >>> from haidlib.study.classification import Recipe, classify
        >>> from haidlib.study.stores import drawn
        >>> from haidlib.study.trials import grid
        >>> trials = grid(model=["resnet10"], level=[10], share=[1.0], seed=[0])
        >>> rows = classify(drawn("demo-photos", [10]), trials, Recipe(size=32, epochs=1))
        >>> list(rows.filter(like="on_"))
        ['on_10', 'on_blurred', 'on_raster']
    """
    check_classes(store.samples(store.rows(None)))
    calls, held = [], cache(partial(_held_out, store, recipe.size))
    for trial in trials:
        builder(trial["model"])  # refuse an unknown name before any training
        if store.has_originals or not isinstance(trial["level"], str):
            calls.append({**trial, "datasets": _datasets(store, trial, recipe, held)})
    if not calls:
        raise ValueError("there is no trial to run: name a level of drawings, or import the store with its originals")
    rows = run_trials(train_and_test, calls, recipe=recipe)
    return rows.drop(columns=["datasets", "recipe"]).assign(**recipe.settings)


def correct(rows: pd.DataFrame, by: str | list[str] = "level") -> dict[Any, np.ndarray]:
    """Return, for each group of rows, whether each seed's classifier got each test image right: (seeds, images)."""
    groups = by_seed(rows, by).items()
    return {key: np.array([predictions(trial)["correct"] for trial in trials]) for key, trials in groups}


def accuracies(rows: pd.DataFrame, by: list[str]) -> dict[Any, np.ndarray]:
    """Return the resampled accuracy of each group of rows. The rows of a group differ in their seeds."""
    right = correct(rows, by)
    return dict(zip(right, 100 * resampled_means(list(right.values())).T, strict=True))


def summarise_curves(rows: pd.DataFrame) -> pd.DataFrame:
    """Estimate each model's accuracy by level and share, with 95% intervals.

    Args:
        rows: what `classify` returned.

    Returns:
        A row for each model, share and level, with the columns of `intervals.summarise`. Where a model was also
        trained on a smaller share, its rows for all the data have the `gain` over the smallest.

    Example:
        >>> from haidlib.study.classification import Recipe, classify, summarise_curves
        >>> from haidlib.study.stores import drawn
        >>> from haidlib.study.trials import grid
        >>> trials = grid(model=["resnet10"], level=[10], share=[1.0], seed=[0])
        >>> summary = summarise_curves(classify(drawn("demo-photos", [10]), trials, Recipe(size=32, epochs=1)))
        >>> bool(summary["accuracy_low"][0] <= summary["accuracy"][0] <= summary["accuracy_high"][0])
        True
    """
    tables = []
    for model, group in rows.groupby("model", sort=False):
        accuracy, smallest = accuracies(group, ["share", "level"]), group["share"].min()
        for share, part in group.groupby("share", sort=False):
            table = tabulate_accuracy({level: accuracy[share, level] for level in part["level"]})
            if share == 1 and smallest < 1:
                gains = {level: accuracy[1, level] - one for (at, level), one in accuracy.items() if at == smallest}
                table = table.merge(tabulate(list(gains), gain=np.column_stack([*gains.values()])), how="left")
            tables.append(table.assign(model=model, share=share, seeds=part["seed"].nunique()))
    return pd.concat(tables, ignore_index=True)
