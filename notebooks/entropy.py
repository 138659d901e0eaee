# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do complex images lose more?
#
# A plain object on a plain ground should need fewer shapes than a crowded scene. The paper sorts images into twenty
# groups by their entropy, and compares how much each group loses when it is drawn. Its section S2.3 says that, with
# the same number of shapes, images of higher entropy lose more.

# %% tags=["remove-input"]
from haidbook import entropy as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We take a sample of drawings at each *level*, which is their number of shapes, and their photographs, which we call
# the level *raster*. We measure what each drawing loses in two ways: in a pretrained model's embedding, and in a
# classifier's answer.

# %% tags=["parameters"]
data = "demo-photos"  # a data set, a folder of classes, or a store with originals
images = 4000  # a seeded choice
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
encoder = "facebook/dinov2-small"
groups = 20
classifier = "probe"  # or a network, as in the miniImageNet chapter
recipe = {}  # changes to the paper's, such as {size: 64, epochs: 10}
seeds = [0]  # of that network; a verdict on it needs three

# %% [markdown]
# ### The data
#
# *Mode* 0 draws with [all kinds of shape](gallery.ipynb), and the `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb). A *store* keeps the drawings.
#
# No classifier is asked about an image that it was trained on. By default it is a linear *probe* on the embeddings,
# which is cross-validated within the sample. A network is trained on other images, so the whole data set is then
# drawn, and the sample comes from its test images.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(set(levels))
by_probe = classifier == "probe"
source = Source(data, levels, mode, effort, images=images if by_probe else 0)

# %% [markdown]
# The paper does not define its *entropy*. We take Shannon's, of the histogram of the photograph's grey values.

# %%
import numpy as np

from haidlib.datasets import HAID
from haidlib.study.classification import held_out
from haidlib.study.models import check_models
from haidlib.study.stores import sample_of

check_models([] if by_probe else [classifier], recipe.get("size", 224))
store = source.store()
if len(store.classes) < 2:
    raise ValueError(f"{data} has no class folders")
split = None if by_probe else held_out(store)
indices = sample_of(store, images, split)
photographs = HAID(store, "raster", split)
entropy = np.array(
    [photographs[index][0].convert("L").entropy() for index in indices]
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "The images of lowest and highest entropy, at each level"}}
chapter.show_extremes(
    store, split, dict(zip(indices, entropy, strict=True)), levels, data
)

# %% [markdown]
# ### The grid
#
# One *trial* embeds the sample at one level, or trains a network at one level. The networks and their recipe are those
# of [the main experiment](miniimagenet.ipynb).

# %% tags=["plan"]
from haidlib.study.classification import Recipe
from haidlib.study.trials import grid

all_levels = [*levels, "raster"]
networks = [] if by_probe else [classifier]
embedding_trials = grid(encoder=[encoder], level=all_levels)
network_trials = grid(seed=seeds, model=networks, share=[1.0], level=all_levels)
network_recipe = Recipe(**recipe)

# %% tags=["plan", "remove-cell"]
from haidbook.shared.plans import encoder_work
from haidlib.study.costs import Plan, classifier_work


def work(trial):
    if "model" in trial:
        return classifier_work(network_recipe, trial)
    return encoder_work(trial)


plan = Plan([source], embedding_trials + network_trials, work)

# %% [markdown]
# ### What a drawing loses
#
# The paper's first measure is the *DINO loss*, which it does not define either. We take the cosine distance between
# DINOv2's embeddings of the drawing and of its photograph. [`embed`](../haidbook/shared/embedding.py) gives unit
# vectors.

# %%
from haidbook.shared.embedding import embed

rows, vectors = embed(store, split, indices, embedding_trials)
loss = {
    level: 1 - (vectors[level] * vectors["raster"]).sum(1) for level in vectors
}

# %% [markdown]
# The second is whether each level's own classifier gets the image right. An image *loses an answer* if it is
# classified rightly as a photograph and wrongly as a drawing, and gains one the other way round. With several
# networks, each answer counts as its mean over the seeds.

# %%
from haidbook.shared.embedding import probe
from haidlib.study.classification import classify, correct

if by_probe:
    labels, image_ids = photographs.targets[indices], np.arange(len(indices))
    right = {level: probe(vectors[level], labels, image_ids) for level in vectors}
else:
    on_test_split = correct(classify(store, network_trials, network_recipe))
    right = {level: on_test_split[level][:, indices].mean(0) for level in vectors}
lost = {level: right["raster"].astype(float) - right[level] for level in levels}

# %% [markdown]
# At each level we take Spearman's rank correlation of entropy with each measure, over the images. The 95% intervals
# come from resampling images. With trained networks, they cover the noise in each image's answers, but not a change
# that affects a whole network.

# %%
from haidlib.study.intervals import resampled_correlations, tabulate


def with_entropy(measure):
    return resampled_correlations(entropy, [measure[level] for level in levels])


summary = tabulate(
    levels,
    loss=with_entropy(loss),
    right=with_entropy(right),
    lost=with_entropy(lost),
)

# %% [markdown]
# For a plot like the paper's, we also sort the images into groups of equal size by their entropy.

# %%
import pandas as pd

from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

group = entropy.argsort(kind="stable").argsort() * groups // len(entropy)


def group_means(level):
    table = {
        "entropy": entropy,
        "loss": loss[level],
        "accuracy": 100 * right[level],
    }
    return pd.DataFrame(table).groupby(group).mean().assign(level=level)


means = pd.concat(map(group_means, all_levels)).reset_index(names="group")
training = {} if by_probe else network_recipe.settings | {"seeds": len(seeds)}
provenance = Provenance.of(
    data, store, mode=mode, classifier=classifier, **training
)
run = page.publish(
    Run("entropy", rows, summary, provenance, extra={"groups": means})
)

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "DINO loss and accuracy by entropy group and level"}}
chapter.show_groups(run)

# %% [markdown]
# The paper gives its result as a plot only, so there are no numbers to set beside ours. A blank in the table is a
# correlation that is undefined, because the measure is the same for all images.
#
# ## Verdicts
#
# The rules were fixed before our recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# DINOv2 has probably seen most of our recorded run's photographs, which are mostly ImageNet's training images, and none
# of the drawings. That may add to the DINO loss, and to the answers that a drawing loses.
#
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
