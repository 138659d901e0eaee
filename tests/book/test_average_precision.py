"""VOC's average precision, against worked cases and COCO's evaluator."""

import numpy as np
import pytest
import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from haidbook.detection.average_precision import match, mean_average_precision

A, B, C, NOWHERE = [0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10], [70, 70, 80, 80]


def image(found, true, difficult=(), labels=None):
    """Detections from best to worst, of the true objects' class unless `labels` says otherwise."""
    detections = {
        "boxes": torch.tensor(found, dtype=torch.float32).view(-1, 4),
        "labels": torch.tensor(labels or [1] * len(found), dtype=torch.int64),
        "scores": 1 - torch.arange(len(found)) / 10,
    }
    return detections, {
        "boxes": torch.tensor(true, dtype=torch.float32).view(-1, 4),
        "labels": torch.ones(len(true), dtype=torch.int64),
        "difficult": torch.tensor([box in difficult for box in true], dtype=torch.bool),
    }


@pytest.mark.parametrize(
    ("case", "all_points", "eleven_points"),
    [
        (image([A, B], [A, B]), 1, 1),
        (image([], [A]), 0, 0),
        (image([A], [A], labels=[2]), 0, 0),
        (image([A], [A, B]), 1 / 2, 6 / 11),
        (image([A, A, B], [A, B]), (1 + 2 / 3) / 2, (6 + 5 * 2 / 3) / 11),  # the second of two is wrong
        (image([NOWHERE, A, B], [A, B, C]), 2 / 3 * 2 / 3, 7 * 2 / 3 / 11),  # a later peak raises earlier precision
        (image([A], [A, B], difficult=[B]), 1, 1),  # missing a difficult object costs nothing
        (image([B, B, A], [A, B], difficult=[B]), 1, 1),  # nor does finding it, even twice
        (image([B], [A, B], difficult=[B]), 0, 0),  # and it earns nothing
        (image([A, A], [A, [1, 0, 11, 10]]), 1 / 2, 6 / 11),  # unlike COCO's, it does not move on to a free object
        (image([[0, 0, 10, 5]], [A]), 1, 1),  # exactly half
    ],
)
def test_worked_cases(case, all_points, eleven_points):
    found = match([case, image([], [])])
    assert mean_average_precision(found, "map", 0) == pytest.approx(100 * all_points)
    assert mean_average_precision(found, "map", 11) == pytest.approx(100 * eleven_points)


def test_a_loose_box_counts_only_at_the_lower_threshold():
    found = match([image([[0, 0, 10, 7]], [A])])
    assert [mean_average_precision(found, measure, 0).item() for measure in ("map", "map75")] == [100, 0]


@pytest.fixture
def scenes():
    """Objects of three classes that lie apart, each with a loose detection and a stray one."""
    random = torch.Generator().manual_seed(0)
    corners = torch.tensor([[100.0 * n, 0, 100 * n + 40, 40] for n in range(5)])
    scenes = []
    for _ in range(30):
        labels, difficult = torch.randint(1, 4, [5], generator=random), torch.rand(5, generator=random) < 0.2
        boxes = torch.cat([corners + 5 * torch.randn(5, 4, generator=random), corners + 50])
        found = {"boxes": boxes, "labels": labels.repeat(2), "scores": torch.rand(10, generator=random)}
        scenes.append((found, {"boxes": corners, "labels": labels, "difficult": difficult}))
    return scenes


def as_coco(targets):
    notes = []
    for place, target in enumerate(targets):
        for n, (left, top, right, bottom) in enumerate(target["boxes"].tolist()):
            is_difficult = "difficult" in target and target["difficult"][n]
            note = {"id": len(notes) + 1, "image_id": place, "category_id": target["labels"][n].item(), "iscrowd": 0}
            note |= {"bbox": [left, top, right - left, bottom - top], "area": 1e11 if is_difficult else 1}  # ignored
            notes.append(note | ({"score": target["scores"][n].item()} if "scores" in target else {}))
    coco, images = COCO(), [{"id": place} for place in range(len(targets))]
    coco.dataset = {"images": images, "annotations": notes, "categories": [{"id": n} for n in (1, 2, 3)]}
    coco.createIndex()
    return coco


@pytest.mark.parametrize(("points", "steps", "tolerance"), [(11, 11, 1e-6), (0, 100_001, 0.01)])
def test_it_agrees_with_cocos_evaluator_where_their_rules_do(scenes, points, steps, tolerance):
    found, true = zip(*scenes, strict=True)
    coco = COCOeval(as_coco(true), as_coco(found), "bbox")
    coco.params.iouThrs, coco.params.recThrs = np.array([0.5, 0.75]), np.arange(steps) / (steps - 1)
    coco.evaluate()
    coco.accumulate()
    theirs = 100 * coco.eval["precision"][..., 0, -1].mean((1, 2))
    ours = [mean_average_precision(match(scenes), measure, points).item() for measure in ("map", "map75")]
    assert ours == pytest.approx(theirs, abs=tolerance) and 0 < ours[1] < ours[0] < 90


@pytest.mark.parametrize("points", [0, 11])
def test_weights_count_as_repeated_images(scenes, points):
    drawn = np.random.default_rng(0).integers(30, size=(3, 30))
    weights = np.array([np.bincount(row, minlength=30) for row in drawn], float)
    repeated = [mean_average_precision(match(scenes[n] for n in row), "map", points).item() for row in drawn]
    assert mean_average_precision(match(scenes), "map", points, weights) == pytest.approx(repeated)
