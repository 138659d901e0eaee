"""Grad-CAM on Faster R-CNN, and how much of it falls on the objects."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from pytorch_grad_cam import GradCAM
from scipy.ndimage import map_coordinates
from torchvision.transforms import v2

from haidlib.datasets.voc import IGNORE, objects_in
from haidlib.study.intervals import resampled_scores, tabulate
from haidlib.study.trials import predictions, run_trials

from ..detection.training import FasterRcnn, to_unit
from ..transfer.comparison import Comparison, by_level, trained
from ..transfer.rules import compare
from ..transfer.scenes import Split, scenes

REGIONS = "masks", "boxes"


class _GradCamByCell(GradCAM):
    """It leaves a map at the size of the feature map. Stretched over the image, it would lie half a cell off."""

    def get_target_width_height(self, input_tensor: torch.Tensor) -> tuple[int, int]:
        return self.activations_and_grads.activations[0].shape[:1:-1]


def attention_maps(network: Any, images: Iterable[torch.Tensor], detections: int) -> list[np.ndarray]:
    """For each uint8 image, the Grad-CAM of the network's best `detections`, on the trunk's last feature map.

    A map has the size at which the network saw its image.
    """
    network, maps = deepcopy(network).eval(), []
    network.roi_heads.score_thresh = 0.0

    def summed_scores(found: dict[str, torch.Tensor]) -> torch.Tensor:
        return found["scores"][:detections].sum()

    with _GradCamByCell(network, [network.backbone[0]], reshape_transform=torch.Tensor.float) as grad_cam:
        for image in map(to_unit, images):
            cells, seen = grad_cam(image[None], [summed_scores])[0], network.transform([image])[0]
            maps.append(in_pixels(cells, seen.tensors.shape[-1] // cells.shape[1], seen.image_sizes[0]))
    return maps


def in_pixels(cells: np.ndarray, stride: int, size: tuple[int, int]) -> np.ndarray:
    """A map of cells at an image's size. With the usual padding, cell n is centred on pixel n times the stride."""
    return map_coordinates(cells, np.indices(size) / stride, order=1, mode="nearest")


def share_inside(attention: np.ndarray, region: np.ndarray) -> float:
    """The percentage of a map's weight that lies in a region of any size. An empty map counts as an even one."""
    stretched = v2.functional.resize(torch.from_numpy(attention)[None], list(region.shape))[0].numpy()
    return 100 * float(np.average(region, weights=stretched if stretched.any() else None))


def regions(mask: torch.Tensor, boxes: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
    """Which pixels lie in an object's mask, and which in an object's box."""
    in_a_box = np.zeros(mask.shape, bool)
    for left, top, right, bottom in boxes.round().int().clamp(min=0).tolist():
        in_a_box[top:bottom, left:right] = True
    return ((mask != 0) & (mask != IGNORE)).numpy(), in_a_box


def _measure(
    test: Split, boxes: dict[int, torch.Tensor], recipe: FasterRcnn, detections: int, **start: Any
) -> dict[str, Any]:
    """One trial: for each place in `boxes`, the attention `inside` each of REGIONS, and their `area`."""
    data, inside, area = scenes(test, *recipe.limits), [], []
    images = (data.batch(torch.tensor([place]))[0] for place in boxes)
    maps = attention_maps(trained(recipe, start["model"], start["detector"]), images, detections)
    for place, attention in zip(boxes, maps, strict=True):
        both = regions(data.targets[place]["mask"], boxes[place])
        inside.append([share_inside(attention, region) for region in both])
        area.append([100 * region.mean() for region in both])
    row = dict(zip((f"in_{region}" for region in REGIONS), np.mean(inside, 0).round(2), strict=True))
    return row | {"images": len(boxes), "inside": np.array(inside), "area": np.array(area)}


def measure(detectors: Comparison, rows: pd.DataFrame, test: Split, detections: int) -> pd.DataFrame:
    """A trial for each detector in these rows, and for an "untrained" one with each seed. They look at the images
    of a split with masks, less any that the detectors were trained on.
    """
    seen, paths = set(detectors.training.read().images), test.read().images
    boxes = {place: objects_in(path)["boxes"] for place, path in enumerate(paths) if path not in seen}
    if not boxes:
        raise ValueError(f"the detectors were trained on all the images of {test.name!r}")
    starts = [start | {"detector": trial} for start, trial in zip(detectors.starts, rows["trial"], strict=True)]
    starts += [start | {"level": "untrained", "detector": None} for start in starts if start["level"] == "random"]
    calls = [start | {"recipe": detectors.recipes[start["model"]]} for start in starts]
    found = run_trials(_measure, calls, test=test.sealed(), boxes=boxes, detections=detections)
    return found.drop(columns=["test", "boxes", "recipe"])


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """`compare` for the share of attention in each `region`, with its `area`, and its `lift` over that."""
    found, tables = {level: list(map(predictions, trials)) for level, trials in by_level(rows).items()}, []
    for place, region in enumerate(REGIONS):
        inside, area = (_resampled(found.values(), name, place) for name in ("inside", "area"))
        table = compare(list(found), inside, "untrained").merge(tabulate(list(found), area=area, lift=inside - area))
        tables.append(table.assign(region=region))
    return pd.concat(tables, ignore_index=True)


def _resampled(levels: Collection[list[dict[str, np.ndarray]]], name: str, region: int) -> np.ndarray:
    values = np.array([[one[name][:, region] for one in seeds] for seeds in levels])
    images = values.shape[-1]
    return resampled_scores([[partial(np.inner, row / images) for row in seeds] for seeds in values], images)
