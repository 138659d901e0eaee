"""Pascal VOC's average precision, also with weights on the images, as resampling needs."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array
from torchvision.ops import box_iou

from haidlib.datasets.voc import CLASSES

from ..transfer.scenes import Target

THRESHOLDS = {"map": 0.5, "map75": 0.75}  # the least overlap of a right detection
RIGHT, WRONG, IGNORED = 1, 0, -1


def match(images: Iterable[tuple[Target, Target]]) -> dict[str, np.ndarray]:
    """Match each image's detections with its true objects.

    The result has the `image`, `label` and `score` of each detection, its `outcome` at each of THRESHOLDS, and by
    image and class the number of `objects` that are not difficult.

    A detection goes to the object of its class that it overlaps most. It is ignored if that one is difficult,
    and wrong if a better detection has it already.
    """
    parts, objects = [], []
    for index, (found, truth) in enumerate(images):
        order = found["scores"].argsort(descending=True, stable=True)
        boxes, labels, scores = (found[name][order] for name in ("boxes", "labels", "scores"))
        true_boxes, true_labels, difficult = (truth[name].cpu() for name in ("boxes", "labels", "difficult"))
        overlaps = (box_iou(boxes, true_boxes) * (labels[:, None] == true_labels)).numpy()
        outcomes = np.stack([_outcomes(overlaps, difficult.numpy(), least) for least in THRESHOLDS.values()], axis=1)
        parts.append((np.full(len(labels), index), labels.numpy(), scores.numpy(), outcomes))
        objects.append(true_labels[~difficult].bincount(minlength=len(CLASSES)).numpy())
    columns = map(np.concatenate, zip(*parts, strict=True))
    return dict(zip(("image", "label", "score", "outcome"), columns, strict=True)) | {"objects": np.array(objects)}


def _outcomes(overlaps: np.ndarray, difficult: np.ndarray, least: float) -> np.ndarray:
    outcomes, taken = np.full(len(overlaps), WRONG, np.int8), set()
    for detection in np.flatnonzero(overlaps.max(1, initial=0) >= least):
        nearest = overlaps[detection].argmax()
        outcomes[detection] = IGNORED if difficult[nearest] else WRONG if nearest in taken else RIGHT
        taken.add(nearest)
    return outcomes


def mean_average_precision(
    matches: Mapping[str, np.ndarray], measure: str, points: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the mAP in percent, for each row of `weights` over the images, as a mean over the classes that occur.

    `measure` is one of THRESHOLDS. Precision is averaged at so many `points` of recall, or for 0 at all.
    """
    by_image = np.ones((len(matches["objects"]), 1)) if weights is None else np.ascontiguousarray(weights.T)
    objects, outcomes = matches["objects"].T @ by_image, matches["outcome"][:, list(THRESHOLDS).index(measure)]
    precisions = np.zeros_like(objects)
    for label in np.unique(matches["label"][outcomes == RIGHT]):
        chosen = np.flatnonzero((matches["label"] == label) & (outcomes != IGNORED))
        ranked = chosen[np.argsort(-matches["score"][chosen], kind="stable")]
        hits, tries = _counts(outcomes[ranked] == RIGHT, matches["image"][ranked], by_image)
        precisions[label] = _area(hits, tries, np.maximum(objects[label], 1), points)
    return 100 * precisions.sum(0) / np.maximum((objects > 0).sum(0), 1)


def _counts(right: np.ndarray, images: np.ndarray, by_image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the weighted true positives and detections up to each true positive, where alone precision can peak."""
    stretches = np.cumsum(right) - right
    members = csr_array((np.ones(len(right)), (stretches, images)), (right.sum() + 1, len(by_image)))
    return by_image[images[right]].cumsum(0), (members @ by_image)[:-1].cumsum(0)


def _area(hits: np.ndarray, tries: np.ndarray, objects: np.ndarray, points: int) -> np.ndarray:
    precision = np.maximum.accumulate((hits / np.maximum(tries, 1))[::-1])[::-1]  # the best at this recall or more
    if not points:
        return (np.diff(hits, axis=0, prepend=0) * precision).sum(0) / objects
    firsts = np.array([(hits * (points - 1) < step * objects).sum(0) for step in range(points)])
    return np.take_along_axis(np.pad(precision, ((0, 1), (0, 0))), firsts, 0).mean(0)
