# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do networks see the similarities that people see?
#
# People can say how unlike two pictures are. Multidimensional scaling turns those *judgements* into a *space*, with a
# point for each picture. A blog post ([Bechberger, 2020](../docs/references.md)) compares such spaces with pixels, a
# pretrained network and features that people rated. It asks how well each one's distances rank the pairs, by Kendall's
# *tau*: 1 is the order of the judgements, and 0 is chance. We repeat that, and then give the networks our drawings.

# %% tags=["remove-input"]
from haidbook.shared.page import Page
from haidbook.similarity import figures
from haidbook.similarity.chapter import CHAPTER

page = Page(CHAPTER)

# %% [markdown]
# ## Method
#
# Each *competitor* gives a distance for every pair of images: the spaces, the networks, the pixels, and any table of
# features. You can also [use your own judgements](../docs/companions.md).

# %% tags=["parameters"]
data = "demo-planted"  # "objects92", or a folder of images
judgements = ""  # a CSV file, or a folder of them; by default the data's own
features = ""  # rated features; by default any `features.csv` in the data
categories = ""  # likewise
dimensions = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
encoders = ["facebook/dinov2-small", "microsoft/resnet-50"]
side = 175  # the images' size for the pixel baseline
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
draws = 1000  # resamples, at most 2,000

# %% [markdown]
# ### The data
#
# Bechberger's drawings are unpublished, so our recorded run uses 92 photographs of objects that 16 people arranged by
# similarity ([Mur et al., 2013; Kriegeskorte et al., 2008](../docs/references.md)). Its *categories*, such as animate
# or face, are the data set's own labels, and are no ratings.
#
# The demo involves no people, and only checks the method. Its ellipses differ in width and height, its "judgements" are
# noisy copies of the distances in those two, and a space must find them again.
#
# Each image is also drawn at each *level*, which is a number of shapes. The level *raster* is the image itself.

# %% tags=["plan"]
from haidlib.study.stores import Source

source = Source(data, sorted(set(levels)), mode, effort)
levels = [*source.levels, "raster"]

# %% [markdown]
# [`read_judgements`](../haidbook/similarity/judgements.py) gives a matrix for each person. It reads larger values as
# less alike, so if the two columns below look swapped, the file holds similarities.

# %%
from haidbook.similarity.inputs import find_judgements, find_table, judged_name
from haidbook.similarity.judgements import read_features, read_judgements
from haidlib.datasets import HAID

store = source.store()
names = [sample.path for sample in store.samples(store.rows(None))]
originals = [
    image.resize((side, side)) for image, _ in HAID(store, "raster", None)
]
people = read_judgements(find_judgements(data, judgements), names)
judged = judged_name(data, judgements)

tables = {}
for name, given in ("features", features), ("categories", categories):
    if path := find_table(data, given, f"{name}.csv"):
        tables[name] = read_features(path, names)

# %% tags=["remove-input"]
figures.show_extreme_pairs(people, names, judged)

# %% [markdown]
# Bechberger scores the spaces on the judgements that they were fitted to. We do not:
#
# - **People** are split in half. All fitting uses one half's mean, and all scoring the other's. The *noise ceiling* is
#   how well the first half's own judgements do. A space can pass it a little, by smoothing their noise.
# - **Images** are split in half too. All choices are made on one half, and the pairs of the other are scored. A space
#   needs the fitted people's judgements of all images, so unlike the other competitors it cannot place a new one.
#
# Each result is the mean of the four *splits* that pair those halves, or of two if only one person has judged.

# %%
from haidbook.similarity import spaces

splits = spaces.splits(len(people), len(names))

# %% [markdown]
# ### The competitors
#
# [`space`](../haidbook/similarity/spaces.py) places the images so that their distances keep the order of the judgements
# as well as they can. This is the space of two dimensions, from everyone's judgements.

# %%
points = spaces.space(people.mean(0), 2)

# %% tags=["remove-input"] mystnb={"image": {"alt": "The images at their places in the space of two dimensions"}}
planted = tables["features"] if judged == "demo-planted" else None
figures.show_space(points, originals, judged, planted)

# %% [markdown]
# A network describes an image by its pooled output. One *trial* passes all images of one level through one network.
# Finished trials are remembered, so a rerun does only what has changed.

# %% tags=["plan"]
from haidlib.study.trials import grid

trials = grid(encoder=encoders, level=levels)

# %% tags=["plan", "remove-cell"]
from haidbook.shared.plans import encoder_work
from haidlib.study.costs import Plan

