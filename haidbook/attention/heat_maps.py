"""Grad-CAM on Faster R-CNN, and how much of it falls on the objects."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from pytorch_grad_cam import GradCAM
from scipy.ndimage import map_coordinates
from torchvision.transforms import v2

from haidlib.datasets.voc import IGNORE, objects_in
from haidlib.study.models import Model

from ..detection.training import to_unit
from ..transfer.scenes import Split, scenes
from ..transfer.training import Recipe, trained

REGIONS = "masks", "boxes"


class _GradCamByCell(GradCAM):
    """Grad-CAM at the size of the feature map. Stretched over the image, it would lie half a cell off."""

    def get_target_width_height(self, input_tensor: torch.Tensor) -> tuple[int, int]:
        return self.activations_and_grads.activations[0].shape[:1:-1]


def attention_maps(network: Any, images: Iterable[torch.Tensor], detections: int) -> list[np.ndarray]:
    """Return each uint8 image's Grad-CAM of the network's best `detections`, on the backbone's last feature map.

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
    """Enlarge a map to an image's size. With the usual padding, cell n is centred on pixel n times the stride."""
    return map_coordinates(cells, np.indices(size) / stride, order=1, mode="nearest")


def share_inside(attention: np.ndarray, region: np.ndarray) -> float:
    """Return the percentage of a map's weight in a region of any size. An empty map counts as an even one."""
    stretched = v2.functional.resize(torch.from_numpy(attention)[None], list(region.shape))[0].numpy()
    return 100 * float(np.average(region, weights=stretched if stretched.any() else None))


def object_regions(mask: torch.Tensor, boxes: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
    """Return which pixels lie in an object's mask, and which in an object's box."""
    in_a_box = np.zeros(mask.shape, bool)
    for left, top, right, bottom in boxes.round().int().clamp(min=0).tolist():
        in_a_box[top:bottom, left:right] = True
    return ((mask != 0) & (mask != IGNORE)).numpy(), in_a_box


def unseen_boxes(test: Split, training: Split) -> dict[int, torch.Tensor]:
    """Return the true boxes of each image of `test` that is not in `training`, by the image's index."""
    seen, paths = set(training.read().images), test.read().images
    boxes = {index: objects_in(path)["boxes"] for index, path in enumerate(paths) if path not in seen}
    if not boxes:
        raise ValueError(f"the detectors were trained on all the images of {test.name!r}")
    return boxes


def measure_attention(
    test: Split,
    boxes: dict[int, torch.Tensor],
    model: Model,
    detector: str | None,
    recipe: Recipe,
    detections: int,
    **labels: Any,
) -> dict[str, Any]:
    """Measure the attention of the trial `detector`, or of an untrained network, on the images that `boxes` has.

    For each image, the trial keeps the percentage of attention `inside` each of REGIONS, and their `area`.
    """
    data, inside, area = scenes(test, *recipe.limits), [], []
    images = (data.batch(torch.tensor([index]))[0] for index in boxes)
    maps = attention_maps(trained(recipe, model, detector), images, detections)
    for index, attention in zip(boxes, maps, strict=True):
        both = object_regions(data.targets[index]["mask"], boxes[index])
        inside.append([share_inside(attention, region) for region in both])
        area.append([100 * region.mean() for region in both])
    row = dict(zip((f"in_{region}" for region in REGIONS), np.mean(inside, 0).round(2), strict=True))
    return row | {"images": len(boxes), "inside": np.array(inside), "area": np.array(area)}
