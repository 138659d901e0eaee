"""How trained classifiers cope with abstraction: their accuracy on drawings of each level. Nothing is trained."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from PIL import Image
from tqdm import tqdm

from ..datasets import Store
from ..datasets.labels import ClassMap, label_names, match_classes
from ..datasets.layout import Sample
from ..datasets.report import warn
from ..parallel import cores, in_order, threads
from ..primitive.images import ImageError
from ..primitive.limits import whole_number
from .classifiers import Classifier, load_classifier
from .evaluation_images import Views, evaluation_images
from .evaluation_report import accuracy_by_level, with_interval, write_report


def evaluate(
    models: Any,
    source: str | PathLike[str] | Store,
    levels: Iterable[int] | None = None,
    *,
    output: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Measure the accuracy of trained classifiers on drawings of each level, and on the photographs.

    Args:
        models: one model, a list, or a dictionary of them by the names that they should get. A model is anything
            that :func:`~haidlib.study.classifiers.load_classifier` takes.
        source: a folder with a folder of images for each class, the name of a data set, or a store.
        levels: the numbers of shapes. By default they are 10, 30, 50, 100, 500 and 1,000, or a store's own.
        output: a folder that gets `accuracy.csv`, its plot `accuracy.png`, and each image's `predictions.csv`.
        **options: those of :func:`predict_levels`, such as `blur`, `class_map`, `effort` and `mode`.

    Returns:
        A row for each `model` and `level`, with the level "raster" for the photographs. `accuracy` is top-1 in percent
        over all the model's classes, and `restricted_accuracy` over the source's classes alone. Each has a 95% Wilson
        interval, from `<name>_low` to `<name>_high`. With `blur`, both come again with the prefix `blur_`.

    Example:
        >>> from pathlib import Path
        >>> import skimage.data, skimage.io
        >>> from haidlib.study.evaluation import evaluate
        >>> for name, photograph in ("espresso", skimage.data.coffee()), ("Egyptian cat", skimage.data.chelsea()):
        ...     Path("photos", name).mkdir(parents=True)
        ...     skimage.io.imsave(f"photos/{name}/1.png", photograph)
        >>> table = evaluate("resnet18.a1_in1k", "photos", levels=[10, 1000])
        >>> table["level"].tolist(), table["restricted_accuracy"].iloc[-1].item()
        ([10, 1000, 'raster'], 100.0)
    """
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)  # fail before the work
    predictions = predict_levels(models, source, levels, **options)
    table = accuracy_by_level(predictions)
    if output is not None:
        write_report(table, predictions, Path(output))
    return table


