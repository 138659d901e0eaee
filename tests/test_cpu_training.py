"""The faster ways to train on a processor give what torch's own give."""

from copy import deepcopy
from functools import partial

import pytest
import torch
from torch import nn

from haidlib.study.cpu_training import small_maps_as_products, step


@pytest.mark.parametrize(
    "options",
    [
        {"kernel_size": 3, "padding": 1},
        {"kernel_size": 3, "padding": 1, "stride": 2, "bias": False},
        {"kernel_size": 1, "stride": 2},
        {"kernel_size": 3, "padding": 4, "dilation": 4},
        {"kernel_size": (2, 3), "padding": (0, 2), "stride": (2, 1), "dilation": (1, 2)},
        {"kernel_size": 3, "padding": 1, "padding_mode": "reflect"},
        {"kernel_size": 3, "padding": "same"},
        {"kernel_size": 3, "groups": 2},
    ],
)
def test_a_small_convolution_and_its_gradients_are_torchs(options):
    """Small whole numbers are exact in bfloat16."""
    torch.manual_seed(0)
    layer, maps = nn.Conv2d(4, 16, **options), torch.randint(-1, 2, (2, 4, 5, 6)).float().requires_grad_()
    for weight in layer.parameters():
        weight.data = torch.randint(-1, 2, weight.shape).float()
    with small_maps_as_products(layer), torch.autocast("cpu", torch.bfloat16):
        ours = layer(maps).float()
    theirs = layer(maps)
    change = torch.randint(-1, 2, theirs.shape).float()
    gradients = partial(torch.autograd.grad, inputs=[maps, *layer.parameters()], grad_outputs=change)
    torch.testing.assert_close([ours, *gradients(ours)], [theirs, *gradients(theirs)])
    assert "forward" not in vars(layer)


@pytest.mark.parametrize("optimiser", [torch.optim.AdamW, partial(torch.optim.SGD, momentum=0.9)])
def test_a_fused_step_is_the_plain_one(optimiser):
    plain = nn.Sequential(nn.Conv2d(3, 5, (2, 3)), nn.Conv2d(5, 4, 1)).to(memory_format=torch.channels_last)
    fused, images = deepcopy(plain), torch.randn(2, 3, 6, 6)
    for network, is_fused, take_step in (plain, False, lambda one: one.step()), (fused, True, step):
        own = optimiser(network.parameters(), lr=0.01, fused=is_fused)
        for _ in range(3):
            own.zero_grad()
            network(images).square().mean().backward()
            take_step(own)
    torch.testing.assert_close(fused.state_dict(), plain.state_dict())
