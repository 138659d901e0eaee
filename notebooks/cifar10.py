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
from haidbook.shared import plots
from haidbook.shared.rules import small_gap
from haidlib.study import published
from haidlib.study.results import Run, recorded

plots.use_theme()
paper = published.CIFAR10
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

if record and "primitive" in verdicts:
    ours = record.summary.query("effort == 'primitive'").set_index("level")["accuracy"]
    beyond = pd.Series({level: ours[level] - value for level, value in paper.items() if level in ours.index})
    drawings = beyond.drop("raster")
    text = (
        f"With the `primitive` effort, our accuracy on drawings differs from the paper's by {drawings.min():+.1f} to"
        f" {drawings.max():+.1f} points, and on raster images by {beyond['raster']:+.1f}. The authors' raster network"
        " read JPEG copies, and ours reads the originals. We have not tested how much of the difference that explains."
    )
    plots.show_text(text)

# %% [markdown]
# Each network is trained and tested at one level. The intervals come from resampling seeds and test images
# together, and a gap compares the same seeds and images. A few seeds give only a rough idea of training noise.
#
# The two efforts differ because Primitive, the authors' tool, writes an SVG that is not the picture that it
# optimised. At 32 pixels that costs much of the fidelity: see [how the generator works](generator.ipynb).
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    about, trials = record.about, record.rows
    recipe = f"Adam at {about['learning_rate']}, batch {about['batch_size']}, {about['epochs']} epochs"
    error = trials.query("level == 100").groupby("effort", sort=False)["rmse"].mean()
    departures = [
        ("Images", "50,000 and 10,000", f"{about['train']:,} and {about['test']:,}, from {record.copy}"),
        ("Drawn by", "Primitive, mode 0", f"haidlib, mode {about['mode']}"),
        ("Levels", "mostly separate runs", "prefixes of one run"),
        ("Test RMSE at 100 shapes", "not given", ", ".join(f"{value:.1f} ({name})" for name, value in error.items())),
        ("Raster images", "JPEG copies", "lossless"),
        ("Rasteriser", "an SVG library, on each access", "haidlib's, once"),
        ("Recipe", "Adam at 0.001, batch 256, 10 epochs", recipe),
        ("Seeds", "one result, no spread", str(trials["seed"].nunique())),
        ("Hardware", "NVIDIA A100", ", ".join(trials["device"].unique())),
    ]
    plots.show_departures(departures, record.profile)

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) on CIFAR-10 with `haid run --profile cpu cifar10`.

# %% tags=["parameters"]
data = "demo"  # "cifar10", any folder of classes, or a store
size = 32  # other images are reduced and cropped to this side
efforts = ["primitive", "fast"]
levels = [10, 30, 50, 100]
mode = "0"
seeds = [0, 1, 2]
epochs = 10
batch_size = 256
learning_rate = 0.001

# %% [markdown]
# The network and recipe are the authors': three convolutions, no augmentation, and the last epoch is tested.
# Pooling comes before the ReLU here, which gives the same function for less work.

# %% tags=["plan"]
from functools import partial

from haidlib.study.costs import Plan, Work
from haidlib.study.models import three_convolutions
from haidlib.study.stores import Source, check_classes, facts
from haidlib.study.trials import grid, predictions, run_trials

network = partial(three_convolutions, size=size)


def all_trials(efforts):
    return grid(effort=efforts, level=levels, seed=seeds) + grid(effort=["none"], level=["raster"], seed=seeds)


sources = [Source(data, levels, mode, effort) for effort in efforts]
plan = Plan(sources, all_trials(efforts), lambda _: Work(partial(network, 10), size, batch_size, epochs))

# %% [markdown]
# Each image is drawn once for each effort. A lower level is the first shapes of that drawing.

# %% mystnb={"image": {"alt": "Test images at each level, for each effort"}}
from torchvision.transforms import CenterCrop, Compose, Resize

from haidlib.datasets import HAID
from haidlib.study.classification import held_out

stores = {store.effort: store for store in (source.store() for source in sources)}
store = next(iter(stores.values()))
check_classes(store.samples(store.rows(None)))
square, split = Compose([Resize(size), CenterCrop(size)]), held_out(store)
targets, shown = store.labels[store.rows(split)], [*levels, *["raster"] * store.has_originals]
samples = {
    f"{store.classes[targets[index]]}\n{effort}": [HAID(stores[effort], n, split, square)[index][0] for n in shown]
    for index in (0, len(targets) // 4)
    for effort in stores
}
plots.show_pictures(samples, [plots.level_name(level) for level in shown], "Two test images at each level")

# %%
import torch

from haidlib.study.training import normalise, predict, to_device, train


def train_and_test(datasets, seed, epochs, batch_size, learning_rate, effort, level):
    training, test = map(to_device, datasets)
    standardise = normalise(mean=(0.4914, 0.4822, 0.4465), deviation=(0.2023, 0.1994, 0.2010))
    torch.manual_seed(seed)
    model = network(len(datasets[0].classes))
    adam = partial(torch.optim.Adam, lr=learning_rate, fused=True)
    loss = train(model, training, standardise, adam, epochs=epochs, batch_size=batch_size)
    predicted = predict(model, test, standardise)
    accuracy = 100 * (predicted == test.labels.cpu().numpy()).mean()
    row = {"accuracy": round(accuracy, 2), "loss": round(loss, 4), "predicted": predicted}
    if datasets[1].store.has_originals:
        lost = test.images.float() - to_device(HAID(datasets[1].store, "raster", split, square)).images
        row["rmse"] = round(lost.square().mean((1, 2, 3)).sqrt().mean().item(), 2)
    return row


# %% [markdown]
# One trial trains one network. Finished trials are remembered, so a rerun does only what has changed.

# %%
import numpy as np

from haidlib.study.intervals import summarise

trials = [trial for trial in all_trials(stores) if trial["level"] in shown]
for trial in trials:
    source = stores.get(trial["effort"], store)
    trial["datasets"] = [HAID(source, trial["level"], part, square) for part in ("train", split)]
recipe = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
rows = run_trials(train_and_test, trials, **recipe).drop(columns="datasets")


def summary_of(effort):
    by_level = rows[rows["effort"].isin([effort, "none"])].groupby("level", sort=False)["trial"]
    answers = {level: np.array([predictions(trial)["predicted"] for trial in group]) for level, group in by_level}
    return summarise({level: answer == targets for level, answer in answers.items()})


summary = pd.concat({effort: summary_of(effort) for effort in stores}, names=["effort"]).reset_index("effort")

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy by level in the run just executed"}}
run = Run("cifar10", rows, summary, facts(data, store) | {"mode": mode} | recipe)
run.save()

plots.plot_accuracy(summary, f"This run, on {run.about['data']}: accuracy by level")
plots.show_accuracy(summary)
if run.is_real:
    for effort, table in summary.groupby("effort", sort=False):
        plots.show_verdict(small_gap(table), f"In this run, with the `{effort}` effort")