def predict_levels(
    models: Any,
    source: str | PathLike[str] | Store,
    levels: Iterable[int] | None = None,
    *,
    blur: bool = False,
    class_map: ClassMap | None = None,
    split: str | None = None,
    batch_size: int = 8,
    progress: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Classify each image at each level. An image is drawn once, for all models and levels.

    A class folder is matched to a model's label by its WordNet code or its name. Classes that match none, and images
    that cannot be read, are named in a warning and left out.

    Args:
        models: as in :func:`evaluate`.
        source: as in :func:`evaluate`.
        levels: as in :func:`evaluate`.
        blur: as a control, also classify each photograph after a blur that has the pixel error of each drawing.
        class_map: the label of each class folder, as its name, WordNet code or number, or a list of labels that all
            count as right. It may be a JSON file, or a CSV file with the columns `class` and `label`.
        split: "train", "val", "test" or "all". By default it is `test`, or else `val`, or else all images.
        batch_size: the number of images in one pass through a network.
        progress: show a progress bar.
        **settings: `mode`, `effort`, `seed`, `opacity` and `resolution`, as in :func:`haidlib.fit`.

    Returns:
        A row for each `model`, `level`, `file`, and whether it was `blurred`. It has the file's `class`, the label
        that was `predicted`, its `probability`, and whether that is `correct`. `restricted_predicted` and
        `restricted_correct` allow only the labels of the source's classes.

    Example:
        >>> import torch
        >>> from haidlib.study.evaluation import predict_levels
        >>> untrained = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten(), torch.nn.Linear(3, 10))
        >>> predict_levels(untrained, "demo-photos", levels=[10])["file"][0]
        'astronaut/00.jpg'
    """
    whole_number("the batch size", batch_size, 1, 10**6)
    images = evaluation_images(source, levels, split, blur, settings)
    if not (classes := [name for name in images.classes if name]):
        raise ValueError(f"{source} has no class folders")
    with ExitStack() as stack:
        scorers = []
        for name, model in _named(models).items():
            classifier = stack.enter_context(_evaluating(load_classifier(model)))
            scorers.append(_Scorer(name, classifier, classes, class_map, batch_size))

        def prepare(index: int) -> tuple[Sample, list[dict] | ImageError]:
            sample = images.samples[index]
            try:
                views = images.views(index)
            except ImageError as error:
                return sample, error
            return sample, [scorer.inputs(sample, views) for scorer in scorers]

        wanted = [n for n, sample in enumerate(images.samples) if any(sample.label in one.labels_of for one in scorers)]
        prepared = in_order(stack.enter_context(threads(cores())), prepare, wanted, cores() + 1)
        for sample, inputs in tqdm(prepared, total=len(wanted), unit="image", disable=not progress):
            if isinstance(inputs, ImageError):
                warn(f"left out {sample.path}: {inputs.cause}")
            else:
                for scorer, own in zip(scorers, inputs, strict=True):
                    scorer.add(sample, own)
        return pd.concat([scorer.finish() for scorer in scorers], ignore_index=True)


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping) and models:
        return dict(models)
    named: dict[str, Any] = {}
    for model in models if type(models) in (list, tuple, pd.Series) else [models]:
        name = str(model) if isinstance(model, str | Path) else type(getattr(model, "network", model)).__name__
        named[f"{name} {len(named) + 1}" if name in named else name] = model
    if not named:
        raise ValueError("name at least one model")
    return named


@contextmanager
def _evaluating(classifier: Classifier) -> Iterator[Classifier]:
    """Put a network into evaluation mode, and afterwards each of its layers back, since a user may be training it."""
    modes = {layer: layer.training for layer in classifier.network.modules()}
    classifier.network.eval()
    try:
        yield classifier
    finally:
        for layer, mode in modes.items():
            layer.training = mode


class _Scorer:
    """Collects one model's inputs into batches, and its answers into rows."""

    def __init__(
        self, name: str, classifier: Classifier, classes: Sequence[str], class_map: ClassMap | None, batch_size: int
    ) -> None:
        self.name, self.classifier, self.batch_size = name, classifier, batch_size
        try:
            outputs = self._scores([classifier.transform(Image.radial_gradient("L").convert("RGB"))]).shape[1]
        except (AssertionError, RuntimeError, TypeError) as error:
            advice = "give it its own preprocessing with Classifier(network, transform, classes)"
            raise ValueError(f"{name} cannot take the preprocessed images ({error}); {advice}") from error
        self.labels = label_names(name, classifier.classes, outputs, classes if class_map is None else ())
        self.labels_of = match_classes(name, self.labels, classes, {} if class_map is None else class_map)
        self._allowed = np.unique(list(chain(*self.labels_of.values())))
        self._waiting: list[tuple[Sample, Any, torch.Tensor]] = []
        self._rows: list[tuple] = []

    def inputs(self, sample: Sample, views: Views) -> dict[Any, torch.Tensor]:
        is_matched = sample.label in self.labels_of
        return {key: self.classifier.transform(image) for key, image in views.items()} if is_matched else {}

    def add(self, sample: Sample, inputs: dict[Any, torch.Tensor]) -> None:
        for key, tensor in inputs.items():
            if self._waiting and (len(self._waiting) == self.batch_size or tensor.shape != self._waiting[0][2].shape):
                self._classify_waiting()
            self._waiting.append((sample, key, tensor))

    def finish(self) -> pd.DataFrame:
        if not self._waiting:
            raise ValueError(f"there is no readable image of a class that {self.name} knows")
        self._classify_waiting()
        columns = "model level blurred file class predicted probability correct restricted_predicted restricted_correct"
        table = pd.DataFrame(self._rows, columns=columns.split())
        right, classes = table["restricted_correct"][table["level"] == "raster"], len(self.labels_of)
        if len(right) >= 20 and classes > 1 and with_interval("accuracy", right)["accuracy_low"] <= 100 / classes:
            advice = "check its weights, its preprocessing and the order of its classes"
            warn(f"on the photographs, {self.name} is not clearly better than chance; {advice}")
        return table

    @torch.no_grad()
    def _scores(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        network, batch = self.classifier.network, torch.stack(inputs)
        output = network(batch.to(next(network.parameters(), batch)))  # on its device, and in its precision
        scores = getattr(output, "logits", output)
        if not isinstance(scores, torch.Tensor) or scores.dim() != 2 or scores.isnan().any():
            raise ValueError(f"{self.name} must give a number for each image and class")
        return scores.float().cpu()

    def _classify_waiting(self) -> None:
        samples, keys, inputs = zip(*self._waiting, strict=True)
        scores = self._scores(list(inputs))
        restricted = self._allowed[scores[:, self._allowed].argmax(1).numpy()].tolist()
        answers = zip(scores.argmax(1).tolist(), scores.softmax(1).amax(1).tolist(), restricted, strict=True)
        for sample, key, (best, probability, allowed) in zip(samples, keys, answers, strict=True):
            right = self.labels_of[sample.label]
            answer = self.labels[best], round(probability, 4), best in right, self.labels[allowed], allowed in right
            file = sample.path.encode(errors="backslashreplace").decode()  # its name may not be UTF-8
            self._rows.append((self.name, *key, file, sample.label, *answer))
        self._waiting = []
