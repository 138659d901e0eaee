"""The layers that are written as matrix products, against torch's and torchvision's."""

import pytest
import torch
from torchvision.ops import MultiScaleRoIAlign

from haidbook.detection.roi_align import RoIAlign
from haidbook.segmentation.upsampling import upsampled


def assert_same_with_gradients(ours, theirs, inputs):
    change = torch.randn_like(theirs)
    found, expected = ([one, *torch.autograd.grad(one, inputs, change)] for one in (ours, theirs))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("height", "width"), [(8, 8), (5, 11), (30, 30)])
def test_regions_are_pooled_as_in_torchvision(height, width):
    """Some boxes are smaller than a cell or reach beyond the image, and one image has none."""
    torch.manual_seed(0)
    maps, shapes = torch.randn(3, 4, height, width, requires_grad=True), [(16 * height - 3, 16 * width)] * 3
    corners = [16 * width * torch.rand(count, 2) - 30 for count in (40, 0, 7)]
    boxes = [torch.cat([corner, corner + 150 * torch.rand_like(corner) ** 2], 1) for corner in corners]
    pools = RoIAlign(7, 2), MultiScaleRoIAlign(["0"], 7, 2)
    assert_same_with_gradients(*(pool({"0": maps}, boxes, shapes) for pool in pools), maps)


@pytest.mark.parametrize("size", [(96, 96), (37, 100)])
def test_scores_are_upsampled_as_in_torch(size):
    scores = torch.randn(2, 5, 6, 7, requires_grad=True)
    theirs = torch.nn.functional.interpolate(scores, size, mode="bilinear")
    assert_same_with_gradients(upsampled(scores, size), theirs, scores)
