"""The training loop: the data that it takes, its schedule, and the runs that must fail."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, SubsetRandomSampler, TensorDataset
from torchvision.transforms import v2

from haidlib.datasets import HAID, build
from haidlib.study.augment import Augmentation
from haidlib.study.training import normalise, train
from haidlib.study.trials import run_trials

ADAM = partial(torch.optim.Adam, lr=0.1)
TO_FLOAT = v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])


@pytest.fixture
def colours(tmp_path):
    """A store of red and of blue images."""
    for colour in "red", "blue":
        (tmp_path / "images" / colour).mkdir(parents=True)
        for number in range(8):
            image = Image.new("RGB", (12, 12), colour)
            image.putpixel((number, 0), (0, 0, 0))
            image.save(tmp_path / "images" / colour / f"{number}.png")
    return build(tmp_path / "images", tmp_path / "store", [2])


def mean_colour():
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, 2))


def tensors(store):
    return next(iter(DataLoader(HAID(store, 2, transform=TO_FLOAT), batch_size=16)))


@pytest.mark.parametrize(
    ("make", "transform"),
    [
        (lambda store: HAID(store, 2), None),
        (lambda store: HAID(store, 2), normalise([0, 0, 0], [1, 1, 1])),
        (lambda store: HAID(store, 2), Augmentation(8, normalise([0, 0, 0], [1, 1, 1]))),
        (lambda store: HAID(store, "raster", transform=TO_FLOAT), v2.Normalize([0, 0, 0], [1, 1, 1])),
        (lambda store: DataLoader(HAID(store, 2, transform=TO_FLOAT), batch_size=4, shuffle=True), nn.Identity()),
        (tensors, None),
        (lambda store: tuple(part.numpy() for part in tensors(store)), None),
        (lambda store: TensorDataset(*tensors(store)), None),
    ],
)
def test_each_kind_of_data_is_learnt(colours, make, transform):
    torch.manual_seed(0)
    model, (images, labels) = mean_colour(), tensors(colours)
    loss = train(model, make(colours), transform, ADAM, epochs=15, batch_size=4)
    assert loss < 0.4 and model.cpu()(images).argmax(1).tolist() == labels.tolist()


def test_a_step_is_the_one_that_plain_torch_takes():
    inputs, targets = torch.rand(6, 3), torch.rand(6, 2)
    ours, theirs = nn.Linear(3, 2), nn.Linear(3, 2)
    theirs.load_state_dict(ours.state_dict())
    reported = train(
        ours, (inputs, targets), None, torch.optim.SGD(ours.parameters(), 0.5), epochs=1, loss=nn.MSELoss()
    )
    (loss := nn.functional.mse_loss(theirs(inputs), targets)).backward()
    assert reported == pytest.approx(loss.item(), rel=0.02)  # the loop may use bfloat16
    assert torch.allclose(ours.weight.cpu(), theirs.weight - 0.5 * theirs.weight.grad, atol=0.01)


def test_a_loader_keeps_its_sampler_and_a_data_set_its_random_transform(colours):
    seen = []
    loader = DataLoader(
        TensorDataset(torch.arange(9.0)[:, None], torch.zeros(9).long()), 2, sampler=SubsetRandomSampler([1, 5, 7])
    )
    train(nn.Linear(1, 2), loader, lambda inputs: seen.extend(inputs[:, 0].tolist()) or inputs, ADAM, epochs=1)
    assert sorted(seen) == [1, 5, 7]
    reads = []
    train(mean_colour(), HAID(colours, 2, transform=lambda image: reads.append(1) or image), None, ADAM, epochs=3)
    assert len(reads) == 3 * 16


def test_any_loss_needs_only_data_with_a_length():
    model, values = nn.Linear(1, 1, bias=False), torch.tensor([1.0, 2.0, 6.0])

    def distance(model, data, transform, indices):
        return (model.weight.cpu() - data[indices]).square().mean()

    train(model, values, None, partial(torch.optim.SGD, lr=0.3), epochs=20, loss=distance)
    assert model.weight.item() == pytest.approx(3, abs=1e-3)


def test_images_of_several_sizes_are_named_as_the_cause():
    data = [(np.zeros((4, width, 3), np.uint8), 0) for width in (4, 5, 6)]
    for transform in None, normalise([0.5] * 3, [0.5] * 3):
        with pytest.raises(ValueError, match="differ in size"):
            train(mean_colour(), data, transform, ADAM, epochs=1)


def test_the_best_epoch_is_kept_and_the_rate_follows_the_schedule():
    data, model = (torch.rand(10, 3), torch.arange(10) % 2), nn.Linear(3, 2)
    scores, seen, rates = iter([1, 5, 2, 5, 0]), [], []

    def validate():
        seen.append(model.weight.detach().clone())
        return next(scores)

    optimiser = torch.optim.SGD(model.parameters(), lr=2)
    optimiser.register_step_pre_hook(lambda optimiser, *_: rates.append(optimiser.param_groups[0]["lr"]))
    train(model, data, None, optimiser, epochs=5, batch_size=10, schedule="triangle", validate=validate)
    assert torch.equal(model.weight, seen[1]) and not torch.equal(seen[1], seen[4])
    assert rates == pytest.approx([1, 1.75, 1.25, 0.75, 0.25])


@pytest.mark.parametrize(("count", "sizes"), [(65, [32, 33]), (70, [32, 32, 6]), (1, [1])])
def test_a_tiny_last_batch_joins_the_one_before(count, sizes):
    data, seen = (torch.rand(count, 3), torch.zeros(count, dtype=int)), []
    train(nn.Linear(3, 2), data, lambda x: seen.append(len(x)) or x, torch.optim.SGD, epochs=1, batch_size=32)
    assert seen == sizes


def regress(rate, epochs=3, count=8, score=1.0):
    data, sgd = (100 * torch.rand(count, 3), torch.rand(count, 1)), partial(torch.optim.SGD, lr=rate)
    return {"loss": train(nn.Linear(3, 1), data, None, sgd, epochs=epochs, validate=lambda: score, loss=nn.MSELoss())}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rate": 1e9, "epochs": 9}, "diverged"),
        ({"rate": math.inf, "epochs": 1}, "diverged"),  # only the last step spoils the weights
        ({"rate": 0, "score": math.nan}, "diverged"),
        ({"rate": 0, "epochs": 0}, "number of epochs"),
        ({"rate": 0, "epochs": -1}, "number of epochs"),
        ({"rate": 0, "count": 0}, "no data"),
    ],
)
def test_a_training_without_a_result_fails_and_is_not_kept(haid_home, settings, cause):
    with pytest.raises(ValueError, match=cause):
        run_trials(regress, [settings])
    assert not [
        path for path in (haid_home / "trials").rglob("*") if path.name == "row.json" or path.suffix in (".pt", ".npz")
    ]
