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
# A 32-pixel image has little fine detail to lose. The paper argues that lost detail is why networks learn less from
# drawings than from photographs. If so, the gap should nearly close on CIFAR-10, and its section 4.2 says that it does.

# %% tags=["remove-input"]
from haidbook import cifar10 as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We train the same small network on drawings at each *level*, which is their number of shapes, and on the photographs,
# which we call the level *raster*. Each network is tested on images of its own level.

# %% tags=["parameters"]
data = "demo"  # "cifar10", any folder of classes, or a store
size = 32  # other images are reduced and cropped to this side
efforts = ["primitive", "fast"]
levels = [10, 30, 50, 100]
mode = "0"
seeds = [0, 1, 2]
baseline = "raster"  # or "jpeg": what the drawings are compared with
extra_seeds = []  # further seeds for the photographs
epochs = 10
batch_size = 256
learning_rate = 0.001

# %% [markdown]
# ### The data
#
# Each image is drawn once with each *effort*, and a lower level keeps only the first shapes of that drawing. The
# `primitive` effort draws as well as Primitive, the authors' tool. The `fast` effort comes closer to the photograph,
# because Primitive's SVG is not quite the picture that it optimised: see [how the generator works](generator.ipynb).
#
# The authors' network did not read CIFAR-10's own pixels, but JPEG copies of quality 95 with 4:2:0 chroma, which halves
# the resolution of the colours. We therefore train on both: *raster* is the originals, and *jpeg* is such copies.

# %% tags=["plan"]
from haidlib.study.stores import Source

sources = [Source(data, levels, mode, effort) for effort in efforts]

# %%
from haidbook.shared.codecs import as_jpeg
from haidlib.study.classification import held_out, images_at
from haidlib.study.parameters import check_name
from haidlib.study.preprocessing import centre_crop
from haidlib.study.stores import check_classes

photographs = ["jpeg", "raster"]
check_name("baseline", baseline, photographs)
stores = {store.effort: store for store in (source.store() for source in sources)}
store = next(iter(stores.values()))
check_classes(store.samples(store.rows(None)))
test_split = held_out(store)
available = [*levels, *photographs] if store.has_originals else levels


def images(effort, level, split):
    if level == "jpeg":
        return images_at(store, "raster", split, as_jpeg, centre_crop(size))
    return images_at(stores.get(effort, store), level, split, centre_crop(size))


# %% tags=["remove-input"] mystnb={"image": {"alt": "Two test images at each level, drawn with each effort"}}
from haidbook.shared.pictures import show_levels

for effort in stores:
    examples = {level: images(effort, level, test_split) for level in available}
    show_levels(examples, f"Test images, drawn with the {effort} effort", data)

# %% [markdown]
# ### The model and the recipe
#
# The network is the authors': three convolutions and a linear layer. Pooling comes before the ReLU here, which gives
# the same function for less work.

# %% tags=["plan"]
from torch import nn


def three_convolutions(num_classes):
    layers = []
    for before, after in (3, 32), (32, 64), (64, 128):
        layers += [
            nn.Conv2d(before, after, 3, padding=1),
            nn.MaxPool2d(2),
            nn.ReLU(),
        ]
    return nn.Sequential(
        *layers, nn.Flatten(), nn.Linear(128 * (size // 8) ** 2, num_classes)
    )


# %% [markdown]
# The recipe is theirs too: Adam at a constant rate, without augmentation. The last epoch is tested.

# %% tags=["plan"]
from functools import partial

import torch

from haidlib.study.classification import Recipe
from haidlib.study.training import normalise

recipe = Recipe(
    size,
    epochs,
    batch_size,
    learning_rate,
    augmentation=None,
    optimiser=partial(torch.optim.Adam, fused=True),
    standardise=normalise(
        mean=(0.4914, 0.4822, 0.4465), deviation=(0.2023, 0.1994, 0.2010)
    ),
)

# %% [markdown]
# ### The grid
#
# One *trial* trains one network. The photographs are the same for every effort, so they are trained on only once.

# %% tags=["plan"]
from haidlib.study.trials import grid


def trials(efforts):
    return grid(effort=efforts, level=levels, seed=seeds) + grid(
        effort="none",
        level=["jpeg", "raster"],
        seed=sorted({*seeds, *extra_seeds}),
    )


# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan, classifier_work

plan = Plan(
    sources,
    trials(efforts),
    lambda _: classifier_work(recipe, {"model": three_convolutions}),
)

# %% [markdown]
# [`train_and_test`](../haidlib/study/classification.py) trains and tests each. Finished trials are remembered, so a
# rerun does only what has changed.

# %%
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.trials import run_trials

calls = [trial for trial in trials(stores) if trial["level"] in available]
for call in calls:
    training, test = (
        images(call["effort"], call["level"], split)
        for split in ("train", test_split)
    )
    call["datasets"] = Datasets(store.classes, training, test)
rows = run_trials(
    train_and_test, calls, model=three_convolutions, recipe=recipe
).drop(columns=["datasets", "recipe"])

# %% [markdown]
# We also measure how far the test drawings are from their photographs, as the root mean squared error (RMSE).

# %%
import math
from functools import cache

from haidlib.study.baselines import mean_error


@cache
def error(effort, level):
    if not store.has_originals:
        return math.nan
    originals = images(effort, "raster", test_split)
    return round(mean_error(images(effort, level, test_split), originals), 2)


rows["rmse"] = [error(row.effort, row.level) for row in rows.itertuples()]

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
import pandas as pd

from haidlib.study.classification import accuracies
from haidlib.study.intervals import tabulate_accuracy
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

accuracy = accuracies(rows, ["effort", "level"])


def curve(effort):
    own = {n: one for (by, n), one in accuracy.items() if by in (effort, "none")}
    return tabulate_accuracy(own, baseline)


summary = pd.concat(curve(effort).assign(effort=effort) for effort in stores)
settings = recipe.settings | {"mode": mode, "baseline": baseline}
provenance = Provenance.of(data, store, **settings)
run = page.publish(Run("cifar10", rows, summary, provenance))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level for each effort, beside the paper's"}}
chapter.show_accuracy(run)

# %% [markdown]
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="effort")

# %% [markdown]
# ## Verdict

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# The authors rasterised their drawings with NanoSVG. [A benchmark](../docs/benchmarks.md#the-authors-rasteriser)
# measures how far its pixels are from ours.
#
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
