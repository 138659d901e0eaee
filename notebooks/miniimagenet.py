# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many shapes does a classifier need?
#
# The paper's main experiment (section 4.2) redraws miniImageNet's photographs with 10 to 1,000 shapes. It trains
# networks from scratch on the drawings, and asks how close they come to a network that learns from the photographs.

# %% tags=["remove-input"]
from haidbook import miniimagenet as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We train a network on drawings at each *level*, which is their number of shapes, and test it on drawings of the same
# level. We do the same with the photographs, which we call the level *raster*. To see what more data brings, we also
# train on a smaller *share* of each class.

# %% tags=["parameters"]
data = "demo-photos"  # "miniimagenet", any folder of classes, or a store
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
models = ["resnet50", "mobilenet_v2"]
seeds = [0]  # a verdict needs three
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
# Each image is drawn once and kept in a *store*, and a lower level keeps only the first shapes of that drawing. *Mode*
# 0 mixes [all kinds of shape](gallery.ipynb), and the `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb). As a control, the level *blurred* shows what fine detail is worth to
# a network. It blurs each photograph with a Gaussian whose standard deviation is 2% of the shorter side.

# %% tags=["plan"]
from haidlib.study.stores import Source

source = Source(data, levels, mode, effort, classes)
all_levels = [*levels, "blurred", "raster"]

# %%
from haidlib.study.classification import images_at
from haidlib.study.models import check_models

check_models(models, size)  # before the work of drawing
store = source.store()
available = all_levels if store.has_originals else levels
training_images = {level: images_at(store, level, "train") for level in available}

# %% tags=["remove-input"] mystnb={"image": {"alt": "Training images at each level, blurred and as they are"}}
from haidbook.shared.pictures import show_levels

show_levels(training_images, "What the networks learn from", data)

# %% [markdown]
# ### The models and the recipe
#
# A model is a name from [`haidlib.study.models`](../haidlib/study/models.py) or from timm, or
# [your own function](../docs/extend.md) as `module:function`. The paper's are torchvision's ResNet-50 and MobileNetV2.
# For runs without a GPU there are two small ones: `resnet10` has one block in each stage, and `mobilenet_v2_short` has
# five blocks in all, both at half the usual width.
#
# The recipe trains with AdamW. The paper's [`Augmentation`](../haidlib/study/augment.py) gives each image its own
# random crop, flip, RandAugment and erasing, and treats drawings and photographs alike. `Recipe` also takes your own
# `augmentation` and `optimiser`.

# %% tags=["plan"]
from haidlib.study.classification import Recipe

recipe = Recipe(size, epochs, batch_size, learning_rate, schedule, compiled)

# %% [markdown]
# ### The grid
#
# One *trial* trains one network. The verdicts rest on all the data and on the smallest share, which get every seed. The
# shares in between take the first seed, and only the trials on all the data have the blurred control. Our recorded run
# had fewer seeds, as the table at the end shows.

# %% tags=["plan"]
from haidlib.datasets.splits import check_share
from haidlib.study.trials import grid

for share in shares:
    check_share(share)
smaller = sorted(set(shares) - {1})
on_smaller = models if shares_for_all else models[:1]
trials = grid(seed=seeds, model=models, share=[1.0], level=all_levels)
for own_seeds, own_shares in (seeds, smaller[:1]), (seeds[:1], smaller[1:]):
    trials += grid(
        seed=own_seeds,
        model=on_smaller,
        share=own_shares,
        level=[*levels, "raster"],
    )

# %% tags=["plan", "remove-cell"]
from functools import partial

from haidlib.study.costs import Plan, classifier_work

plan = Plan([source], trials, partial(classifier_work, recipe))

# %% [markdown]
# [`classify`](../haidlib/study/classification.py) runs each trial that has not run before. It takes the epoch with the
# best validation accuracy, tests it at every level, and keeps its backbone for
# [segmentation](segmentation.ipynb) and [detection](detection.ipynb).
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
from haidlib.study.classification import classify, summarise_curves
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

rows = classify(store, trials, recipe)
provenance = Provenance.of(data, store, mode=mode, **recipe.settings)
run = page.publish(Run("miniimagenet", rows, summarise_curves(rows), provenance))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level and share, beside the paper's"}}
chapter.show_accuracy(run)

# %% [markdown]
# The dashed line is the paper's result on all its data: MobileNetV2's beside a MobileNet, and otherwise ResNet-50's.
# The paper's numbers are for its own networks and 100 classes, so compare the shapes of the curves, and not their
# heights. Every share gets the same epochs, as
# in the paper, so a smaller one also gets fewer steps. So part of the gain from more data comes from more steps.
#
# ### Beyond the paper: training at one level, testing at another

# %% tags=["remove-input"] mystnb={"image": {"alt": "Heat map of accuracy by training level and test level"}}
chapter.show_accuracy_matrix(run)

# %% [markdown]
# Each cell is the first model's accuracy on all the data, as a mean over its seeds.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="share")

# %% [markdown]
# ## Verdicts
#
# The rules were fixed before our recorded run, but its MobileNet was chosen post hoc. We first ran MobileNetV2 with all
# seventeen blocks at 35% of its width, and discarded that run after seeing its test results, which commit 2472e66
# keeps. It reached only 29.7% on the photographs. Its verdict on the rise was "fails", because accuracy fell clearly
# from 30 to 50 shapes, and that on reaching 90% was "inconclusive". We then chose `mobilenet_v2_short` on validation
# photographs.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# Our recorded run has small images, which lack much of the fine detail that the paper is about. A small gap to the
# photographs is therefore weaker evidence than the paper's. Its small networks and their schedule were chosen on
# validation photographs alone ([how](../docs/benchmarks.md#the-short-schedule)).
#
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
