"""What training does for a GPU. Without one, the meta device stands for a card of a given size."""

from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from haidlib.cli import main
from haidlib.study import gpu_memory, image_cache, trials
from haidlib.study.hardware import device
from haidlib.study.image_cache import ImageCache
from haidlib.study.models import classifier
from haidlib.study.training import train

META = torch.device("meta")


@pytest.fixture
def card(monkeypatch):
    """Return a function that makes torch report a card with so many gigabytes."""

    def install(free, cached=0, where=META):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free * 1e9, 0))
        monkeypatch.setattr(torch.cuda, "memory_reserved", lambda: (cached + 1) * 1e9)
        monkeypatch.setattr(torch.cuda, "memory_allocated", lambda: 1e9)
        monkeypatch.setattr(gpu_memory, "device", lambda: where)

    return install


def cached_images(gigabytes):
    data = ImageCache([(np.zeros((1, 1, 3), np.uint8), 0)])
    data.pixels = torch.zeros(1, dtype=torch.uint8).expand(int(gigabytes * 1e9))
    return data


def on_meta(name, dtype):
    """Return a network, and its loss on images of 224 pixels."""
    with META:
        network = classifier(name, 100).to(dtype)
    return network, lambda batch: network(torch.empty(len(batch), 3, 224, 224, dtype=dtype, device=META)).sum()


def test_the_estimate_is_what_a_network_is_known_to_keep():
    """Each linear layer keeps its input, and the ReLU its output, which is the second one's input."""
    network = nn.Sequential(nn.Linear(100, 1000, bias=False), nn.ReLU(), nn.Linear(1000, 2, bias=False))
    estimate = partial(gpu_memory.step_memory, network, lambda batch: network(torch.ones(len(batch), 100)).sum())
    assert estimate(0) == 5 * 4 * 102_000 and estimate(256) - estimate(0) == 1.25 * 256 * 4 * 1100


@pytest.mark.parametrize(
    ("free", "cached", "images", "recomputes", "keeps_images"),
    [
        (15, 0, 27, True, False),
        (23, 0, 11, False, False),  # the images would fit in half of it, but not beside the activations
        (23, 0, 3, False, True),
        (79, 0, 27, False, True),
        (9, 70, 27, False, True),  # a later trial, when torch holds most of the card for reuse
    ],
)
def test_activations_come_first_and_then_images(card, free, cached, images, recomputes, keeps_images):
    (network, loss), data = on_meta("resnet50", torch.bfloat16), cached_images(images)
    card(free, cached)
    with gpu_memory.within_gpu_memory(network, data, loss, 256) as does_recompute:
        assert (does_recompute, data.pixels.is_meta) == (recomputes, keeps_images)
    assert data.pixels.is_cpu and not any("forward" in vars(layer) for layer in network.modules())


@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_the_papers_recipe_fits_a_card_of_16_gb(card, name, dtype):
    (network, loss), data = on_meta(name, dtype), cached_images(27)
    card(15)
    with gpu_memory.within_gpu_memory(network, data, loss, 256):
        assert 1e9 < gpu_memory.step_memory(network, loss, 256) < 13e9


@pytest.mark.parametrize("name", ["resnet10", "mobilenet_v2_short"])
def test_recomputing_changes_neither_gradients_nor_batch_statistics(card, name):
    images, data, plain = torch.randn(6, 3, 32, 32), cached_images(0), classifier(name, 3)
    recomputed = deepcopy(plain)
    torch.manual_seed(0)
    plain(images).square().sum().backward()
    card(0)
    with gpu_memory.within_gpu_memory(recomputed, data, lambda batch: recomputed(images[batch]), 6) as recomputes:
        torch.default_generator.manual_seed(0)
        recomputed(images).square().sum().backward()
    assert recomputes
    torch.testing.assert_close(recomputed.state_dict(), plain.state_dict(), rtol=0, atol=0)
    torch.testing.assert_close(*([weight.grad for weight in one.parameters()] for one in (recomputed, plain)))


def test_images_that_stay_on_disk_reach_the_device_in_one_piece(photo, monkeypatch):
    data = ImageCache([(photo[: 5 + n, : 9 - n], n) for n in range(4)])
    monkeypatch.setattr(image_cache, "device", lambda: META)
    batch = data.batch(torch.tensor([3, 0]))
    assert [(one.shape, one.storage_offset(), one.is_meta) for one in batch] == [
        ((3, 8, 6), 0, True),
        ((3, 5, 9), 3 * 8 * 6, True),
    ]


@pytest.mark.parametrize("fixed_shapes", [False, True])
def test_the_autotuner_is_on_only_while_shapes_are_fixed(fixed_shapes):
    seen, data = [], (torch.rand(4, 3), torch.arange(4) % 2)

    def note(inputs):
        seen.append(torch.backends.cudnn.benchmark)
        return inputs

    train(nn.Linear(3, 2), data, note, torch.optim.Adam, epochs=1, fixed_shapes=fixed_shapes)
    assert seen == [fixed_shapes] and not torch.backends.cudnn.benchmark


@pytest.mark.parametrize(("uses_gpu", "processes"), [(True, 1), (False, 6)])
def test_only_trials_that_use_the_gpu_run_one_at_a_time(card, monkeypatch, uses_gpu, processes):
    started = []
    card(80)
    monkeypatch.setattr(trials, "cores", lambda: 6)
    monkeypatch.setattr(trials, "_run_locally", lambda jobs, workers, uses_gpu: started.append(workers))
    trials.run_trials(dict, [], uses_gpu=uses_gpu)
    assert started == [processes]


def test_the_check_fails_without_a_gpu(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert main(["check-gpu"]) == 1
    assert "no GPU that works" in capsys.readouterr().err


def test_the_check_trains_each_kind_of_network(capsys):
    notebooks = ["miniimagenet", "detection", "segmentation"]
    assert main(["check-gpu", *notebooks, "--profile", "demo", "--batches", "1", "--allow-cpu"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[0] for row in rows] == notebooks
    assert all(float(speed.replace(",", "")) > 0 for row in rows for speed in row[-2:])


@pytest.mark.gpu
def test_every_network_of_the_paper_trains_on_the_gpu():
    assert device().type == "cuda" and main(["check-gpu", "--batches", "2"]) == 0
