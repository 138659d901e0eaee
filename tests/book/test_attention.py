"""The attention chapter: its maps, its rule and its record."""

import numpy as np
import pytest
import torch
from transfer_helpers import method, outcomes, released, table

from haidbook.attention import heat_maps as attention
from haidbook.attention.chapter import CHAPTER, most_concentrated
from haidbook.detection.chapter import PUBLISHED
from haidbook.transfer.backbones import backbone_layers

RCNN = PUBLISHED["resnet50"]


def test_the_share_of_attention():
    mask = torch.zeros(40, 80, dtype=torch.uint8)
    mask[:, :10], mask[:, 10:12] = 3, 255
    in_mask, in_box = attention.object_regions(mask, torch.tensor([[0.0, 0, 40, 40], [20, 0, 40, 40]]))
    left, even = np.float32(np.arange(80) < 20)[None].repeat(40, 0), np.ones((4, 8), np.float32)
    shares = [attention.share_inside(found, region) for found in (left, even, 0 * even) for region in (in_mask, in_box)]
    assert shares == pytest.approx([50, 100, 12.5, 50, 12.5, 50])


def test_grad_cam_equals_its_definition_and_covers_no_padding():
    correlations = []
    for seed in range(5):
        torch.manual_seed(seed)
        network, seen = method("attention", longest=64).recipe.network("resnet10", None).eval(), []
        image = torch.randint(256, (3, 36, 64), dtype=torch.uint8)
        (found,) = attention.attention_maps(network, [image], 2)
        network.backbone[0].register_forward_hook(lambda _, inputs, output, seen=seen: seen.append(output))
        (gradient,) = torch.autograd.grad(network([image / 255])[0]["scores"][:2].sum(), seen)
        expected = (gradient.float().mean((2, 3), keepdim=True) * seen[0].float()).sum(1).relu().detach()
        assert found.shape == (36, 64)
        if expected.any():  # an untrained network's map may be negative all over
            correlations.append(np.corrcoef(expected.ravel(), found[::16, ::16].ravel())[0, 1])
    assert correlations and min(correlations) > 0.999


def test_a_cell_is_shown_where_it_looks():
    torch.manual_seed(0)
    layers, image = backbone_layers("resnet10", None, 16)[0].eval(), torch.randn(1, 3, 320, 320, requires_grad=True)
    (gradient,) = torch.autograd.grad(layers(image)[..., 9, 11].sum(), image)
    rows, columns = gradient[0].abs().sum(0).nonzero().T.float()
    cells = np.zeros((20, 20), np.float32)
    cells[9, 11] = 1
    peak = np.unravel_index(attention.in_pixels(cells, 16, (320, 320)).argmax(), (320, 320))
    assert peak == ((rows.min() + rows.max()) / 2, (columns.min() + columns.max()) / 2)


@pytest.mark.parametrize(
    ("change", "lift", "detection", "outcome"),
    [
        ({}, 5, RCNN, "holds"),
        ({100: 35}, 5, RCNN, "fails"),
        ({1000: 50}, 5, RCNN, "fails"),
        ({100: 40.1}, 5, RCNN, "inconclusive"),
        ({"untrained": 40}, 5, RCNN, "holds"),  # a failed control hides no clear difference
        ({100: 35}, -0.1, RCNN, "fails"),
        ({100: 40.1}, 5, RCNN | {"random": 27}, "inconclusive"),
    ],
)
def test_the_rule_for_attention(change, lift, detection, outcome):
    shares = table({10: 30, 100: 45, 1000: 40, "raster": 40, "untrained": 25} | change, baseline="untrained")
    shares = shares.assign(lift=lift + 1, lift_low=lift, lift_high=lift + 2)
    assert most_concentrated(shares, table(detection)).outcome == outcome


def test_the_record_of_0_4_0_stays_inconclusive_and_shows_its_three_controls():
    run = released(CHAPTER)
    assert outcomes(run) == {"attention.most_concentrated": "inconclusive"}
    assert run.extra["verdicts"]["measure"].tolist() == ["gap@100", "pretraining_helps", "gain@raster", "lift@raster"]
    assert set(run.extra["verdicts"]["condition"]) == {"resnet10"} and "unable to tell" in CHAPTER.answer(run)
