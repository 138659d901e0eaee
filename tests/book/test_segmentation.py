"""The segmentation chapter: its network, its score, its rules and its record."""

import numpy as np
import pytest
import torch
from sklearn.metrics import jaccard_score
from torchvision.models.segmentation import deeplabv3_resnet50
from transfer_helpers import backwards, method, outcomes, released, table

from haidbook.segmentation import training as segmentation
from haidbook.segmentation.chapter import CHAPTER, PUBLISHED, between, rises

DEEPLAB = PUBLISHED["resnet50"]


def test_the_full_deeplab_is_torchvisions():
    ours = method("segmentation", "paper").recipe.network("resnet50", None)
    theirs = deeplabv3_resnet50(weights_backbone=None, num_classes=21)
    theirs.load_state_dict(ours.state_dict())
    images = torch.randn(1, 3, 64, 64)
    assert repr(ours.classifier[0]) == repr(theirs.classifier[0])
    ours.eval(), theirs.eval()
    assert torch.equal(ours.classifier(ours.backbone(images)), theirs.classifier(theirs.backbone(images)["out"]))
    torch.testing.assert_close(ours(images), theirs(images)["out"])  # the two enlarge with different rounding


def test_miou_comes_from_one_matrix_over_all_images():
    truths, answers = torch.randint(4, (3, 9, 9)), torch.randint(5, (3, 9, 9))
    truths[0], truths[1, :4] = 1, 255
    matrices = np.array(list(map(segmentation.confusion, truths, answers)))
    for counts, drawn in ([1, 1, 1], [0, 1, 2]), ([2, 0, 1], [0, 0, 2]):
        truth, answer = truths[drawn], answers[drawn]
        expected = jaccard_score(truth[truth < 255], answer[truth < 255], labels=range(4), average="macro")
        assert segmentation.mean_iou(matrices, np.array([counts], float)) == pytest.approx(100 * expected)
    assert segmentation.mean_iou(matrices) == pytest.approx(segmentation.mean_iou(matrices, np.ones((1, 3))))


@pytest.mark.parametrize(
    ("rule", "scores", "outcome"),
    [
        (between, DEEPLAB | {"raster": 52}, "holds"),
        (between, DEEPLAB | {"raster": 50}, "inconclusive"),  # no evidence at the upper end
        (between, DEEPLAB | {10: 30}, "fails"),
        (between, DEEPLAB | {1000: 55}, "fails"),
        (between, DEEPLAB | {10: 38.6}, "inconclusive"),
        (rises, DEEPLAB, "holds"),
        (rises, PUBLISHED["mobilenet_v2"] | {"raster": 41}, "holds"),
        (rises, backwards(DEEPLAB), "fails"),
        (rises, {"random": 1, 100: 2, "raster": 3}, "not run"),
    ],
)
def test_each_rule(rule, scores, outcome):
    assert rule(table(scores)).outcome == outcome


def test_the_record_of_0_4_0_is_judged_anew_and_its_pretraining_becomes_a_part():
    run = released(CHAPTER)
    assert outcomes(run) == {"segmentation.between": "inconclusive", "segmentation.rises": "holds"}
    assert run.provenance.images == {"train": 422, "test": 210}
    assert run.provenance.parts["pretraining"].images == {"train": 9600, "val": 1200, "test": 1200}
    assert CHAPTER.details(run)["Head"] == "64 channels, at a stride of 16"
    assert "clearly beats random weights at 10, 100 and 1,000 shapes" in CHAPTER.answer(run)