plan = Plan([source], trials, encoder_work)

# %%
from haidbook.shared.embedding import activations
from haidlib.study.trials import predictions, run_trials


def embed(dataset, encoder, level):
    images = map(dataset.image, range(len(dataset)))
    return {"activations": activations(images, encoder).numpy()}


calls = [
    trial | {"dataset": HAID(store, trial["level"], None)} for trial in trials
]
embedded = run_trials(embed, calls).drop(columns="dataset")
outputs = {
    (row.encoder, row.level): predictions(row.trial)["activations"]
    for row in embedded.itertuples()
}

# %% [markdown]
# The baseline *pixels* takes the darkest grey in each block of an image. We try several sizes of block, each of which
# is one *setting*. [`compete`](../haidbook/similarity/spaces.py) chooses a competitor's setting and its distance:
# Euclidean, Manhattan or the inner product, each with or without a weight for every dimension. Weights are fitted by
# least squares, and none is negative. A competitor that is a number is a space of so many dimensions.


# %%
def compete(level, settings, people, split, way):
    settings = settings or {
        level: spaces.space(people[split.people].mean(0), level)
    }
    return spaces.compete(settings, people, split)


competitors = {"pixels": spaces.block_minima(originals)}
competitors |= {name: {0: outputs[name, "raster"]} for name in encoders}
competitors |= {name: {0: values} for name, values in tables.items()}
competitors |= dict.fromkeys(sorted(dimensions))
calls = [
    {"level": name, "way": number, "settings": settings, "split": split}
    for name, settings in competitors.items()
    for number, split in enumerate(splits)
]
rows = run_trials(compete, calls, uses_gpu=False, people=people)
rows = rows.drop(columns=["settings", "split", "people"])

# %% [markdown]
# ### The scores
#
# We use tau-a, in which a tie is neither right nor wrong; tau-b would favour the categories, which have few different
# distances. That choice was post hoc: it came after a run with tau-b, whose verdicts were the same. To compare the
# levels, each network is also scored on each level with plain Euclidean distances. The intervals come from resampling
# the scored people and images, and leave out the noise of fitting.

# %%
predicted = {
    name: [predictions(trial)["distances"] for trial in own]
    for name, own in rows.groupby("level", sort=False)["trial"]
}
if len(people) > 1:
    predicted["ceiling"] = [
        spaces.among(people[split.people].mean(0), split.scored_images)
        for split in splits
    ]
plain = {
    key: [
        spaces.distances(values[one.scored_images], "Euclidean") for one in splits
    ]
    for key, values in outputs.items()
}
taus = spaces.resampled_taus(predicted | plain, people, splits, draws)

# %%
import numpy as np
import pandas as pd

from haidlib.study.intervals import tabulate

summary = tabulate(
    list(predicted), tau=np.column_stack([taus[n] for n in predicted])
)
curves = []
for name in encoders:
    tau = np.column_stack([taus[name, level] for level in levels])
    curves.append(
        tabulate(levels, tau=tau, gap=tau[:, -1:] - tau).assign(model=name)
    )

networks = [taus[name] for name in encoders]
tests = {"networks_over_pixels": np.min(networks, 0) - taus["pixels"]}
if len(people) > 1 and {1, 2, 5, 10} <= set(dimensions):
    tests["space_over_networks"] = taus[2] - np.max(networks, 0)
    tests["ten_over_five"] = taus[10] - taus[5]
    tests["control"] = taus[2] - taus[1]
    if "features" in taus:
        tests["space_over_features"] = taus[5] - taus["features"]

# %%
from dataclasses import replace

from haidbook.shared.rules import differences
from haidlib.datasets.sources import digest
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

settings = {"people": len(people), "draws": draws, "pixel_side": side}
settings["judgements"] = digest([people.round(9).tobytes()])
provenance = replace(Provenance.of(data, store, **settings), data=judged)
extra = {"tests": differences(tests), "levels": pd.concat(curves)}
rows = pd.concat([rows, embedded])
run = page.publish(Run("similarity", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Kendall's tau of the spaces, beside the other competitors"}}
figures.show_competitors(run)
figures.show_distances(run)

# %% [markdown]
# ### At how many shapes?
#
# Here each network sees our drawings in place of the original images.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's tau by the number of shapes"}}
figures.show_levels(run)

# %% [markdown]
# ## Verdicts
#
# The first four claims follow Bechberger, and their rules were fixed before the recorded run. The last is our own.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The run's setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
