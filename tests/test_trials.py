from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torchvision.transforms import v2

from haidlib.datasets import HAID, build
from haidlib.identity.fingerprint import fingerprint
from haidlib.study import training
from haidlib.study.batches import Tensors, to_device
from haidlib.study.training import normalise, predict, train
from haidlib.study.trials import grid, predictions, run_trials

CELL = """
import torch
from torch import nn
WIDTH = 4
unrelated = 1
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(WIDTH, 2)
def helper(x, offset=0):
    return x + 1 if x < 50 else helper(x - 1)
def trial(level, seed, log):
    "The docstring."
    with open(log, "a") as file:
        file.write(".")
    if level < 0:
        torch.manual_seed(log.classes)  # cloudpickle takes this for torch.classes
    return {"score": helper(level), "weights": Net().layer.weight.detach().numpy()}
"""


def defined(source):
    """The function `trial`, as a notebook would define it."""
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope["trial"]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("import torch", "# A comment.\n\nimport torch", False),
        ("The docstring.", "Another.", False),
        ("unrelated = 1", "unrelated = 2", False),
        ("WIDTH = 4", "WIDTH = 5", True),
        ("x + 1", "x + 2", True),
        ("offset=0", "offset=1", True),
        ("(WIDTH, 2)", "(WIDTH, 3)", True),
        ("trial(level, seed,", "trial(seed, level,", True),
        ("nn.Linear", "nn.Embedding", True),
    ],
)
def test_identity_follows_the_code_that_is_used(old, new, changes):
    assert (fingerprint(defined(CELL)) != fingerprint(defined(CELL.replace(old, new)))) == changes


def test_identity_follows_objects_and_data(make_images, tmp_path):
    for make in (
        lambda n: v2.Compose([v2.Resize(n)]),
        lambda n: partial(torch.optim.Adam, lr=n),
        lambda n: torch.full((2,), n),
        lambda n: normalise([n] * 3, [1] * 3),
        lambda n: nn.Sequential(nn.Dropout(n / 10)),
        lambda n: HAID(build(make_images(["a.png"]), tmp_path / "store", 9), n),
        lambda n: build(make_images(["a.png"]), tmp_path / f"store{n}", 9, seed=n),
    ):
        assert fingerprint(make(3)) == fingerprint(make(3)) != fingerprint(make(4))


def test_identity_follows_the_training_loop(monkeypatch):
    before = fingerprint(train)
    monkeypatch.setitem(training.SCHEDULES, "constant", lambda progress: 0.5)
    assert fingerprint(train) != before


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_finished_trials_are_skipped_and_edited_ones_run_again(tmp_path, workers):
    log = tmp_path / "log"
    run = partial(run_trials, workers=workers, log=str(log))
    rows = run(defined(CELL), grid(level=[10, 30], seed=[0, 1]))
    assert rows[["level", "seed", "score"]].to_numpy().tolist() == [[10, 0, 11], [10, 1, 11], [30, 0, 31], [30, 1, 31]]
    assert {"seconds", "device", "commit"} < set(rows)
    weights = [predictions(trial)["weights"].tolist() for trial in rows["trial"]]
    assert weights[0] == weights[2] != weights[1]
    assert run(defined(CELL), grid(level=[10, 30, 40], seed=[0, 1]))[:4].equals(rows)
    assert len(log.read_text()) == 6
    assert run(defined(CELL.replace("x + 1", "x + 2")), grid(level=[10], seed=[0]))["score"].tolist() == [12]


def bright_or_dark(seed, fuse):
    """Learn to tell bright images from dark ones. The file `fuse`, if there, breaks off the third epoch."""
    labels = torch.arange(64) % 2
    images = (torch.rand(64, 3, 4, 4) * 100 + 120 * labels.view(-1, 1, 1, 1)).to(torch.uint8)
    data, batches = Tensors(images.to(training.device()), labels.to(training.device())), []

    def transform(batch):
        batches.append(len(batch))
        if len(batches) == 10 and fuse.exists():
            raise KeyboardInterrupt
        return normalise([0.5] * 3, [0.25] * 3)(batch)

    model = nn.Sequential(nn.Flatten(), nn.Dropout(0.1), nn.Linear(48, 2))
    loss = train(model, data, transform, partial(torch.optim.Adam, lr=0.01), epochs=5, batch_size=16)
    return {"batches": len(batches), "loss": loss, "right": predict(model, data, transform) == labels.numpy()}


def test_training_learns_and_resumes_to_the_same_result(tmp_path):
    whole = run_trials(bright_or_dark, grid(seed=[0]), fuse=tmp_path / "absent").iloc[0]
    assert predictions(whole.trial)["right"].all()
    fuse = tmp_path / "fuse"
    fuse.touch()
    with pytest.raises(KeyboardInterrupt):
        run_trials(bright_or_dark, grid(seed=[0]), fuse=fuse)
    fuse.unlink()
    resumed = run_trials(bright_or_dark, grid(seed=[0]), fuse=fuse).iloc[0]
    assert (whole.batches, resumed.batches, resumed.loss) == (20, 12, whole.loss)


def test_tensors_match_torchvisions_pipeline(make_images, tmp_path):
    store = build(make_images(["a/1.png", "b/2.png"]), tmp_path / "store", 5)
    mean, deviation = [0.4, 0.5, 0.6], [0.1, 0.2, 0.3]
    usual = v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(mean, deviation)])
    data = to_device(HAID(store, 5))
    expected = torch.stack([image for image, _ in HAID(store, 5, transform=usual)])
    torch.testing.assert_close(normalise(mean, deviation)(data.images).cpu(), expected)
    assert data.labels.tolist() == [0, 1]


def test_images_of_different_sizes_are_refused():
    with pytest.raises(ValueError, match="resize"):
        to_device([(np.zeros((4, 4, 3), np.uint8), 0), (np.zeros((1, 4, 3), np.uint8), 0)])


def test_identity_follows_a_module_that_the_trial_imports(tmp_path, monkeypatch):
    (tmp_path / "my_models.py").write_text("def width():\n    return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    trial = defined("def trial():\n    from my_models import width\n    return width()")
    before = fingerprint(trial)
    monkeypatch.setattr("my_models.width", lambda: 2)
    assert fingerprint(trial) != before


def test_a_level_keeps_its_identity_in_another_store(make_images, tmp_path):
    images = make_images(["a.png"])
    short, long, other = (build(images, tmp_path / str(n), n, seed=seed) for n, seed in ((5, 0), (9, 0), (7, 1)))
    assert fingerprint(HAID(short, 5)) == fingerprint(HAID(long, 5)) != fingerprint(HAID(other, 5))
    assert fingerprint(HAID(short, "raster")) == fingerprint(HAID(other, "raster"))
