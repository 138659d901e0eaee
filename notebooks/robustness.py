# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How do pretrained networks cope with drawings?
#
# The paper trains networks on drawings. Most people have a network that was trained on photographs, and here we show
# it drawings without any further training. We ask two questions.
#
# 1. How much accuracy does it lose, and is that more than it loses to blur of the same pixel error?
# 2. The paper credits abstraction with a focus on geometry. Networks that were trained on ImageNet often go by an
#    object's texture where people go by its shape ([Geirhos et al., 2019](../docs/references.md)). Does redrawing an
#    image make such a network classify it by shape? That is a related question, and not the paper's own.

# %% tags=["remove-input"]
from haidbook.robustness import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# Each classifier sees drawings at each *level*, which is their number of shapes, and the photographs, which we call the
# level *raster*. As a control, it also sees each photograph under a Gaussian blur that gives it the root mean squared
# error of its drawing by the first of the *efforts*. By default that is `primitive`, which matches the authors' tool.

# %% tags=["parameters"]
data = "demo-imagenet"  # "imagenette", or folders named like ImageNet's classes
prefix = ""  # take only the files whose names begin so, if there are any
images = 20  # a seeded choice of so many; 0 takes all
# With a demo set here, no claim is judged. "" leaves question 2 out.
conflicts = "demo-conflict"  # "cue-conflict"
levels = [10, 30, 50, 100, 500, 1000]
efforts = ["primitive", "fast", "best"]
mode = "0"
models = ["resnet50.a1_in1k", "resnet18.a1_in1k", "google/vit-base-patch16-224"]
encoder = "facebook/dinov2-small"  # it gets a linear probe; "" leaves it out
probe_images = 30  # of each class

# %% [markdown]
# ### Question 1: accuracy
#
# The classifiers must not have been trained on the photographs. Most of Imagenette's files are ImageNet's training
# images, whatever folder they lie in, so the `cpu` profile takes only those whose names begin with `ILSVRC2012_val_`.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(levels)
sources = [
    Source(data, levels, mode, effort, images=images, prefix=prefix)
    for effort in efforts
]
conflict_source = Source(conflicts, levels, mode, efforts[0])

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan

plan = Plan(
    sources + [conflict_source] * bool(conflicts),
    needs=[lambda: "It trains no network, and its cost is not estimated."],
)

# %%
from haidbook.robustness import networks

# Before the work of drawing, set other photographs aside for the probe.
files = networks.spare_photographs(sources[0], probe_images) if encoder else {}
stores = {source.effort: source.store() for source in sources}
store = stores[efforts[0]]
if not store.has_originals or any(stores[n].effort != n for n in efforts):
    raise ValueError("data must be photographs, not a store of their drawings")

# %% tags=["remove-input"] mystnb={"image": {"alt": "One photograph at each level, from each effort and under blur"}}
figures.show_examples(stores, levels, data)

# %% [markdown]
# A model is anything that [`haid evaluate`](../docs/model.md) takes, and gets its own published preprocessing. DINOv2
# has no classifier of its own, so we fit a linear [*probe*](../haidbook/robustness/networks.py) on its embeddings of
# other photographs. The probe chooses among the data's classes alone and the other models among all their own, so its
# accuracy is not comparable with theirs.

# %%
from functools import partial

from haidlib.study.classifiers import load_classifier

loaders = {model: partial(load_classifier, model) for model in models}
if encoder:
    probe = partial(networks.probe_classifier, encoder, files)
    loaders[f"{encoder} with a probe"] = probe

# %% [markdown]
# One *trial* shows one model all the images of one store, with `predict_levels`, the function behind `haid evaluate`.
# It keeps each answer, under the name of what made the image and its level.

# %%
from haidlib.study.evaluation import predict_levels
from haidlib.study.hardware import autocast
from haidlib.study.trials import predictions, run_trials


def classify_all(model, load, store, effort, blur):
    with autocast():
        found = predict_levels(
            {model: load()}, store, levels, blur=blur, split="all"
        )
    kept = {}
    for (level, blurred), own in found.groupby(["level", "blurred"], sort=False):
        by = "raster" if level == "raster" else "blur" if blurred else effort
        kept[f"correct {by} {level}"] = own["correct"].to_numpy()
        kept[f"predicted {by} {level}"] = own["predicted"].to_numpy(str)
    return kept | {"files": own["file"].to_numpy(str), "images": len(own)}


def run_all(loaders, stores):
    calls = [
        {"model": model, "load": load, "effort": effort, "store": stores[effort]}
        | {"blur": effort == efforts[0]}
        for model, load in loaders.items()
        for effort in stores
    ]
    return run_trials(classify_all, calls).drop(columns=["load", "store"])


rows = run_all(loaders, stores)

# %% [markdown]
# No network is trained from a random seed, so the [95% intervals](../docs/statistics.md) come from resampling the
# images alone.

# %%
import numpy as np
import pandas as pd

from haidlib.study.intervals import resampled_means, tabulate


def answers(rows, model, column, efforts):
    """Return a model's answers by what made the images, and by their level."""
    kept = {}
    for trial in rows[rows["model"] == model]["trial"]:
        kept |= predictions(trial)
    kinds = [(by, level) for by in (*efforts, "blur") for level in levels]
    kinds.append(("raster", "raster"))
    return {(by, n): kept[f"{column} {by} {n}"] for by, n in kinds}


