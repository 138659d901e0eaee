# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do small images need many shapes?
#
# A 32-pixel image has little fine detail to lose. The paper argues that lost detail is why networks learn less
# from drawings than from photographs. If so, the gap should nearly close on CIFAR-10.
#
# **The claim** (section 4.2): it does. **Our rule**, fixed before the run: the claim holds if accuracy rises with
# the number of shapes, and the 95% interval of raster minus 100 shapes lies below 4 points.

# %% tags=["remove-input"]
from haidlib.study import plots
from haidlib.study.claims import PUBLISHED, small_gap
from haidlib.study.results import Run, recorded

plots.use_theme()
paper = PUBLISHED["cifar10"]
record = recorded("cifar10")
if record:
    verdicts = {effort: small_gap(rows) for effort, rows in record.summary.groupby("effort")}
    plots.show_verdict(verdicts.get("primitive"), "With drawings like the authors' (the `primitive` effort)")
    plots.show_verdict(verdicts.get("fast"), "With our closer drawings (the `fast` effort)")
else:
    plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level, beside the paper's"}}
if record:
    gaps = record.summary.query("level != 'raster'").groupby("effort", sort=False).last()
    found = " and ".join(f"{row.gap:.1f} ({effort})" for effort, row in gaps.iterrows())
    plots.plot_accuracy(record.summary, f"At the top level, the gap to raster is {found} points", paper)
    plots.show_accuracy(record.summary, paper)

# %% tags=["remove-input"]
import pandas as pd
from IPython.display import Markdown, display

if record and "primitive" in verdicts:
    ours = record.summary.query("effort == 'primitive'").set_index("level")["accuracy"]
    beyond = pd.Series({level: ours[level] - value for level, value in paper.items() if level in ours.index})
    drawings = beyond.drop("raster")
    text = (
        f"With the `primitive` effort, our accuracy on drawings differs from the paper's by {drawings.min():+.1f} to"
        f" {drawings.max():+.1f} points, and on raster images by {beyond['raster']:+.1f}. The authors' raster network"
        " read JPEG copies, and ours reads the originals. We have not tested how much of the difference that explains."
    )
    display(Markdown(text))

# %% [markdown]
# Each network is trained and tested at one level. The intervals come from resampling seeds and test images
# together, and a gap compares the same seeds and images. A few seeds give only a rough idea of training noise.
#
# The two efforts differ because Primitive, the authors' tool, writes an SVG that is not the picture that it
# optimised. At 32 pixels that costs much of the fidelity: see [how the generator works](generator.ipynb).
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
COPIES = {"e017049630dd6eae": "the PNG copy in github.com/m1tsake/jqxx at b1cd8fa"}
if record:
    about, trials = record.about, record.rows
    source = f"{COPIES.get(about['digest'], about['data'])} (digest {about['digest']})"
    recipe = f"Adam at {about['learning_rate']}, batch {about['batch_size']}, {about['epochs']} epochs"
    error = trials.query("level == 100").groupby("effort", sort=False)["rmse"].mean()
    departures = [
        ("Images", "50,000 and 10,000", f"{about['train']:,} and {about['test']:,}, from {source}"),
        ("Drawn by", "Primitive, mode 0", f"haidlib, mode {about['mode']}"),
        ("Levels", "mostly separate runs", "prefixes of one run"),
        ("Test RMSE at 100 shapes", "not given", ", ".join(f"{value:.1f} ({name})" for name, value in error.items())),
        ("Raster images", "JPEG copies", "lossless"),
        ("Rasteriser", "an SVG library, on each access", "haidlib's, once"),
        ("Recipe", "Adam at 0.001, batch 256, 10 epochs", recipe),
        ("Seeds", "one result, no spread", str(trials["seed"].nunique())),
        ("Hardware", "NVIDIA A100", ", ".join(trials["device"].unique())),
    ]
    plots.show_table(pd.DataFrame(departures, columns=["", "The paper", f"Ours ({record.profile} profile)"]))

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) on CIFAR-10 with `haid run --profile cpu cifar10`.

