# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Are triangles enough?
#
# A drawing's *mode* says which kinds of shape it may use. Mode 0 mixes eight kinds, and mode 1 has only triangles. The
# paper trains on miniImageNet in both, and its section S2.2 says that triangles alone cost little accuracy and give
# smaller files.

# %% tags=["remove-input"]
from haidbook import modes as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We draw the same images in both modes. In each, we train and test a network at every *level*, which is the drawings'
# number of shapes.

# %% tags=["parameters"]
data = (
    "demo-photos"  # "miniimagenet", any folder of classes, or a store in mode 0
)
triangles = ""  # with a store as data: the store in mode 1
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]
effort = "primitive"
models = ["resnet50", "mobilenet_v2"]
seeds = [0]
size = 224
epochs = 120
batch_size = 256
learning_rate = 0.0001
schedule = "constant"  # or "triangle": up for a fifth of the steps, then down
compiled = False  # True uses torch.compile even for short trials

# %% [markdown]
# ### The data
#
# Each mode's drawings are kept in a *store*. The `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb).

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(set(levels))
sources = {
    0: Source(data, levels, "0", effort, classes),
    1: Source(triangles or data, levels, "1", effort, classes),
}

# %%
from haidlib.study.models import check_models

check_models(models, size)  # before the work of drawing
stores = {mode: source.store() for mode, source in sources.items()}
samples = [store.samples(store.rows(None)) for store in stores.values()]
if samples[0] != samples[1]:
    raise ValueError(
        "the two stores must hold the same images, in the same splits"
    )

# %% tags=["remove-input"] mystnb={"image": {"alt": "One image at each level, in both modes"}}
chapter.show_example(stores, levels, data)

# %% [markdown]
# ### The recipe and the grid
#
# The [models](../haidlib/study/models.py) and the recipe are those of [the main experiment](miniimagenet.ipynb): AdamW,
# with the paper's [`Augmentation`](../haidlib/study/augment.py). One *trial* trains one network on all the training
# images. The trials of mode 0 are the main experiment's own, and are not run twice.

# %% tags=["plan"]
from haidlib.study.classification import Recipe
from haidlib.study.trials import grid

recipe = Recipe(size, epochs, batch_size, learning_rate, schedule, compiled)
trials = grid(seed=seeds, model=models, share=[1.0], level=levels)

# %% tags=["plan", "remove-cell"]
from functools import partial

from haidlib.study.costs import Plan, classifier_work

in_both = [{"mode": mode} | trial for mode in sources for trial in trials]
plan = Plan(list(sources.values()), in_both, partial(classifier_work, recipe))

# %% [markdown]
# [`classify`](../haidlib/study/classification.py) trains and tests each network.

# %%
import pandas as pd

from haidlib.study.classification import classify

rows = pd.concat(
    [classify(stores[mode], trials, recipe).assign(mode=mode) for mode in stores],
    ignore_index=True,
)

# %% [markdown]
# ### The size of the files
#
# We count the bytes of SVG files that are written [in Primitive's style](../haidbook/shared/primitive_svg.py), as the
# authors' were, for up to 200 test images. `resampled_means` gives each mean as measured and then in each bootstrap
# resample, from which the 95% intervals come.

# %%
import numpy as np

from haidbook.shared.primitive_svg import primitive_style
from haidlib.study.classification import held_out
from haidlib.study.intervals import resampled_means
from haidlib.study.stores import sample_of


def file_size(store):
    """Return the resampled bytes at each level, and their mean over the levels."""
    split, sizes = held_out(store), []
    indices = sample_of(store, 200, split)
    for level in levels:
        drawings = (
            store.drawing(row, level) for row in store.rows(split, level)[indices]
        )
        sizes.append([len(primitive_style(drawing)) for drawing in drawings])
    return resampled_means([*sizes, np.mean(sizes, 0)])


relative_size = 100 * file_size(stores[1]) / file_size(stores[0])

# %% [markdown]
# ### The cost in accuracy
#
# Both modes are tested on the same images.
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
from haidlib.study.classification import accuracies
from haidlib.study.intervals import tabulate


def with_mean(by_level):
    return np.column_stack([*by_level, np.mean(by_level, 0)])


def compare(group):
    accuracy = accuracies(group, ["mode", "level"])
    mixed, alone = (
        with_mean([accuracy[mode, level] for level in levels]) for mode in stores
    )
    return tabulate(
        [*levels, "mean"],
        mixed=mixed,
        triangles=alone,
        cost=mixed - alone,
        rise=mixed - mixed[:, :1],
        bytes=relative_size,
    )


# %%
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

by_model = rows.groupby("model", sort=False)
tables = [compare(group).assign(model=model) for model, group in by_model]
summary = pd.concat(tables, ignore_index=True)
provenance = Provenance.of(data, stores[0], **recipe.settings)
run = page.publish(Run("modes", rows, summary, provenance))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level, with mixed shapes and with triangles"}}
chapter.show_accuracy(run)

# %% [markdown]
# The paper gives its result as a plot only. It reports a slight drop in most cases, and a distinct one at 1,000
# shapes.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="mode")

# %% [markdown]
# ## Verdict
#
# The rule was fixed before our recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