def table(model, kinds, **measures):
    made_by, at = zip(*kinds, strict=True)
    return tabulate(at, **measures).assign(made_by=made_by, model=model)


# %%
drawn, blurred = (efforts[0], levels[-1]), ("blur", levels[-1])
tables, tests = [], {model: {} for model in loaders}
for model in loaders:
    right = answers(rows, model, "correct", efforts)
    resampled = 100 * resampled_means(list(right.values()))
    tables.append(table(model, right, accuracy=resampled))
    accuracy = dict(zip(right, resampled.T, strict=True))
    tests[model]["blur_lead"] = accuracy[blurred] - accuracy[drawn]
    if {"primitive", "best"} <= set(efforts):
        leads = [accuracy["best", n] - accuracy["primitive", n] for n in levels]
        tests[model]["best_lead"] = np.mean(leads, 0)
summary = pd.concat(tables, ignore_index=True)

# %% [markdown]
# ### Question 2: shape or texture
#
# A *cue-conflict image* has the shape of one category and the texture of another, such as a cat with an elephant's
# skin. Geirhos et al. made 1,200 of them by style transfer, among sixteen categories, and published them (CC BY 4.0)
# with ten people's answers. We draw them with the first of the efforts. A network
# [scores each category](../haidbook/robustness/networks.py) by the mean probability of the ImageNet classes in it. The
# probe takes no part, since we have no photographs of these categories to fit it on.

# %%
from haidbook.robustness.conflicts import cues, peoples_answers
from haidlib.datasets.sources import image_folder

if conflicts:
    conflict_store = conflict_source.store()
    by_category = {m: partial(networks.category_classifier, m) for m in models}
    conflict_rows = run_all(by_category, {efforts[0]: conflict_store})
    names = predictions(conflict_rows["trial"][0])["files"]
    in_conflict = cues(names)
    people = peoples_answers(image_folder(conflicts), in_conflict)

# %% tags=["remove-input"] mystnb={"image": {"alt": "One cue-conflict image at each level, and under blur"}}
if conflicts:
    figures.show_examples({efforts[0]: conflict_store}, levels, conflicts)

# %% [markdown]
# [Two measures](../haidbook/robustness/conflicts.py) describe the answers. The *shape bias* is the share of answers
# that follow the shape, among those that follow either cue. The *error consistency* is Cohen's kappa between a network
# and a person, on whether each names an image's shape: it is 0 if they agree only as often as their accuracies imply,
# and 1 if they always do ([Geirhos et al., 2020](../docs/references.md)). The people saw the originals, and never a
# drawing. Several images take their shape from one photograph, so the intervals resample those photographs.

# %%
from haidbook.robustness.conflicts import (
    error_consistency,
    resampled_by_source,
    shape_bias,
)


def measured(model):
    chosen = answers(conflict_rows, model, "predicted", efforts[:1])
    own = [one[np.isin(names, in_conflict.index)] for one in chosen.values()]
    scores = {"bias": [shape_bias(one, in_conflict) for one in own]}
    if people:
        consistency = partial(
            error_consistency, people=people, images=in_conflict
        )
        scores["consistency"] = list(map(consistency, own))
    found = {n: resampled_by_source(scores[n], in_conflict) for n in scores}
    for name, values in found.items():
        at = dict(zip(chosen, values.T, strict=True))
        tests[model][f"{name}_gain"] = at[drawn] - at["raster", "raster"]
        tests[model][f"{name}_over_blur"] = at[drawn] - at[blurred]
    return table(model, chosen, **found)


extra = {"conflicts": pd.concat(map(measured, models))} if conflicts else {}

# %%
from haidbook.robustness.conflicts import among_people
from haidbook.shared.rules import differences
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

parts = {}
if conflicts:
    rows = pd.concat([rows, conflict_rows])
    facts = among_people(people, in_conflict)
    parts[figures.CONFLICTS] = Provenance.of(conflicts, conflict_store, **facts)
by_model = [differences(own).assign(model=name) for name, own in tests.items()]
extra["tests"] = pd.concat(by_model, ignore_index=True)
settings = {"efforts": efforts, "prefix": prefix, "mode": mode}
settings |= {"encoder": encoder, "probe_images": probe_images}
provenance = Provenance.of(data, store, parts, **settings)
run = page.publish(Run("robustness", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results
#
# ### Accuracy

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each model's accuracy by level, for each effort and for blur"}}
figures.show_accuracy(run)

# %% [markdown]
# At each level, the blur has the same pixel error as the drawings by the first of the efforts.
#
# ### Shape or texture

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each model's shape bias and error consistency by level"}}
figures.show_conflicts(run)

# %% [markdown]
# With few shapes a network seldom follows either cue, so its shape bias there rests on few answers.
#
# ## Verdicts
#
# These claims are ours. Their rules were fixed before any recorded run, but after pilots. On 143 of ImageNet's training
# images, ResNet-50 got 92% of the photographs right, 49% at 1,000 shapes, and 73% under blur of the same error. On 40,
# ViT-B got 30% from 100 shapes of the `primitive` effort and 65% from those of `best`. On cue-conflict images, the
# shape bias rose from 26% to 61% at 1,000 shapes, and to 60% under blur. We therefore expected the first four claims to
# hold.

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