# %% tags=["parameters"]
data = "demo"  # "cifar10", or a folder with {train,test}/<class>/ and images of one size
efforts = ["primitive", "fast"]
levels = [10, 30, 50, 100]
mode = "0"
seeds = [0, 1, 2]
epochs = 10
batch_size = 256
learning_rate = 0.001

# %% [markdown]
# Each image is drawn once for each effort. A lower level is the first shapes of that drawing.

# %% mystnb={"image": {"alt": "Test images at each level, for each effort"}}
from haidlib.datasets import HAID
from haidlib.study.stores import drawn

stores = {effort: drawn(data, levels, mode=mode, effort=effort) for effort in efforts}
store = stores[efforts[0]]
test_set = HAID(store, "raster", "test")
shown = [*levels, "raster"]
samples = {
    f"{test_set.classes[test_set.targets[index]]}\n{effort}": [HAID(stores[effort], n, "test")[index][0] for n in shown]
    for index in (0, len(test_set) // 4)
    for effort in efforts
}
plots.show_pictures(samples, [plots.level_name(level) for level in shown], "Two test images at each level")

# %% [markdown]
# The network and recipe are the authors': three convolutions, no augmentation, and the last epoch is tested.
# Pooling comes before the ReLU here, which gives the same function for less work.

# %%
from functools import partial

import torch
from torch import nn

from haidlib.study.training import normalise, predict, to_device, train


def network(classes, height, width):
    layers = []
    for before, after in (3, 32), (32, 64), (64, 128):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(128 * (height // 8) * (width // 8), classes))


def train_and_test(datasets, seed, epochs, batch_size, learning_rate, effort, level):
    training, test = map(to_device, datasets)
    standardise = normalise(mean=(0.4914, 0.4822, 0.4465), deviation=(0.2023, 0.1994, 0.2010))
    torch.manual_seed(seed)
    model = network(len(datasets[0].classes), *test.images.shape[2:])
    adam = partial(torch.optim.Adam, lr=learning_rate, fused=True)
    loss = train(model, training, standardise, adam, epochs=epochs, batch_size=batch_size)
    predicted = predict(model, test, standardise)
    accuracy = 100 * (predicted == test.labels.cpu().numpy()).mean()
    lost = test.images.float() - to_device(HAID(datasets[1].store, "raster", "test")).images
    rmse = lost.square().mean((1, 2, 3)).sqrt().mean().item()
    return {"accuracy": round(accuracy, 2), "loss": round(loss, 4), "rmse": round(rmse, 2), "predicted": predicted}


# %% [markdown]
# One trial trains one network. Finished trials are remembered, so a rerun does only what has changed.

# %%
import numpy as np

from haidlib.study.claims import summarise
from haidlib.study.trials import grid, predictions, run_trials

trials = grid(effort=efforts, level=levels, seed=seeds) + grid(effort=["none"], level=["raster"], seed=seeds)
for trial in trials:
    source = stores.get(trial["effort"], store)
    trial["datasets"] = [HAID(source, trial["level"], split) for split in ("train", "test")]
recipe = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
rows = run_trials(train_and_test, trials, **recipe).drop(columns="datasets")


def summary_of(effort):
    by_level = rows[rows["effort"].isin([effort, "none"])].groupby("level", sort=False)["trial"]
    answers = {level: np.array([predictions(trial)["predicted"] for trial in group]) for level, group in by_level}
    return summarise({level: answer == test_set.targets for level, answer in answers.items()})


summary = pd.concat({effort: summary_of(effort) for effort in efforts}, names=["effort"]).reset_index("effort")

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy by level in the run just executed"}}
from pathlib import Path

plots.plot_accuracy(summary, f"This run, on {Path(data).name}: accuracy by level")
plots.show_accuracy(summary)
if data != "demo":
    for effort, table in summary.groupby("effort", sort=False):
        plots.show_verdict(small_gap(table), f"In this run, with the `{effort}` effort")

about = {
    "data": Path(data).name,
    "digest": store.source_digest,
    "train": len(store.rows("train")),
    "test": len(test_set),
}
Run("cifar10", rows, summary, about | {"mode": mode} | recipe).save()
