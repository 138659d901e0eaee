# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a network learn from the shapes themselves?
#
# The paper paints every drawing, for networks that were made for pixels. But a drawing is also a short list of
# numbers. We train a small transformer on that list, beside the paper's convolutional network on the same drawings.
# Does the transformer do about as well at each *level*, which is the number of shapes in a drawing?

# %% tags=["remove-input"]
from haidbook.shapes import chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method

# %% tags=["parameters"]
data = "demo"  # "cifar10", any folder of classes, or a store
images = 0  # a seeded choice from its own splits; 0 takes all
levels = [10, 30, 100]
mode = "0"
effort = "fast"
seeds = [0, 1, 2]
epochs = 10
batch_size = 64
learning_rate = 0.003
width = 64
depth = 3

# %% [markdown]
# ### The data
#
# Each image is drawn once, and a lower level keeps only the first shapes of that drawing. The *effort* says how hard
# [our generator](generator.ipynb) searches for each shape.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(set(levels))
source = Source(data, levels, mode, effort, images=images)

# %% [markdown]
# The convolutions get each drawing painted at 32 pixels. With `shapes=True`, the data set serves the transformer a
# table in place of an image.

# %%
from haidlib.datasets import HAID
from haidlib.study.classification import held_out
from haidlib.study.preprocessing import centre_crop
from haidlib.study.stores import check_classes

store = source.store()
check_classes(store.samples(store.rows(None)))
test_split = held_out(store)


def drawings(network, level, split):
    if network == "transformer":
        return HAID(store, level, split, shapes=True)
    return HAID(store, level, split, centre_crop(32))


# %% tags=["remove-input"] mystnb={"image": {"alt": "Two test drawings at each level"}}
from haidbook.shared.pictures import show_levels

examples = {
    level: drawings("convolutions", level, test_split) for level in levels
}
show_levels(examples, "Test drawings, as the convolutions see them", data)

# %% [markdown]
# This is how the table of the first drawing begins. Its first row is the background. The geometry is a shape's corners,
# or its centre, radii and angle, with lengths as shares of the image's longer side.

# %% tags=["remove-input"]
table, _ = drawings("transformer", levels[-1], test_split)[0]
chapter.show_shapes(table[:4].numpy(), data)

# %% [markdown]
# ### The models and the recipe
#
# [`ShapeTransformer`](../haidbook/shapes/transformer.py) gives each shape a token, from its kind, centre, spread,
# slant, colour, opacity and place in the order, and classifies the mean of its outputs. Its cost grows with the level,
# while that of the paper's [three convolutions](cifar10.ipynb) does not.

# %% tags=["plan"]
from functools import partial

from haidbook.shapes.transformer import ShapeTransformer

models = {
    "transformer": partial(ShapeTransformer, width=width, depth=depth),
    "convolutions": "three_convolutions",
}

# %% [markdown]
# Both networks get the same images, epochs and schedule, with AdamW and without augmentation, and the last epoch is
# tested. Pixels are standardised, and tables go in as they are.

# %% tags=["plan"]
import torch

from haidlib.study.classification import Recipe

recipe = Recipe(
    32, epochs, batch_size, learning_rate, "triangle", augmentation=None
)
recipes = {
    "transformer": recipe._replace(standardise=torch.asarray),
    "convolutions": recipe,
}

# %% [markdown]
# ### The grid
#
# One *trial* trains one network, with [`train_and_test`](../haidlib/study/classification.py). Finished trials are
# remembered, so a rerun does only what has changed.

# %% tags=["plan"]
from haidlib.study.trials import grid

trials = grid(network=models, level=levels, seed=seeds)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan, classifier_work


def loss_on_tables(level, network, images):
    return network(images.new_ones(len(images), 1 + level, 13)).sum()


def work(trial):
    on_pixels = classifier_work(recipe, {"model": models[trial["network"]]})
    if trial["network"] == "convolutions":
        return on_pixels
    loss = partial(loss_on_tables, trial["level"])
    return on_pixels._replace(loss=loss, inputs=None)


plan = Plan([source], trials, work)

# %%
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.trials import run_trials

calls = []
for trial in trials:
    network, level = trial["network"], trial["level"]
    training, test = (
        drawings(network, level, one) for one in ("train", test_split)
    )
    arguments = {"model": models[network], "recipe": recipes[network]}
    arguments["datasets"] = Datasets(store.classes, training, test)
    calls.append(trial | arguments)
rows = run_trials(train_and_test, calls).drop(
    columns=["model", "recipe", "datasets"]
)

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
import numpy as np

from haidlib.study.classification import accuracies
from haidlib.study.intervals import tabulate

accuracy = accuracies(rows, ["network", "level"])
summary = tabulate(
    [level for _, level in accuracy],
    accuracy=np.column_stack([*accuracy.values()]),
)
summary["network"] = [network for network, _ in accuracy]
costs = rows.groupby(["network", "level"])[["parameters", "seconds"]].mean()
summary = summary.merge(costs.reset_index())

on_pixels = {level: accuracy["convolutions", level] for level in levels}
tests = {f"lead@{n}": on_pixels[n] - accuracy["transformer", n] for n in levels}
tests["control"] = on_pixels[levels[-1]] - on_pixels[levels[0]]

# %%
from haidbook.shared.rules import differences
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

provenance = Provenance.of(
    data, store, depth=depth, width=width, **recipe.settings
)
extra = {"tests": differences(tests)}
run = page.publish(Run("shapes", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level, from shapes and from pixels"}}
chapter.show_accuracy(run)

# %% [markdown]
# The seconds include reading or painting the data.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training("network", dashed_by="level")

# %% [markdown]
# ## Verdict
#
# This claim is ours, and its rule was fixed before our recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
