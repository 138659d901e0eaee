# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a pretrained model see the photograph in the drawing?
#
# The paper's section 4.1 embeds photographs and their drawings with DINOv2, and looks at a UMAP plot of the result. It
# finds that the drawings approach the photographs as shapes are added, and overlap them from 500 shapes on. Distances
# on such a plot prove nothing, so we judge in the space of the embeddings itself.

# %% tags=["remove-input"]
from haidbook import embeddings as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We embed a sample of drawings at each *level*, which is their number of shapes, and their photographs, which we call
# the level *raster*. The pretrained model is not trained any further.

# %% tags=["parameters"]
data = "demo-photos"  # a data set, a folder of images, or a store with originals
images = 4000  # a seeded choice
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
encoder = "facebook/dinov2-small"  # a name on Hugging Face, or a folder

# %% [markdown]
# ### The data
#
# *Mode* 0 draws with [all kinds of shape](gallery.ipynb), and the `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb). A *store* keeps the drawings.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(set(levels))
source = Source(data, levels, mode, effort, images=images)

# %%
from haidlib.study.stores import sample_of

store = source.store()
indices = sample_of(store, images)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Images at each level, beside their photographs"}}
from haidbook.shared.pictures import show_levels
from haidlib.datasets import HAID

examples = {level: HAID(store, level, None) for level in [*levels, "raster"]}
show_levels(examples, "What the model is shown", data)

# %% [markdown]
# ### The model and the grid
#
# One *trial* embeds the sample at one level. [`embed`](../haidbook/shared/embedding.py) sends every level through the
# model's own resizing, takes the pooled output, which for DINOv2 is the class token, and scales it to unit length.

# %% tags=["plan"]
from haidlib.study.trials import grid

trials = grid(encoder=[encoder], level=[*levels, "raster"])

# %% tags=["plan", "remove-cell"]
from haidbook.shared.plans import encoder_work
from haidlib.study.costs import Plan

plan = Plan([source], trials, encoder_work)

# %%
from haidbook.shared.embedding import embed

rows, vectors = embed(store, None, indices, trials)
photographs = vectors["raster"]

# %% [markdown]
# ### Three measures of closeness
#
# For each drawing we ask three questions. How similar is its embedding to its photograph's? Is that photograph the
# nearest of all in the sample? And can a linear *probe* tell the drawing from the photograph? The
# [`probe`](../haidbook/shared/embedding.py) is a logistic regression in five folds, and an image's drawing and
# photograph are always held out together.

# %%
import numpy as np

from haidbook.shared.embedding import probe

image_ids = np.arange(len(photographs))


def cosine_similarity(drawings):
    return (drawings * photographs).sum(1)


def own_is_nearest(drawings):
    return (drawings @ photographs.T).argmax(1) == image_ids


def told_apart(drawings):
    both = np.concatenate([photographs, drawings])
    is_drawing = np.repeat([0, 1], len(image_ids))
    return probe(both, is_drawing, np.tile(image_ids, 2)).reshape(2, -1).mean(0)


# %% [markdown]
# The 95% intervals come from resampling the images, the same ones at every level.

# %%
from haidlib.study.intervals import resampled_means, tabulate


def by_level(measure):
    return resampled_means([measure(vectors[level]) for level in levels])


similarity = by_level(cosine_similarity)
summary = tabulate(
    levels,
    distance=1 - similarity,
    step=np.diff(similarity, prepend=np.nan),
    rise=similarity - similarity[:, :1],
    nearest=100 * by_level(own_is_nearest),
    probe=100 * by_level(told_apart),
)

# %% [markdown]
# ### Controls of equal error
#
# A probe may notice any loss of detail, and not only shapes. So we also blur each photograph, and compress it as JPEG,
# until it has the pixel error of its drawing at the top level, and take the same three measures.

# %%
from haidbook.shared.embedding import embed_datasets
from haidbook.shared.equal_error import EqualError, jpeg_to
from haidlib.study.baselines import blurred_to

top = HAID(store, levels[-1], None)
degraded = {"blur": EqualError(top, blurred_to), "JPEG": EqualError(top, jpeg_to)}
control_trials = grid(encoder=[encoder], level=degraded)
control_rows, control_vectors = embed_datasets(degraded, indices, control_trials)


def by_control(measure):
    return resampled_means([measure(one) for one in control_vectors.values()])


controls = tabulate(
    list(degraded),
    distance=1 - by_control(cosine_similarity),
    nearest=100 * by_control(own_is_nearest),
    probe=100 * by_control(told_apart),
)

# %% [markdown]
# To compare with the paper's plot, we also reduce all the embeddings together to two dimensions.

# %%
import pandas as pd
from umap import UMAP

from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

reducer = UMAP(
    metric="cosine", random_state=0, n_jobs=1, compatibility_layout=True
)
positions = reducer.fit_transform(np.concatenate(list(vectors.values())))
points = pd.DataFrame(positions, columns=["x", "y"], dtype=float).round(2)
points["level"] = [level for level in vectors for _ in image_ids]

provenance = Provenance.of(data, store, mode=mode)
extra = {"map": points, "controls": controls}
rows = pd.concat([rows, control_rows])
run = page.publish(Run("embeddings", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Three measures of closeness to the photograph, by level"}}
chapter.show_measures(run)

# %% [markdown]
# A probe that guesses gets 50% right. The paper prints no numbers here: its UMAP plot shows the lowest levels far from
# the photographs, and 500 and 1,000 shapes among them. Ours follows.

# %% tags=["remove-input"] mystnb={"image": {"alt": "UMAP plot of the embeddings, coloured by level"}}
chapter.show_map(run)

# %% [markdown]
# Each point is one image at one level.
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
# Our recorded run uses Imagewoof, which has ten breeds of dog. What tells such close classes apart is mostly fine
# texture. Drawings of them may lie further from their photographs than drawings of miniImageNet's varied objects.
# DINOv2 has probably seen most of these photographs, which are mostly ImageNet's training images, and none of the
# drawings. That too may set the two apart.
#
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
