# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does the trend hold on a second data set?
#
# On [miniImageNet](miniimagenet.ipynb), the paper finds that a network learns more from drawings the more shapes they
# have. Its section 4.2 repeats that experiment on Caltech-256, with up to 100 shapes, and finds the same.

# %% tags=["remove-input"]
from haidbook import caltech as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# Each network is trained from scratch and tested at one *level*. That is either the drawings' number of shapes, or
# *raster* for the photographs. It learns from all the training images, or from a smaller *share* of each class.

# %% tags=["parameters"]
data = (
    "demo-photos"  # "caltech256", "caltech101", any folder of classes, or a store
)
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100]
mode = "0"
effort = "primitive"
models = ["resnet50", "mobilenet_v2"]
seeds = [0]  # on all the data; a verdict needs three
shares = [0.2, 0.4, 0.6, 0.8]
shares_for_all = True  # or for the first model only
size = 224
epochs = 120
batch_size = 256
learning_rate = 0.0001
schedule = "constant"  # or "triangle": up for a fifth of the steps, then down
compiled = False  # True uses torch.compile even for short trials

# %% [markdown]
# ### The data
#
# We leave out Caltech's background class, and split each other class 9:1 into training and test images. *Mode* 0 draws
# them with [all kinds of shape](gallery.ipynb), and the `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb). A *store* keeps the drawings.

# %% tags=["plan"]
from haidlib.study.stores import Source

source = Source(data, levels, mode, effort, classes)
all_levels = [*levels, "raster"]

# %%
from haidlib.study.models import check_models

check_models(models, size)  # before the work of drawing
store = source.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Training images at each level"}}
from haidbook.shared.pictures import show_levels
from haidlib.datasets import HAID

shown = all_levels if store.has_originals else levels
show_levels(
    {level: HAID(store, level) for level in shown}, "Training images", data
)

# %% [markdown]
# ### The recipe and the grid
#
# The [models](../haidlib/study/models.py) and the recipe are those that were chosen for miniImageNet: AdamW, with the
# paper's [`Augmentation`](../haidlib/study/augment.py). One *trial* trains one network. Every model gets every seed on
# all the data, and the smaller shares get the first.

# %% tags=["plan"]
from haidlib.datasets.splits import check_share
from haidlib.study.classification import Recipe
from haidlib.study.trials import grid

recipe = Recipe(size, epochs, batch_size, learning_rate, schedule, compiled)

for share in shares:
    check_share(share)
smaller = sorted(set(shares) - {1})
on_smaller = models if shares_for_all else models[:1]
trials = [
    *grid(seed=seeds, model=models, share=[1.0], level=all_levels),
    *grid(seed=seeds[:1], model=on_smaller, share=smaller, level=all_levels),
]

# %% tags=["plan", "remove-cell"]
from functools import partial

from haidlib.study.costs import Plan, classifier_work

plan = Plan([source], trials, partial(classifier_work, recipe))

# %% [markdown]
# [`classify`](../haidlib/study/classification.py) trains and tests each network. Caltech has no validation split, so
# the last epoch is tested. On data that has one, such as the demo's, the epoch with the best validation accuracy is
# tested. The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
from haidlib.study.classification import classify, summarise_curves
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

rows = classify(store, trials, recipe)
provenance = Provenance.of(data, store, mode=mode, **recipe.settings)
run = page.publish(Run("caltech", rows, summarise_curves(rows), provenance))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level and share"}}
chapter.show_accuracy(run)

# %% [markdown]
# The paper gives its result as a plot only, so there are no numbers to set beside ours. Accuracy is in percent of the
# test images, so large classes count for more.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="share")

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
